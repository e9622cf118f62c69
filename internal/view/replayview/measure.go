package replayview

import (
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/plots"
)

// measureWords are what a measure is called.
type measureWords struct {
	name   string
	isTime bool
}

var wordsFor = map[compare.Measure]measureWords{
	compare.MeanWait:     {name: "mean wait", isTime: true},
	compare.MedianWait:   {name: "median wait", isTime: true},
	compare.P95Wait:      {name: "95th percentile of the wait", isTime: true},
	compare.MaxWait:      {name: "longest wait", isTime: true},
	compare.MeanSlowdown: {name: "mean bounded slowdown"},
	compare.MeanEF:       {name: "mean expansion factor"},
	compare.Loss:         {name: "loss"},
}

// measureTitle names a measure with its unit.
func measureTitle(m compare.Measure) string {
	if wordsFor[m].isTime {
		return wordsFor[m].name + " (s)"
	}
	return wordsFor[m].name
}

// MeasureAxis returns a linear axis for a measure.
func MeasureAxis(m compare.Measure) plots.Axis {
	axis := plots.Axis{Label: words.Capitalize(wordsFor[m].name)}
	if wordsFor[m].isTime {
		axis.Ticks = plots.Durations
	}
	return axis
}
