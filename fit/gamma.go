package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mathext"
)

// The bounds of the gamma's shape. At the lower it is its limit to nine digits; beyond
// the upper, rounding error swamps the likelihood.
const leastShape, mostShape = 1e-9, 1e8

// fitGamma fits the gamma distribution. The search is in ln shape and ln(scale/centre).
func fitGamma(ctx context.Context, h *histogram) estimate {
	if limit, ok := pointLimit(h); ok {
		return limit
	}
	var mean float64
	for _, c := range h.cells {
		mean += c.count / h.n * max(c.value, h.resolution/4)
	}
	// Thom's approximation to the fit of exact values.
	excess := max(math.Log(mean/h.centre), min(h.spread*h.spread/4, 0.01))
	shape := min((1+math.Sqrt(1+4*excess/3))/(4*excess), mostShape)
	start := ascent{size: 2, law: newGammaLaw, at: vector{math.Log(shape), math.Log(mean / shape / h.centre)},
		lowest: vector{math.Log(leastShape), -600}, highest: vector{math.Log(mostShape), 600}}
	params := func(x vector) []parameter {
		return []parameter{
			{name: "shape", value: x[0], positive: true},
			{name: "scale", value: x[1] + math.Log(h.centre), positive: true},
		}
	}

	a := start
	a.runStages(ctx, h, fineGain)
	e := a.estimate(h, params(a.at))
	if limit, ok := gammaLimit(ctx, h, start); ok && !e.beats(limit, h) {
		return limit
	}
	if h.truncated() { // on a narrow range far from 0, rounding error can stop the search short
		if special := fitExponential(ctx, h); !(e.logLik > special.logLik-0.01) {
			special.params = nil
			special.freeParams = 2
			special.noFit = tooExtreme
			return special
		}
	}
	if !a.settled() || len(a.free()) < 2 || !e.representable() {
		e.params, e.noFit = nil, tooExtreme
	} else if !h.truncated() {
		e.follow = func(ctx context.Context, h *histogram) (estimate, bool) {
			b := a
			b.runStages(ctx, h, roughGain)
			return estimate{law: b.law(b.at), params: params(b.at)}, b.settled() && len(b.free()) == 2
		}
	}
	return e
}

// gammaLimit returns the best law that the gamma can run off toward, if there is any.
// Above a lower bound its shape can fall to 0, and below an upper one its scale can grow.
func gammaLimit(ctx context.Context, h *histogram, a ascent) (limit estimate, ok bool) {
	if h.lower > 0 {
		a.at[1] += a.at[0] // start at a scale of the mean
		a.hold(0, a.lowest[0])
		a.runStages(ctx, h, fineGain)
		limit, ok = a.estimate(h, nil), true
		limit.noFit = "its shape runs down to 0"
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

func newGammaLaw(x vector) smooth {
	g := bareGammaLaw(math.Exp(x[0]), x[1])
	g.digamma = mathext.Digamma(g.shape)
	g.trigamma = zetaSum(2, g.shape, math.Inf(1)) / (g.shape * g.shape)
	return &g
}

// bareGammaLaw lacks what only derivatives need.
func bareGammaLaw(shape, logScale float64) gammaLaw {
	logGamma, _ := math.Lgamma(shape)
	return gammaLaw{shape: shape, logScale: logScale, logGamma: logGamma}
}

func (g *gammaLaw) differentiate(j *jet, c *cell, t *term) {
	*t = (term{})
	switch {
	case c.blur != nil:
		c.blur.add(t, 1, g.addMass)
	case c.width > 0:
		g.addMass(t, c.span)
	default:
		*t = g.density(c.lo)
		t.value -= math.Log(c.value)
	}
	j.value, j.slope[0], j.slope[1] = t.value, t.a, t.b
	j.bend[0][0], j.bend[0][1], j.bend[1][1] = t.aa, t.ab, t.bb
}

// density returns the log-density of y. In a gamma's terms, a is ln shape and b is logScale.
func (g *gammaLaw) density(y float64) term {
	k, z := g.shape, y-g.logScale
	x, byShape := math.Exp(z), k*(z-g.digamma)
	return term{value: k*z - x - g.logGamma, a: byShape, b: x - k, aa: byShape - k*k*g.trigamma, ab: -k, bb: -x}
}

// narrow integrates the density over s by Gauss's rule of two points. It reports
// false unless that is right to nine digits.
func (g *gammaLaw) narrow(s span) (term, bool) {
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
	share := 1 / (1 + math.Exp(v.value-u.value))
	var t term
	t.addTerm(share, &u)
	t.addTerm(1-share, &v)
	da, db := u.a-v.a, u.b-v.b
	t.add(share*(1-share), 0, 0, 0, da*da, da*db, db*db)
	t.value = u.value + math.Log(s.width/2/share)
	return t, true
}

// addMass takes the derivatives of a wide span by differences. Those go along the
// scale, and along the shape at a fixed mean: the two ways in which the law really varies.
func (g *gammaLaw) addMass(sum *term, s span) {
	if t, ok := g.narrow(s); ok {
		sum.addTerm(1, &t)
		return
	}
	const du = 5e-4
	dv := du / math.Sqrt(max(1, g.shape))
	at := func(u, v float64) float64 {
		moved := bareGammaLaw(g.shape*math.Exp(u), g.logScale-u+v)
		return moved.wide(s)
	}
	here := g.wide(s)
	up := at(du, 0)
	down := at(-du, 0)
	right := at(0, dv)
	left := at(0, -dv)
	u, v := (up-down)/(2*du), (right-left)/(2*dv)
	uu := (up - 2*here + down) / (du * du)
	vv := (right - 2*here + left) / (dv * dv)
	uv := (at(du, dv) + at(-du, -dv) - up - down - right - left + 2*here) / (2 * du * dv)
	sum.add(1, here, u+v, v, uu+2*uv+vv, uv+vv, vv)
}

func (g *gammaLaw) logMass(s span) float64 {
	if s.blur != nil {
		return s.blur.logMass(g)
	}
	if t, ok := g.narrow(s); ok {
		return t.value
	}
	return g.wide(s)
}

// wide returns the log-probability of s, as a difference on the side of the smaller tail.
func (g *gammaLaw) wide(s span) float64 {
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

// logBelow returns ln P(Z < z).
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

// logAbove returns ln P(Z ≥ z).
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
