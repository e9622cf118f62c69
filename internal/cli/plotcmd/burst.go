package plotcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/burst"
	"tracekit/internal/view"
	"tracekit/internal/view/infoview"
	"tracekit/plots"
)

// burstPlot is a kind of figure of burstiness.
type burstPlot struct {
	name, usage, help string
	oneLog            bool
	timeAxis          bool
	figure            burstFigure
}

// burstFigure loads the logs and makes their figure.
type burstFigure func(context.Context, *command.Console, burstOptions) (plots.Figure, error)

// burstCommands returns the plots of how unevenly jobs arrive.
func burstCommands(c *command.Console) []*cli.Command {
	const cycleHelp = `Hours are those of the log's time zone, which --timezone sets. Without dates, they count
from the first submit. Several logs are each drawn relative to their mean rate.`

	return []*cli.Command{
		burstCommand(c, burstPlot{
			name:     "daily",
			usage:    "the rate of submits in each hour of the day",
			help:     cycleHelp,
			timeAxis: true,
			figure:   ofArrivals(infoview.DailyFigure),
		}),
		burstCommand(c, burstPlot{
			name:     "weekly",
			usage:    "the rate of submits in each hour of the week",
			help:     cycleHelp,
			timeAxis: true,
			figure:   ofArrivals(infoview.WeeklyFigure),
		}),
		burstCommand(c, burstPlot{
			name:   "autocorrelation",
			usage:  "how alike gaps are, against how many jobs lie between them",
			help:   "It correlates the ranks of the gaps, as a few long gaps would dominate the rest.",
			figure: ofArrivals(infoview.CorrelationFigure),
		}),
		burstCommand(c, burstPlot{
			name:  "dispersion",
			usage: "the variance over the mean of counts of jobs, against the time scale",
			help: `Poisson arrivals have 1 at every scale. One log is drawn beside its gaps shuffled, which
keeps their tail and removes their order.`,
			figure: dispersionFigure,
		}),
		burstCommand(c, burstPlot{
			name:  "flurries",
			usage: "the jobs submitted over time, with each user's flurries marked",
			help: `A flurry is one user's jobs within 24 hours, if they are twice as many as all users submit on a
median day, and at least 100.`,
			oneLog:   true,
			timeAxis: true,
			figure:   flurriesFigure,
		}),
	}
}

func burstCommand(c *command.Console, p burstPlot) *cli.Command {
	logs := "LOG…"
	example := "a.swf b.swf --no-flurries -o " + p.name + ".svg --data points.csv"
	if p.oneLog {
		logs = "LOG"
		example = "log.swf --size double-column -o " + p.name + ".svg --data " + p.name + ".csv"
	}
	return &cli.Command{
		Name:        p.name,
		Usage:       p.usage,
		ArgsUsage:   logs + " -o FILE",
		UsageText:   p.help,
		Description: fmt.Sprintf("tracekit plot %[1]s log.swf -o %[1]s.pdf\ntracekit plot %[1]s %s", p.name, example),
		Flags:       slices.Concat(command.FigureFlags(), command.LogFlags(), []cli.Flag{command.SeedFlag("")}),
		Action:      command.Action(c, p.readOptions, p.run),
	}
}

type burstOptions struct {
	paths  []string
	input  command.Input
	figure command.Figure
	seed   uint64
}

func (p burstPlot) readOptions(f *command.Flags) burstOptions {
	var o burstOptions
	if p.oneLog {
		o.paths = []string{f.File()}
	} else {
		o.paths = f.Files()
	}
	o.input = f.Input()
	o.figure = f.Figure()
	o.seed = f.Seed()
	if p.timeAxis && o.figure.X.Log(false) {
		f.Refuse(errors.New("a time axis cannot be logarithmic; drop --xscale"))
	}
	return o
}

func (p burstPlot) run(ctx context.Context, c *command.Console, o burstOptions) error {
	if err := o.figure.Check(o.paths...); err != nil {
		return err
	}
	figure, err := p.figure(ctx, c, o)
	if err != nil {
		return err
	}
	return c.WriteFigure(ctx, figure, o.figure)
}

// ofArrivals makes a figure of the submit times of the logs, which is all that it keeps of them.
func ofArrivals(draw func([]infoview.Arrivals) (plots.Figure, error)) burstFigure {
	return func(ctx context.Context, c *command.Console, o burstOptions) (plots.Figure, error) {
		var logs []infoview.Arrivals
		for i, name := range view.ShortNames(o.paths) {
			log, err := c.LoadLog(ctx, o.paths[i], o.input)
			if err != nil {
				return plots.Figure{}, err
			}
			logs = append(logs, infoview.Arrivals{Arrivals: burst.ArrivalsOf(log.Table), Path: o.paths[i], Name: name})
		}

		figure, err := draw(logs)
		if e, ok := errors.AsType[*infoview.LogError](err); ok {
			err = command.About(e.Path, err)
		}
		return figure, err
	}
}

func dispersionFigure(ctx context.Context, c *command.Console, o burstOptions) (plots.Figure, error) {
	draw := func(logs []infoview.Arrivals) (plots.Figure, error) { return infoview.DispersionFigure(logs, o.seed) }
	return ofArrivals(draw)(ctx, c, o)
}

func flurriesFigure(ctx context.Context, c *command.Console, o burstOptions) (plots.Figure, error) {
	path := o.paths[0]
	log, err := c.LoadLog(ctx, path, o.input)
	if err != nil {
		return plots.Figure{}, err
	}
	figure, err := infoview.FlurriesFigure(burst.TimelineOf(log.Table, log.Whole), log.Request.NoFlurries)
	return figure, command.About(path, err)
}
