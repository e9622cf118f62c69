package plotcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/study/compare"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/siteview"
	"tracekit/plots"
)

// replayPlot is the help of a command that draws schedules.
type replayPlot struct {
	kind          plots.Kind
	usage, detail string
	exampleFlag   string
}

// replayCommands returns the commands that replay a log and draw the schedules.
func replayCommands(c *command.Console) []*cli.Command {
	const (
		curves = "A curve covers the jobs that ran, and the legend gives the share that were denied."
		period = "--xrange chooses the period, by dates or by durations from the first submit.\n"
		means  = "A period with too many steps to see is drawn as means over equal intervals."
		middle = "Without it, a long log shows a short period from its middle."
	)
	cdf := func(kind plots.Kind, usage string) *cli.Command {
		return replayPlot{kind: kind, usage: usage, detail: curves, exampleFlag: "--warmup 5%"}.command(c)
	}
	overTime := func(kind plots.Kind, usage, detail string) *cli.Command {
		p := replayPlot{kind: kind, usage: usage, detail: period + detail, exampleFlag: "--xrange 30d..32d"}
		return p.command(c)
	}
	return []*cli.Command{
		cdf(plots.Waits, "the CDF of replayed waits, with a curve for each policy"),
		cdf(plots.Expansion, "the CDF of the expansion factor, 1 + wait / run"),
		cdf(plots.Slowdown, "the CDF of the bounded slowdown"),
		overTime(plots.Utilization, "the share of processors in use, over time", means),
		overTime(plots.Queue, "the number of jobs waiting, over time", means),
		overTime(plots.Gantt, "which jobs ran when, in a panel for each policy", middle),
	}
}

func (p replayPlot) command(c *command.Console) *cli.Command {
	const examples = `tracekit plot %[1]s log.swf --policy fcfs,easy -o %[1]s.pdf
tracekit plot %[1]s log.swf --policy easy,recorded %[2]s -o %[1]s.png`
	own := []cli.Flag{replayflags.BaselineProcsFlag(), command.SeedFlag("Output")}
	return &cli.Command{
		Name:        string(p.kind),
		Usage:       p.usage,
		ArgsUsage:   "LOG -o FILE",
		UsageText:   p.detail,
		Description: fmt.Sprintf(examples, p.kind, p.exampleFlag),
		Flags:       slices.Concat(command.FigureFlags(), replayflags.ExperimentFlags(), command.LogFlags(), own),
		Action:      command.Action(c, p.readOptions, runReplay),
	}
}

type replayOptions struct {
	experiment    replayflags.Experiment
	figure        replayflags.Figure
	baselineProcs int
}

func (p replayPlot) readOptions(f *command.Flags) replayOptions {
	return replayOptions{
		experiment:    replayflags.ReadExperiment(f),
		figure:        replayflags.NewFigure(f, f.Figure(), p.kind),
		baselineProcs: replayflags.ReadBaselineProcs(f),
	}
}

// openExperiment also returns the notes on the results.
func openExperiment(ctx context.Context, c *command.Console, o replayOptions) (compare.Experiment, []string, error) {
	flags := o.experiment
	if !flags.AtSite() {
		e, err := flags.Open(ctx, c)
		return e, replayview.Warnings(e.Notes), err
	}
	e, err := flags.OpenSite(ctx, c, o.baselineProcs)
	return e.Experiment, append(siteview.Notes(e.SiteNotes), replayview.Warnings(e.Notes)...), err
}

func runReplay(ctx context.Context, c *command.Console, o replayOptions) error {
	if err := o.figure.Check(o.experiment.Inputs()...); err != nil {
		return err
	}
	e, notes, err := openExperiment(ctx, c, o)
	if err != nil {
		return err
	}
	schedules, err := e.Schedules(ctx, c.Progress(o.experiment.Path))
	if err != nil {
		return replayflags.About(o.experiment.Path, err)
	}

	for _, note := range notes {
		c.Notice(note)
	}
	return o.figure.Write(ctx, c, e, schedules)
}
