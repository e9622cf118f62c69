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
	cpu, peak float64
}

func (c command) measure(ctx context.Context) (cost, error) {
	process := exec.CommandContext(ctx, c[0], c[1:]...)
	var stderr bytes.Buffer
	process.Stderr = &stderr
	if err := process.Run(); err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", c, err, &stderr)
	}
	state := process.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), 1024 * float64(state.SysUsage().(*syscall.Rusage).Maxrss)}, nil
}

// race runs two commands in turn, so that both meet the same noise, up to 15 times
// or for about 10 s. It returns the median time and the highest peak of each.
func race(ctx context.Context, a, b command) (cost, cost, error) {
	var times [2][]float64
	var costs [2]cost
	for start := time.Now(); len(times[0]) < 15 && time.Since(start) < 10*time.Second; {
		for i, c := range []command{a, b} {
			used, err := c.measure(ctx)
			if err != nil {
				return cost{}, cost{}, err
			}
			times[i] = append(times[i], used.cpu)
			costs[i] = cost{stats.Summarize(times[i]).Median, max(costs[i].peak, used.peak)}
		}
	}
	return costs[0], costs[1], nil
}
