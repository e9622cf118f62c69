package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
)

// replayResult is a comparison of policies.
type replayResult struct {
	*experiment
	by        string
	weights   replay.Weights
	baseProcs int    // the size of another machine for the baseline, or 0
	baseline  string // the policy that the others are compared with

	groups, streams breakdown.Groups
	runs            []policyRun // for each policy, and then that on the other machine
}

// policyRun holds the measures of one policy.
type policyRun struct {
	name  string
	procs int // of the other machine; 0 on the experiment's own
	tally
	groups, streams []tally
}

type tally = breakdown.Tally

// compare runs the experiment of r, and measures it. With keep, it returns the schedules.
func (c *console) compare(ctx context.Context, r *replayResult, check, keep bool) ([]*replay.Schedule, error) {
	if r.by != "" {
		r.groups = breakdown.By(r.workload, r.by)
	}
	if streams := r.request.settings.Streams; len(streams) > 0 {
		var names []string
		for _, s := range streams {
			names = append(names, s.Name)
		}
		r.streams = breakdown.ByStream(r.workload, &r.shared, names)
		for i, members := range r.streams.Members {
			if len(members) == 0 {
				c.noticeAbout(
					r.path,
					fmt.Sprintf("the stream %q matches no job that an earlier stream has not taken", names[i]),
				)
			}
		}
	}
	r.chooseBaseline()
	r.runs = make([]policyRun, len(r.names))
	schedules := make([]*replay.Schedule, len(r.names))
	err := c.runExperiment(ctx, r.experiment, func(i int, s *replay.Schedule) error {
		if check && r.names[i] != recordedPolicy {
			if err := checkSchedule(r.names[i], s); err != nil {
				return err
			}
		}
		r.runs[i] = r.measure(r.names[i], s)
		if keep {
			schedules[i] = s
		}
		return nil
	})
	if err == nil && r.baseProcs > 0 && r.baseline != "" {
		err = c.runOnBaseMachine(ctx, r, check)
	}
	return schedules, err
}

// runOnBaseMachine adds the run of the baseline on its own machine.
func (c *console) runOnBaseMachine(ctx context.Context, r *replayResult, check bool) (err error) {
	e := *r.experiment
	i := slices.Index(r.names, r.baseline)
	options := r.request.workload
	e.names = e.names[i : i+1]
	e.policies = e.policies[i : i+1]
	options.Procs = r.baseProcs
	e.workload, err = replay.NewWorkload(e.workload.Table(), options)
	if err != nil {
		return about(e.path, err)
	}
	if load := e.workload.Load(); load >= 1 {
		c.noticeAbout(e.path, "on "+units.Plural(r.baseProcs, "processor")+", "+overloadWarning(load))
	}
	return c.runExperiment(ctx, &e, func(_ int, s *replay.Schedule) error {
		run := r.measure(r.baseline, s)
		run.procs = r.baseProcs
		r.runs = append(r.runs, run)
		if check {
			return checkSchedule(run.label(), s)
		}
		return nil
	})
}

// label tells a run from the others.
func (run policyRun) label() string {
	if run.procs > 0 {
		return run.name + " on " + units.Count(run.procs)
	}
	return run.name
}

// base returns the run that the others are compared with.
func (r *replayResult) base() policyRun {
	if len(r.runs) > len(r.names) {
		return r.runs[len(r.names)]
	}
	return r.runs[max(0, slices.Index(r.names, r.baseline))]
}

func (r *replayResult) chooseBaseline() {
	r.baseline = r.request.baseline
	if simulated := slices.IndexFunc(
		r.names,
		func(name string) bool { return name != recordedPolicy },
	); r.baseline == "" &&
		simulated >= 0 {
		r.baseline = r.names[simulated]
		for _, usual := range []string{"mfifo", "easy"} {
			if slices.Contains(r.names, usual) && (usual == "easy" || slices.Contains(r.request.names, allPolicies)) {
				r.baseline = usual
			}
		}
	}
}

func checkSchedule(policy string, s *replay.Schedule) error {
	if err := s.Check(); err != nil {
		return fmt.Errorf("the schedule of %s is wrong, which is a fault in tracekit: %w", policy, err)
	}
	return nil
}

func (r *replayResult) measure(name string, s *replay.Schedule) policyRun {
	trim := r.request.trim
	run := policyRun{
		name:    name,
		procs:   0,
		tally:   breakdown.Measure(s, trim),
		groups:  r.groups.Measure(s, trim),
		streams: r.streams.Measure(s, trim),
	}
	if name == recordedPolicy && run.Utilization > 1 { // it was recorded on a larger machine
		run.Utilization = math.NaN()
	}
	return run
}

func (r *replayResult) loss(m replay.Measures) float64 {
	wait, idle, denied := m.Loss(r.weights)
	return wait + idle + denied
}

// ranked returns the simulated runs by their loss, lowest first, and then that on the other
// machine and the recorded one.
func (r *replayResult) ranked() []policyRun {
	place := func(run policyRun) int {
		switch {
		case run.name == recordedPolicy:
			return 3
		case run.procs > 0:
			return 2
		case run.Jobs == 0:
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(r.runs), func(a, b policyRun) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(r.loss(a.Measures), r.loss(b.Measures)))
	})
}
