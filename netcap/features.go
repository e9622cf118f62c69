package netcap

import (
	"iter"
	"math"
	"slices"

	"tracekit/internal/stats"
)

// Features are the measurements of a window. One that cannot be taken is NaN.
type Features struct {
	// Energy and DetailEnergy are the sums of the squared approximation and detail coefficients
	// of one Haar step over the packets' times, in seconds from the first.
	Energy, DetailEnergy float64
	// MedianGap and MeanGap are in seconds. The other features of gaps are in median gaps.
	MedianGap, MeanGap float64

	// Late is the share of gaps above 1.5.
	Late float64
	// Waiting is what those gaps exceed 1 by, each up to 10, summed and divided by the number of all gaps.
	Waiting float64
	// Gap99 is the 99th percentile of the gaps, and GapSpread their interquartile range.
	Gap99, GapSpread float64
	// GapDeviation is the mean distance of a gap from 1.
	GapDeviation float64
	// GapEnergy and GapDetail are the mean squared approximation and detail coefficients of one
	// Haar step over the gaps minus 1.
	GapEnergy, GapDetail float64

	// These are percentiles of the round trips, in seconds. They need the requests of at least
	// half of a window's echo replies.
	RoundTrip10, RoundTrip50, RoundTrip90, RoundTrip99 float64
	// RoundTripSpread is the standard deviation of the round trips' logarithms, and
	// RoundTripStep the mean change from one logarithm to the next.
	RoundTripSpread, RoundTripStep float64
}

const (
	// lateGap is the gap above which a packet is late, in median gaps.
	lateGap = 1.5
	// maxWaiting keeps one stall, which load does not explain, from outweighing a whole window.
	maxWaiting = 10
	// clockStep is the resolution of most captures. Added to a round trip, it keeps the logarithm finite.
	clockStep = 1e-6
)

// feature is one of the Features, under the name that stored calibrations know it by.
type feature struct {
	name string
	// floor is added before a logarithm is taken. Differences far below it are noise.
	floor float64
	field func(*Features) *float64
}

var features = []feature{
	{name: "energy", field: func(f *Features) *float64 { return &f.Energy }},
	{name: "detail_energy", field: func(f *Features) *float64 { return &f.DetailEnergy }},
	{name: "median_gap", field: func(f *Features) *float64 { return &f.MedianGap }},
	{name: "mean_gap", field: func(f *Features) *float64 { return &f.MeanGap }},
	{name: "late", floor: 0.005, field: func(f *Features) *float64 { return &f.Late }},
	{name: "waiting", floor: 0.01, field: func(f *Features) *float64 { return &f.Waiting }},
	{name: "gap_p99", floor: 0.001, field: func(f *Features) *float64 { return &f.Gap99 }},
	{name: "gap_spread", floor: 0.001, field: func(f *Features) *float64 { return &f.GapSpread }},
	{name: "gap_deviation", floor: 0.001, field: func(f *Features) *float64 { return &f.GapDeviation }},
	{name: "gap_energy", floor: 0.0001, field: func(f *Features) *float64 { return &f.GapEnergy }},
	{name: "gap_detail", floor: 0.0001, field: func(f *Features) *float64 { return &f.GapDetail }},
	{name: "round_trip_p10", floor: clockStep, field: func(f *Features) *float64 { return &f.RoundTrip10 }},
	{name: "round_trip_p50", floor: clockStep, field: func(f *Features) *float64 { return &f.RoundTrip50 }},
	{name: "round_trip_p90", floor: clockStep, field: func(f *Features) *float64 { return &f.RoundTrip90 }},
	{name: "round_trip_p99", floor: clockStep, field: func(f *Features) *float64 { return &f.RoundTrip99 }},
	{name: "round_trip_spread", floor: 0.001, field: func(f *Features) *float64 { return &f.RoundTripSpread }},
	{name: "round_trip_step", floor: 0.001, field: func(f *Features) *float64 { return &f.RoundTripStep }},
}

