package fit

import (
	"context"
	"math"
)

// This file has the laws that a model turns into when its parameters go to
// infinity. A model has a finite fit only if it does better than they do.

// power is the law whose density in x is proportional to x^(power − 1). It can be normalized only
// on a range that is bounded where the density does not fall fast enough.
type power float64

// logMass returns ln ∫ e^(power·y) dy over s, which is not normalized.
func (p power) logMass(s span) float64 {
	c := float64(p)
	switch {
	case s.shifts != nil:
		return s.shifts.logMass(p)
	case c > 0:
		return c*s.hi + math.Log(-math.Expm1(-c*s.width)/c)
	case c < 0:
		return c*s.lo + math.Log(math.Expm1(c*s.width)/c)
	}
	return math.Log(s.width)
}

// estimate describes p, conditioned on the range of h, as the limit of a model with no finite fit.
func (p power) estimate(h *histogram, freeParams int, noFit string) estimate {
	e := estimate{law: p, freeParams: freeParams, noFit: noFit, pointwise: make([]float64, len(h.cells))}
	whole := p.logMass(h.whole)
	for i, c := range h.cells {
		if h.resolution > 0 {
			e.pointwise[i] = p.logMass(c.span) - whole
		} else {
			e.pointwise[i] = float64(p)*c.lo - math.Log(c.value) - whole
		}
	}
	e.logLik = h.total(e.pointwise)
	return e
}

// powerLimit returns the best power law on the range of a truncated sample. There
// both the stretched exponential and the lognormal can come as close to it as they like.
func powerLimit(ctx context.Context, h *histogram) estimate {
	// The search is in t. The exponent must be negative without an upper bound, and positive without a lower one.
	exponent := math.Sinh
	if math.IsInf(h.upper, 1) {
		exponent = func(t float64) float64 { return -math.Exp(t) }
	} else if h.lower == 0 {
		exponent = math.Exp
	}
	at := func(t float64, h *histogram) estimate {
		return power(exponent(t)/h.spread).estimate(h, 2, "it diverges toward a power law")
	}

	var t float64
	for _, stage := range h.stages() {
		t = maximizeNumerically(t, -30, 30, func(t float64) float64 {
			if ctx.Err() != nil {
				return math.NaN()
			}
			return at(t, stage).logLik
		})
	}
	return at(t, h)
}

// pointLimit handles a sample of two neighbouring values. A law that narrows to a
// point on their border can give each its exact share, which no finite fit beats.
func pointLimit(h *histogram) (estimate, bool) {
	if len(h.cells) > 2 || h.cells[1].value-h.cells[0].value > 1.5*h.resolution {
		return estimate{}, false
	}

	e := estimate{freeParams: 2, noFit: "two neighbouring values cannot determine two parameters"}
	for _, c := range h.cells {
		e.pointwise = append(e.pointwise, math.Log(c.count/h.n))
	}
	e.logLik = h.total(e.pointwise)
	return e, true
}
