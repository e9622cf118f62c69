package replaycmd

import (
	"cmp"
	"context"
	"fmt"

	"tracekit/internal/cli/command"
	"tracekit/internal/view/replayview"
	"tracekit/plots"
)

// showsMeasure reports whether a kind of figure is drawn from measures, rather than from schedules.
func showsMeasure(kind plots.Kind) bool {
	return kind == replayview.Ranking || kind == replayview.Change
}

// settleFigure chooses the kind of figure once the number of policies is known, and with it
// whether schedules are kept.
func (o *options) settleFigure(policies int) error {
	o.figure.Kind = cmp.Or(o.figure.Kind, replayview.DefaultKind(policies, o.compare.Resamples > 0))
	drawsSchedules := o.figure.Wanted() && !showsMeasure(o.figure.Kind)
	if drawsSchedules && len(o.paths) > 1 && policies > plots.MaxCurves {
		return command.UsageError{Err: fmt.Errorf("a log's panel can show %d curves, not %d; "+
			"choose fewer policies, or --plot-kind ranking", plots.MaxCurves, policies)}
	}
	o.compare.KeepSchedules = drawsSchedules || o.schedule.Path != ""
	return nil
}

func writeFigure(ctx context.Context, c *command.Console, o options, logs replayview.Logs) error {
	switch {
	case !o.figure.Wanted():
		return nil
	case showsMeasure(o.figure.Kind):
		return c.WriteFigure(ctx, logs.Dots(o.figure.Kind), o.figure.Figure)
	case len(logs.Logs) == 1:
		return o.figure.Write(ctx, c, logs.Logs[0].Experiment, logs.Logs[0].Schedules)
	}
	figure, err := logs.CDFs(o.figure.Kind)
	if err != nil {
		return o.figure.CannotDraw(err)
	}
	return c.WriteFigure(ctx, figure, o.figure.Figure)
}