// findFeature returns nil if no feature has the name.
func findFeature(name string) *feature {
	if i := slices.IndexFunc(features, func(f feature) bool { return f.name == name }); i >= 0 {
		return &features[i]
	}
	return nil
}

// All yields each feature's name and value, always in the same order.
func (f *Features) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, each := range features {
			if !yield(each.name, *each.field(f)) {
				return
			}
		}
	}
}

// Measure returns the features of packets that left at the given times, which are in order.
// The last of an odd number is left out of the Haar step. For echo replies, roundTrips has
// each one's round trip, or a negative number if that is not known. Both are in nanoseconds.
// The cost is one sort of the gaps, and one of the round trips.
func Measure(times, roundTrips []int64) Features {
	var f Features
	for _, each := range features {
		*each.field(&f) = math.NaN()
	}
	if len(times) < 2 {
		return f
	}

	values := make([]float64, len(times))
	for i, t := range times {
		values[i] = float64(t-times[0]) / 1e9
	}
	f.Energy, f.DetailEnergy = haarEnergies(values, 0)
	f.measureGaps(times, values[:0])
	f.measureRoundTrips(roundTrips, values[:0])
	return f
}

// haarEnergies returns the sums of squares of a(k) = (s(2k−1) + s(2k))/√2 and of
// d(k) = (s(2k−1) − s(2k))/√2, where s is the values minus a centre.
func haarEnergies(values []float64, centre float64) (approximation, detail float64) {
	for i := 1; i < len(values); i += 2 {
		sum := values[i-1] + values[i] - 2*centre
		difference := values[i-1] - values[i]
		approximation += sum * sum
		detail += difference * difference
	}
	return approximation / 2, detail / 2
}

// measureGaps uses gaps, which is empty, as its buffer.
func (f *Features) measureGaps(times []int64, gaps []float64) {
	for i, t := range times[1:] {
		gaps = append(gaps, float64(t-times[i]))
	}
	n := float64(len(gaps))
	sorted := slices.Clone(gaps)
	slices.Sort(sorted)
	median := stats.Quantile(sorted, 0.5)
	f.MedianGap = median / 1e9
	f.MeanGap = float64(times[len(times)-1]-times[0]) / n / 1e9
	if median <= 0 {
		return
	}

	f.Gap99 = stats.Quantile(sorted, 0.99) / median
	f.GapSpread = (stats.Quantile(sorted, 0.75) - stats.Quantile(sorted, 0.25)) / median
	approximation, detail := haarEnergies(gaps, median)
	scale := float64(len(gaps)/2) * median * median
	f.GapEnergy = approximation / scale
	f.GapDetail = detail / scale

	var late, waiting, deviation float64
	for _, gap := range gaps {
		deviation += math.Abs(gap - median)
		if gap > lateGap*median {
			late++
			waiting += min(gap/median-1, maxWaiting)
		}
	}
	f.Late = late / n
	f.Waiting = waiting / n
	f.GapDeviation = deviation / median / n
}

// measureRoundTrips uses known, which is empty, as its buffer.
func (f *Features) measureRoundTrips(roundTrips []int64, known []float64) {
	for _, r := range roundTrips {
		if r >= 0 {
			known = append(known, float64(r)/1e9)
		}
	}
	if len(known) < 2 || 2*len(known) < len(roundTrips) {
		return
	}

	// Sums are taken around the first value, which keeps the variance from cancelling.
	var sum, squares, steps, previous float64
	for _, r := range known {
		x := math.Log((r + clockStep) / (known[0] + clockStep))
		sum += x
		squares += x * x
		steps += math.Abs(x - previous)
		previous = x
	}
	n := float64(len(known))
	f.RoundTripSpread = math.Sqrt(max(0, squares/n-sum*sum/n/n))
	f.RoundTripStep = steps / (n - 1)

	slices.Sort(known)
	f.RoundTrip10 = stats.Quantile(known, 0.1)
	f.RoundTrip50 = stats.Quantile(known, 0.5)
	f.RoundTrip90 = stats.Quantile(known, 0.9)
	f.RoundTrip99 = stats.Quantile(known, 0.99)
}
