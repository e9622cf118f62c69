package netcap

import (
	"math"
	"slices"

	"tracekit/internal/render/units"
)

const (
	// gapMargin is how far a window's median gap may lie outside the calibration's range. Load
	// barely moves that gap, so beyond this the traffic is of another sender or another clock.
	gapMargin = 0.03
	// usualGapMargin takes its place in a rule that would take a slower sender for a CPU at rest.
	usualGapMargin = 0.015
	// roundTripMargin is the same for the median round trip, as a factor. Beyond it, the path differs.
	roundTripMargin = 2
	// maxZScore limits a feature that is far outside the calibration's values, so that it cannot decide alone.
	maxZScore = 4
)

// Verdict is the judgement of one window.
type Verdict struct {
	State State
	// Busy is the probability that the node was busy. It is NaN if the state is Unknown, or
	// if the calibration saw no available window.
	Busy float64
	// Reason says why the state is Unknown.
	Reason string
	// Load is set by the [Idle] method alone, unless the state is Unknown.
	Load *Load
}

func unknown(reason string) Verdict { return Verdict{State: Unknown, Busy: math.NaN(), Reason: reason} }

// rule judges windows of one size. Its fields are those of the stored file.
type rule struct {
	Window int `json:"window"`
	// MedianGap and RoundTrip are the ranges of the calibration's medians, in seconds.
	MedianGap [2]float64  `json:"median_gap"`
	RoundTrip *[2]float64 `json:"median_round_trip,omitempty"`
	// MaxJitter, unless 0, is the most of that feature that a window may have. It came with version 2.
	MaxJitter float64 `json:"max_jitter,omitempty"`
	// RequestJitter is the range of that feature, if a term has it. It came with version 2.
	RequestJitter *[2]float64 `json:"request_jitter,omitempty"`
	// Threshold is the energy method's. With it, the terms only say how sure a verdict is.
	Threshold float64 `json:"threshold,omitempty"`
	// The log odds of being busy are the intercept plus the terms.
	Intercept float64 `json:"intercept"`
	Terms     []term  `json:"terms"`
}

// term is weight × (log(feature + floor) − centre) / scale, within ± maxZScore × weight.
type term struct {
	Feature string  `json:"feature"`
	Floor   float64 `json:"floor"`
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Weight  float64 `json:"weight"`

	field func(*Features) *float64
}

func (t *term) log(f *Features) float64 { return math.Log(*t.field(f) + t.Floor) }

func (t *term) zScore(f *Features) float64 {
	return max(-maxZScore, min((t.log(f)-t.Centre)/t.Scale, maxZScore))
}

func (r *rule) uses(feature string) bool {
	return slices.ContainsFunc(r.Terms, func(t term) bool { return t.Feature == feature })
}

func (r *rule) logOdds(f *Features) float64 {
	sum := r.Intercept
	for i := range r.Terms {
		sum += r.Terms[i].Weight * r.Terms[i].zScore(f)
	}
	return sum
}

func (r *rule) judge(f *Features) Verdict {
	if reason := r.whyNotApplicable(f); reason != "" {
		return unknown(reason)
	}

	logOdds := r.logOdds(f)
	switch {
	case math.IsNaN(logOdds):
		return unknown("a feature could not be measured")
	case r.Threshold == 0: // the profile method
		return Verdict{State: stateOf(logOdds >= 0), Busy: sigmoid(logOdds)}
	case len(r.Terms) == 0: // the energy method, made from busy windows alone
		return Verdict{State: stateOf(f.Energy >= r.Threshold), Busy: math.NaN()}
	}
	return Verdict{State: stateOf(f.Energy >= r.Threshold), Busy: sigmoid(logOdds)}
}

// whyNotApplicable returns "" for a window that is like those that the rule was learned from.
func (r *rule) whyNotApplicable(f *Features) string {
	const unlike = "unlike the calibration: "
	gaps := r.MedianGap
	margin := gapMargin
	if r.uses("usual_gap") {
		margin = usualGapMargin
	}
	gapInRange := f.MedianGap >= gaps[0]*(1-margin) && f.MedianGap <= gaps[1]*(1+margin)
	if !gapInRange {
		return unlike + "median gap " + milliseconds(f.MedianGap) + " ms, not " + describeRange(gaps)
	}
	if r.MaxJitter > 0 && f.Jitter > r.MaxJitter {
		return unlike + "jitter " + units.Percent(f.Jitter) + ", not up to " + units.Percent(r.MaxJitter) +
			"; the machine or the network delays packets otherwise"
	}
	if r.RoundTrip == nil {
		return ""
	}

	trips := *r.RoundTrip
	switch {
	case math.IsNaN(f.RoundTrip50):
		return "no round trips: the echo requests were not captured"
	case isFarFrom(trips, f.RoundTrip50):
		return unlike + "round trip " + milliseconds(f.RoundTrip50) + " ms, not " + describeRange(trips)
	case r.RequestJitter != nil && isFarFrom(*r.RequestJitter, f.RequestJitter):
		return unlike + "the pings' pace varies by " + milliseconds(f.RequestJitter) + " ms, not " +
			describeRange(*r.RequestJitter) + "; the pinger or its load differs"
	}
	return ""
}

func isFarFrom(bounds [2]float64, seconds float64) bool {
	return seconds+clockStep < bounds[0]/roundTripMargin || seconds-clockStep > bounds[1]*roundTripMargin
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func milliseconds(seconds float64) string { return units.Short(seconds * 1e3) }

// describeRange writes a range of seconds in milliseconds.
func describeRange(r [2]float64) string {
	low, high := milliseconds(r[0]), milliseconds(r[1])
	if low == high {
		return low
	}
	return low + " to " + high
}
