package replayflags

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/usage"
	"tracekit/replay/site"
)

func siteFlags() []cli.Flag {
	baseline := &cli.StringFlag{
		Category: siteflags.Category,
		Name:     "baseline-site",
		Usage:    "SITE: the one that made the log, to compare with; by default --site unchanged",
	}
	return append(siteflags.Flags(), baseline)
}

// PhasesFlag is --phases.
func PhasesFlag() cli.Flag {
	return &cli.StringFlag{
		Category: siteflags.Category,
		Name:     "phases",
		Usage:    "N: phases of the site's timers to average; by default 32, fewer if large",
	}
}

// ReadPhases reads PhasesFlag. It returns 0 for the default.
func ReadPhases(f *command.Flags) int {
	siteflags.NeedSite(f, "phases")
	return command.Parsed(f, "phases", command.WholeNumber(1, sites.MaxPhases))
}

// BaselineProcsFlag is --baseline-procs, for a command that takes it only at a site.
func BaselineProcsFlag() cli.Flag {
	return &cli.StringFlag{
		Category: siteflags.Category,
		Name:     "baseline-procs",
		Usage:    "N: the baseline's size, and the recorded machine's if the log does not state it",
	}
}

// ReadBaselineProcs reads BaselineProcsFlag. It returns 0 if that is not set.
func ReadBaselineProcs(f *command.Flags) int {
	siteflags.NeedSite(f, "baseline-procs")
	return command.Parsed(f, "baseline-procs", command.ParseCount)
}

// RefuseAtSite refuses --site beside the flags of PolicyFlags that a site cannot follow.
func RefuseAtSite(f *command.Flags) {
	const why = "a site is replayed without preemption, streams, maximum waits and minimum delays"
	f.Exclude("site", why, "preempt", "stream", "streams", "max-wait", "min-delay")
}

func (e *Experiment) readSite(f *command.Flags) {
	e.Site = siteflags.Read(f)
	e.BaselineSite = command.Parsed(f, "baseline-site", siteflags.ParseName)
	siteflags.NeedSite(f, "baseline-site")
	RefuseAtSite(f)
	if e.AtSite() {
		e.Path = siteflags.LogPath(e.Path)
	}
}

// AtSite reports whether the log is replayed under a site's rules.
func (e Experiment) AtSite() bool { return e.Site.Name != "" }

// SiteRequest reads the files of the sites. It is complete only after LoadFiles.
func (e Experiment) SiteRequest(c *command.Console) (sites.Request, error) {
	source, err := siteflags.Load(c, e.Site.Name)
	r := sites.Request{Setup: e.Setup(), Site: source, Changes: e.Site.Changes}
	if err != nil || e.BaselineSite == "" {
		return r, err
	}
	baseline, err := siteflags.Load(c, e.BaselineSite)
	r.Baseline = &baseline
	return r, err
}

// OpenSite is Open for an experiment AtSite. baselineProcs is that of a sites.Request.
func (e Experiment) OpenSite(ctx context.Context, c *command.Console, baselineProcs int) (sites.Experiment, error) {
	if err := e.LoadFiles(c); err != nil {
		return sites.Experiment{}, err
	}
	request, err := e.SiteRequest(c)
	if err != nil {
		return sites.Experiment{}, err
	}
	log, err := c.LoadLog(ctx, e.Path, e.Input)
	if err != nil {
		return sites.Experiment{}, err
	}

	request.BaselineProcs = baselineProcs
	request.Setup.Usage = usage.Of(log)
	experiment, err := sites.NewExperiment(ctx, log.Table, request, c.Progress(e.Path))
	e.Notice(c, experiment.Warnings)
	return experiment, About(e.Path, err)
}

// withSiteAdvice says what to do about a log with maximum waits.
func withSiteAdvice(err error) error {
	if errors.Is(err, site.ErrUnsupportedPolicy) {
		return fmt.Errorf("%w; drop --site, or the log's column max_wait", err)
	}
	return err
}
