package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mathext"
)

// The bounds of the gamma's shape. At the lower it is its limit to nine digits; beyond
// the upper, rounding error swamps the likelihood.
const minShape, maxShape = 1e-9, 1e8

// fitGamma fits the gamma distribution. The search is in ln shape and ln(scale/centre).
func fitGamma(ctx context.Context, h *histogram) estimate {
	if limit, ok := pointLimit(h); ok {
		return limit
	}
	params := func(x vector) []parameter {
		return []parameter{
			{name: "shape", value: x[0], positive: true},
			{name: "scale", value: x[1] + math.Log(h.centre), positive: true},
		}
	}

	start := gammaStart(h)
	search := start
	search.runStages(ctx, h, fineGain)
	e := search.estimate(h, params(search.at))

	if limit, ok := gammaLimit(ctx, h, start); ok && !e.beats(limit, h) {
		return limit
	}
	// On a narrow range far from 0, rounding error can stop the search below the gamma's special case.
	if h.truncated() {
		if special := fitExponential(ctx, h); !(e.logLik > special.logLik-0.01) {
			special.params = nil
			special.freeParams = 2
			special.noFit = tooExtreme
			return special
		}
	}

	if !search.identified() || len(search.free()) < 2 || !e.representable() {
		e.params = nil
		e.noFit = tooExtreme
	} else if !h.truncated() {
		e.warmStart = func(ctx context.Context, h *histogram) (estimate, bool) {
			again := search
			again.runStages(ctx, h, roughGain)
			found := again.identified() && len(again.free()) == 2
			return estimate{law: again.law(again.at), params: params(again.at)}, found
		}
	}
	return e
}

// gammaStart returns a search from Thom's approximation to the fit of exact values:
// shape = (1 + √(1 + 4A/3)) / 4A, where A is ln(mean / geometric mean).
func gammaStart(h *histogram) newtonSearch {
	var mean float64
	for _, c := range h.cells {
		mean += c.count / h.n * max(c.value, h.resolution/4)
	}
	excess := max(math.Log(mean/h.centre), min(h.spread*h.spread/4, 0.01)) // A, kept above 0
	shape := min((1+math.Sqrt(1+4*excess/3))/(4*excess), maxShape)

	return newtonSearch{
		size:    2,
		law:     newGammaLaw,
		at:      vector{math.Log(shape), math.Log(mean / shape / h.centre)},
		lowest:  vector{math.Log(minShape), -600},
		highest: vector{math.Log(maxShape), 600},
	}
}

// gammaLimit returns the best law that the gamma can run off toward, if there is any.
// Above a lower bound its shape can fall to 0, and below an upper one its scale can grow.
func gammaLimit(ctx context.Context, h *histogram, a newtonSearch) (limit estimate, ok bool) {
	if h.lower > 0 {
		a.at[1] += a.at[0] // start at a scale of the mean
		a.hold(0, a.lowest[0])
		a.runStages(ctx, h, fineGain)
		limit = a.estimate(h, nil)
		ok = true
		limit.noFit = "its shape tends to 0"
	}

	if !math.IsInf(h.upper, 1) {
		if p := powerLimit(ctx, h); p.law.(power) > 0 && (!ok || !limit.beats(p, h)) {
			return p, true
		}
	}
	return limit, ok
}

// gammaLaw has the density exp(shape·z − e^z)/Γ(shape) in z = y − logScale.
type gammaLaw struct {
	shape, logScale             float64
	logGamma, digamma, trigamma float64 // of the shape
}

func newGammaLaw(x vector) differentiableLaw {
	g := bareGammaLaw(math.Exp(x[0]), x[1])
	g.digamma = mathext.Digamma(g.shape)
	g.trigamma = zetaSum(2, g.shape, math.Inf(1)) / (g.shape * g.shape)
	return &g
}

// bareGammaLaw returns a law that gives probabilities, but no derivatives.
func bareGammaLaw(shape, logScale float64) gammaLaw {
	logGamma, _ := math.Lgamma(shape)
	return gammaLaw{shape: shape, logScale: logScale, logGamma: logGamma}
}

func (g *gammaLaw) differentiate(d *derivatives, c *cell, t *term) {
	*t = term{}
	switch {
	case c.shifts != nil:
		c.shifts.add(t, 1, g.addMass)
	case c.width > 0:
		g.addMass(t, c.span)
	default:
		*t = g.density(c.lo)
		t.value -= math.Log(c.value) // from the density of y to that of x
	}

	d.value = t.value
	d.gradient[0] = t.a
	d.gradient[1] = t.b
	d.hessian[0][0] = t.aa
	d.hessian[0][1] = t.ab
	d.hessian[1][1] = t.bb
}

