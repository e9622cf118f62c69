package sweepcmd

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/render/words"
	"tracekit/internal/view/sweepview"
	"tracekit/plots"
)

func plotFlags() []cli.Flag {
	kinds := words.Strings(sweepview.Kinds())
	kind := command.Choice(kinds, &cli.StringFlag{
		Category: command.FigureCategory,
		Name:     "plot-kind",
		Usage:    "KIND: " + strings.Join(kinds, ", ") + "; by default what varies",
	})
	return append(command.PlotFlags("a measure with bands, or CDFs"), kind, replayflags.MeasureFlag("to draw"))
}

func readDrawing(f *command.Flags, figure command.Figure) sweepview.Drawing {
	d := sweepview.Drawing{Kind: plots.Kind(f.Choice("plot-kind"))}
	if f.IsSet("measure") {
		d.Measure = replayflags.ReadMeasure(f)
	}
	if d != (sweepview.Drawing{}) && !figure.Wanted() {
		f.Refuse(errors.New("--plot-kind and --measure are for a figure; name its file with --plot"))
	}
	return d
}
