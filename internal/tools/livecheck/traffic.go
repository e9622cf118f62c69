//go:build linux

package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"time"

	"tracekit/internal/testkit/netlab"
)

// checkTraffic calibrates a node with the profile method, and checks the table on a second recording.
func (s setup) checkTraffic(ctx context.Context, traffic string) ([]result, error) {
	trials, check := traffic+"-calibration", traffic+"-check"
	calibration := s.file(traffic + "-profile.json")
	if !s.has(trials + ".csv") {
		l := load{name: trials, cpu: 1, trials: calibrationTrials, seed: 1, traffic: traffic}
		if err := s.record(func(r *recording) error { return r.recordTrials(ctx, l) }); err != nil {
			return nil, err
		}
	}
	_, err := output(ctx, s.netcap("calibrate", s.file(trials+".pcap"), "--labels", s.file(trials+".csv"),
		"--traffic", traffic, "--method", "profile", "-o", calibration))
	if err != nil {
		return nil, err
	}
	if !s.has(check + ".csv") {
		l := load{name: check, cpu: 1, trials: checkTrials, seed: 2, traffic: traffic}
		if err := s.record(func(r *recording) error { return r.recordCheck(ctx, l, calibration) }); err != nil {
			return nil, err
		}
	}

	r, err := s.readResult(traffic, check, check)
	if err != nil {
		return nil, err
	}
	r.windows, err = s.windowAccuracy(ctx, check, "--calibration", calibration)
	return []result{r}, err
}

func output(ctx context.Context, args []string) ([]byte, error) {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stderr = os.Stderr
	return command.Output()
}

func (r *recording) recordTrials(ctx context.Context, l load) error {
	lab, err := r.newTrafficLab(ctx, l.name)
	if err != nil {
		return err
	}
	if l.traffic == "icmp" {
		ping := r.netcap("ping", netlab.NodeAddress, "--duration", "1h")
		if err := r.start(lab.Monitor.Command(ctx, ping...)); err != nil {
			return err
		}
	}
	time.Sleep(time.Second)
	return lab.Node.Run(ctx, r.loadArgs(l)...)
}

func (r *recording) recordCheck(ctx context.Context, l load, calibration string) error {
	lab, err := r.newTrafficLab(ctx, l.name)
	if err != nil {
		return err
	}
	flags := []string{"--calibration", calibration}
	startDelay := time.Second
	if l.traffic == "icmp" {
		if err := os.WriteFile(r.file("nodes.csv"), []byte("address\n"+netlab.NodeAddress+"\n"), 0o644); err != nil {
			return err
		}
		flags = append(flags, "--ping", "--register", r.file("nodes.csv"))
		startDelay = 6 * time.Second // until the node counts as quiet
	}
	if err := r.serve(ctx, lab, l.name, flags...); err != nil {
		return err
	}
	time.Sleep(startDelay)
	return lab.Node.Run(ctx, r.loadArgs(l)...)
}

// newTrafficLab returns a lab whose monitor takes TCP, and whose node answers pings on its own CPU.
func (r *recording) newTrafficLab(ctx context.Context, name string) (*netlab.Lab, error) {
	lab, err := r.newLab(ctx, name)
	if err != nil {
		return nil, err
	}
	listen := func() (net.Listener, error) { return new(net.ListenConfig).Listen(ctx, "tcp", sink) }
	listener, err := netlab.Within(lab.Monitor, listen)
	if err != nil {
		return nil, err
	}
	r.undo = append(r.undo, listener.Close)
	go discard(listener)

	// Linux handles a packet between namespaces on the sender's CPU, so the monitor's would answer its own pings.
	return lab, lab.Node.Run(ctx, "sh", "-c", "echo 2 >/sys/class/net/eth0/queues/rx-0/rps_cpus")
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
