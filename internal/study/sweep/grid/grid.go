// Package grid turns workloads, sites and policies into the cells of a sweep, and replays them.
package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/workload"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/synth"
)

// Request says what to vary, and what to keep of each replay.
type Request struct {
	Axes     workload.Axes
	Policies compare.Request
	// Site is nil for a plain pool. At a site, the size is one of Set, and Axes.Procs must be empty.
	Site *sites.Settled
	Set  SetAxes
	// Repeats may be 0 for a log. It then gets one, or several phases if a site has timers.
	Repeats int
	// Measures picks the values that are stored, and names them.
	Measures func(replay.Measures) map[string]float64
}

// Grid is all that is needed to run any repeat of any cell.
type Grid struct {
	// Plan has the settings that the source and the site tell. Before it is stored, the caller
	// must add those of the policies and of the measures.
	Plan     sweep.Plan
	Warnings []workload.Warning

	request  Request
	source   Source
	policies []namedPolicy
	cells    []cell // in the order of Plan.Cells

	highestLoad float64
}

type namedPolicy struct {
	name   string
	policy discipline.Policy
}

// cell is what a replay needs beyond its seed.
type cell struct {
	spec    *synth.Spec   // nil for a log
	blocks  *synth.Blocks // nil unless that log is resampled
	options replay.Options
	policy  discipline.Policy
	at      changedSite // zero for a plain pool
}

// New makes a cell for each variant of the site and of the source, under each policy.
func New(ctx context.Context, source Source, r Request) (*Grid, error) {
	g := &Grid{
		Plan:    sweep.Plan{Settings: source.settings(), Repeats: r.Repeats, Seed: r.Policies.Settings.Seed},
		request: r,
		source:  source,
	}
	if err := g.findPolicies(); err != nil {
		return nil, err
	}
	cells := r.Set.NumVariants() * r.Axes.NumVariants() * float64(len(g.policies))
	if err := sweep.CheckSize(cells, r.Repeats); err != nil {
		return nil, workload.RequestError{Err: err}
	}

	add := g.addPoolCells
	if r.Site != nil {
		add = g.addSiteCells
	}
	if err := add(ctx); err != nil {
		return nil, err
	}
	g.settleRepeats()
	if g.highestLoad >= 1 {
		g.Warnings = append(g.Warnings, workload.Overload{Load: g.highestLoad})
	}
	return g, nil
}

// findPolicies puts a site's own rules first. Other policies are tried there only if they are named.
func (g *Grid) findPolicies() error {
	r := g.request
	log := g.source.log()
	promises := r.Policies.Settings.SetsMaxWait() || hasMaxWait(log)
	if r.Site != nil {
		if promises {
			return workload.LogError{Err: site.ErrUnsupportedPolicy}
		}
		g.policies = []namedPolicy{{name: sites.SiteRun, policy: r.Policies.Settings.OwnRules()}}
		if len(r.Policies.Names) == 0 {
			return nil
		}
	}

	for _, name := range r.Policies.PolicyNames(promises, false) {
		policy, err := r.Policies.Policy(name, log, promises)
		if err != nil {
			return err
		}
		g.policies = append(g.policies, namedPolicy{name: name, policy: policy})
	}
	return nil
}

func hasMaxWait(t *job.Table) bool {
	for _, j := range t.All() {
		if j.MaxWait != job.Unknown {
			return true
		}
	}
	return false
}

func (g *Grid) addPoolCells(ctx context.Context) error {
	for _, variant := range g.request.Axes.Variants() {
		planned, c, err := g.source.cell(variant, g.request)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		g.add(planned, c)
	}
	return nil
}

var errHoldsNeedLog = errors.New("the site's holds are inferred from a log's own waits, which generated jobs lack; " +
	"add --set holds=none")

