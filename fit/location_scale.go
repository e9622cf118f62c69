package fit

import (
	"context"
	"math"
)

// maximizeA moves c.a to where the likelihood is highest for c.b. It returns the likelihood there,
// and false if there is no maximum: a has then fallen to where it no longer matters.
// With roughly, it stops as soon as the derivative by b is known to a percent.
func (c *locationScale) maximizeA(ctx context.Context, h *histogram, roughly bool) (term, bool) {
	const far = 1e9
	lowest := max(-far, c.lowestZ()-c.b*h.whole.hi)

	var t term
	var lastStep float64
	at, rest := maximize1D(c.a, lowest, far, 1e-6, func(a float64) (float64, float64) {
		if ctx.Err() != nil {
			return math.NaN(), 0
		}
		c.a = a
		t = c.logLik(h)

		step := -t.a / t.aa
		nearMaximum := t.aa < 0 && math.Abs(step) < 0.1 && a+step > lowest
		errorByB := (math.Abs(t.ab) - t.aa*h.spread) * step * step // what the step would leave, roughly
		if roughly && nearMaximum && errorByB < 0.01*math.Abs(t.b+t.ab*step) {
			lastStep = step
			return 0, 0
		}
		return t.a, t.aa
	})

	// The last step needs no evaluation: to first order, it changes only the derivative by b.
	rest += lastStep
	c.a = at + rest
	t.b += t.ab * rest
	return t, c.a > lowest && t.aa < 0
}

// maximize moves c to the maximum of the likelihood, and reports false if there is none within reach.
//
// It maximizes the profile likelihood: it searches along ln b, with a at its best for each b.
// A truncated sample has a long curved ridge, on which a search in both at once would be slow.
// The best a changes with b by −L_ab/L_aa, so the profile's curvature is L_bb − L_ab²/L_aa.
func (c *locationScale) maximize(ctx context.Context, h *histogram) bool {
	lowest := math.Log(1e-8 / h.spread)
	highest := math.Log(1e8 / h.spread)
	if h.truncated() {
		// Beyond this the law is a power law to within rounding error.
		lowest = math.Log(1e-3 / h.spread)
	}

	var aPerB float64 // how the best a changes with b
	moveTo := func(logB float64) {
		b := math.Exp(logB)
		c.a += aPerB * (b - c.b)
		c.b = b
	}

	var inside bool
	at, rest := maximize1D(math.Log(c.b), lowest, highest, 1e-7, func(logB float64) (float64, float64) {
		moveTo(logB)
		var t term
		t, inside = c.maximizeA(ctx, h, true)

		aPerB = 0
		if inside {
			aPerB = -t.ab / t.aa
		}
		return c.b * t.b, c.b*t.b + c.b*c.b*(t.bb+aPerB*t.ab)
	})
	moveTo(at + rest)

	if at == lowest || at == highest {
		c.maximizeA(ctx, h, false)
		return false
	}
	return inside
}

// coordinate describes a reported parameter as a function of a and b.
type coordinate struct {
	name     string
	value    float64 // the parameter's logarithm, if it is positive
	byA, byB float64 // the derivatives of value
	positive bool
}

// coordinates gives the reported parameters of a law.
type coordinates func(locationScale) []coordinate

// location is the logarithm of the x at which z is 0.
func (c locationScale) location(name string, h *histogram, positive bool) coordinate {
	return coordinate{
		name:     name,
		value:    math.Log(h.centre) - c.a/c.b,
		byA:      -1 / c.b,
		byB:      c.a / (c.b * c.b),
		positive: positive,
	}
}

// estimate describes c, which is at its maximum. With one coordinate, b counts as fixed.
// Variances go from a and b to the coordinates by the delta method.
func (c locationScale) estimate(h *histogram, describe coordinates) estimate {
	coordinates := describe(c)
	e := estimate{law: c, freeParams: len(coordinates), pointwise: make([]float64, len(h.cells))}

	scoreA := make([]float64, len(h.cells))
	scoreB := make([]float64, len(h.cells))
	condition := c.condition(h)
	var sum, t term
	for i := range h.cells {
		t = condition
		c.addCell(&t, 1, &h.cells[i])
		e.pointwise[i] = t.value
		scoreA[i] = t.a
		scoreB[i] = t.b
		sum.addTerm(h.cells[i].count, &t)
	}
	e.logLik = sum.value

	// The covariance of a and b is the inverse of the negated Hessian.
	aa := -1 / sum.aa
	ab := 0.0
	bb := 0.0
	if len(coordinates) > 1 {
		determinant := sum.aa*sum.bb - sum.ab*sum.ab
		aa = -sum.bb / determinant
		ab = sum.ab / determinant
		bb = -sum.aa / determinant
	}

	for _, k := range coordinates {
		alongA := k.byA*aa + k.byB*ab
		alongB := k.byA*ab + k.byB*bb
		influence := make([]float64, len(h.cells))
		for i := range influence {
			influence[i] = alongA*scoreA[i] + alongB*scoreB[i]
		}
		e.params = append(e.params, parameter{
			name:      k.name,
			value:     k.value,
			positive:  k.positive,
			variance:  alongA*k.byA + alongB*k.byB,
			influence: influence,
		})
	}

	if !h.truncated() { // or else a limit may do better, which only a full fit finds
		e.warmStart = func(_ context.Context, h *histogram) (estimate, bool) { return c.warmStart(h, describe) }
	}
	return e
}

// warmStart takes plain Newton's steps from c, which must be close to the maximum for h. It reports
// false if the likelihood is not concave on the way, or ten steps are not enough.
func (c locationScale) warmStart(h *histogram, describe coordinates) (estimate, bool) {
	both := len(describe(c)) > 1
	for _, stage := range h.stages() {
		gain := math.Inf(1)
		for tries := 0; gain > roughGain; tries++ {
			t := c.slopes(stage)
			if !both {
				t.b = 0
				t.ab = 0
				t.bb = -1
			}

			determinant := t.aa*t.bb - t.ab*t.ab
			da := (t.ab*t.b - t.bb*t.a) / determinant
			db := (t.ab*t.a - t.aa*t.b) / determinant
			c.a += da
			c.b += db

			gain = (t.a*da + t.b*db) / 2
			if !(t.aa < 0 && determinant > 0 && c.b > 0 && gain >= 0) || tries == 10 {
				return estimate{}, false
			}
		}
	}

	e := estimate{law: c}
	for _, k := range describe(c) {
		e.params = append(e.params, parameter{value: k.value})
	}
	return e, true
}

// fitLocationScale fits both a and b, starting from c.
func fitLocationScale(ctx context.Context, h *histogram, c locationScale, coordinates coordinates) estimate {
	if limit, ok := pointLimit(h); ok {
		return limit
	}

	var found bool
	for _, stage := range h.stages() {
		found = c.maximize(ctx, stage)
	}

	e := c.estimate(h, coordinates)
	if h.truncated() {
		if limit := powerLimit(ctx, h); !e.beats(limit, h) {
			return limit
		}
	}
	if !found || !e.representable() {
		e.params = nil
		e.noFit = tooExtreme
	}
	return e
}
