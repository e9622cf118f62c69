package sweepcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/sweep/grid"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/sweepview"
)

// plan reads the inputs, and returns the sweep's manifest and the function that runs it.
func plan(ctx context.Context, c *command.Console, o options) (sweep.Manifest, sweep.RepeatFunc, error) {
	if err := o.policies.LoadFiles(c); err != nil {
		return sweep.Manifest{}, nil, err
	}
	newGrid := generatedGrid
	if o.log != "" {
		newGrid = loggedGrid
	}
	g, about, err := newGrid(ctx, c, o)
	if err != nil {
		return sweep.Manifest{}, nil, err
	}
	workloadflags.Notice(c, g.Warnings)

	addPolicySettings(o, g.Plan.Settings)
	described, err := json.Marshal(o.described)
	return sweep.Manifest{Plan: g.Plan, About: about, Options: described}, g.Repeat, err
}

func generatedGrid(ctx context.Context, c *command.Console, o options) (g *grid.Grid, about string, err error) {
	origin, err := o.workload.LoadOrigin(ctx, c)
	if err != nil {
		return nil, "", err
	}
	g, err = o.newGrid(ctx, grid.Generated{Origin: origin})
	return g, sweepview.AboutGenerated(origin), err
}

func loggedGrid(ctx context.Context, c *command.Console, o options) (g *grid.Grid, about string, err error) {
	log, err := c.LoadLog(ctx, o.log, o.workload.Input)
	if err != nil {
		return nil, "", err
	}
	source := &grid.Logged{Log: log.Table, Selected: log.Request.Selection}
	g, err = o.newGrid(ctx, source)
	if err != nil {
		return nil, "", err
	}

	for _, warning := range source.Warnings {
		c.NoticeAbout(o.log, replayview.Warning(warning))
	}
	if o.repeats > 1 {
		c.NoticeAbout(o.log, sweepview.RepeatsOfLog)
	}
	return g, sweepview.AboutLogged(o.log, source.Jobs), nil
}

func (o *options) newGrid(ctx context.Context, source grid.Source) (*grid.Grid, error) {
	g, err := grid.New(ctx, source, grid.Request{
		Axes:     o.workload.Axes,
		Policies: o.policies.Request,
		Repeats:  o.repeats,
		Measures: sweepview.Measures(o.weights),
	})
	path := cmp.Or(o.log, o.workload.Like)
	if _, ok := errors.AsType[*compare.PromiseError](err); ok {
		return nil, replayflags.About(path, err)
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