// addSiteCells gives every changed site the same arrivals: a load is that on the unchanged machine.
func (g *Grid) addSiteCells(ctx context.Context) error {
	r := g.request
	if err := addSiteSettings(g.Plan.Settings, r.Site.Site, g.source.log()); err != nil {
		return err
	}
	_, isGenerated := g.source.(Generated)
	logged, isLogged := g.source.(*Logged)

	for _, changes := range r.Set.variants() {
		at, err := changeSite(ctx, r.Site, changes)
		if isGenerated && at.site != nil && at.site.Holds == site.InferredHolds {
			return workload.RequestError{Err: errHoldsNeedLog}
		}
		if err != nil {
			return err
		}
		if isLogged && logged.Resample && !sites.CanResample(at.site) {
			return workload.RequestError{Err: sites.ErrBoundToCalendar}
		}

		for _, variant := range r.Axes.Variants() {
			variant.Procs = r.Site.Site.TotalProcs()
			planned, c, err := g.source.resizedCell(variant, r, at.site.TotalProcs())
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			planned.Set = changes
			c.at = at
			g.add(planned, c)
		}
	}
	return nil
}

// add adds a cell under each policy.
func (g *Grid) add(planned sweep.Cell, c cell) {
	if planned.Load > g.highestLoad {
		g.highestLoad = planned.Load
	}
	planned.Load = finiteOr0(planned.Load)
	planned.MeanGap = finiteOr0(planned.MeanGap)

	for _, p := range g.policies {
		planned.Policy = p.name
		c.policy = p.policy
		g.Plan.Cells = append(g.Plan.Cells, planned)
		g.cells = append(g.cells, c)
	}
}

// finiteOr0 makes a value fit for a plan, which is stored as JSON.
func finiteOr0(v float64) float64 {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return 0
	}
	return v
}

func (g *Grid) settleRepeats() {
	logged, isLogged := g.source.(*Logged)
	hasTimers := func(c cell) bool { return c.at.site != nil && c.at.site.HasTimers() }
	g.Plan.Resampled = isLogged && logged.Resample
	g.Plan.Phases = isLogged && !logged.Resample && slices.ContainsFunc(g.cells, hasTimers)
	switch {
	case g.Plan.Repeats > 0:
	case g.Plan.Phases:
		g.Plan.Repeats = sites.DefaultPhases(logged.Jobs, true)
	default:
		g.Plan.Repeats = 1
	}
}

// Repeat is a sweep.RepeatFunc.
func (g *Grid) Repeat(ctx context.Context, cell, repeat int) (sweep.Outcome, error) {
	schedule, err := g.replay(ctx, g.cells[cell], repeat)
	if err != nil {
		return sweep.Outcome{}, fmt.Errorf("%s, repeat %d: %w", g.Plan.Cells[cell], repeat+1, err)
	}
	trim := g.request.Policies.Trim
	measures := g.request.Measures(schedule.Measure(trim))
	return sweep.Observe(schedule, trim, measures), nil
}

func (g *Grid) replay(ctx context.Context, c cell, repeat int) (*replay.Schedule, error) {
	seed := g.Plan.SeedOf(repeat)
	w, err := c.workload(ctx, g.source.log(), seed)
	if err == nil && c.blocks != nil {
		w, err = c.draw(w, compare.DrawSeed(g.Plan.Seed, repeat))
	}
	if err != nil {
		return nil, err
	}
	c.policy.Seed = seed
	if c.at.site == nil {
		return c.policy.Run(ctx, w, nil)
	}

	options := site.Options{Phase: sites.Phase(g.Plan.Seed, repeat), Holds: c.at.holds}
	replayed, err := c.policy.RunAt(ctx, w, c.at.site, options)
	if err != nil {
		return nil, err
	}
	return replayed.Schedule, nil
}

// draw resamples the workload of a log.
func (c cell) draw(w *replay.Workload, seed uint64) (*replay.Workload, error) {
	jobs, err := c.blocks.Draw(seed)
	if err != nil {
		return nil, err
	}
	return compare.WorkloadLike(w, jobs, c.options.ExactEstimates)
}

func (c cell) workload(ctx context.Context, log *job.Table, seed uint64) (*replay.Workload, error) {
	if c.spec == nil {
		return replay.NewWorkload(log, c.options)
	}
	spec := *c.spec
	spec.Seed = seed
	jobs := log.Empty() // with the log's names, which drawn jobs refer to
	if err := synth.Generate(ctx, spec, jobs.Add); err != nil {
		return nil, err
	}
	return replay.NewWorkload(jobs, c.options)
}
