//go:build linux

// Livecheck measures the live evaluator on this machine. It makes nodes out of network namespaces,
// steps them through all kinds and levels of load, and scores the table that "tracekit netcap serve"
// keeps meanwhile. From the project's root, as root, on an idle machine with two CPUs or more,
// iproute2, util-linux and tcpdump:
//
//	go run ./internal/tools/livecheck [-keep FOLDER] [beacon] [cost] [udp] [icmp] [tcp]
//
// The default is all but tcp. The beacon takes 4.5 minutes and its cost half a minute. Each kind of
// traffic takes 3 minutes to calibrate and 4.5 to check. The monitor runs on CPU 0, and the node on CPU 1.
//
// A recording that is in the folder already is not made again. So a second run scores the first, and
// after NAME-check.* are deleted it checks a new build with the same calibration capture.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"tracekit/internal/render/table"
)

func main() {
	var s setup
	flag.StringVar(&s.folder, "keep", "", "a folder for the captures, labels, calibrations and readings")
	flag.StringVar(&s.program, "tracekit", "", "the program to measure; by default it is built")
	flag.IntVar(&s.rounds, "rounds", 12, "rounds of six load levels; each gives 18 readings")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "livecheck:", err)
		os.Exit(1)
	}
}

// setup is what all experiments share.
type setup struct {
	folder, program string
	rounds          int
}

func (s setup) file(name string) string { return filepath.Join(s.folder, name) }

func (s setup) has(name string) bool {
	_, err := os.Stat(s.file(name))
	return err == nil
}

func (s setup) netcap(args ...string) []string { return append([]string{s.program, "netcap"}, args...) }

func run(ctx context.Context, s setup, experiments []string) (err error) {
	if len(experiments) == 0 {
		experiments = []string{"beacon", "cost", "udp", "icmp"}
	}
	if s.folder == "" {
		s.folder, err = os.MkdirTemp("", "tracekit-livecheck")
		defer os.RemoveAll(s.folder)
	} else {
		err = os.MkdirAll(s.folder, 0o755)
	}
	if err != nil {
		return err
	}
	if s.program == "" {
		s.program = s.file("tracekit")
		build := exec.CommandContext(ctx, "go", "build", "-o", s.program, ".")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w: %s", err, output)
		}
	}
	// This process polls the table, and must keep off the node's CPU. So must the monitor, which it starts.
	if err := exec.CommandContext(ctx, "taskset", "-a", "-p", "-c", "0", fmt.Sprint(os.Getpid())).Run(); err != nil {
		return err
	}

	var d table.Doc
	var results []result
	for _, name := range experiments {
		more, err := s.measure(ctx, name, &d)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		results = append(results, more...)
	}
	report(&d, results)
	fmt.Print(d.Text())
	return nil
}

// measure runs one experiment. That of the cost adds a table of its own.
func (s setup) measure(ctx context.Context, name string, d *table.Doc) ([]result, error) {
	switch name {
	case "beacon":
		return s.checkBeacons(ctx)
	case "cost":
		return nil, s.measureCost(ctx, d)
	case "udp", "icmp", "tcp":
		return s.checkTraffic(ctx, name)
	}
	return nil, errors.New("the experiments are beacon, cost, udp, icmp and tcp")
}
