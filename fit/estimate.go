package fit

import "math"

// law is a distribution, not yet conditioned on a range.
type law interface {
	// logMass returns the log-probability of a span that has a width.
	logMass(s span) float64
}

// estimate is a model at its maximum, or else in its limit, with all that is
// needed to tell its uncertainty.
type estimate struct {
	law        law
	params     []parameter // nil if there is no finite fit
	noFit      string
	freeParams int
	logLik     float64
	pointwise  []float64 // the log-likelihood of one value in each cell
}

// parameter is a reported parameter, on the scale on which its error is
// symmetric: a positive one is held as its logarithm.
type parameter struct {
	name      string
	value     float64
	positive  bool
	variance  float64   // if values were independent
	influence []float64 // how far one value in each cell moves it
}

// beats reports whether e is better than a limit by more than rounding error.
func (e estimate) beats(limit estimate, h *histogram) bool {
	return e.logLik > limit.logLik+1e-9*h.n
}

// representable reports whether every parameter is an ordinary number.
func (e estimate) representable() bool {
	for _, p := range e.params {
		if p.positive && !(math.Abs(p.value) < 690) {
			return false
		}
	}
	return true
}

func (e estimate) aic() float64 { return 2*float64(e.freeParams) - 2*e.logLik }

func (e estimate) model(name string, h *histogram, b *blocks) Model {
	m := Model{Name: name, NoFit: e.noFit, LogLik: e.logLik, AIC: e.aic(), KS: math.NaN()}
	if e.params != nil {
		m.KS, m.law = e.ks(h), truncatedLaw{e.law, h.lower, h.upper, h.centre}
	}
	for _, p := range e.params {
		m.Params = append(m.Params, p.report(b))
	}
	return m
}

// standardError is the sandwich estimate: the spread of the influence between blocks.
func (p parameter) standardError(b *blocks) float64 {
	variance := b.variance(p.influence)
	if len(b.members) < fewValues {
		// From a handful of values the sandwich comes out far too small.
		variance = max(variance, p.variance)
	}
	return math.Sqrt(variance)
}

func (p parameter) report(b *blocks) Param {
	se, independent := p.standardError(b), math.Sqrt(p.variance)
	margin := b.student().Quantile(0.975) * se
	if !p.positive {
		return Param{p.name, p.value, p.value - margin, p.value + margin, se, independent}
	}
	v := math.Exp(p.value)
	return Param{p.name, v, math.Exp(p.value - margin), math.Exp(p.value + margin), v * se, v * independent}
}

// ks returns the largest distance between the empirical and the fitted CDF, at
// both edges of every cell.
func (e estimate) ks(h *histogram) float64 {
	var whole, below, distance float64
	if h.truncated() {
		whole = e.law.logMass(h.whole)
	}
	for i, c := range h.cells {
		var upTo float64
		if c.hi > h.whole.lo {
			upTo = math.Exp(e.law.logMass(span{h.whole.lo, c.hi, c.hi - h.whole.lo}) - whole)
		}
		before := upTo
		if h.resolution > 0 {
			before -= math.Exp(e.pointwise[i])
		}
		distance = max(distance, math.Abs(before-below/h.n), math.Abs(upTo-(below+c.count)/h.n))
		below += c.count
	}
	return distance
}
