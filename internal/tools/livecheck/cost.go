//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/testkit/netlab"
)

// wireBits is the smallest Ethernet frame, with its preamble and the gap after it. A beacon's packet fits in it.
const wireBits = 84 * 8

// costCase is a beacon on one CPU, which is free or has a job that never sleeps.
type costCase struct{ interval, cpu string }

// measureCost adds a table of what a beacon takes of its CPU and of the network.
func (s setup) measureCost(ctx context.Context, d *table.Doc) error {
	t := &table.Table{Columns: table.Columns(2, "interval", "CPU", "beacon's share", "packets/s", "kbit/s")}
	for _, c := range []costCase{
		{interval: "1ms", cpu: "free"},
		{interval: "4ms", cpu: "free"},
		{interval: "16ms", cpu: "free"},
		{interval: "1ms", cpu: "saturated"},
	} {
		if err := s.record(func(r *recording) error { return r.recordCost(ctx, c, t) }); err != nil {
			return err
		}
	}
	d.Table(t)
	return nil
}

func (r *recording) recordCost(ctx context.Context, c costCase, t *table.Table) error {
	const length = 5 * time.Second
	lab, err := netlab.New(ctx)
	if err != nil {
		return err
	}
	r.undo = append(r.undo, lab.Close)
	beacon := r.beacon(ctx, lab, "1", "--interval", c.interval)
	beacon.Stderr = nil
	if err := r.start(beacon); err != nil {
		return err
	}
	time.Sleep(500 * time.Millisecond)
	if c.cpu == "saturated" {
		jobs, err := r.newGroup()
		if err != nil {
			return err
		}
		spin := jobs.Wrap("taskset", "-c", "1", "sh", "-c", "while :; do :; done")
		if err := r.start(lab.Node.Enter(ctx, spin...)); err != nil {
			return err
		}
		time.Sleep(500 * time.Millisecond)
	}

	before, errBefore := readUsage(ctx, lab, beacon.Process.Pid)
	time.Sleep(length)
	after, errAfter := readUsage(ctx, lab, beacon.Process.Pid)
	seconds := after.time.Sub(before.time).Seconds()
	rate := float64(after.packets-before.packets) / seconds
	t.Row(
		table.Text(c.interval),
		table.Text(c.cpu),
		table.Number(units.Fixed(100*(after.cpu-before.cpu).Seconds()/seconds, 2)+"%"),
		table.Number(units.Fixed(rate, 0)),
		table.Number(units.Fixed(rate*wireBits/1e3, 0)),
	)
	return errors.Join(errBefore, errAfter)
}

// usage is what a node's process has taken by a time.
type usage struct {
	time    time.Time
	cpu     time.Duration
	packets int
}

func readUsage(ctx context.Context, lab *netlab.Lab, pid int) (u usage, err error) {
	sent, err := lab.Node.Command(ctx, "cat", "/sys/class/net/eth0/statistics/tx_packets").Output()
	if err != nil {
		return u, err
	}
	if _, err := fmt.Sscan(string(sent), &u.packets); err != nil {
		return u, err
	}
	u.time = time.Now()

	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		var nanoseconds int64
		text, _ := os.ReadFile(path) // an error shows in the next step
		if _, err := fmt.Sscan(string(text), &nanoseconds); err != nil {
			return u, fmt.Errorf("%s: %w", path, err)
		}
		u.cpu += time.Duration(nanoseconds)
	}
	if u.cpu == 0 {
		return u, errors.New("the beacon does not run")
	}
	return u, nil
}
