//go:build linux

// Livecheck measures the live evaluator on this machine. It makes a node out of a network
// namespace and one CPU, calibrates it, loads and unloads it again, and scores the table that
// "tracekit netcap serve" keeps meanwhile. From the project's root, as root, on an idle machine
// with two CPUs or more, iproute2, tcpdump and taskset:
//
//	go run ./internal/tools/livecheck [-keep FOLDER] [udp] [tcp] [icmp]
//
// Each kind of traffic takes about three minutes. The monitor runs on CPU 0, and the node on CPU 1.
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
	"tracekit/internal/testkit/netlab"
)

func main() {
	keep := flag.String("keep", "", "a folder in which to leave the captures, labels and calibrations")
	rounds := flag.Int("rounds", 4, "rounds of six load levels to calibrate on; the check has half as many")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *keep, *rounds, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "livecheck:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, rounds int, kinds []string) (err error) {
	if len(kinds) == 0 {
		kinds = []string{"udp", "tcp", "icmp"}
	}
	if folder == "" {
		folder, err = os.MkdirTemp("", "tracekit-livecheck")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	folder, err = filepath.Abs(folder)
	if err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(folder, "tracekit"), ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w: %s", err, output)
	}

	lab, err := netlab.New(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()

	// Linux handles a packet between namespaces on the sender's CPU, so the monitor's CPU would answer
	// its own pings. The first command moves that work to the node's CPU. The second keeps this
	// process, which polls the table, off that CPU.
	err = errors.Join(
		lab.Node.Run(ctx, "sh", "-c", "echo 2 >/sys/class/net/eth0/queues/rx-0/rps_cpus"),
		exec.CommandContext(ctx, "taskset", "-a", "-p", "-c", "0", fmt.Sprint(os.Getpid())).Run())
	if err != nil {
		return err
	}

	t := &table.Table{Columns: table.Columns(1, titles...)}
	for _, kind := range kinds {
		e := &experiment{lab: lab, folder: folder, kind: kind, rounds: rounds}
		row, err := e.run(ctx)
		if err != nil {
			return err
		}
		t.Row(row...)
	}

	var d table.Doc
	d.Table(t)
	d.Paragraph(legend)
	fmt.Print(d.Text())
	return nil
}

var titles = []string{
	"traffic", "idle load", "guessing", "energy", "profile", "table", "followed", "slowest", "forecast", "repeating",
}

const legend = "Idle load is the mean at the lowest level, and shows other work. " +
	"Energy and profile classify single windows of the second run. " +
	"The table uses profile, and is read at the end of each trial. " +
	"Followed counts the changes of state that it made within five windows, " +
	"and slowest is the most windows that one took. " +
	"The last two predict the state three windows ahead."
