package netcap

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"tracekit/internal/stats"
)

// featureSet names the features of the profile method, for each kind of traffic.
type featureSet struct {
	sender, echo []string
	// optional is added to sender if it improves the fit. On some machines it only measures the hypervisor.
	optional []string
	// roundTrip is added to echo, if the requests were captured.
	roundTrip []string
	// softness is the points of load over which a window counts as partly busy, or 0.
	softness float64
}

// oneKind is for labels with one kind of load. From those, more features would only learn the
// habits of that kind, and would carry over worse to another.
//
// A sender that sleeps between packets must get the CPU back each time. So load shows in how
// often it is late, for how long in all, and how long at worst. It also narrows the spread of the
// other gaps, because a busy CPU need not wake up first. The kernel answers a ping ahead of any
// process, so there load shows less, and more features are needed.
var oneKind = featureSet{
	sender: []string{"waiting", "late", "gap_p99", "gap_spread"},
	echo:   []string{"waiting", "late", "gap_p99", "gap_spread", "gap_deviation", "gap_detail"},
	roundTrip: []string{
		"round_trip_p10", "round_trip_p50", "round_trip_p90", "round_trip_p99", "round_trip_spread",
		"round_trip_step",
	},
}

// severalKinds is for labels with several kinds of load. Some kinds delay no sender, but all keep
// the CPU from resting. A window at 68% looks like one at 72%, and is not made to differ from it.
var severalKinds = featureSet{
	sender: []string{
		"usual_gap", "barely_late", "slightly_late", "very_late", "gap_low_spread", "gap_step_p25",
		"early", "after_late",
	},
	optional: []string{"late", "persistence"},
	echo:     []string{"late"},
	roundTrip: slices.Concat(oneKind.roundTrip,
		[]string{"round_trip_low_spread", "round_trip_step_p25", "round_trip_step_p75"},
		[]string{"round_trip_run_spread", "round_trip_skew", "request_jitter"}),
	softness: 6,
}

// jitterMargin is how far a window's jitter may exceed the calibration's highest, as a factor.
// minJitterLimit keeps a few late packets from being too many.
const (
	jitterMargin   = 1.5
	minJitterLimit = 0.02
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
	// excess is the points by which its load lies above the limit, and kind the kind of that load.
	excess float64
	kind   string
}

// target is the probability of being busy that the regression aims at.
func (e example) target(softness float64) float64 {
	switch {
	case softness > 0:
		return sigmoid(e.excess / softness)
	case e.busy:
		return 1
	}
	return 0
}

func featuresFor(examples []example) featureSet {
	kind := ""
	for _, e := range examples {
		if kind != "" && e.kind != "" && e.kind != kind {
			return severalKinds
		}
		kind = cmp.Or(kind, e.kind)
	}
	return oneKind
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

	set := featuresFor(examples)
	names := set.sender
	if method == Profile && traffic == ICMP {
		names = oneKind.echo
		// Round trips are used if nine windows in ten have them. The other windows are then left out.
		timed := filter(examples, func(e example) bool { return !math.IsNaN(e.RoundTrip50 + e.RequestJitter) })
		if 10*len(timed) >= 9*len(examples) {
			examples = timed
			names = slices.Concat(set.echo, set.roundTrip)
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
		r = r.withTerms(names, examples, set.softness)
		if r.uses("request_jitter") {
			r.RequestJitter = new(valueRange(examples, func(f *Features) float64 { return f.RequestJitter }))
		}
		if traffic != ICMP {
			r = r.withOptionalTerms(set, examples)
			jitter := valueRange(examples, func(f *Features) float64 { return f.Jitter })
			r.MaxJitter = max(minJitterLimit, jitterMargin*jitter[1])
		}
	}
	return r, nil
}

// withTerms returns the rule with further terms, and all weights fitted anew.
func (r rule) withTerms(names []string, examples []example, softness float64) rule {
	r.Terms = slices.Clone(r.Terms)
	for _, name := range names {
		r.Terms = append(r.Terms, newTerm(name, examples))
	}
	r.regress(examples, true, softness)
	return r
}

// withOptionalTerms adds them if the Bayesian information criterion favours that: each must raise the
// log likelihood by half the logarithm of the number of examples.
func (r rule) withOptionalTerms(set featureSet, examples []example) rule {
	if len(set.optional) == 0 {
		return r
	}
	larger := r.withTerms(set.optional, examples, set.softness)
	gain := larger.logLikelihood(examples, set.softness) - r.logLikelihood(examples, set.softness)
	if gain > float64(len(set.optional))*math.Log(float64(len(examples)))/2 {
		return larger
	}
	return r
}

func (r *rule) logLikelihood(examples []example, softness float64) (sum float64) {
	for _, e := range examples {
		logOdds := r.logOdds(e.Features)
		sum += e.target(softness)*logOdds - math.Log1p(math.Exp(logOdds))
	}
	return sum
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
	r.regress(examples, false, 0)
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
