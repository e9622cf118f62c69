package burst

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Correlation is that between the ranks of gaps that lie Lag apart.
type Correlation struct {
	Lag   int
	Value float64
	// Chance is the size that independent gaps stay below 95% of the time.
	Chance float64
}

var lags = []int{1, 2, 3, 5, 7, 10, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000, 2000, 3000, 5000, 7000, 10000}

// Autocorrelation returns the correlations at lags up to a quarter of the number of
// gaps. It takes ranks, as a few very long gaps would swamp the gaps themselves, and
// zeros have no logarithm. It is empty if all gaps are equal.
func (a Arrivals) Autocorrelation() []Correlation {
	if len(a.Times) < MinJobs {
		return nil
	}
	ranks := a.Gaps()
	centreRanks(ranks)
	n := len(ranks)
	variance := floats.Dot(ranks, ranks)
	if variance == 0 {
		return nil
	}

	chance := 1.96 / math.Sqrt(float64(n))
	var list []Correlation
	for _, lag := range lags {
		if lag <= n/4 {
			covariance := floats.Dot(ranks[:n-lag], ranks[lag:])
			list = append(list, Correlation{Lag: lag, Value: covariance / variance, Chance: chance})
		}
	}
	return list
}

// centreRanks replaces each value by its rank less the mean rank. Ties share the mean of theirs.
func centreRanks(values []float64) {
	ranks := map[float64]float64{} // at first, counts
	for _, v := range values {
		ranks[v]++
	}
	below := -float64(len(values)) / 2
	for _, v := range slices.Sorted(maps.Keys(ranks)) {
		count := ranks[v]
		ranks[v] = below + count/2
		below += count
	}
	for i, v := range values {
		values[i] = ranks[v]
	}
}
