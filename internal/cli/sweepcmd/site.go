package sweepcmd

import (
	"context"
	"slices"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/sites"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/siteview"
	"tracekit/internal/view/sweepview"
	"tracekit/job"
)

// loadSite returns the zero Source if no site is named.
func (o *options) loadSite(c *command.Console) (sites.Source, error) {
	if o.site == "" {
		return sites.Source{}, nil
	}
	return siteflags.Load(c, o.site)
}

// unchangedSite returns the replay of a log at the site as it is.
func (o *options) unchangedSite(
	ctx context.Context, c *command.Console, source sites.Source, log *job.Table,
) (sites.Experiment, error) {
	setup := compare.Setup{Request: o.policies.Request, Selected: o.workload.Input.Selection.Selection}
	setup.Names = nil
	e, err := sites.NewExperiment(ctx, log, sites.Request{Setup: setup, Site: source}, c.Progress(o.log))
	for _, warning := range e.Warnings {
		if _, isLoad := warning.(compare.Overload); !isLoad { // the grid knows the loads of its cells
			c.NoticeAbout(o.log, replayview.Warning(warning))
		}
	}
	return e, replayflags.About(o.log, err)
}

// siteNotes says how far the sweep can be trusted. That takes a replay, so a folder's notes are
// made only by the run that begins it.
func (o *options) siteNotes(ctx context.Context, c *command.Console, e sites.Experiment) ([]string, error) {
	if notes, isBegun := o.storedNotes(); isBegun {
		return notes, nil
	}
	result, err := e.Compare(ctx, sites.Options{Weights: o.weights, Progress: c.Progress(o.log)})
	if err != nil {
		return nil, replayflags.About(o.log, err)
	}

	result.Notes = slices.Concat(result.TrustNotes(), result.Notes)
	if len(o.workload.Loads) > 0 && len(e.Site.Outages) > 0 {
		result.Notes = append(result.Notes, sites.FixedTimes{})
	}
	return sweepview.SiteNotes(siteview.Answer{Path: o.log, Result: result}), nil
}
