//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/testkit/netlab"
	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

const (
	sink = netlab.MonitorAddress + ":5001"
	// The check stays at each level long enough to see whether the table follows in five windows.
	calibrationTrials, checkTrials = 2, 6
)

// experiment is the measurement for one kind of traffic.
type experiment struct {
	lab          *netlab.Lab
	folder, kind string
	rounds       int
}

func (e *experiment) file(name string) string { return filepath.Join(e.folder, e.kind+"-"+name) }

func (e *experiment) tracekit(args ...string) []string {
	return append([]string{filepath.Join(e.folder, "tracekit"), "netcap"}, args...)
}

// background starts a command on the monitor, and returns what stops it.
func (e *experiment) background(ctx context.Context, args ...string) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	command := e.lab.Monitor.Command(ctx, args...)
	if err := command.Start(); err != nil {
		cancel()
		return nil, err
	}
	return func() {
		cancel()
		_ = command.Wait() // it was told to end; what it left undone shows in the next step
	}, nil
}

// recording is one pass of the node through its loads. It leaves NAME.pcap, and the labels in NAME.csv.
type recording struct {
	name                 string
	rounds, trials, seed int
	alongside            []string      // a command that runs on the monitor meanwhile, or nil
	startDelay           time.Duration // from the start of that command to the first load
}

func (e *experiment) record(ctx context.Context, r recording) error {
	fmt.Fprintln(os.Stderr, e.kind, r.name)
	tcpdump := []string{"tcpdump", "-i", "eth0", "-s", "64", "-Z", "root", "-w", e.file(r.name + ".pcap")}
	for _, args := range [][]string{tcpdump, r.alongside} {
		if args == nil {
			continue
		}
		stop, err := e.background(ctx, args...)
		if err != nil {
			return err
		}
		defer stop()
	}
	time.Sleep(r.startDelay)

	load := e.tracekit("load", "--traffic", e.kind, "-o", e.file(r.name+".csv"), "--seed", strconv.Itoa(r.seed))
	load = append(load, "--rounds", strconv.Itoa(r.rounds), "--trials", strconv.Itoa(r.trials))
	if e.kind == "icmp" {
		load = append(load, "--node", netlab.NodeAddress)
	} else {
		load = append(load, "--send-to", sink)
	}
	defer time.Sleep(1100 * time.Millisecond) // tcpdump holds packets back for a second
	return e.lab.Node.Run(ctx, append([]string{"taskset", "-c", "1"}, load...)...)
}

// run calibrates the node, checks the evaluator on it, and returns a row of the result.
func (e *experiment) run(ctx context.Context) ([]table.Cell, error) {
	listen := func() (net.Listener, error) { return new(net.ListenConfig).Listen(ctx, "tcp", sink) }
	listener, err := netlab.Within(e.lab.Monitor, listen)
	if err != nil {
		return nil, err
	}
	defer io.Closer(listener).Close()
	go discard(listener)

	if err := e.calibrate(ctx); err != nil {
		return nil, err
	}
	readings, err := e.check(ctx)
	if err != nil {
		return nil, err
	}
	return e.report(ctx, readings)
}

// calibrate leaves METHOD.json for each method.
func (e *experiment) calibrate(ctx context.Context) error {
	r := recording{name: "calibration", rounds: e.rounds, trials: calibrationTrials, seed: 1, startDelay: time.Second}
	if e.kind == "icmp" {
		r.alongside = e.tracekit("ping", netlab.NodeAddress, "--duration", "1h")
	}
	if err := e.record(ctx, r); err != nil {
		return err
	}

	for _, method := range []string{"energy", "profile"} {
		args := e.tracekit("calibrate", e.file("calibration.pcap"), "--labels", e.file("calibration.csv"))
		args = append(args, "--traffic", e.kind, "--method", method, "-o", e.file(method+".json"))
		if err := e.lab.Monitor.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// check records the node again while the evaluator runs, and returns what its table said.
func (e *experiment) check(ctx context.Context) ([]reading, error) {
	r := recording{name: "check", rounds: max(1, e.rounds/2), trials: checkTrials, seed: 2, startDelay: time.Second}
	r.alongside = e.tracekit("serve", "--interface", "eth0", "--calibration", e.file("profile.json"))
	if e.kind == "icmp" {
		if err := os.WriteFile(e.file("nodes.csv"), []byte("address\n"+netlab.NodeAddress+"\n"), 0o644); err != nil {
			return nil, err
		}
		r.alongside = append(r.alongside, "--ping", "--register", e.file("nodes.csv"))
		r.startDelay = 6 * time.Second // until the node counts as quiet
	}

	polling, stop := context.WithCancel(ctx)
	polled := make(chan []reading)
	go func() { polled <- e.poll(polling) }()
	err := e.record(ctx, r)
	stop()
	return <-polled, err
}

// discard accepts the node's TCP traffic, and drops it.
func discard(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = io.Copy(io.Discard, conn) // until the node hangs up
		_ = conn.Close()
	}
}

// poll reads the node's row ten times a second.
func (e *experiment) poll(ctx context.Context) (readings []reading) {
	const url = "http://127.0.0.1:7470/v1/nodes/" + netlab.NodeAddress
	client := e.lab.Monitor.Client()
	defer client.CloseIdleConnections()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if n, err := netlab.Get[evaluator.Node](ctx, client, url); err == nil {
			readings = append(readings, reading{time: time.Now().UnixNano(), Node: n})
		}
	}
	return readings
}

// score is a part of what "netcap evaluate --json" prints.
type score struct{ Accuracy, Baseline float64 }

// evaluate scores a method's calibration on the single windows of the check.
func (e *experiment) evaluate(ctx context.Context, method string) (s score, err error) {
	args := e.tracekit("evaluate", e.file("check.pcap"), "--labels", e.file("check.csv"))
	args = append(args, "--calibration", e.file(method+".json"), "--json")
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(output, &s)
	return s, err
}

// report returns a cell for each of the titles.
func (e *experiment) report(ctx context.Context, readings []reading) ([]table.Cell, error) {
	file, err := os.Open(e.file("check.csv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	labels, err := netcap.ReadLabels(file)
	if err != nil {
		return nil, err
	}
	if len(readings) == 0 {
		return nil, errors.New("tracekit netcap serve never answered")
	}
	energy, energyErr := e.evaluate(ctx, "energy")
	profile, profileErr := e.evaluate(ctx, "profile")
	if err := errors.Join(energyErr, profileErr); err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, timeline(labels, readings))

	share := func(v float64) table.Cell { return table.Number(units.Percent(v)) }
	followed, changes, slowest := followedChanges(labels, readings)
	forecast, repeating := forecastAccuracy(labels, readings)
	return []table.Cell{
		table.Text(e.kind),
		share(idleLoad(labels)),
		share(energy.Baseline),
		share(energy.Accuracy),
		share(profile.Accuracy),
		share(agreement(labels, readings)),
		table.Number(fmt.Sprint(followed, " of ", changes)),
		table.Int(slowest),
		share(forecast),
		share(repeating),
	}, nil
}
