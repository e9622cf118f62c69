package replayflags

import (
	"context"
	"errors"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/compare"
	"tracekit/internal/view/replayview"
	"tracekit/plots"
	"tracekit/replay"
)

// Figure says which figure to draw of schedules, and where.
type Figure struct {
	command.Figure
	Kind plots.Kind
}

// OverTime reports whether a kind of figure has time as its x axis.
func OverTime(kind plots.Kind) bool {
	return kind == plots.Utilization || kind == plots.Queue || kind == plots.Gantt
}

// NewFigure refuses the scales that the kind of figure cannot have.
func NewFigure(f *command.Flags, target command.Figure, kind plots.Kind) Figure {
	if OverTime(kind) && target.X.Log(false) {
		f.Refuse(errors.New("a time axis cannot be logarithmic; drop --xscale"))
	}
	if kind == plots.Gantt && target.Y.Log(false) {
		f.Refuse(errors.New("the processors of a Gantt chart cannot be on a log axis; drop --yscale"))
	}
	return Figure{Figure: target, Kind: kind}
}

// Write draws the schedules of an experiment's candidates.
func (f Figure) Write(
	ctx context.Context,
	c *command.Console,
	e compare.Experiment,
	schedules []*replay.Schedule,
) error {
	plot := replayview.SchedulePlot(f.Kind, e, schedules)
	plot.LogY = f.Y.Log(false)
	if err := f.X.Shape(&plot.X); err != nil {
		return err
	}
	figure, err := plot.Figure()
	if err != nil {
		return f.CannotDraw(err)
	}
	if notice := replayview.PeriodNotice(plot, figure); notice != "" {
		c.Notice(notice)
	}
	return c.WriteFigure(ctx, figure, f.Figure)
}
