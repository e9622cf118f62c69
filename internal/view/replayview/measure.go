package replayview

import (
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/plots"
)

// measureWords are what a measure is called.
type measureWords struct {
	name   string
	short  string // for the head of a column, if the name is too long for that
	isTime bool
}

var wordsFor = map[compare.Measure]measureWords{
	compare.MeanWait:     {name: "mean wait", isTime: true},
	compare.MedianWait:   {name: "median wait", isTime: true},
	compare.P95Wait:      {name: "95th percentile of the wait", short: "95th pct wait", isTime: true},
	compare.MaxWait:      {name: "longest wait", isTime: true},
	compare.MeanSlowdown: {name: "mean bounded slowdown", short: "mean BSLD"},
	compare.MeanEF:       {name: "mean expansion factor", short: "mean EF"},
	compare.Loss:         {name: "loss"},
}

// withUnit adds the unit of a measure to one of its names.
func withUnit(name string, m compare.Measure) string {
	if wordsFor[m].isTime {
		return name + " (s)"
	}
	return name
}

// MeasureAxis returns a linear axis for a measure.
func MeasureAxis(m compare.Measure) plots.Axis {
	axis := plots.Axis{Label: words.Capitalize(wordsFor[m].name)}
	if wordsFor[m].isTime {
		axis.Ticks = plots.Durations
	}
	return axis
}
