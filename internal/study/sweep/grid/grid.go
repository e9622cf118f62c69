// Package grid turns workloads and policies into the cells of a sweep, and replays them.
package grid

import (
	"context"
	"fmt"
	"math"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/workload"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/synth"
)

// Request says what to vary, and what to keep of each replay.
type Request struct {
	Axes     workload.Axes
	Policies compare.Request
	Repeats  int
	// Measures picks the values that are stored, and names them.
	Measures func(replay.Measures) map[string]float64
}

// Grid is all that is needed to run any repeat of any cell.
type Grid struct {
	// Plan has the settings that the source tells. Before it is stored, the caller must
	// add those of the policies and of the measures.
	Plan     sweep.Plan
	Warnings []workload.Warning

	request Request
	source  Source
	cells   []cell // in the order of Plan.Cells
}

// cell is what a replay needs beyond its seed.
type cell struct {
	spec    *synth.Spec // nil for a log as it is
	options replay.Options
	policy  replay.Policy
}

// New makes a cell for each variant of the source under each policy.
func New(ctx context.Context, source Source, r Request) (*Grid, error) {
	log := source.log()
	promises := r.Policies.Settings.SetsMaxWait() || hasMaxWait(log)
	names := r.Policies.PolicyNames(promises, false)
	if err := sweep.CheckSize(r.Axes.NumVariants()*float64(len(names)), r.Repeats); err != nil {
		return nil, workload.RequestError{Err: err}
	}
	policies := make([]replay.Policy, len(names))
	for i, name := range names {
		policy, err := r.Policies.Policy(name, log, promises)
		if err != nil {
			return nil, err
		}
		policies[i] = policy
	}

	g := &Grid{
		Plan:    sweep.Plan{Settings: source.settings(), Repeats: r.Repeats, Seed: r.Policies.Settings.Seed},
		request: r,
		source:  source,
	}
	var highestLoad float64
	for _, variant := range r.Axes.Variants() {
		planned, c, err := source.cell(variant, r)
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		highestLoad = max(highestLoad, planned.Load)
		planned.Load = finiteOr0(planned.Load)
		planned.MeanGap = finiteOr0(planned.MeanGap)

		for i, name := range names {
			planned.Policy = name
			c.policy = policies[i]
			g.Plan.Cells = append(g.Plan.Cells, planned)
			g.cells = append(g.cells, c)
		}
	}
	if highestLoad >= 1 {
		g.Warnings = append(g.Warnings, workload.Overload{Load: highestLoad})
	}
	return g, nil
}

func hasMaxWait(t *job.Table) bool {
	for _, j := range t.All() {
		if j.MaxWait != job.Unknown {
			return true
		}
	}
	return false
}

// finiteOr0 makes a value fit for a plan, which is stored as JSON.
func finiteOr0(v float64) float64 {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return 0
	}
	return v
}

// Repeat is a sweep.RepeatFunc.
func (g *Grid) Repeat(ctx context.Context, cell, repeat int) (sweep.Outcome, error) {
	schedule, err := g.cells[cell].replay(ctx, g.source.log(), g.Plan.SeedOf(repeat))
	if err != nil {
		return sweep.Outcome{}, fmt.Errorf("%s, repeat %d: %w", g.Plan.Cells[cell], repeat+1, err)
	}
	trim := g.request.Policies.Trim
	measures := g.request.Measures(schedule.Measure(trim))
	return sweep.Observe(schedule, trim, measures), nil
}

func (c cell) replay(ctx context.Context, log *job.Table, seed uint64) (*replay.Schedule, error) {
	jobs := log
	if c.spec != nil {
		spec := *c.spec
		spec.Seed = seed
		jobs = log.Empty() // with the log's names, which drawn jobs refer to
		if err := synth.Generate(ctx, spec, jobs.Add); err != nil {
			return nil, err
		}
	}

	w, err := replay.NewWorkload(jobs, c.options)
	if err != nil {
		return nil, err
	}
	c.policy.Seed = seed
	return w.Run(ctx, c.policy, nil)
}
