// Package fitcmd is tracekit fit.
package fitcmd

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/command"
	"tracekit/internal/cli/fitflags"
	"tracekit/internal/study/fitting"
	"tracekit/internal/study/grouping"
	"tracekit/internal/view"
	"tracekit/internal/view/fitview"
	"tracekit/plots"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	own := []cli.Flag{
		&cli.StringFlag{
			Name:  "bootstrap",
			Usage: "N: resample for the intervals, and simulate to test each model; try 1000",
		},
		command.Choice(grouping.Groupings, &cli.StringFlag{
			Name:  "by",
			Usage: "WHAT: one fit per user, group, queue, partition, month or size (meaning area)",
		}),
	}
	plot := command.PlotFlags("the fits, or β for each group")
	return &cli.Command{
		Name:      "fit",
		Usage:     "find which model the gaps between jobs follow, and how sure that is",
		ArgsUsage: "LOG…",
		UsageText: `Fits the stretched-exponential, lognormal, exponential and power-law by maximum likelihood, and
on request the gamma and the lognormal-mixture. The 95% intervals and the verdict allow for
dependence between gaps. --bootstrap also tests whether each model fits at all.`,
		Description: `tracekit fit log.swf.gz
tracekit fit log.swf --largest 15% --max 10000
tracekit fit log.swf --of run --status completed --json
tracekit fit log.swf --plot gaps.pdf
tracekit fit log.swf --models all --likelihood floored --bootstrap 1000
tracekit fit log.swf --by month --plot drift.pdf
tracekit fit logs/*.swf.gz --format latex > fits.tex
tracekit fit --values numbers.txt`,
		Flags:  slices.Concat(fitflags.Flags(), own, plot, command.LogFlags(), command.OutputFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	fitflags.Options
	paths  []string
	output command.Output
	figure command.Figure
}

func readOptions(f *command.Flags) options {
	o := options{
		paths:   f.Files(),
		Options: fitflags.Read(f),
		output:  f.Output(),
		figure:  f.Plot(),
	}
	parseReplicates := command.WholeNumber(fit.MinBootstrap, fit.MaxBootstrap)
	o.Request.Options.Bootstrap = command.Parsed(f, "bootstrap", parseReplicates)
	o.Request.Options.Seed = o.output.Seed

	if by := f.Choice("by"); by != "" {
		fitflags.ExcludeWithValues(f, "by")
		if o.figure.Wanted() && len(o.paths) > 1 {
			f.Refuse(errors.New("with --by, --plot draws one log; name only one"))
		}
		o.Request = o.Request.GroupedBy(by)
	}
	return o
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := o.figure.Check(o.paths...); err != nil {
		return err
	}

	result := fitview.Result{Request: o.Request, Selection: o.Input.Selection.Text}
	var samples []fitview.Sample // only for a figure, since they take much memory
	for i, name := range view.ShortNames(o.paths) {
		file, err := o.Load(ctx, c, o.paths[i])
		if err != nil {
			return err
		}
		log, err := fitFile(ctx, c, o, file, name)
		if err != nil {
			return err
		}
		result.Logs = append(result.Logs, log)
		if o.figure.Wanted() {
			samples = append(samples, fitview.Sample{Sample: file.Sample, Name: name, Fit: log.Result})
		}
	}

	if o.figure.Wanted() {
		if err := draw(ctx, c, o, result, samples); err != nil {
			return err
		}
	}
	return c.Print(o.output, result)
}

// fitFile fits a file as a whole, and then each of its groups if that was asked for.
func fitFile(ctx context.Context, c *command.Console, o options, file fitflags.File, name string) (fitview.Log, error) {
	whole, err := o.Fit(ctx, c, file)
	if err != nil {
		return fitview.Log{}, err
	}
	log := fitview.Log{Fit: whole, Path: file.Path, Name: name, Problems: file.Problems}
	if o.Request.By == "" {
		return log, nil
	}

	log.Groups, err = o.Request.FitGroups(ctx, file.Jobs, whole.Resolution, c.Progress(file.Path))
	if err != nil {
		return fitview.Log{}, command.About(file.Path, fitview.GroupsError(err, o.Request))
	}
	for _, w := range fitting.GroupWarnings(log.Groups) {
		c.NoticeAbout(file.Path, fitview.GroupWarning(w, o.Request))
	}
	return log, nil
}

func draw(ctx context.Context, c *command.Console, o options, result fitview.Result, samples []fitview.Sample) error {
	if o.Request.By == "" {
		return fitflags.WriteDistribution(ctx, c, fitview.Distribution(plots.CCDF, o.Request, samples...), o.figure)
	}
	figure, err := fitview.GroupsFigure(result.Logs[0], o.Request)
	if err != nil {
		return o.figure.CannotDraw(err)
	}
	return c.WriteFigure(ctx, figure, o.figure)
}
