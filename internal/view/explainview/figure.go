package explainview

import (
	"fmt"
	"image/color"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/plots"
	"tracekit/replay/site"
)

// layers are the causes from the bottom of the stack up. Neighbors differ in lightness, so that
// they stay apart in gray print.
var layers = []struct {
	cause site.Cause
	color color.Color
}{
	{cause: site.CauseNoRoom, color: plots.Palette(0)},
	{cause: site.CauseReserved, color: plots.Palette(6)},
	{cause: site.CauseLimit, color: plots.Palette(1)},
	{cause: site.CauseOutage, color: plots.Palette(3)},
	{cause: site.CauseNotEligible, color: plots.Palette(4)},
	{cause: site.CauseUnexplained, color: color.Gray{Y: 0xC8}},
}

// Figure stacks the mean number of waiting jobs by cause, over time. So the area of a cause is its
// share of the waiting.
func (v Answer) Figure() (plots.Figure, error) {
	if v.Waited == 0 {
		return plots.Figure{}, fmt.Errorf("%w, as no job waited", plots.ErrNoData)
	}
	line := v.Timeline
	first, _ := v.Log.Span()
	at := func(t job.Time) float64 { return (t - first).Seconds() }

	step := units.Duration(line.Step.Seconds())
	panel := plots.Panel{Y: plots.Axis{Label: "Jobs waiting", Unit: "mean over " + step, Min: new(0.0)}}
	top := make([]float64, line.Len())
	for _, layer := range layers {
		if v.Seconds(layer.cause) == 0 {
			continue
		}
		s := plots.Series{Name: string(layer.cause), Detail: units.Percent(v.Share(layer.cause))}
		s.Mark = plots.Boxes
		s.Color = layer.color
		for i := range top {
			start, end := line.Interval(i)
			s.X = append(s.X, at(start))
			s.End = append(s.End, at(end))
			s.Low = append(s.Low, top[i])
			top[i] += line.Waiting(layer.cause, i)
			s.Y = append(s.Y, top[i])
		}
		panel.Series = append(panel.Series, s)
	}
	slices.Reverse(panel.Series) // so that the legend has the order of the stack

	x := plots.Axis{Label: "Time since the first submit", Ticks: plots.Seconds}
	x.Min = new(at(line.Start))
	x.Max = new(at(line.End))
	if origin, dated := v.Log.Date(first); dated {
		x.Label = "Time"
		x.Origin = origin
	}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}}, nil
}
