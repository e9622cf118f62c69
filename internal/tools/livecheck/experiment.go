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

// record steps the node through its loads, while tcpdump and a further command run on the monitor.
func (e *experiment) record(
	ctx context.Context,
	name string,
	rounds, trials, seed int,
	beside []string,
	settle time.Duration,
) error {
	fmt.Fprintln(os.Stderr, e.kind, name)
	for _, args := range [][]string{{"tcpdump", "-i", "eth0", "-s", "64", "-Z", "root", "-w", e.file(name + ".pcap")}, beside} {
		if args != nil {
			stop, err := e.background(ctx, args...)
			if err != nil {
				return err
			}
			defer stop()
		}
	}
	time.Sleep(settle)
	target := []string{"--send-to", sink}
	if e.kind == "icmp" {
		target = []string{"--node", netlab.NodeAddress}
	}
	load := e.tracekit(append([]string{
		"load",
		"--traffic",
		e.kind,
		"-o",
		e.file(name + ".csv"),
		"--rounds",
		strconv.Itoa(rounds),
		"--trials",
		strconv.Itoa(trials),
		"--seed",
		strconv.Itoa(seed),
	}, target...)...)
	defer time.Sleep(1100 * time.Millisecond) // tcpdump holds packets back for a second
	return e.lab.Node.Run(ctx, append([]string{"taskset", "-c", "1"}, load...)...)
}

func (e *experiment) run(ctx context.Context) ([]table.Cell, error) {
	listener, err := netlab.Within(
		e.lab.Monitor,
		func() (net.Listener, error) { return new(net.ListenConfig).Listen(ctx, "tcp", sink) },
	)
	if err != nil {
		return nil, err
	}
	defer io.Closer(listener).Close()
	go discard(listener)

	var pinger []string
	serve := e.tracekit("serve", "--interface", "eth0", "--calibration", e.file("profile.json"))
	settle := time.Second
	if e.kind == "icmp" {
		if err := os.WriteFile(e.file("nodes.csv"), []byte("address\n"+netlab.NodeAddress+"\n"), 0o644); err != nil {
			return nil, err
		}
		pinger = e.tracekit("ping", netlab.NodeAddress, "--duration", "1h")
		serve = append(serve, "--ping", "--register", e.file("nodes.csv"))
		settle = 6 * time.Second // until the node counts as quiet
	}
	if err := e.record(ctx, "calibration", e.rounds, calibrationTrials, 1, pinger, time.Second); err != nil {
		return nil, err
	}
	for _, method := range []string{"energy", "profile"} {
		err := e.lab.Monitor.Run(
			ctx,
			e.tracekit("calibrate", e.file("calibration.pcap"), "--labels", e.file("calibration.csv"),
				"--traffic", e.kind, "--method", method, "-o", e.file(method+".json"))...)
		if err != nil {
			return nil, err
		}
	}

	polling, stop := context.WithCancel(ctx)
	polled := make(chan []reading)
	go func() { polled <- e.poll(polling) }()
	err = e.record(ctx, "check", max(1, e.rounds/2), checkTrials, 2, serve, settle)
	stop()
	if readings := <-polled; err == nil {
		return e.report(ctx, readings)
	}
	return nil, err
}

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
	client := e.lab.Monitor.Client()
	defer client.CloseIdleConnections()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if n, err := netlab.Get[evaluator.Node](
			ctx,
			client,
			"http://127.0.0.1:7470/v1/nodes/"+netlab.NodeAddress,
		); err == nil {
			readings = append(readings, reading{time: time.Now().UnixNano(), Node: n})
		}
	}
	return readings
}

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
	var scores [2]struct{ Accuracy, Baseline float64 }
	for i, method := range []string{"energy", "profile"} {
		args := e.tracekit(
			"evaluate",
			e.file("check.pcap"),
			"--labels",
			e.file("check.csv"),
			"--calibration",
			e.file(method+".json"),
			"--json",
		)
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err := errors.Join(err, json.Unmarshal(output, &scores[i])); err != nil {
			return nil, err
		}
	}
	fmt.Fprintln(os.Stderr, timeline(labels, readings))
	share := func(v float64) table.Cell { return table.Number(units.Percent(v)) }
	followed, changes, slowest := following(labels, readings)
	forecast, repeating := forecasts(labels, readings)
	return []table.Cell{
		table.Text(e.kind),
		share(idleLoad(labels)),
		share(scores[0].Baseline),
		share(scores[0].Accuracy),
		share(scores[1].Accuracy),
		share(agreement(labels, readings)),
		table.Number(fmt.Sprint(followed, " of ", changes)),
		table.Int(slowest),
		share(forecast),
		share(repeating),
	}, nil
}
