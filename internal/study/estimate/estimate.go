// Package estimate gives the mean of a measure over repeats, with an interval.
package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean over repeats, with the ends of its interval. They are NaN for a single repeat.
type Estimate struct {
	Mean, Low, High float64
	// Margin is half the width of an interval that lies evenly around the mean, and else NaN.
	Margin float64
}

// Around returns the estimate mean ± margin.
func Around(mean, margin float64) Estimate {
	return Estimate{Mean: mean, Low: mean - margin, High: mean + margin, Margin: margin}
}

// Of estimates the mean of values, with its 95% interval by Student's t.
func Of[T ~float64](values []T) Estimate {
	plain := floats(values)
	if len(plain) < 2 {
		return Around(stat.Mean(plain, nil), math.NaN())
	}

	n := float64(len(plain))
	mean, deviation := stat.MeanStdDev(plain, nil)
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	return Around(mean, t*deviation/math.Sqrt(n))
}

// NotNegative cuts the interval at 0, for a measure that cannot be below it, such as a wait.
func (e Estimate) NotNegative() Estimate {
	if e.Low < 0 {
		e.Low = 0
		e.Margin = math.NaN()
	}
	return e
}

// In returns the estimate in a larger unit, such as a day for one in seconds.
func (e Estimate) In(unit float64) Estimate {
	return Estimate{Mean: e.Mean / unit, Low: e.Low / unit, High: e.High / unit, Margin: e.Margin / unit}
}

// Spread returns the mean of values, with the interval in which one more such value falls.
// It does not shrink with their number, assumes no shape, and never passes the values themselves.
// Its ends are the k-th lowest and highest, with the largest k for which [Coverage] reaches 95%.
func Spread[T ~float64](values []T) Estimate {
	sorted := floats(values)
	e := Around(stat.Mean(sorted, nil), math.NaN())
	if len(sorted) < 2 || math.IsNaN(e.Mean) {
		return e
	}
	slices.Sort(sorted)
	k := rankOfEnds(len(sorted))
	e.Low = sorted[k-1]
	e.High = sorted[len(sorted)-k]
	if e.Low == e.High {
		e.Mean = max(sorted[0], min(e.Mean, sorted[len(sorted)-1])) // a sum of equal values is rounded
	}
	return e
}

func rankOfEnds(n int) int { return max(1, (n+1)/40) }

// Coverage returns the chance that one more value falls in the Spread of n. The n values part the
// line into n + 1 pieces, each as likely as the others. It is 95% or more from 39 values on.
func Coverage(n int) float64 { return float64(n+1-2*rankOfEnds(n)) / float64(n+1) }

// FewestToDecide is the fewest paired values whose Spread can show a difference. If there is
// none, six fall on one side of 0 with a chance of 3%, but five with 6%.
const FewestToDecide = 6

// Difference estimates the mean of to − from, repeat by repeat.
func Difference[T ~float64](from, to []T) Estimate { return Of(Differences(from, to)) }

// Differences returns to − from in each repeat.
func Differences[T ~float64](from, to []T) []T {
	differences := make([]T, min(len(from), len(to)))
	for i := range differences {
		differences[i] = to[i] - from[i]
	}
	return differences
}

func floats[T ~float64](values []T) []float64 {
	plain := make([]float64, len(values))
	for i, v := range values {
		plain[i] = float64(v)
	}
	return plain
}
