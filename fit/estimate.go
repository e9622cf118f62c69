package fit

import (
	"context"
	"math"
)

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

	// follow, if set, finds only the law and the parameters' values for a like sample in
	// the same frame, by starting from these. It reports false if that takes a full fit.
	follow func(context.Context, *histogram) (estimate, bool)
}

const tooExtreme = "its maximum lies at parameters too extreme to state"

// parameter is a reported parameter, on the scale on which its error is
// symmetric: a positive one is held as its logarithm, and a share as its log-odds.
type parameter struct {
	name      string
	value     float64
	positive  bool
	variance  float64   // if values were independent
	influence []float64 // how far one value in each cell moves it
	share     bool
	least     float64 // that a positive one can be
	held      bool    // at a bound, where it has no interval
}

// natural turns a value of p into the one to report.
func (p parameter) natural(value float64) float64 {
	switch {
	case p.positive:
		return max(math.Exp(value), p.least)
	case p.share:
		return logistic(value)
	}
	return value
}

// stretch is the derivative of natural at the estimate.
func (p parameter) stretch() float64 {
	switch v := p.natural(p.value); {
	case p.positive:
		return v
	case p.share:
		return v * (1 - v)
	}
	return 1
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
		m.KS = distance(e.law, h)
		m.law = truncatedLaw{law: e.law, frame: h.frame}
	}
	for _, p := range e.params {
		m.Params = append(m.Params, p.report(b))
	}
	return m
}

// standardError is the sandwich estimate: the spread of the influence between blocks.
func (p parameter) standardError(b *blocks) float64 {
	variance := b.variance(p.influence)
	if len(b.cellOf) < fewValues {
		// From a handful of values the sandwich comes out far too small.
		variance = max(variance, p.variance)
	}
	return math.Sqrt(variance)
}

func (p parameter) report(b *blocks) Param {
	if nan := math.NaN(); p.held {
		value := p.natural(p.value)
		if p.positive {
			value = leastSigma // to the last digit
		}
		return Param{Name: p.name, Value: value, Low: nan, High: nan, SE: nan, IndependentSE: nan}
	}
	se := p.standardError(b)
	independent := math.Sqrt(p.variance)
	margin := b.student().Quantile(0.975) * se
	return Param{
		Name:          p.name,
		Value:         p.natural(p.value),
		Low:           p.natural(p.value - margin),
		High:          p.natural(p.value + margin),
		SE:            p.stretch() * se,
		IndependentSE: p.stretch() * independent,
	}
}
