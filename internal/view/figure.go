package view

import (
	"math"

	"tracekit/plots"
)

// HorizontalGuide is a line across a whole panel, at the height y.
func HorizontalGuide(name string, y float64) plots.Series {
	return plots.Series{
		Name: name,
		Mark: plots.Guide,
		X:    []float64{math.Inf(-1), math.Inf(1)},
		Y:    []float64{y, y},
	}
}
