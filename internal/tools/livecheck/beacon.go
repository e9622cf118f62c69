//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/testkit/netlab"
)

// The recordings of the node with CPU 1, and of that with CPUs 0 and 1. Each has the labels of the
// CPU that it is the first to have.
const oneCPU, twoCPUs = "beacon-check", "beacon-two-check"

// checkBeacons checks two nodes at once, while their loads run in a control group, as jobs do.
func (s setup) checkBeacons(ctx context.Context) ([]result, error) {
	if !s.has(oneCPU + ".csv") {
		if err := s.record(func(r *recording) error { return r.recordBeacons(ctx) }); err != nil {
			return nil, err
		}
	}
	one, errOne := s.readResult("beacon", oneCPU, oneCPU)
	two, errTwo := s.readResult("beacon, 2 CPUs", twoCPUs, oneCPU, twoCPUs)
	var err error
	one.windows, err = s.windowAccuracy(ctx, oneCPU, "--method", "idle")
	return []result{one, two}, errors.Join(errOne, errTwo, err)
}

func (r *recording) recordBeacons(ctx context.Context) error {
	jobs, err := r.newGroup()
	if err != nil {
		return err
	}
	for name, cpus := range map[string]string{oneCPU: "1", twoCPUs: "0,1"} {
		lab, err := r.newLab(ctx, name)
		if err != nil {
			return err
		}
		err = errors.Join(r.serve(ctx, lab, name, "--method", "idle"), r.start(r.beacon(ctx, lab, cpus)))
		if err != nil {
			return err
		}
	}
	time.Sleep(3 * time.Second)

	// With one seed, the CPUs keep step. Their loads are alike, but for 95% beside 0%, and 0% beside 25%.
	first := r.loadArgs(load{name: oneCPU, cpu: 1, trials: checkTrials, seed: 2, traffic: "icmp"})
	second := r.loadArgs(load{name: twoCPUs, cpu: 0, trials: checkTrials, seed: 2, traffic: "icmp"})
	second = append(second, "--loads", "95,0,50,60,80,100")
	var loads errgroup.Group
	for _, args := range [][]string{first, second} {
		loads.Go(func() error {
			_, err := output(ctx, jobs.Wrap(args...))
			return err
		})
	}
	return loads.Wait()
}

func (r *recording) newGroup() (netlab.Group, error) {
	group, err := netlab.NewGroup()
	if err == nil {
		r.undo = append(r.undo, group.Close)
	}
	return group, err
}

func (r *recording) beacon(ctx context.Context, lab *netlab.Lab, cpus string, flags ...string) *exec.Cmd {
	args := append([]string{"taskset", "-c", cpus}, r.netcap("beacon", "--send-to", sink)...)
	command := lab.Node.Enter(ctx, append(args, flags...)...)
	command.Stderr = os.Stderr
	return command
}
