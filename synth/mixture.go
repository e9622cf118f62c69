package synth

import "gonum.org/v1/gonum/stat/distuv"

// mixture draws from its first lognormal with probability weight, and else from its second.
type mixture struct {
	weight        float64
	first, second distuv.LogNormal
}

func (m mixture) Mean() float64 { return m.weight*m.first.Mean() + (1-m.weight)*m.second.Mean() }

// Quantile searches between the quantiles of the two components, where the answer must lie.
func (m mixture) Quantile(p float64) float64 {
	if p <= 0 || p >= 1 {
		return m.first.Quantile(p)
	}
	z := distuv.UnitNormal.Quantile(p)
	a := m.first.Mu + m.first.Sigma*z
	b := m.second.Mu + m.second.Sigma*z
	return invert(m.atLog, p, min(a, b), (a+b)/2, max(a, b))
}

// atLog is a logDistribution.
func (m mixture) atLog(y, side float64) (tail, density float64) {
	add := func(weight float64, component distuv.LogNormal) {
		z := (y - component.Mu) / component.Sigma
		tail += weight * distuv.UnitNormal.CDF(side*z)
		density += weight * distuv.UnitNormal.Prob(z) / component.Sigma
	}
	add(m.weight, m.first)
	add(1-m.weight, m.second)
	return tail, density
}
