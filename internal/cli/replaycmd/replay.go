// Package replaycmd is tracekit replay.
package replaycmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/logs/schedule"
	"tracekit/internal/study/compare"
	"tracekit/internal/view/replayview"
	"tracekit/replay"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "show what waits would have been under other policies, rules or machines",
		ArgsUsage: "LOG",
		Description: `tracekit replay log.swf --policy all
tracekit replay log.swf --policy easy,jd --by size
tracekit replay log.swf --policy fcfs,easy --plot waits.pdf
tracekit replay log.swf --arrivals all --repeats 20
tracekit replay log.swf --site auto --procs 1400 --by user
tracekit replay export/sacct.txt --site export --set PriorityWeightAge=0
tracekit replay log.swf --site new.toml --baseline-site old.toml
tracekit replay log.swf --policy sjf+easy --schedule jobs.csv
tracekit replay log.swf --policy mfifo,wtr --max-wait 4h
tracekit replay log.swf --stream queue=1:mfifo:max-wait=10m --stream 'procs<=4:jd' --preempt`,
		Flags: slices.Concat(
			ownFlags(),
			arrivalFlags(),
			siteFlags(),
			plotFlags(),
			replayflags.ExperimentFlags(),
			command.LogFlags(),
			command.OutputFlags(),
		),
		Action: command.Action(c, readOptions, run),
	}
}

func run(ctx context.Context, c *command.Console, o options) error {
	if o.list {
		return c.Print(o.output, replayview.List{})
	}
	if err := o.figure.Check(o.experiment.Inputs()...); err != nil {
		return err
	}
	if err := command.CheckOutput(o.schedule.Path); err != nil {
		return err
	}
	if o.experiment.AtSite() {
		return runAtSite(ctx, c, o)
	}
	e, err := o.experiment.Open(ctx, c)
	if err != nil {
		return err
	}

	o.compare.Progress = c.Progress(o.experiment.Path)
	if o.arrivals.Several() {
		return compareArrivals(ctx, c, o, e)
	}
	if len(o.arrivals.Kinds) > 0 {
		e, err = e.WithArrivals(ctx, o.arrivals, o.compare.Progress)
		if err != nil {
			return command.About(o.experiment.Path, err)
		}
	}
	return comparePolicies(ctx, c, o, e)
}

func comparePolicies(ctx context.Context, c *command.Console, o options, e compare.Experiment) error {
	if err := o.schedule.CanHold(len(e.Candidates)); err != nil {
		return command.UsageError{Err: err}
	}
	result, err := e.Compare(ctx, o.compare)
	o.experiment.Notice(c, result.Warnings)
	if err != nil {
		return replayflags.About(o.experiment.Path, err)
	}

	if o.schedule.Path != "" {
		if err := saveSchedules(ctx, c, o.schedule, e.Names(), result.Schedules); err != nil {
			return err
		}
	}
	if o.figure.Wanted() {
		if err := o.figure.Write(ctx, c, e, result.Schedules); err != nil {
			return err
		}
	}
	shown := replayview.Policies{Path: o.experiment.Path, Result: result}
	c.NoticeNotes(o.output, shown.Notes())
	return c.Print(o.output, shown)
}

func saveSchedules(
	ctx context.Context,
	c *command.Console,
	file schedule.File,
	names []string,
	schedules []*replay.Schedule,
) error {
	saved, err := file.Save(ctx, names, schedules)
	for _, note := range replayview.ScheduleNotes(saved) {
		c.NoticeAbout(file.Path, note)
	}
	return err
}

func compareArrivals(ctx context.Context, c *command.Console, o options, e compare.Experiment) error {
	result, err := e.CompareArrivals(ctx, o.arrivals, o.compare)
	if err != nil {
		return replayflags.About(o.experiment.Path, err)
	}

	shown := replayview.Arrivals{Path: o.experiment.Path, Result: result}
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, shown.Figure(), o.figure.Figure); err != nil {
			return err
		}
	}
	c.NoticeNotes(o.output, shown.Notes())
	return c.Print(o.output, shown)
}
