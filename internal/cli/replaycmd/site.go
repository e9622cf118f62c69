package replaycmd

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/files/outfile"
	"tracekit/internal/study/sites"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/siteview"
)

func siteFlags() []cli.Flag {
	save := &cli.StringFlag{
		Category: siteflags.Category,
		Name:     "save-site",
		Usage:    "FILE: write the site, with all changes made, as .toml",
	}
	return []cli.Flag{replayflags.PhasesFlag(), save}
}

// siteOptions are those that only a replay at a site has.
type siteOptions struct {
	phases int
	file   string // empty if the site is not to be written
}

func readSiteOptions(f *command.Flags) siteOptions {
	siteflags.NeedSite(f, "save-site")
	f.Exclude("site", "a site's outages and holds belong to the log's own arrivals", "arrivals")
	f.Exclude("site", "the baseline is the site itself, or --baseline-site", "baseline")
	return siteOptions{phases: replayflags.ReadPhases(f), file: command.Parsed(f, "save-site", parseSiteFile)}
}

func parseSiteFile(path string) (string, error) {
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		return "", errors.New("a site is written as TOML, so the name must end in .toml")
	}
	return path, nil
}

func runAtSite(ctx context.Context, c *command.Console, o options) error {
	path := o.experiment.Path
	if err := command.CheckOutput(o.site.file, o.experiment.Inputs()...); err != nil {
		return err
	}
	e, err := o.experiment.OpenSite(ctx, c, o.compare.BaselineProcs)
	if err != nil {
		return err
	}
	if err := o.schedule.CanHold(len(e.NamesAtSite())); err != nil {
		return command.UsageError{Err: err}
	}

	if err := o.settleFigure(len(e.Candidates)); err != nil {
		return err
	}

	result, err := e.Compare(ctx, sites.Options{
		Weights:       o.compare.Weights,
		By:            o.compare.By,
		Phases:        o.site.phases,
		Resamples:     o.compare.Resamples,
		Check:         o.compare.Check,
		KeepSchedules: o.compare.KeepSchedules,
		Progress:      c.Progress(path),
	})
	if err != nil {
		return replayflags.About(path, err)
	}

	if err := writeSiteFiles(ctx, c, o, result); err != nil {
		return err
	}
	shown := siteview.Answer{Path: path, Result: result}
	c.NoticeNotes(o.output, shown.Warnings())
	return c.Print(o.output, shown)
}

func writeSiteFiles(ctx context.Context, c *command.Console, o options, result sites.Result) error {
	e := result.Experiment
	if o.site.file != "" {
		if err := outfile.Write(ctx, o.site.file, e.Site.Write); err != nil {
			return err
		}
	}
	if o.schedule.Path != "" {
		if err := saveSchedules(ctx, c, o.schedule, e.NamesAtSite(), result.SchedulesAtSite()); err != nil {
			return err
		}
	}
	log := replayview.Policies{Path: o.experiment.Path, Result: result.AsComparison()}
	return writeFigure(ctx, c, o, replayview.Logs{Logs: []replayview.Policies{log}, Measure: o.measure})
}
