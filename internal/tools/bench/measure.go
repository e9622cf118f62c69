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

// command is a program and its arguments.
type command []string

// cost is what a whole process used: seconds, and bytes of resident memory.
type cost struct {
	time, peak float64
}

// measure takes CPU time, or with wall the time on the clock.
func (c command) measure(ctx context.Context, wall bool) (cost, error) {
	process := exec.CommandContext(ctx, c[0], c[1:]...)
	var stderr bytes.Buffer
	process.Stderr = &stderr
	start := time.Now()
	if err := process.Run(); err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", c, err, &stderr)
	}
	state := process.ProcessState
	used := time.Since(start)
	if !wall {
		used = state.UserTime() + state.SystemTime()
	}
	return cost{time: used.Seconds(), peak: 1024 * float64(state.SysUsage().(*syscall.Rusage).Maxrss)}, nil
}

// race runs both sides of a pair in turn, so that they meet the same noise: up to 15
// times, until 15 s have passed, or 3 s. It returns the median time and the highest peak of each.
func race(ctx context.Context, p pair) (ours, theirs cost, err error) {
	var commands [2]command
	for i, prepare := range []recipe{p.ours, p.theirs} {
		commands[i], err = prepare()
		if err != nil {
			return ours, theirs, err
		}
	}
	var times [2][]float64
	var costs [2]cost
	patience := 15 * time.Second
	if p.brief {
		patience /= 5
	}
	for start := time.Now(); len(times[0]) < 15 && time.Since(start) < patience; {
		for i, c := range commands {
			used, err := c.measure(ctx, p.wall)
			if err != nil {
				return ours, theirs, err
			}
			times[i] = append(times[i], used.time)
			costs[i] = cost{time: stats.Summarize(times[i]).Median, peak: max(costs[i].peak, used.peak)}
		}
	}
	return costs[0], costs[1], nil
}
