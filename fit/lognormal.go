package fit

import (
	"context"
	"math"
)

// fitLognormal fits the lognormal, for which z = (ln x − mu)/sigma.
func fitLognormal(ctx context.Context, h *histogram) estimate {
	start := locationScale{standardLaw: normal{}, a: 0, b: 1 / h.spread}
	return fitLocationScale(ctx, h, start, func(c locationScale) []coordinate {
		return []coordinate{
			c.location("mu", h, false),
			{name: "sigma", value: -math.Log(c.b), byA: 0, byB: -1 / c.b, positive: true},
		}
	})
}

// normal is the standard normal law.
type normal struct{}

const logSqrt2Pi = 0.918938533204672741780329736406

func (normal) lowestZ() float64 { return math.Inf(-1) }

func (normal) logDensity(z float64) (value, slope, curvature float64) {
	return -z*z/2 - logSqrt2Pi, -z, -1
}

// addMass adds ln P, for P = Φ(hi) − Φ(lo) at the span's ends in z. With φ/P at each end, the
// derivative by a is their difference, and that by b the same with each weighted by its y.
func (n normal) addMass(sum *term, count, a, b float64, s span) {
	lo, hi := a+b*s.lo, a+b*s.hi
	if b*s.width*(1+math.Abs(hi)) < 1e-4 {
		// The midpoint rule is exact to nine digits here, and a difference is not.
		locationScale{standardLaw: n, a: a, b: b}.addDensity(sum, count, (s.lo+s.hi)/2, s.width)
		return
	}

	var value, atLo, atHi float64
	if lo+hi >= 0 {
		value, atLo, atHi = upperNormalMass(lo, hi)
	} else {
		value, atHi, atLo = upperNormalMass(-hi, -lo)
	}

	// An infinite end has no density, and adds nothing.
	if atLo == 0 {
		lo, s.lo = 0, 0
	}
	if atHi == 0 {
		hi, s.hi = 0, 0
	}

	byA := atHi - atLo
	byB := atHi*s.hi - atLo*s.lo
	curvatureLo, curvatureHi := atLo*lo, atHi*hi
	byAA := curvatureLo - curvatureHi - byA*byA
	byAB := curvatureLo*s.lo - curvatureHi*s.hi - byA*byB
	byBB := curvatureLo*s.lo*s.lo - curvatureHi*s.hi*s.hi - byB*byB
	sum.add(count, value, byA, byB, byAA, byAB, byBB)
}

// upperNormalMass returns the log-probability of [lo, hi), whose midpoint is not
// negative, and the density at each end divided by that probability.
func upperNormalMass(lo, hi float64) (logMass, atLo, atHi float64) {
	if lo < 25 {
		p := (math.Erfc(lo/math.Sqrt2) - math.Erfc(hi/math.Sqrt2)) / 2
		return math.Log(p), math.Exp(-lo*lo/2-logSqrt2Pi) / p, math.Exp(-hi*hi/2-logSqrt2Pi) / p
	}

	// erfc would soon underflow: work relative to the density at lo.
	densityRatio := math.Exp(-(hi - lo) * (hi + lo) / 2)
	p := millsRatio(lo) - densityRatio*millsRatio(hi)
	return math.Log(p) - lo*lo/2 - logSqrt2Pi, 1 / p, densityRatio / p
}

// millsRatio returns the normal tail beyond z over the density at z, for z ≥ 25,
// by its asymptotic series (1 − 1/z² + 3/z⁴ − …)/z.
func millsRatio(z float64) float64 {
	sum := 1.0
	for k := 15.0; k > 0; k -= 2 {
		sum = 1 - sum*k/(z*z)
	}
	return sum / z
}
