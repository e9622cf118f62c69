// Package hierarchycmd is tracekit hierarchy.
package hierarchycmd

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/render/units"
	"tracekit/internal/study/hierarchy"
	"tracekit/internal/view/hierarchyview"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:  "hierarchy",
		Usage: "turn levels of decision-making into β and back, at one mean gap",
		UsageText: `Kleban and Clearwater read the β of the stretched exponential as α/(α + levels). That is a
model's reading of β, not a measurement of an organisation.`,
		Description: `tracekit hierarchy
tracekit hierarchy --levels 1,2,3,4,5
tracekit hierarchy --beta 0.6 --ref-beta 0.6 --ref-x0 207 --below 10s --above 2h
tracekit hierarchy --plot family.pdf`,
		Flags:  slices.Concat(ownFlags(), command.PlotFlags("the densities for β = 0.1 to 1"), command.OutputFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

func ownFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "alpha", Value: "4", Usage: "X: the model's constant α"},
		&cli.StringSliceFlag{Name: "levels", Usage: "A,B: numbers of levels; by default the paper's three rows"},
		&cli.StringSliceFlag{Name: "beta", Usage: "A,B: values of β, in place of levels"},
		&cli.StringFlag{Name: "ref-beta", Value: "0.57", Usage: "X: the β of the model whose mean gap is kept"},
		&cli.StringFlag{Name: "ref-x0", Value: "524", Usage: "TIME: the x0 of that model"},
		&cli.StringFlag{Name: "below", Value: "60", Usage: "TIME: give the chance of a shorter gap"},
		&cli.StringFlag{Name: "above", Value: "3600", Usage: "TIME: give the chance of a longer gap"},
		&cli.StringSliceFlag{
			Name:  "deciders",
			Usage: "A,B: decision-makers at each level, for the time scales (default 3,4,5,6)",
		},
		&cli.StringFlag{
			Name:  "first-scale",
			Usage: "TIME: the time scale of level 1; by default scales are multiples of it",
		},
	}
}

type options struct {
	settings hierarchy.Settings
	figure   command.Figure
	output   command.Output
}

func readOptions(f *command.Flags) options {
	parseTime := command.Above0(units.ParseSeconds)
	settings := hierarchy.Settings{
		Alpha:      command.Parsed(f, "alpha", command.Within(0.01, 1000)),
		Below:      command.Parsed(f, "below", parseTime),
		Above:      command.Parsed(f, "above", parseTime),
		Deciders:   command.ParsedList(f, "deciders", command.Within(0, 30)),
		FirstScale: command.Parsed(f, "first-scale", parseTime),
		RefX0:      command.Parsed(f, "ref-x0", parseTime),
		RefBeta:    command.Parsed(f, "ref-beta", workloadflags.ParseBeta),
	}
	settings.Betas = workloadflags.ReadBetas(f, settings.Alpha)

	o := options{settings: settings, figure: f.Plot(), output: f.Output()}
	if f.NArg() > 0 {
		f.Refuse(errors.New(`hierarchy reads no file; "tracekit fit LOG" gives a log's β and its levels`))
	}
	return o
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := o.figure.Check(); err != nil {
		return err
	}
	result := hierarchyview.View{Result: hierarchy.Compute(o.settings)}
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, result.Figure(), o.figure); err != nil {
			return err
		}
	}
	return c.Print(o.output, result)
}
