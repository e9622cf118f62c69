// Package replaycmd is tracekit replay.
package replaycmd

import (
	"context"
	"errors"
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
		ArgsUsage: "LOG…",
		Description: `tracekit replay log.swf --policy all
tracekit replay log.swf --policy easy,jd --by size
tracekit replay log.swf --policy fcfs,easy --plot waits.pdf
tracekit replay a.swf b.swf --policy easy,sjf+easy --resample 40 --format latex --plot change.pdf
tracekit replay log.swf --arrivals all --repeats 20
tracekit replay log.swf --site auto --procs 1400 --by user
tracekit replay export/sacct.txt --site export --set PriorityWeightAge=0
tracekit replay log.swf --site new.toml --baseline-site old.toml
tracekit replay log.swf --policy sjf+easy --schedule jobs.csv
tracekit replay log.swf --policy mfifo,wtr --max-wait 3x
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
	if err := o.figure.Check(slices.Concat(o.experiment.Inputs(), o.paths)...); err != nil {
		return err
	}
	if err := command.CheckOutput(o.schedule.Path); err != nil {
		return err
	}
	if o.experiment.AtSite() {
		return runAtSite(ctx, c, o)
	}
	experiments, err := open(ctx, c, o)
	if err != nil {
		return err
	}

	o.compare.Progress = c.Progress(o.experiment.Path)
	if len(o.paths) > 1 {
		o.compare.Progress = c.Progress("")
	}
	if o.arrivals.Several() {
		return compareArrivals(ctx, c, o, experiments[0])
	}
	if len(o.arrivals.Kinds) > 0 {
		experiments[0], err = experiments[0].WithArrivals(ctx, o.arrivals, o.compare.Progress)
		if err != nil {
			return command.About(o.experiment.Path, err)
		}
	}
	return comparePolicies(ctx, c, o, experiments)
}

// on returns the flags for log i.
func (o options) on(i int) replayflags.Experiment {
	o.experiment.Path = o.paths[i]
	return o.experiment
}

// open reads all logs before any is replayed, so that a fault in the last shows early.
func open(ctx context.Context, c *command.Console, o options) ([]compare.Experiment, error) {
	if err := o.experiment.LoadFiles(c); err != nil {
		return nil, err
	}
	experiments := make([]compare.Experiment, len(o.paths))
	for i := range o.paths {
		var err error
		experiments[i], err = o.on(i).OpenLog(ctx, c)
		if err != nil {
			return nil, err
		}
	}
	return experiments, nil
}

func comparePolicies(ctx context.Context, c *command.Console, o options, experiments []compare.Experiment) error {
	policies := 0
	for _, e := range experiments {
		policies = max(policies, len(e.Candidates))
	}
	if err := o.schedule.CanHold(policies); err != nil {
		return command.UsageError{Err: err}
	}
	if err := o.settleFigure(policies); err != nil {
		return err
	}
	if policies*len(experiments) > 1 {
		o.compare.OnSlow = func(run compare.SlowRun) { c.NoticeAbout(o.paths[run.Experiment], replayview.Slow(run)) }
	}

	results, err := compare.Several(ctx, experiments, o.compare)
	logs := replayview.Logs{Measure: o.measure}
	for i, result := range results {
		o.on(i).Notice(c, result.Warnings)
		logs.Logs = append(logs.Logs, replayview.Policies{Path: o.paths[i], Result: result})
	}
	if failed, ok := errors.AsType[*compare.ExperimentError](err); ok && ctx.Err() == nil {
		return replayflags.About(o.paths[failed.Experiment], err)
	}
	if err != nil { // an interrupt, after which no file is written
		return errors.Join(err, show(c, o, logs))
	}

	if o.schedule.Path != "" {
		if err := saveSchedules(ctx, c, o.schedule, experiments[0].Names(), results[0].Schedules); err != nil {
			return err
		}
	}
	if err := writeFigure(ctx, c, o, logs); err != nil {
		return err
	}
	return show(c, o, logs)
}

// show prints the logs that have any run.
func show(c *command.Console, o options, logs replayview.Logs) error {
	logs.Logs = slices.DeleteFunc(logs.Logs, func(log replayview.Policies) bool { return len(log.Runs) == 0 })
	if len(logs.Logs) == 0 {
		return nil
	}
	c.NoticeNotes(o.output, logs.Notes())
	if len(o.paths) == 1 {
		return c.Print(o.output, logs.Logs[0])
	}
	return c.Print(o.output, logs)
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
