package fit

import (
	"context"
	"math"
)

// settle moves c.a to where the likelihood is highest for c.b. It returns the
// likelihood there, and false if a has run down to where it no longer matters.
// With roughly, it stops as soon as the slope along b is known to a percent.
func (c *curve) settle(ctx context.Context, h *histogram, roughly bool) (term, bool) {
	const far = 1e9
	lowest := max(-far, c.floor()-c.b*h.whole.hi)
	var t term
	var lastStep float64
	at, rest := climb(c.a, lowest, far, 1e-6, func(a float64) (float64, float64) {
		if ctx.Err() != nil {
			return math.NaN(), 0
		}
		c.a = a
		t = c.logLik(h)
		step := -t.a / t.aa
		if roughly && t.aa < 0 && math.Abs(step) < 0.1 && a+step > lowest &&
			(math.Abs(t.ab)-t.aa*h.spread)*step*step < 0.01*math.Abs(t.b+t.ab*step) {
			lastStep = step
			return 0, 0
		}
		return t.a, t.aa
	})
	rest += lastStep
	c.a = at + rest
	t.b += t.ab * rest
	return t, c.a > lowest && t.aa < 0
}

// maximize moves c to the maximum of the likelihood. It searches along b, with a
// at its best for each b: a truncated sample has a long curved ridge, on which a
// search in both at once would crawl. It reports false if there is no maximum
// within reach.
func (c *curve) maximize(ctx context.Context, h *histogram) bool {
	lowest, highest := math.Log(1e-8/h.spread), math.Log(1e8/h.spread)
	if h.truncated() {
		// Beyond this the law is a power law to within rounding error.
		lowest = math.Log(1e-3 / h.spread)
	}
	var drift float64 // of the best a, as b changes
	move := func(logB float64) {
		b := math.Exp(logB)
		c.a, c.b = c.a+drift*(b-c.b), b
	}
	var inside bool
	at, rest := climb(math.Log(c.b), lowest, highest, 1e-7, func(logB float64) (float64, float64) {
		move(logB)
		var t term
		t, inside = c.settle(ctx, h, true)
		if drift = 0; inside {
			drift = -t.ab / t.aa
		}
		return c.b * t.b, c.b*t.b + c.b*c.b*(t.bb+drift*t.ab)
	})
	move(at + rest)
	if at == lowest || at == highest {
		c.settle(ctx, h, false)
		return false
	}
	return inside
}

// coordinate describes a reported parameter as a function of a curve's a and b.
type coordinate struct {
	name     string
	value    float64 // the parameter's logarithm, if it is positive
	byA, byB float64 // the derivatives of value
	positive bool
}

// location is the logarithm of the x at which z is 0.
func (c curve) location(name string, h *histogram, positive bool) coordinate {
	return coordinate{name, math.Log(h.centre) - c.a/c.b, -1 / c.b, c.a / (c.b * c.b), positive}
}

// estimate describes a curve that is at its maximum. With one coordinate, b counts
// as fixed.
func (c curve) estimate(h *histogram, coordinates ...coordinate) estimate {
	e := estimate{law: c, freeParams: len(coordinates), pointwise: make([]float64, len(h.cells))}
	scoreA, scoreB := make([]float64, len(h.cells)), make([]float64, len(h.cells))
	condition := c.condition(h)
	var sum, t term
	for i := range h.cells {
		t = condition
		c.addCell(&t, 1, &h.cells[i])
		e.pointwise[i], scoreA[i], scoreB[i] = t.value, t.a, t.b
		sum.addTerm(h.cells[i].count, &t)
	}
	e.logLik = sum.value

	// The covariance of a and b is the inverse of the negated Hessian.
	aa, ab, bb := -1/sum.aa, 0.0, 0.0
	if len(coordinates) > 1 {
		determinant := sum.aa*sum.bb - sum.ab*sum.ab
		aa, ab, bb = -sum.bb/determinant, sum.ab/determinant, -sum.aa/determinant
	}
	for _, k := range coordinates {
		alongA, alongB := k.byA*aa+k.byB*ab, k.byA*ab+k.byB*bb
		influence := make([]float64, len(h.cells))
		for i := range influence {
			influence[i] = alongA*scoreA[i] + alongB*scoreB[i]
		}
		e.params = append(e.params, parameter{k.name, k.value, k.positive, alongA*k.byA + alongB*k.byB, influence})
	}
	return e
}

// fitCurve fits both parameters of a shape, from the given start.
func fitCurve(ctx context.Context, h *histogram, c curve, coordinates func(curve) []coordinate) estimate {
	if limit, ok := pointLimit(h); ok {
		return limit
	}
	var found bool
	for _, stage := range h.stages() {
		found = c.maximize(ctx, stage)
	}
	e := c.estimate(h, coordinates(c)...)
	if h.truncated() {
		if limit := powerLimit(ctx, h); !e.beats(limit, h) {
			return limit
		}
	}
	if !found || !e.representable() {
		e.params, e.noFit = nil, "its maximum lies at parameters too extreme to state"
	}
	return e
}
