//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"tracekit/internal/stats"
)

// cost is what a whole process used.
type cost struct {
	time float64 // seconds
	peak float64 // bytes of resident memory
}

// measure runs a program once. It takes CPU time, or with wall the time on the clock.
func measure(ctx context.Context, args []string, wall bool) (cost, error) {
	process := exec.CommandContext(ctx, args[0], args[1:]...)
	var stderr bytes.Buffer
	process.Stderr = &stderr

	start := time.Now()
	if err := process.Run(); err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", args, err, &stderr)
	}
	used := time.Since(start)

	state := process.ProcessState
	if !wall {
		used = state.UserTime() + state.SystemTime()
	}
	kilobytes := state.SysUsage().(*syscall.Rusage).Maxrss
	return cost{time: used.Seconds(), peak: 1024 * float64(kilobytes)}, nil
}

// A pair is repeated until it reaches maxRepeats or its time limit, and runs at least once.
const (
	maxRepeats     = 15
	timeLimit      = 15 * time.Second
	briefTimeLimit = 3 * time.Second
)

// compare runs the two sides of a pair in turn, so that they meet the same noise. It returns the
// median time and the highest peak of each.
func compare(ctx context.Context, p pair) (ours, theirs cost, err error) {
	var args [2][]string
	for side, c := range []command{p.ours, p.theirs} {
		args[side], err = c.prepare()
		if err != nil {
			return ours, theirs, err
		}
	}
	limit := timeLimit
	if p.brief {
		limit = briefTimeLimit
	}

	var times [2][]float64
	var costs [2]cost
	for start := time.Now(); len(times[0]) < maxRepeats && time.Since(start) < limit; {
		for side := range args {
			used, err := measure(ctx, args[side], p.wall)
			if err != nil {
				return ours, theirs, err
			}
			times[side] = append(times[side], used.time)
			costs[side].time = stats.Summarize(times[side]).Median
			costs[side].peak = max(costs[side].peak, used.peak)
		}
	}
	return costs[0], costs[1], nil
}
