package infoview

import (
	"errors"
	"image/color"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/job"
	"tracekit/plots"
)

// FlurriesFigure draws the submits over time, with the jobs of flurries stacked on the
// others. leftOut says that the selection has asked for no flurries.
func FlurriesFigure(line burst.Timeline, leftOut bool) (plots.Figure, error) {
	if line.Span == 0 {
		return plots.Figure{}, errors.New("cannot draw the submits over time: all jobs are submitted at once")
	}
	x := plots.Axis{Label: "Time", Unit: "s", Ticks: plots.Seconds, Origin: line.Origin, Min: new(0.0)}
	if line.Origin.IsZero() {
		x.Label = "Time since the first submit"
	}
	panel := plots.Panel{
		Y: plots.Axis{Label: "Jobs submitted per " + stepName(line.Step), Ticks: plots.Counts, Min: new(0.0)},
	}

	grey := color.Gray{Y: 0x90}
	var notes []string
	if slices.Equal(line.Usual, line.All) {
		panel.Series = []plots.Series{bars("Jobs", grey, line.Step, line.All)}
		notes = []string{whyNoFlurries(line, leftOut)}
	} else {
		flurries := bars("Flurries", plots.Palette(1), line.Step, line.All)
		flurries.Low = line.Usual
		panel.Series = []plots.Series{bars("Other jobs", grey, line.Step, line.Usual), flurries}
	}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}, Notes: notes}, nil
}

func bars(name string, fill color.Color, width job.Time, heights []float64) plots.Series {
	s := plots.Series{Name: name, Mark: plots.Boxes, Color: fill, Y: heights}
	for i := range heights {
		s.X = append(s.X, float64(i)*width.Seconds())
		s.End = append(s.End, float64(i+1)*width.Seconds())
	}
	return s
}

func stepName(step job.Time) string {
	switch step {
	case job.Minute:
		return "minute"
	case job.Hour:
		return "hour"
	case job.Day:
		return "day"
	case burst.Week:
		return "week"
	}
	return units.Plural(int(step/burst.Week), "week")
}

func whyNoFlurries(line burst.Timeline, leftOut bool) string {
	switch {
	case line.Unknown != nil:
		return "Flurries unknown: " + line.Unknown.Error()
	case leftOut:
		return "Flurries left out"
	}
	return "No flurries"
}
