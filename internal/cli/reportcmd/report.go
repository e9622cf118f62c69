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
		UsageText: `The file works offline. It has the findings, the log's summary and data problems, the fits,
burstiness and a comparison of policies, and each figure has the command that redraws it.
By default the policies are fcfs, easy and easy-sjbf, beside the recorded schedule.
With --site, the log is replayed under the site's rules instead.`,
		Description: `tracekit report log.swf.gz -o report.html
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
	procsFlag  []string // as it was typed
}

func readOptions(f *command.Flags) options {
	o := options{
		experiment: replayflags.ReadExperiment(f),
		file:       command.Parsed(f, "output", parseReportFile),
		repeats:    survey.RepeatsByLogSize,
		phases:     replayflags.ReadPhases(f),
		origin:     readOrigin(f),
		procsFlag:  f.Typed("procs"),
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
	replay := slices.Concat(log, command.FlagNames(replayflags.ExperimentFlags()), []string{"seed"})
	return report.Origin{
		Title:       f.String("title"),
		Version:     command.Version,
		LogFlags:    f.Typed(log...),
		InfoFlags:   f.Typed(log...),
		SeedFlags:   slices.Concat(f.Typed(log...), f.Typed("seed")),
		ReplayFlags: f.Typed(without(replay, "policy", "shares", "half-life")...),
		SharesFlags: f.Typed(without(replay, "policy")...),
		PhasesFlags: f.Typed("phases"),
		AllFlags:    f.Typed(without(command.FlagNames(f.Command.Flags), "output")...),
	}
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
		request.Site = &site
	}
	log, err := c.LoadLog(ctx, e.Path, e.Input)
	if err != nil {
		return err
	}
	if log.Header.Procs() == job.Unknown && !e.AtSite() { // otherwise --procs changes only the replays
		command.SetProcs(log.Table, e.Procs)
		o.origin.InfoFlags = append(o.origin.InfoFlags, o.procsFlag...)
	}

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
