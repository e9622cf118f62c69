// Package reportcmd is tracekit report.
package reportcmd

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/files/outfile"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/survey"
	"tracekit/internal/view/report"
	"tracekit/job"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "put the findings on a log into one HTML file",
		ArgsUsage: "LOG -o FILE.html",
		UsageText: `The file works offline. It opens with the machine's use, the waits, their causes and the change
that would shorten them most. Then come the log's data problems, the fits, burstiness and a
comparison of policies. Each table and figure has the command that makes it again.
By default the policies are fcfs, easy and easy-sjbf, beside the recorded schedule.
With --site, the log is replayed under the site's rules instead.`,
		Description: `tracekit report log.swf.gz -o report.html
tracekit report export --site export --from 2024-03-01 --to 2024-04-01 -o march.html
tracekit report log.swf --from 2024-01-01 --no-flurries -o 2024.html
tracekit report log.swf --procs 8192 --policy easy,fairshare -o report.html
tracekit report log.swf --site auto --procs 9000 -o report.html`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name:    "output",
				Aliases: []string{"o"},
				Usage:   "FILE: the report, as .html, or - for standard output",
			},
			&cli.StringFlag{Name: "title", Usage: "TEXT: the report's title; by default the log's name"},
			&cli.StringFlag{
				Name:  "repeats",
				Usage: "N: replays with each kind of arrivals, or 0; by default 10, fewer if large",
			},
			replayflags.PhasesFlag(),
			replayflags.BaselineProcsFlag(),
			command.SeedFlag(""),
		}, replayflags.ExperimentFlags(), command.LogFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	experiment replayflags.Experiment
	file       string
	repeats    int
	phases     int
	origin     report.Origin

	baselineProcs int
}

func readOptions(f *command.Flags) options {
	o := options{
		experiment: replayflags.ReadExperiment(f),
		file:       command.Parsed(f, "output", parseReportFile),
		repeats:    survey.RepeatsByLogSize,
		phases:     replayflags.ReadPhases(f),
		origin:     readOrigin(f),

		baselineProcs: replayflags.ReadBaselineProcs(f),
	}
	o.origin.Path = o.experiment.Path
	f.Exclude("site", "a report at a site tries no other arrivals", "repeats")
	if !f.IsSet("output") {
		f.Refuse(errors.New("name the report's file, as in -o report.html"))
	}
	if f.IsSet("repeats") {
		o.repeats = command.Parsed(f, "repeats", command.WholeNumber(0, compare.MaxRepeats))
	}
	return o
}

func parseReportFile(path string) (string, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if path != "-" && extension != ".html" && extension != ".htm" {
		return "", errors.New("a report is a web page, so its name must end in .html")
	}
	return path, nil
}

func readOrigin(f *command.Flags) report.Origin {
	without := func(names []string, unwanted ...string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
	}
	log := command.FlagNames(command.LogFlags())
	replay := slices.Concat(log, command.FlagNames(replayflags.ExperimentFlags()), []string{"seed", "baseline-procs"})
	return report.Origin{
		Title:       f.String("title"),
		Version:     command.Version,
		LogFlags:    f.Typed(log...),
		SeedFlags:   slices.Concat(f.Typed(log...), f.Typed("seed")),
		ReplayFlags: f.Typed(without(replay, "policy", "shares", "half-life")...),
		SharesFlags: f.Typed(without(replay, "policy")...),
		PhasesFlags: f.Typed("phases"),
		AllFlags:    f.Typed(without(command.FlagNames(f.Command.Flags), "output")...),
	}
}

// givenProcs returns the recorded machine's size by the flags or the site, or 0.
func (o options) givenProcs(r survey.Request) int {
	if site := r.RecordedSite().Site; site != nil {
		return site.TotalProcs()
	}
	if r.Site != nil {
		return o.baselineProcs
	}
	return o.experiment.Procs
}

func run(ctx context.Context, c *command.Console, o options) error {
	e := o.experiment
	if err := command.CheckOutput(o.file, e.Inputs()...); err != nil {
		return err
	}
	if err := e.LoadFiles(c); err != nil {
		return err
	}
	request := survey.Request{Setup: e.Setup(), Repeats: o.repeats, Phases: o.phases}
	if e.AtSite() {
		site, err := e.SiteRequest(c)
		if err != nil {
			return err
		}
		site.BaselineProcs = o.baselineProcs
		request.Site = &site
	}
	log, err := c.LoadLog(ctx, e.Path, e.Input)
	if err != nil {
		return err
	}
	if log.Header.Procs() == job.Unknown { // otherwise a size changes only the replays
		request.GivenProcs = o.givenProcs(request)
		command.SetProcs(log.Table, request.GivenProcs)
	}
	o.origin.SetRecorded(request)

	found, err := survey.Run(ctx, log, request, c.Progress(e.Path))
	e.Notice(c, found.Warnings())
	if err != nil {
		return replayflags.About(e.Path, err)
	}

	page, notices := report.Build(found, o.origin)
	for _, notice := range notices {
		c.NoticeAbout(e.Path, notice)
	}
	if o.file == "-" {
		return page.Write(c.Stdout)
	}
	return outfile.Write(ctx, o.file, page.Write)
}
