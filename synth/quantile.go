package synth

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// This file has the laws whose quantiles take a search.

// mixture draws from its first lognormal with probability weight, and else from its second.
type mixture struct {
	weight        float64
	first, second distuv.LogNormal
}

func (m mixture) Mean() float64 { return m.weight*m.first.Mean() + (1-m.weight)*m.second.Mean() }

// Quantile lies between those of the components.
func (m mixture) Quantile(p float64) float64 {
	if p <= 0 || p >= 1 {
		return m.first.Quantile(p)
	}
	z := distuv.UnitNormal.Quantile(p)
	a := m.first.Mu + m.first.Sigma*z
	b := m.second.Mu + m.second.Sigma*z
	return invert(p, min(a, b), (a+b)/2, max(a, b), func(y, side float64) (tail, density float64) {
		for i, c := range [...]distuv.LogNormal{m.first, m.second} {
			weight := [...]float64{m.weight, 1 - m.weight}[i]
			z := (y - c.Mu) / c.Sigma
			tail += weight * distuv.UnitNormal.CDF(side*z)
			density += weight * distuv.UnitNormal.Prob(z) / c.Sigma
		}
		return tail, density
	})
}

// gamma stands in for gonum's, whose quantiles are many times slower at a small shape.
type gamma struct {
	shape, scale float64
}

func (g gamma) Mean() float64 { return g.shape * g.scale }

func (g gamma) Quantile(p float64) float64 {
	k := g.shape
	logGamma, _ := math.Lgamma(k)
	// The CDF is at most x^k/Γ(k + 1), and equal to it near 0. The upper bound is Bernstein's.
	lo := (math.Log(p*k) + logGamma) / k
	rarity := -math.Log1p(-p)
	if lo < -30 {
		return g.scale * math.Exp(lo)
	}
	hi := math.Log(k + math.Sqrt(2*k*rarity) + rarity)
	return g.scale * invert(p, lo, max(lo, math.Log(k)), hi, func(y, side float64) (tail, density float64) {
		x := math.Exp(y)
		density = math.Exp(k*y - x - logGamma)
		switch {
		case side > 0:
			return mathext.GammaIncReg(k, x), density
		case x < 1.5 && k > 1e-3: // the upper tail is slow here, and not small
			return 1 - mathext.GammaIncReg(k, x), density
		}
		return mathext.GammaIncRegComp(k, x), density
	})
}

// invert returns the quantile p of a law, whose logarithm lies between lo and hi. From y,
// it takes Newton's steps where they stay inside. at gives the density of the logarithm,
// and the probability below it if side is 1, or above it if side is −1.
func invert(p, lo, y, hi float64, at func(y, side float64) (tail, density float64)) float64 {
	side := 1.0
	if p > 0.5 { // the smaller tail has more digits
		side, p = -1, 1-p
	}
	for range 100 {
		tail, density := at(y, side)
		step := side * math.Log(p/tail) * tail / density
		if math.Abs(step) < 1e-9 {
			return math.Exp(y + step)
		}
		if side*(p-tail) > 0 {
			lo = y
		} else {
			hi = y
		}
		y += step
		if !(y > lo && y < hi) {
			y = (lo + hi) / 2
		}
	}
	return math.Exp(y)
}
