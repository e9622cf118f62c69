package netcap

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"tracekit/internal/stats"
)

// measureBands takes the features that count gaps by their length.
func (f *Features) measureBands(sorted []float64, median float64) {
	upTo := func(limit float64) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i] > limit*median })
	}
	share := func(low, high float64) float64 { return float64(upTo(high)-upTo(low)) / float64(len(sorted)) }

	f.UsualGap = stat.Mean(sorted[:upTo(1.1)], nil) / 1e9
	f.BarelyLate = share(1.02, 1.05)
	f.SlightlyLate = share(1.15, lateGap)
	f.VeryLate = share(3, math.Inf(1))
	f.Jitter = min(f.SlightlyLate, share(lateGap, 2))
}

// meanOverRuns averages a measure over whole runs of values, which it gets sorted. A run is short
// enough that a drift of the CPU's speed does not widen it.
func meanOverRuns(values []float64, length int, measure func(sorted []float64) float64) float64 {
	run := make([]float64, min(length, len(values)))
	runs := len(values) / len(run)
	sum := 0.0
	for i := range runs {
		copy(run, values[i*len(run):])
		slices.Sort(run)
		sum += measure(run)
	}
	return sum / float64(runs)
}

// lowSpread returns the distance from the 10th percentile to the median, within runs of 64.
func lowSpread(values []float64) float64 {
	return meanOverRuns(values, 64, func(run []float64) float64 {
		return stats.Quantile(run, 0.5) - stats.Quantile(run, 0.1)
	})
}

// sortedSteps returns the sizes of the changes from one value to the next. A single value has a step of 0.
func sortedSteps(values []float64) []float64 {
	steps := make([]float64, max(1, len(values)-1))
	for i, v := range values[1:] {
		steps[i] = math.Abs(v - values[i])
	}
	slices.Sort(steps)
	return steps
}

// earlyShare returns the share of gaps that lie more than a margin below the 20th percentile of their run.
func earlyShare(gaps []float64, margin float64) float64 {
	return meanOverRuns(gaps, 32, func(run []float64) float64 {
		early := sort.SearchFloat64s(run, stats.Quantile(run, 0.2)-margin)
		return float64(early) / float64(len(run))
	})
}

// afterLate returns the mean of the gaps that follow a late one and are not late, in median gaps.
// It counts three more of length 1, so that a few gaps cannot move it far.
func afterLate(gaps []float64, median float64) float64 {
	const limit = 0.04
	sum, count := 0.0, 3.0
	for i, gap := range gaps[1:] {
		if gaps[i] > lateGap*median && gap < lateGap*median {
			sum += max(-limit, min(gap/median-1, limit))
			count++
		}
	}
	return 1 + sum/count
}

// persistence returns the autocorrelation at lag 4 minus that at lag 1, of gaps held between two bounds.
func persistence(gaps []float64, low, high float64) float64 {
	const longLag = 4
	if len(gaps) <= longLag || low == high {
		return 0
	}
	held := make([]float64, len(gaps))
	for i, gap := range gaps {
		held[i] = max(low, min(gap, high))
	}
	floats.AddConst(-stat.Mean(held, nil), held)
	covariance := func(lag int) float64 { return floats.Dot(held[lag:], held[:len(held)-lag]) }
	return (covariance(longLag) - covariance(1)) / covariance(0)
}

// measureLogRoundTrips takes at least two round trips, in the order of time.
func (f *Features) measureLogRoundTrips(roundTrips []float64) {
	const maxStep, maxSkew = 0.7, 2 // so that a few slow replies do not decide
	logs := make([]float64, len(roundTrips))
	for i, r := range roundTrips {
		logs[i] = math.Log(r + clockStep)
	}
	f.RoundTripRunSpread = meanOverRuns(logs, 32, func(run []float64) float64 {
		return stats.Quantile(run, 0.75) - stats.Quantile(run, 0.25)
	})

	var squares, cubes float64
	n := float64(len(logs) - 1)
	for i, next := range logs[1:] {
		step := max(-maxStep, min(next-logs[i], maxStep))
		squares += step * step / n
		cubes += step * step * step / n
	}
	f.RoundTripSkew = 0
	if squares > 0 {
		f.RoundTripSkew = max(-maxSkew, min(cubes/math.Pow(squares, 1.5), maxSkew))
	}
}

// requestJitter uses the requests of neighbouring replies. It is NaN if no two are known.
func requestJitter(times, roundTrips []int64) float64 {
	var gaps []float64
	for i := 1; i < min(len(times), len(roundTrips)); i++ {
		if roundTrips[i-1] >= 0 && roundTrips[i] >= 0 {
			gaps = append(gaps, float64(times[i]-times[i-1]-roundTrips[i]+roundTrips[i-1]))
		}
	}
	if gaps == nil {
		return math.NaN()
	}
	slices.Sort(gaps)
	median := stats.Quantile(gaps, 0.5)
	for i, gap := range gaps {
		gaps[i] = math.Abs(gap - median)
	}
	slices.Sort(gaps)
	return stats.Quantile(gaps, 0.75) / 1e9
}
