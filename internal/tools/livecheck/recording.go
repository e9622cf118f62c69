//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"tracekit/internal/testkit/netlab"
	"tracekit/netcap/evaluator"
)

const (
	sink = netlab.MonitorAddress + ":5001"
	// A step of the check is over three seconds long, which shows whether the table follows in that time.
	calibrationTrials, checkTrials = 2, 3
)

// recording holds the labs and processes of one pass through the loads.
type recording struct {
	setup
	undo []func() error
}

// record calls do, and then ends all that it has started, the latest first.
func (s setup) record(do func(*recording) error) error {
	r := &recording{setup: s}
	err := do(r)
	if err == nil {
		time.Sleep(1100 * time.Millisecond) // tcpdump holds packets back for a second
	}
	for _, undo := range slices.Backward(r.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

// newLab also starts to capture on its monitor, into NAME.pcap.
func (r *recording) newLab(ctx context.Context, name string) (*netlab.Lab, error) {
	lab, err := netlab.New(ctx)
	if err != nil {
		return nil, err
	}
	r.undo = append(r.undo, lab.Close)
	tcpdump := []string{"tcpdump", "-i", "eth0", "-s", "64", "--nano", "-Z", "root", "-w", r.file(name + ".pcap")}
	return lab, r.start(lab.Monitor.Command(ctx, tcpdump...))
}

// start runs a command until the recording ends.
func (r *recording) start(command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	r.undo = append(r.undo, func() error {
		_ = command.Cancel() // it fails if the command has ended, which shows in what it left undone
		_ = command.Wait()
		return nil
	})
	return nil
}

// reading is the node's row at an instant.
type reading struct {
	Time int64 `json:"time_ns"`
	evaluator.Node
}

// serve starts the evaluator, and reads the node's row twenty times a second into NAME.json.
func (r *recording) serve(ctx context.Context, lab *netlab.Lab, name string, flags ...string) error {
	args := append(r.netcap("serve", "--interface", "eth0"), flags...)
	server := lab.Monitor.Command(ctx, args...)
	server.Stderr = os.Stderr
	if err := r.start(server); err != nil {
		return err
	}

	polling, stop := context.WithCancel(ctx)
	polled := make(chan []reading)
	go func() { polled <- poll(polling, lab) }()
	r.undo = append(r.undo, func() error {
		stop()
		text, err := json.Marshal(<-polled)
		return errors.Join(err, os.WriteFile(r.file(name+".json"), text, 0o644))
	})
	return nil
}

func poll(ctx context.Context, lab *netlab.Lab) (readings []reading) {
	const url = "http://127.0.0.1:7470/v1/nodes/" + netlab.NodeAddress
	client := lab.Monitor.Client()
	defer client.CloseIdleConnections()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if n, err := netlab.Get[evaluator.Node](ctx, client, url); err == nil && n.State != "" {
			readings = append(readings, reading{Time: time.Now().UnixNano(), Node: n})
		}
	}
	return readings
}

// load is a run of "netcap load" on one CPU, which writes its labels to NAME.csv.
type load struct {
	name              string
	cpu, trials, seed int
	// traffic is icmp for a load that sends nothing.
	traffic string
}

func (r *recording) loadArgs(l load) []string {
	args := slices.Concat(
		[]string{"taskset", "-c", strconv.Itoa(l.cpu)},
		r.netcap("load", "--traffic", l.traffic, "-o", r.file(l.name+".csv"), "--seed", strconv.Itoa(l.seed)),
		[]string{"--rounds", strconv.Itoa(r.rounds), "--trials", strconv.Itoa(l.trials)},
	)
	if l.traffic == "icmp" {
		return append(args, "--node", netlab.NodeAddress)
	}
	return append(args, "--send-to", sink)
}
