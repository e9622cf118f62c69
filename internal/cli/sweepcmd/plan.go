package sweepcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/sweep/grid"
	"tracekit/internal/study/workload"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/sweepview"
	"tracekit/job"
)

// planned is a grid, with what its manifest tells a reader.
type planned struct {
	*grid.Grid
	about string
	notes []string
}

// plan reads the inputs, and returns the sweep's manifest and the function that runs it.
func plan(ctx context.Context, c *command.Console, o options) (sweep.Manifest, sweep.RepeatFunc, error) {
	if err := o.policies.LoadFiles(c); err != nil {
		return sweep.Manifest{}, nil, err
	}
	site, err := o.loadSite(c)
	if err != nil {
		return sweep.Manifest{}, nil, err
	}
	planJobs := planGenerated
	if o.log != "" {
		planJobs = planLogged
	}
	p, err := planJobs(ctx, c, o, site)
	if err != nil {
		return sweep.Manifest{}, nil, err
	}
	workloadflags.Notice(c, p.Warnings)

	addPolicySettings(o, p.Plan.Settings)
	described, err := json.Marshal(o.described)
	about := sweepview.AboutSite(p.about, o.site)
	return sweep.Manifest{Plan: p.Plan, About: about, Options: described, Notes: p.notes}, p.Repeat, err
}

func planGenerated(ctx context.Context, c *command.Console, o options, site sites.Source) (planned, error) {
	origin, err := o.workload.LoadOrigin(ctx, c)
	if err != nil {
		return planned{}, err
	}
	p := planned{about: sweepview.AboutGenerated(origin)}

	var settled *sites.Settled
	if o.site != "" {
		settled, err = site.Settle(ctx, origin.Log, 0, nil)
		if err != nil {
			return planned{}, err
		}
		p.notes = sweepview.GeneratedSiteNotes(settled.Site, origin.Log)
	}
	p.Grid, err = o.newGrid(ctx, grid.Generated{Origin: origin}, settled)
	if err != nil {
		return planned{}, err
	}
	likeness, err := o.likenessNotes(ctx, c, origin, p.Plan.Cells[0].Procs)
	p.notes = append(p.notes, likeness...)
	return p, err
}

// likenessNotes compares generated jobs with the log that they imitate, on its machine or else on
// one of the given size. That takes two replays, which a folder that has its notes can spare.
func (o *options) likenessNotes(
	ctx context.Context, c *command.Console, origin *workload.Origin, procs int,
) ([]string, error) {
	if _, isBegun := o.storedNotes(); isBegun || !origin.IsLog() {
		return nil, nil
	}
	if origin.Preset.Procs != job.Unknown {
		procs = origin.Preset.Procs
	}
	recipe, err := origin.Recipe(workload.Variant{Procs: procs})
	if err != nil {
		return nil, workloadflags.About(o.workload.Like, err)
	}
	clauses, err := workloadflags.Likeness(ctx, c, origin, recipe, o.policies.Settings.Seed)
	return sweepview.LikenessNotes(clauses), err
}

// storedNotes returns those of the folder, if a sweep is begun there.
func (o *options) storedNotes() (notes []string, isBegun bool) {
	if o.out == "" {
		return nil, false
	}
	folder, err := sweep.Open(o.out)
	if err != nil {
		return nil, false
	}
	return folder.Notes, true
}

func planLogged(ctx context.Context, c *command.Console, o options, site sites.Source) (planned, error) {
	log, err := c.LoadLog(ctx, o.log, o.workload.Input)
	if err != nil {
		return planned{}, err
	}
	source := &grid.Logged{Log: log.Table, Selected: log.Request.Selection, Resample: o.resample}
	var p planned
	if o.site == "" {
		p, err = planOnPool(ctx, c, o, source)
	} else {
		p, err = planAtSite(ctx, c, o, source, site)
	}
	if err != nil {
		return planned{}, err
	}

	if o.repeats > 1 && !p.Plan.Phases && !o.resample {
		c.NoticeAbout(o.log, sweepview.RepeatsOfLog)
	}
	p.about = sweepview.AboutLogged(o.log, source.Jobs)
	return p, nil
}

func planOnPool(ctx context.Context, c *command.Console, o options, source *grid.Logged) (planned, error) {
	g, err := o.newGrid(ctx, source, nil)
	if err != nil {
		return planned{}, err
	}
	for _, warning := range source.Warnings {
		c.NoticeAbout(o.log, replayview.Warning(warning))
	}
	return planned{Grid: g}, nil
}

func planAtSite(
	ctx context.Context, c *command.Console, o options, source *grid.Logged, site sites.Source,
) (planned, error) {
	unchanged, err := o.unchangedSite(ctx, c, site, source.Log)
	if err != nil {
		return planned{}, err
	}
	g, err := o.newGrid(ctx, source, unchanged.Settled)
	if err != nil {
		return planned{}, err
	}
	notes, err := o.siteNotes(ctx, c, unchanged)
	return planned{Grid: g, notes: notes}, err
}

func (o *options) newGrid(ctx context.Context, source grid.Source, site *sites.Settled) (*grid.Grid, error) {
	g, err := grid.New(ctx, source, grid.Request{
		Axes:     o.workload.Axes,
		Policies: o.policies.Request,
		Site:     site,
		Set:      o.set,
		Repeats:  o.repeats,
		Measures: sweepview.Measures(o.weights),
	})
	path := cmp.Or(o.log, o.workload.Like)
	_, isPromise := errors.AsType[*compare.PromiseError](err)
	_, isChange := errors.AsType[*sites.ChangeError](err)
	_, isConflict := errors.AsType[*discipline.ConflictError](err)
	switch {
	case isPromise || isConflict:
		return nil, replayflags.About(path, err)
	case isChange:
		return nil, siteflags.About(path, err)
	}
	return g, workloadflags.About(path, err)
}

// addPolicySettings records the flags that change results without showing in the cells,
// so that a folder is never resumed with other ones. A file is recorded by its content.
func addPolicySettings(o options, settings map[string]string) {
	flags := append(replayflags.PolicyFlags(), replayflags.LossFlag())
	for _, name := range command.FlagNames(flags) {
		value, given := o.given[name]
		switch {
		case !given || name == "policy":
		case name == "shares" || name == "streams":
			settings[name] = grid.DigestFile(o.policies.Texts[name])
		default:
			settings[name] = strings.Join(arguments(name, value), " ")
		}
	}
}
