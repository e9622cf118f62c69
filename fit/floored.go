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

// blur is that average, as a weighted sum over shifted spans.
type blur struct {
	parts []part
}

type part struct {
	span
	logWeight float64
}

// node is a point of a rule for integrating from 0 to 1.
type node struct {
	at, logWeight float64
}

func gaussRule(n int) []node {
	at := make([]float64, n)
	weights := make([]float64, n)
	rule := make([]node, n)
	quad.Legendre{}.FixedLocations(at, weights, 0, 1)
	for i := range rule {
		rule[i] = node{at: at[i], logWeight: math.Log(weights[i])}
	}
	return rule
}

// tanhSinhRule crowds toward both ends, and so copes with a density that is infinite at 0.
func tanhSinhRule() []node {
	const step, reach = 1.0 / 8, 24
	var rule []node
	for i := -reach; i <= reach; i++ {
		t := step * float64(i)
		odds := math.Exp(math.Pi * math.Sinh(t))
		rule = append(
			rule,
			node{
				at:        odds / (1 + odds),
				logWeight: math.Log(step * math.Pi * math.Cosh(t) * odds / ((1 + odds) * (1 + odds))),
			},
		)
	}
	return rule
}

var rules = sync.OnceValue(
	func() [4][]node { return [4][]node{tanhSinhRule(), gaussRule(6), gaussRule(3), gaussRule(2)} },
)

// ruleFor returns a rule for a density that takes so many steps to change much.
func ruleFor(steps float64) []node {
	switch {
	case steps < 0.8:
		return rules()[0]
	case steps < 5:
		return rules()[1]
	case steps < 30:
		return rules()[2]
	}
	return rules()[3]
}

// newBlur returns the blur of the recorded values from lo to hi. A lo of 0 stays there.
func (f *frame) newBlur(lo, hi float64) *blur {
	nearest := lo
	if lo == 0 {
		nearest = hi
	}
	rule := ruleFor(nearest / f.resolution * min(f.spread, leastSigma))
	half := f.resolution / 2
	b := &blur{make([]part, 0, len(rule))}
	for _, n := range rule {
		from, to := 0.0, hi-half+n.at*f.resolution
		if lo > 0 {
			from = max(0, lo-half+n.at*f.resolution)
		}
		if to > from {
			b.parts = append(b.parts, part{span: newSpan(from, to, f.centre), logWeight: n.logWeight})
		}
	}
	return b
}

// add adds to sum, count times, the log-probability of b. mass adds that of one span.
func (b *blur) add(sum *term, count float64, mass func(*term, span)) {
	// all holds the probability and its derivatives, over e^top. They are taken about
	// the first part's slopes, lest large squares cancel.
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
	sum.add(
		count,
		top+math.Log(all.value),
		a0+da,
		b0+db,
		all.aa/all.value-da*da,
		all.ab/all.value-da*db,
		all.bb/all.value-db*db,
	)
}

// logMass returns the log-probability of b under l.
func (b *blur) logMass(l law) float64 {
	total := math.Inf(-1)
	for _, p := range b.parts {
		total = logAdd(total, p.logWeight+l.logMass(p.span))
	}
	return total
}

// logAdd returns ln(e^a + e^b).
func logAdd(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}
