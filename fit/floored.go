package fit

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

// This file has the law of a gap between two floored timestamps. If the first lies a
// share u of the way through its step, a gap is recorded as k when it is between
// k − u and k + 1 − u. So the probability of k is that of its usual interval,
// averaged over all shifts of up to half a step either way.

// shiftAverage is that average, by numerical integration: a weighted sum over shifted spans.
type shiftAverage struct {
	parts []shiftedSpan
}

type shiftedSpan struct {
	span
	logWeight float64
}

// quadratureNode is a point of a rule for integrating from 0 to 1.
type quadratureNode struct {
	at, logWeight float64
}

// gaussRule returns the Gauss–Legendre rule of n points.
func gaussRule(n int) []quadratureNode {
	at := make([]float64, n)
	weights := make([]float64, n)
	rule := make([]quadratureNode, n)
	quad.Legendre{}.FixedLocations(at, weights, 0, 1)
	for i := range rule {
		rule[i] = quadratureNode{at: at[i], logWeight: math.Log(weights[i])}
	}
	return rule
}

// tanhSinhRule returns a rule whose points crowd toward both ends, and so copes with a density that
// is infinite at 0. It is the trapezoid rule in t, for the point whose log-odds are π·sinh t.
func tanhSinhRule() []quadratureNode {
	const step, reach = 1.0 / 8, 24

	var rule []quadratureNode
	for i := -reach; i <= reach; i++ {
		t := step * float64(i)
		odds := math.Exp(math.Pi * math.Sinh(t))
		weight := step * math.Pi * math.Cosh(t) * odds / ((1 + odds) * (1 + odds))
		rule = append(rule, quadratureNode{at: odds / (1 + odds), logWeight: math.Log(weight)})
	}
	return rule
}

// quadratureRules lists the rules from the finest to the cheapest.
var quadratureRules = sync.OnceValue(func() [4][]quadratureNode {
	return [4][]quadratureNode{tanhSinhRule(), gaussRule(6), gaussRule(3), gaussRule(2)}
})

// ruleFor returns a rule for a density that changes much only over that many steps of the resolution.
func ruleFor(steps float64) []quadratureNode {
	switch {
	case steps < 0.8:
		return quadratureRules()[0]
	case steps < 5:
		return quadratureRules()[1]
	case steps < 30:
		return quadratureRules()[2]
	}
	return quadratureRules()[3]
}

// newShiftAverage returns the average for the recorded values from lo to hi. A lo of 0 is not shifted.
func (f *recording) newShiftAverage(lo, hi float64) *shiftAverage {
	nearest := lo
	if lo == 0 {
		nearest = hi
	}
	rule := ruleFor(nearest / f.resolution * min(f.spread, minSigma))

	half := f.resolution / 2
	b := &shiftAverage{parts: make([]shiftedSpan, 0, len(rule))}
	for _, n := range rule {
		from := 0.0
		to := hi - half + n.at*f.resolution
		if lo > 0 {
			from = max(0, lo-half+n.at*f.resolution)
		}
		if to > from {
			b.parts = append(b.parts, shiftedSpan{span: newSpan(from, to, f.centre), logWeight: n.logWeight})
		}
	}
	return b
}

// add adds to sum, count times, the log-probability of b with its derivatives. mass adds those of
// one span. If part i has the log-probability l[i], and the share w[i] of the total, then
//
//	value = ln Σ e^l[i]    gradient = Σ w[i]·l'[i]    Hessian = Σ w[i]·(l″[i] + l'[i]²) − gradient²
func (b *shiftAverage) add(sum *term, count float64, mass func(*term, span)) {
	// all holds the sums over e^top, where top is the largest l so far, so that nothing underflows.
	// Gradients are taken relative to the first part's, so that large squares do not cancel.
	var t, all term
	var a0, b0 float64
	top := math.Inf(-1)
	for _, p := range b.parts {
		t = term{value: p.logWeight}
		mass(&t, p.span)
		if math.IsInf(t.value, -1) {
			continue
		}

		weight := 1.0
		if t.value > top {
			if all.value == 0 {
				a0, b0 = t.a, t.b
			}
			before := all
			all = term{}
			all.addTerm(math.Exp(top-t.value), &before)
			top = t.value
		} else {
			weight = math.Exp(t.value - top)
		}

		da, db := t.a-a0, t.b-b0
		all.add(weight, 1, da, db, t.aa+da*da, t.ab+da*db, t.bb+db*db)
	}

	da, db := all.a/all.value, all.b/all.value
	aa := all.aa/all.value - da*da
	ab := all.ab/all.value - da*db
	bb := all.bb/all.value - db*db
	sum.add(count, top+math.Log(all.value), a0+da, b0+db, aa, ab, bb)
}

// logMass returns the log-probability of b under l.
func (b *shiftAverage) logMass(l law) float64 {
	total := math.Inf(-1)
	for _, p := range b.parts {
		total = logAdd(total, p.logWeight+l.logMass(p.span))
	}
	return total
}

// logAdd returns ln(e^a + e^b), without overflow. Either may be −Inf.
func logAdd(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}
