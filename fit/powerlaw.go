package fit

import (
	"context"
	"math"
)

// powerLaw is p(x) ∝ x^−alpha on [xmin, end). A discrete one lives on whole
// numbers, which are steps of the resolution.
type powerLaw struct {
	alpha, xmin, end float64
	discrete         bool
}

// tailSum returns the sum or the integral of (u/x)^−alpha over u from x to the end.
// At xmin it normalizes the law: p(x) = (x/xmin)^−alpha / tailSum(xmin).
func (p powerLaw) tailSum(x float64) float64 {
	if p.discrete {
		return zetaSum(p.alpha, x, p.end)
	}
	return x * powerIntegral(p.alpha, x, p.end)
}

// logLik returns the log-likelihood of a value x, given as ln(x/xmin).
func (p powerLaw) logLik(logRatio float64) float64 {
	return -p.alpha*logRatio - math.Log(p.tailSum(p.xmin))
}

// leastAlpha is the bound that alpha must stay above: an endless tail has to have a
// finite sum, and any tail has to fall.
func (p powerLaw) leastAlpha() float64 {
	if math.IsInf(p.end, 1) {
		return 1
	}
	return 0
}

// at returns p with alpha = leastAlpha + e^t. The likelihood is nearly quadratic in t.
func (p powerLaw) at(t float64) powerLaw {
	p.alpha = p.leastAlpha() + math.Exp(t)
	return p
}

// maximize sets alpha from the tail's mean of ln(x/xmin), which is all that the likelihood depends
// on. It reports false if the tail does not fall. A continuous tail without an end has a closed form.
func (p *powerLaw) maximize(meanLog float64) bool {
	if !p.discrete && math.IsInf(p.end, 1) {
		p.alpha = 1 + 1/meanLog
		return true
	}

	const lowest, highest = -10, 45
	guess := 1 / meanLog
	if p.discrete {
		guess = 1 / (meanLog + logRatio(p.xmin, p.xmin-0.5))
	}

	logLik := func(t float64) float64 { return p.at(t).logLik(meanLog) }
	t := maximizeNumerically(math.Log(guess), lowest, highest, logLik)
	*p = p.at(t)
	return t > lowest && t < highest
}

// estimate describes p, which is at its maximum for the tail h.
func (p powerLaw) estimate(h *histogram) estimate {
	t := math.Log(p.alpha - p.leastAlpha())

	// The log-likelihood of x is base − alpha·ln(x/xmin). By alpha, the first derivative of
	// base is the law's mean of ln(x/xmin), and the second is minus the information of one value.
	base := p.logLik(0)
	slope, curvature := differentiate(func(t float64) float64 { return p.at(t).logLik(0) }, t)
	scale := math.Exp(t) // of alpha, per unit of t
	meanLog := slope / scale
	information := h.n * (slope - curvature) / (scale * scale)

	alpha := parameter{
		name:      "alpha",
		value:     math.Log(p.alpha),
		positive:  true,
		least:     p.leastAlpha(),
		variance:  1 / (information * p.alpha * p.alpha),
		influence: make([]float64, len(h.cells)),
	}
	e := estimate{freeParams: 1, pointwise: make([]float64, len(h.cells))}
	for i, c := range h.cells {
		y := logRatio(c.value, h.cells[0].value)
		e.pointwise[i] = base - p.alpha*y
		alpha.influence[i] = (meanLog - y) / (information * p.alpha)
	}
	e.params = []parameter{alpha}
	e.logLik = h.total(e.pointwise)
	return e
}

// fitTail finds the power law's tail, and tests it there against each rival.
func fitTail(ctx context.Context, s Sample, data *binned, rivals []family) *Tail {
	nan := math.NaN()
	tail := &Tail{Model: Model{Name: PowerLaw, LogLik: nan, AIC: nan, KS: nan}, Xmin: nan}
	best, ok := scanTails(ctx, data.histogram)
	if !ok {
		tail.NoFit = "there is no falling tail of two or more different values"
		return tail
	}

	h := data.from(best.first)
	b := newBlocks(s, data, best.first)
	e := best.law.estimate(h)
	tail.Params = []Param{e.params[0].report(b)}
	tail.LogLik = e.logLik
	tail.KS = best.ks
	tail.Xmin = h.cells[0].value
	tail.N = int(h.n)
	tail.law = tailLaw{
		powerLaw:   best.law,
		lower:      h.lower,
		upper:      h.upper,
		resolution: h.resolution,
		share:      h.n / data.n,
	}

	for _, f := range rivals {
		c := Comparison{Model: PowerLaw, Rival: f.name, Z: nan, P: nan, IndependentZ: nan}
		rival := f.fit(ctx, h)
		if _, isPower := rival.law.(power); isPower && rival.freeParams > 1 {
			c.SameLimit = true
		} else {
			// The power law has two parameters, with xmin. A rival pays for any more.
			c.vuong(e, rival, float64(min(0, 2-rival.freeParams)), h, b)
		}
		tail.Rivals = append(tail.Rivals, c)
	}
	return tail
}
