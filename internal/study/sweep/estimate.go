package sweep

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean over repeats, with half the width of its 95% interval. That is
// NaN for a single repeat.
type Estimate struct {
	Mean, Margin float64
}

// EstimateOf estimates the mean of values, by Student's t.
func EstimateOf(values []Value) Estimate {
	plain := make([]float64, len(values))
	for i, v := range values {
		plain[i] = float64(v)
	}
	if len(plain) < 2 {
		return Estimate{Mean: stat.Mean(plain, nil), Margin: math.NaN()}
	}
	n := float64(len(plain))
	mean, deviation := stat.MeanStdDev(plain, nil)
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	return Estimate{Mean: mean, Margin: t * deviation / math.Sqrt(n)}
}

// Difference estimates the mean of to − from, repeat by repeat.
func Difference(from, to []Value) Estimate {
	differences := make([]Value, min(len(from), len(to)))
	for i := range differences {
		differences[i] = to[i] - from[i]
	}
	return EstimateOf(differences)
}
