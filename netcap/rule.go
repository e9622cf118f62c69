package netcap

import (
	"math"

	"tracekit/internal/render/units"
)

const (
	// gapMargin is how far a window's median gap may lie outside the calibration's range. Load
	// barely moves that gap, so beyond this the traffic is of another sender or another clock.
	gapMargin = 0.03
	// roundTripMargin is the same for the median round trip, as a factor. Beyond it, the path differs.
	roundTripMargin = 2
	// mostDeviations keeps one feature far from all that was seen from deciding alone.
	mostDeviations = 4
)

// Verdict is the judgement of one window.
type Verdict struct {
	State State
	// Busy is the probability that the node was busy. It is NaN if the state is Unknown, or
	// if the calibration saw no available window.
	Busy float64
	// Reason says why the state is Unknown.
	Reason string
}

func unknown(reason string) Verdict { return Verdict{State: Unknown, Busy: math.NaN(), Reason: reason} }

// rule judges windows of one size. It is stored as it stands.
type rule struct {
	Window int `json:"window"`
	// MedianGap and RoundTrip are the ranges of the calibration's medians, in seconds.
	MedianGap [2]float64  `json:"median_gap"`
	RoundTrip *[2]float64 `json:"median_round_trip,omitempty"`
	// Threshold is the energy method's. With it, the terms only say how sure a verdict is.
	Threshold float64 `json:"threshold,omitempty"`
	// The log odds of being busy are the intercept plus the terms.
	Intercept float64 `json:"intercept"`
	Terms     []term  `json:"terms"`
}

// term is weight × (log(feature + floor) − centre) / scale, within ± mostDeviations × weight.
type term struct {
	Feature string  `json:"feature"`
	Floor   float64 `json:"floor"`
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Weight  float64 `json:"weight"`

	field func(*Features) *float64
}

func (t *term) log(f *Features) float64 { return math.Log(*t.field(f) + t.Floor) }

func (t *term) standard(f *Features) float64 {
	return max(-mostDeviations, min((t.log(f)-t.Centre)/t.Scale, mostDeviations))
}

func (r *rule) judge(f *Features) Verdict {
	switch gaps, trips := r.MedianGap, r.RoundTrip; {
	case !(f.MedianGap >= gaps[0]*(1-gapMargin) && f.MedianGap <= gaps[1]*(1+gapMargin)):
		return unknown(
			"unlike the calibration: median gap " + milliseconds(f.MedianGap) + " ms, not " + describeRange(gaps),
		)
	case trips == nil:
	case math.IsNaN(f.RoundTrip50):
		return unknown("no round trips: the echo requests were not captured")
	case f.RoundTrip50+clockStep < trips[0]/roundTripMargin || f.RoundTrip50-clockStep > trips[1]*roundTripMargin:
		return unknown(
			"unlike the calibration: round trip " + milliseconds(f.RoundTrip50) + " ms, not " + describeRange(*trips),
		)
	}
	odds := r.Intercept
	for i := range r.Terms {
		odds += r.Terms[i].Weight * r.Terms[i].standard(f)
	}
	switch {
	case math.IsNaN(odds):
		return unknown("a feature could not be measured")
	case r.Threshold == 0:
		return Verdict{State: stateOf(odds >= 0), Busy: sigmoid(odds)}
	case len(r.Terms) == 0:
		return Verdict{State: stateOf(f.Energy >= r.Threshold), Busy: math.NaN()}
	}
	return Verdict{State: stateOf(f.Energy >= r.Threshold), Busy: sigmoid(odds)}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func milliseconds(seconds float64) string { return units.Short(seconds * 1e3) }

func describeRange(r [2]float64) string {
	if low, high := milliseconds(r[0]), milliseconds(r[1]); low != high {
		return low + " to " + high
	}
	return milliseconds(r[0])
}
