package view

import (
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/estimate"
)

// EstimateText writes "v ± margin", or "v [low, high]" if the interval is uneven.
func EstimateText(e estimate.Estimate) string {
	if math.IsNaN(e.Margin) && e.Low < e.High {
		return Rounded(e.Mean) + " " + IntervalText(e, Rounded)
	}
	return units.PlusMinus(e.Mean, e.Margin)
}

// Rounded writes three digits of v, and zeros for the rest: 12,300. An interval is no sharper than that.
func Rounded(v float64) string {
	if size := math.Abs(v); size >= 1000 && !math.IsInf(size, 0) {
		return units.Fixed(v, 2-int(math.Log10(size)))
	}
	return units.Short(v)
}

// EstimateCell is EstimateText for a table.
func EstimateCell(e estimate.Estimate) table.Cell { return table.Number(EstimateText(e)) }

// SecondsCell is for a column of seconds. A page shows it in the unit that reads best.
func SecondsCell(seconds float64) table.Cell {
	return table.Number(units.Short(seconds)).WithUnit(units.Duration(seconds))
}

// EstimatedSecondsCell is SecondsCell with an interval.
func EstimatedSecondsCell(e estimate.Estimate) table.Cell {
	if math.IsNaN(e.Mean) {
		return EstimateCell(e)
	}
	unit, name := units.DurationUnit(e.Mean)
	return EstimateCell(e).WithUnit(EstimateText(e.In(unit)) + " " + name)
}

// IntervalText writes "[low, high]".
func IntervalText(e estimate.Estimate, write func(float64) string) string {
	return "[" + write(e.Low) + ", " + write(e.High) + "]"
}

// IntervalJSON returns the ends of an interval.
func IntervalJSON(e estimate.Estimate) [2]Number { return [2]Number{Number(e.Low), Number(e.High)} }
