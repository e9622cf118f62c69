package netcap

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"tracekit/internal/stats"
)

// A sender that sleeps between packets must get the CPU back each time. So load shows in how
// often it is late, for how long in all, and how long at worst. It also narrows the spread of the
// other gaps, because a busy CPU need not wake up first. The list is short, since a small model
// carries over best from one kind of load to another.
var senderFeatures = []string{"waiting", "late", "gap_p99", "gap_spread"}

// The kernel answers a ping ahead of any process, so load shows less, and more features are needed.
var (
	echoFeatures      = []string{"waiting", "late", "gap_p99", "gap_spread", "gap_deviation", "gap_detail"}
	roundTripFeatures = []string{
		"round_trip_p10", "round_trip_p50", "round_trip_p90", "round_trip_p99", "round_trip_spread",
		"round_trip_step",
	}
)

// busyQuantile is the threshold among the energies when there are only busy windows.
const busyQuantile = 0.05

var (
	errNoBusy      = errors.New("no labelled window is unavailable")
	errNoAvailable = errors.New("no labelled window is available")
	errNoGaps      = errors.New(
		"the median gap of every window is 0: the capture's clock is too coarse, or it has each packet twice",
	)
)

// example is a window to learn from.
type example struct {
	*Features
	busy bool
}

// learn makes the rule for windows of one size. It does not change the examples.
func learn(method Method, traffic Traffic, size int, examples []example) (rule, error) {
	examples = filter(examples, func(e example) bool { return e.MedianGap > 0 })
	if len(examples) == 0 {
		return rule{}, errNoGaps
	}
	r := rule{
		Window:    size,
		MedianGap: valueRange(examples, func(f *Features) float64 { return f.MedianGap }),
		Terms:     []term{},
	}

	names := senderFeatures
	if method == Profile && traffic == ICMP {
		names = echoFeatures
		// Round trips are used if nine windows in ten have them. The other windows are then left out.
		timed := filter(examples, func(e example) bool { return !math.IsNaN(e.RoundTrip50) })
		if 10*len(timed) >= 9*len(examples) {
			examples = timed
			names = slices.Concat(names, roundTripFeatures)
			r.RoundTrip = new(valueRange(examples, func(f *Features) float64 { return f.RoundTrip50 }))
		}
	}

	busy := len(filter(examples, func(e example) bool { return e.busy }))
	switch {
	case busy == 0:
		return r, errNoBusy
	case method == Energy:
		r.learnThreshold(examples, busy)
	case busy == len(examples):
		return r, errNoAvailable
	default:
		for _, name := range names {
			r.Terms = append(r.Terms, newTerm(name, examples))
		}
		r.regress(examples, true)
	}
	return r, nil
}

// filter returns a new slice of the elements that pass a test.
func filter[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !test(v) })
}

// valueRange returns the lowest and the highest value of a feature.
func valueRange(examples []example, feature func(*Features) float64) [2]float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, e := range examples {
		low = min(low, feature(e.Features))
		high = max(high, feature(e.Features))
	}
	return [2]float64{low, high}
}

// learnThreshold sets the rule of the energy method. It sorts the examples, of which so many are busy.
func (r *rule) learnThreshold(examples []example, busy int) {
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(a.Energy, b.Energy) })
	if busy == len(examples) {
		energies := make([]float64, len(examples))
		for i, e := range examples {
			energies[i] = e.Energy
		}
		r.Threshold = stats.Quantile(energies, busyQuantile)
		return
	}
	r.Threshold = bestSplit(examples, busy)

	// The probability of being busy is a logistic curve that rises through a half at the threshold.
	t := newTerm("energy", examples)
	t.Centre = math.Log(r.Threshold)
	r.Terms = []term{t}
	r.regress(examples, false)
	r.Terms[0].Weight = max(r.Terms[0].Weight, 0)
}

// bestSplit returns the threshold with the fewest errors, and of those the one with the widest
// margin. It lies midway between two energies, or just outside all of them. For available
// windows at 1 and 2 and busy ones at 4 and 5, it is 3.
//
// The examples are sorted by energy, so one pass is enough: after step i, wrong counts the errors
// of calling examples 0 to i available, and the rest busy.
func bestSplit(examples []example, busy int) float64 {
	wrong := len(examples) - busy
	best := examples[0].Energy
	bestWrong, bestMargin := wrong, 0.0
	for i, e := range examples {
		if e.busy {
			wrong++
		} else {
			wrong--
		}

		margin := 0.0
		split := math.Nextafter(e.Energy, math.Inf(1))
		if i+1 < len(examples) {
			margin = examples[i+1].Energy - e.Energy
			if margin == 0 {
				continue // no threshold separates equal energies
			}
			split = max(split, e.Energy+margin/2)
		}

		if wrong < bestWrong || wrong == bestWrong && margin > bestMargin {
			best = split
			bestWrong = wrong
			bestMargin = margin
		}
	}
	return best
}

// newTerm standardises a feature over the examples. Its weight is still 0.
func newTerm(name string, examples []example) term {
	const minScale = 1e-6 // for a constant feature
	f := findFeature(name)
	t := term{Feature: name, Floor: f.floor, field: f.field}
	logs := make([]float64, len(examples))
	for i, e := range examples {
		logs[i] = t.log(e.Features)
	}
	t.Centre, t.Scale = stat.PopMeanStdDev(logs, nil)
	if !(t.Scale > minScale) {
		t.Scale = minScale
	}
	return t
}
