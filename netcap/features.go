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

	// The rest are signs of how much a CPU rests. Waking from rest takes longer than switching from
	// other work, and its length varies more.

	// UsualGap is the mean of the gaps below 1.1, in seconds.
	UsualGap float64
	// These are the shares of gaps from 1.02 to 1.05, from 1.15 to 1.5, and above 3.
	BarelyLate, SlightlyLate, VeryLate float64
	// Jitter is the smaller of the shares from 1.15 to 1.5 and from 1.5 to 2. A scheduler delays by a few
	// typical lengths, and a busy hypervisor or network by all lengths.
	Jitter float64
	// GapLowSpread is the distance from the 10th percentile to the median, averaged over runs of 64 gaps.
	// GapStep25 is the lower quartile of the changes from one gap to the next. A CPU that rests at times
	// has two levels of gaps, which widens the first and not the second.
	GapLowSpread, GapStep25 float64
	// Early is the share of gaps that lie over 0.03 below the 20th percentile of their run of 32. On a
	// busy CPU the kernel's tick goes on, and ends some pauses early.
	Early float64
	// AfterLate is the mean of the gaps that follow a late one, each held within 0.04 of 1. The CPU is
	// busy at those times, so the nearer this is to 1, the more of the time it is busy.
	AfterLate float64
	// Persistence is the autocorrelation of the gaps at lag 4 minus that at lag 1. Bursts of work lower it.
	Persistence float64
	// These are the low spread of the round trips and the quartiles of their steps, in median round trips.
	RoundTripLowSpread, RoundTripStep25, RoundTripStep75 float64
	// RoundTripRunSpread is the interquartile range of the round trips' logarithms, averaged over runs of
	// 32. RoundTripSkew is the skewness of the changes from one logarithm to the next.
	RoundTripRunSpread, RoundTripSkew float64
	// RequestJitter is the upper quartile of the distances of the requests' gaps from their median, in
	// seconds. It shows delay on the monitor's side, which the node's load does not cause.
	RequestJitter float64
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
	{name: "usual_gap", field: func(f *Features) *float64 { return &f.UsualGap }},
	{name: "barely_late", floor: 0.005, field: func(f *Features) *float64 { return &f.BarelyLate }},
	{name: "slightly_late", floor: 0.005, field: func(f *Features) *float64 { return &f.SlightlyLate }},
	{name: "very_late", floor: 0.005, field: func(f *Features) *float64 { return &f.VeryLate }},
	{name: "jitter", floor: 0.005, field: func(f *Features) *float64 { return &f.Jitter }},
	{name: "gap_low_spread", floor: 0.001, field: func(f *Features) *float64 { return &f.GapLowSpread }},
	{name: "gap_step_p25", floor: 0.001, field: func(f *Features) *float64 { return &f.GapStep25 }},
	{name: "early", floor: 0.002, field: func(f *Features) *float64 { return &f.Early }},
	{name: "after_late", field: func(f *Features) *float64 { return &f.AfterLate }},
	{name: "persistence", floor: 3, field: func(f *Features) *float64 { return &f.Persistence }},
	{name: "round_trip_low_spread", floor: 0.025, field: func(f *Features) *float64 { return &f.RoundTripLowSpread }},
	{name: "round_trip_step_p25", floor: 0.025, field: func(f *Features) *float64 { return &f.RoundTripStep25 }},
	{name: "round_trip_step_p75", floor: 0.025, field: func(f *Features) *float64 { return &f.RoundTripStep75 }},
	{name: "round_trip_run_spread", floor: 0.02, field: func(f *Features) *float64 { return &f.RoundTripRunSpread }},
	{name: "round_trip_skew", floor: 3, field: func(f *Features) *float64 { return &f.RoundTripSkew }},
	{name: "request_jitter", floor: clockStep / 2, field: func(f *Features) *float64 { return &f.RequestJitter }},
}

// firstCostly is the first of the features that [measure] can leave out. The others follow it.
const firstCostly = "gap_low_spread"

func featureIndex(name string) int {
	return slices.IndexFunc(features, func(f feature) bool { return f.name == name })
}

// findFeature returns nil if no feature has the name.
func findFeature(name string) *feature {
	if i := featureIndex(name); i >= 0 {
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
// The cost is about four sorts of the gaps, and as many of the round trips.
func Measure(times, roundTrips []int64) Features { return measure(times, roundTrips, true) }

// measure leaves out the features from firstCostly on, which are over half of the cost, unless asked for them.
func measure(times, roundTrips []int64, withCostly bool) Features {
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
	f.measureGaps(times, values[:0], withCostly)
	f.measureRoundTrips(roundTrips, values[:0], withCostly)
	if withCostly && !math.IsNaN(f.RoundTrip50) {
		f.RequestJitter = requestJitter(times, roundTrips)
	}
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
func (f *Features) measureGaps(times []int64, gaps []float64, withCostly bool) {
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

	f.measureBands(sorted, median)
	if withCostly {
		f.GapLowSpread = lowSpread(gaps) / median
		f.GapStep25 = stats.Quantile(sortedSteps(gaps), 0.25) / median
		f.Early = earlyShare(gaps, 0.03*median)
		f.AfterLate = afterLate(gaps, median)
		f.Persistence = persistence(gaps, stats.Quantile(sorted, 0.05), stats.Quantile(sorted, 0.8))
	}
}

// measureRoundTrips uses known, which is empty, as its buffer.
func (f *Features) measureRoundTrips(roundTrips []int64, known []float64, withCostly bool) {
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

	spread := math.NaN()
	step25, step75 := math.NaN(), math.NaN()
	if withCostly {
		f.measureLogRoundTrips(known)
		spread = lowSpread(known)
		steps := sortedSteps(known)
		step25, step75 = stats.Quantile(steps, 0.25), stats.Quantile(steps, 0.75)
	}

	slices.Sort(known)
	f.RoundTrip10 = stats.Quantile(known, 0.1)
	f.RoundTrip50 = stats.Quantile(known, 0.5)
	f.RoundTrip90 = stats.Quantile(known, 0.9)
	f.RoundTrip99 = stats.Quantile(known, 0.99)

	median := f.RoundTrip50 + clockStep
	f.RoundTripLowSpread = spread / median
	f.RoundTripStep25 = step25 / median
	f.RoundTripStep75 = step75 / median
}
