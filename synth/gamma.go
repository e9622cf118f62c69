package synth

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// gamma stands in for gonum's, whose quantiles are many times slower at a small shape.
type gamma struct {
	shape, scale float64
}

func (g gamma) Mean() float64 { return g.shape * g.scale }

func (g gamma) Quantile(p float64) float64 {
	k := g.shape
	logGamma, _ := math.Lgamma(k)

	// The CDF is at most x^k/Γ(k + 1), which gives a lower bound. Near 0 the two are equal.
	low := (math.Log(p*k) + logGamma) / k
	if low < -30 {
		return g.scale * math.Exp(low)
	}
	// Bernstein's inequality gives an upper bound.
	t := -math.Log1p(-p)
	high := math.Log(k + math.Sqrt(2*k*t) + t)

	atLog := func(y, side float64) (tail, density float64) {
		x := math.Exp(y)
		density = math.Exp(k*y - x - logGamma)
		switch {
		case side == lowerTail:
			return mathext.GammaIncReg(k, x), density
		case x < 1.5 && k > 1e-3: // the upper tail is slow to compute here, and not small
			return 1 - mathext.GammaIncReg(k, x), density
		}
		return mathext.GammaIncRegComp(k, x), density
	}
	return g.scale * invert(atLog, p, low, max(low, math.Log(k)), high)
}