// density returns the log-density of y. In the result, a is ln shape and b is logScale.
func (g *gammaLaw) density(y float64) term {
	k := g.shape
	z := y - g.logScale
	x := math.Exp(z)
	byShape := k * (z - g.digamma)
	return term{value: k*z - x - g.logGamma, a: byShape, b: x - k, aa: byShape - k*k*g.trigamma, ab: -k, bb: -x}
}

// narrowMass returns the log-probability of s by Gauss's rule of two points. It reports
// false unless s is narrow enough for that to be right to nine digits.
func (g *gammaLaw) narrowMass(s span) (term, bool) {
	const offset = 0.28867513459481287 // 1/√12
	if !(s.width < 0.05) {
		return term{}, false
	}

	middle := (s.lo + s.hi) / 2
	u := g.density(middle - offset*s.width)
	v := g.density(middle + offset*s.width)
	if !(s.width*(1+math.Abs(v.b)+math.Sqrt(-v.bb)) < 0.05) {
		return term{}, false
	}

	share := 1 / (1 + math.Exp(v.value-u.value)) // of the first point
	var t term
	t.addTerm(share, &u)
	t.addTerm(1-share, &v)
	da, db := u.a-v.a, u.b-v.b
	t.add(share*(1-share), 0, 0, 0, da*da, da*db, db*db)
	t.value = u.value + math.Log(s.width/2/share)
	return t, true
}

// addMass adds the log-probability of s to sum. For a wide span it takes the derivatives by central
// differences, along u (ln shape, at a fixed mean) and v (ln scale). The law changes independently
// in those two directions, so few digits cancel. Then ∂/∂a = ∂/∂u + ∂/∂v, and ∂/∂b = ∂/∂v.
func (g *gammaLaw) addMass(sum *term, s span) {
	if t, ok := g.narrowMass(s); ok {
		sum.addTerm(1, &t)
		return
	}

	const du = 5e-4
	dv := du / math.Sqrt(max(1, g.shape))
	at := func(u, v float64) float64 {
		moved := bareGammaLaw(g.shape*math.Exp(u), g.logScale-u+v)
		return moved.wideLogMass(s)
	}

	here := g.wideLogMass(s)
	up := at(du, 0)
	down := at(-du, 0)
	right := at(0, dv)
	left := at(0, -dv)

	u := (up - down) / (2 * du)
	v := (right - left) / (2 * dv)
	uu := (up - 2*here + down) / (du * du)
	vv := (right - 2*here + left) / (dv * dv)
	uv := (at(du, dv) + at(-du, -dv) - up - down - right - left + 2*here) / (2 * du * dv)
	sum.add(1, here, u+v, v, uu+2*uv+vv, uv+vv, vv)
}

func (g *gammaLaw) logMass(s span) float64 {
	if s.shifts != nil {
		return s.shifts.logMass(g)
	}
	if t, ok := g.narrowMass(s); ok {
		return t.value
	}
	return g.wideLogMass(s)
}

// wideLogMass returns the log-probability of s, as a difference on the side of the smaller tail.
func (g *gammaLaw) wideLogMass(s span) float64 {
	lo, hi := s.lo-g.logScale, s.hi-g.logScale
	outer := g.logBelow(hi)
	var inner float64
	if outer < -math.Ln2 || math.IsInf(lo, -1) {
		inner = g.logBelow(lo)
	} else {
		outer = g.logAbove(lo)
		inner = g.logAbove(hi)
	}

	if math.IsInf(inner, -1) {
		return outer
	}
	return outer + math.Log(-math.Expm1(inner-outer))
}

// underflow is the probability below which a tail has to be summed in log space.
const underflow = 1e-250

// logBelow returns ln P(Z < z): the regularized lower incomplete gamma function at e^z, or
// where that underflows, its power series.
func (g *gammaLaw) logBelow(z float64) float64 {
	if z > 700 {
		return 0
	}
	x := math.Exp(z)
	if p := mathext.GammaIncReg(g.shape, x); p > underflow {
		return math.Log(p)
	}

	sum := 1.0
	for n, piece := 1.0, 1.0; piece > 1e-16*sum; n++ {
		piece *= x / (g.shape + n)
		sum += piece
	}
	return g.shape*z - x - g.logGamma + math.Log(sum/g.shape)
}

// logAbove returns ln P(Z ≥ z): the regularized upper incomplete gamma function at e^z, or
// where that underflows, its continued fraction.
func (g *gammaLaw) logAbove(z float64) float64 {
	if z > 700 {
		return math.Inf(-1)
	}
	x := math.Exp(z)
	if p := mathext.GammaIncRegComp(g.shape, x); p > underflow {
		return math.Log(p)
	}

	var rest float64 // of Legendre's continued fraction
	for n := 12.0; n > 0; n-- {
		rest = n * (n - g.shape) / (x + 2*n + 1 - g.shape - rest)
	}
	return g.shape*z - x - g.logGamma - math.Log(x+1-g.shape-rest)
}
