package fit

import "math"

// Probability returns the share of the fitted values that the model expects from lo
// up to hi. So Probability(0, x) is its CDF, and Probability(x, +Inf) its survival
// function. With a resolution r, the value k has Probability(k − r/2, k + r/2),
// under either likelihood.
//
// The model is conditioned as it was fitted, on DropZeros, Min and Max. The power
// law is scaled by its tail's share, and gives NaN if lo is below that tail. So does
// a model that is nil, or has no finite fit.
func (m *Model) Probability(lo, hi float64) float64 {
	if m == nil || m.law == nil || math.IsNaN(lo) || math.IsNaN(hi) {
		return math.NaN()
	}
	return m.law.probability(lo, hi)
}

// Quantile returns the x below which the model expects a share p of the fitted
// values. It is NaN where [Model.Probability] is, and unless 0 < p < 1.
func (m *Model) Quantile(p float64) float64 {
	if m == nil || m.law == nil || !(p > 0 && p < 1) {
		return math.NaN()
	}

	lower, upper := m.law.support()
	all := m.law.probability(lower, upper)
	if p < 1-all {
		return math.NaN()
	}

	// Compare on the side of the smaller probability, which has more digits.
	beyond := func(x float64) bool {
		if p < 0.5 && all == 1 {
			return m.law.probability(lower, x) >= p
		}
		return m.law.probability(x, upper) <= 1-p
	}

	// Bisect in ln x.
	lo := math.Log(max(lower, 1e-300))
	hi := math.Log(min(upper, 1e300))
	for hi-lo > 1e-12 {
		middle := (lo + hi) / 2
		if beyond(math.Exp(middle)) {
			hi = middle
		} else {
			lo = middle
		}
	}
	return math.Exp(hi)
}

// conditionedLaw is a law of x, conditioned on the range on which it was fitted.
type conditionedLaw interface {
	support() (lower, upper float64)
	// probability returns the share of the fitted values that is expected from lo up to hi.
	probability(lo, hi float64) float64
}

// truncatedLaw is a law of ln(x/centre) as its values are recorded: the probability of a span,
// over that of the whole range.
type truncatedLaw struct {
	law
	recording
}

func (t truncatedLaw) support() (lower, upper float64) { return t.lower, t.upper }

func (t truncatedLaw) probability(lo, hi float64) float64 {
	lo, hi = max(lo, t.lower), min(hi, t.upper)
	switch {
	case lo >= hi:
		return 0
	case lo == t.lower && hi == t.upper:
		return 1
	}

	logMass := t.logMass(t.span(lo, hi))
	if t.truncated() {
		logMass -= t.logMass(t.whole)
	}
	return min(1, math.Exp(logMass))
}

// tailLaw is a power law that holds a share of the values, from lower to upper.
type tailLaw struct {
	powerLaw
	lower, upper, resolution, share float64
}

func (t tailLaw) support() (lower, upper float64) { return t.lower, t.upper }

func (t tailLaw) probability(lo, hi float64) float64 {
	if lo < t.lower*(1-roundingTolerance) {
		return math.NaN()
	}
	return t.share * max(0, t.survival(lo)-t.survival(hi))
}

// survival returns the share of the tail above x. It spreads the probability of a whole number k
// evenly from k − ½ to k + ½.
func (t tailLaw) survival(x float64) float64 {
	atLeast := func(x float64) float64 {
		if x >= t.end {
			return 0
		}
		return powerRatio(t.alpha, t.xmin, x) * t.tailSum(x) / t.tailSum(t.xmin)
	}

	if !t.discrete || math.IsInf(x, 1) {
		return atLeast(max(x, t.xmin))
	}
	k, within := math.Modf(max(x/t.resolution+0.5, t.xmin))
	return (1-within)*atLeast(k) + within*atLeast(k+1)
}
