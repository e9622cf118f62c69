package fit

import (
	"context"
	"math"
)

// law is a distribution of y = ln(x/centre), not yet conditioned on a range.
type law interface {
	// logMass returns the log-probability of a span that has a width.
	logMass(s span) float64
}

// estimate is a model at its maximum, or else in its limit, with all that is
// needed to tell its uncertainty.
type estimate struct {
	law        law
	params     []parameter // nil if there is no finite fit
	noFit      string      // why not
	freeParams int
	logLik     float64
	pointwise  []float64 // the log-likelihood of one value in each cell

	// warmStart, if set, fits a similar sample of the same recording, starting from this estimate.
	// It finds only the law and the parameters' values, and reports false if a full fit is needed.
	warmStart func(context.Context, *histogram) (estimate, bool)
}

const tooExtreme = "its maximum lies at parameters too extreme to represent"

// parameter is a reported parameter, on the scale on which its error is
// symmetric: a positive one is held as its logarithm, and a share as its log-odds.
type parameter struct {
	name     string
	value    float64
	positive bool
	share    bool
	least    float64 // the lower bound of a positive one
	held     bool    // at a bound, where it has no interval

	variance  float64   // if values were independent
	influence []float64 // how far one value in each cell moves it: the covariance times that value's score
}

// natural turns a value on the scale of p into the one to report.
func (p parameter) natural(value float64) float64 {
	switch {
	case p.positive:
		return max(math.Exp(value), p.least)
	case p.share:
		return logistic(value)
	}
	return value
}

// naturalSlope is the derivative of natural at the estimate.
func (p parameter) naturalSlope() float64 {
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
	return e.logLik > limit.logLik+h.logLikTolerance()
}

// logLikTolerance is the difference up to which two log-likelihoods of h count as equal.
func (h *histogram) logLikTolerance() float64 { return 1e-9 * h.n }

// representable reports whether every positive parameter lies between about 1e-300 and 1e300.
func (e estimate) representable() bool {
	for _, p := range e.params {
		if p.positive && !(math.Abs(p.value) < 690) {
			return false
		}
	}
	return true
}

func (e estimate) aic() float64 { return 2*float64(e.freeParams) - 2*e.logLik }

// model returns the estimate as it is reported.
func (e estimate) model(name string, h *histogram, b *blocks) Model {
	m := Model{Name: name, NoFit: e.noFit, LogLik: e.logLik, AIC: e.aic(), KS: math.NaN()}
	if e.params != nil {
		m.KS = ksDistance(e.law, h)
		m.law = truncatedLaw{law: e.law, recording: h.recording}
	}
	for _, p := range e.params {
		m.Params = append(m.Params, p.report(b))
	}
	return m
}

// standardError is the sandwich estimate: the standard deviation of the sum of all influences,
// judged from the spread between blocks.
func (p parameter) standardError(b *blocks) float64 {
	variance := b.variance(p.influence)
	if len(b.cellOf) < fewValues {
		// From a handful of values the sandwich comes out far too small.
		variance = max(variance, p.variance)
	}
	return math.Sqrt(variance)
}

// report returns p with its 95% interval, which is symmetric on the scale of p. The standard
// errors go to the natural scale by the delta method.
func (p parameter) report(b *blocks) Param {
	if p.held {
		nan := math.NaN()
		value := p.natural(p.value)
		if p.positive {
			value = minSigma // the only bound of its kind; exp(ln 0.1) would miss the last digit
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
		SE:            p.naturalSlope() * se,
		IndependentSE: p.naturalSlope() * independent,
	}
}
