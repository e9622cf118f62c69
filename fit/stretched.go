package fit

import (
	"context"
	"math"
)

// fitStretched fits the stretched exponential, for which z = beta·ln(x/x0).
func fitStretched(ctx context.Context, h *histogram) estimate {
	// Start from the moments: this standard law has the mean −0.5772 and the deviation 1.2825.
	start := locationScale{standardLaw: gumbel{}, a: -0.5772, b: 1.2825 / h.spread}
	return fitLocationScale(ctx, h, start, func(c locationScale) []coordinate {
		return []coordinate{
			c.location("x0", h, true),
			{name: "beta", value: math.Log(c.b), byA: 0, byB: 1 / c.b, positive: true},
		}
	})
}

// gumbel is the standard law with the survival function exp(−e^z).
type gumbel struct{}

// hazard returns e^z, capped so that a wild first guess leaves the sums finite.
func (gumbel) hazard(z float64) float64 { return math.Exp(min(z, 200)) }

// lowestZ is where the law is a rising power of x, to nine digits.
func (gumbel) lowestZ() float64 { return -20 }

func (g gumbel) logDensity(z float64) (value, slope, curvature float64) {
	h := g.hazard(z)
	return z - h, 1 - h, -h
}

// addMass writes the probability as exp(−H)·(1 − exp(−Δ)), where H is the hazard
// up to the span and Δ that within it. Neither factor loses digits, however far
// out or narrow the span is.
func (g gumbel) addMass(sum *term, count, a, b float64, s span) {
	// share is Δ over the hazard up to hi. The derivatives of Δ by b are first·Δ
	// and second·Δ.
	share := 1.0
	first := s.hi
	second := s.hi * s.hi
	if !math.IsInf(s.lo, -1) {
		h := g.hazard(a + b*s.lo)
		sum.add(-count*h, 1, 1, s.lo, 1, s.lo, s.lo*s.lo)
		if math.IsInf(s.hi, 1) {
			return
		}
		share = -math.Expm1(-b * s.width)
		excess := s.width * (1 - share) / share
		first += excess
		second += excess * (s.lo + s.hi)
	}

	z := a + b*s.hi
	delta := g.hazard(z) * share
	var value, q float64 // q is Δ/(e^Δ − 1)
	if delta < 1e-10 {
		value = z + math.Log(share) - delta/2
		q = 1 - delta/2
	} else {
		p := -math.Expm1(-delta)
		q = delta * (1 - p) / p
		if !sum.slopesOnly {
			value = math.Log(p)
		}
	}

	curvature := q * (delta + q)
	sum.add(count, value, q, q*first, q-curvature, (q-curvature)*first, q*second-curvature*first*first)
}
