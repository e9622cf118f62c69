package fit

import "math"

// standardLaw is a distribution of z = a + b·y, where y = ln(x/centre) and b > 0. The stretched
// exponential and the exponential have Gumbel's, and the lognormal has the normal one. So one
// likelihood and one search serve all three.
type standardLaw interface {
	// addMass adds to sum, count times, the log-probability of a span that has a width.
	addMass(sum *term, count, a, b float64, s span)
	// logDensity returns the log-density of z, and its first two derivatives.
	logDensity(z float64) (value, slope, curvature float64)
	// lowestZ returns the z below which the law no longer changes in form.
	lowestZ() float64
}

// term is a log-probability, with its derivatives by the two parameters a and b.
type term struct {
	value      float64
	a, b       float64 // the gradient
	aa, ab, bb float64 // the Hessian

	slopesOnly bool // whether value is of no use, so that a law may spare itself the logarithm
}

// add adds another term, count times. That comes as separate numbers so that they stay in registers.
func (t *term) add(count, value, a, b, aa, ab, bb float64) {
	t.value += count * value
	t.a += count * a
	t.b += count * b
	t.aa += count * aa
	t.ab += count * ab
	t.bb += count * bb
}

func (t *term) addTerm(count float64, u *term) { t.add(count, u.value, u.a, u.b, u.aa, u.ab, u.bb) }

// locationScale is the law of y for which a + b·y has a standard law.
type locationScale struct {
	standardLaw
	a, b float64
}

// addDensity adds to sum, count times, the logarithm of width × the density of y.
// That density is b·f(a + b·y), where f is the standard one.
func (c locationScale) addDensity(sum *term, count, y, width float64) {
	value, slope, curvature := c.logDensity(c.a + c.b*y)
	byB := slope*y + 1/c.b
	byBB := curvature*y*y - 1/(c.b*c.b)
	sum.add(count, value+math.Log(c.b*width), slope, byB, curvature, curvature*y, byBB)
}

// addCell adds to sum, count times, the log-likelihood of a value in the cell, not
// yet conditioned on the range.
func (c locationScale) addCell(sum *term, count float64, cell *cell) {
	switch {
	case cell.shifts != nil:
		cell.shifts.add(sum, count, func(t *term, s span) { c.addMass(t, 1, c.a, c.b, s) })
	case cell.width > 0:
		c.addMass(sum, count, c.a, c.b, cell.span)
	default:
		c.addDensity(sum, count, cell.lo, 1/cell.value)
	}
}

// condition returns what conditioning on the range of h adds to each value's log-likelihood:
// −ln P(the range), which is 0 if that is not truncated.
func (c locationScale) condition(h *histogram) term {
	var t term
	if h.truncated() {
		c.addCell(&t, -1, &cell{span: h.whole})
	}
	return t
}

// slopes returns the derivatives of the log-likelihood of a sample that is not truncated.
func (c locationScale) slopes(h *histogram) term {
	sum := term{slopesOnly: true}
	for i := range h.cells {
		c.addCell(&sum, h.cells[i].count, &h.cells[i])
	}
	return sum
}

// logLik returns the log-likelihood of the whole sample.
func (c locationScale) logLik(h *histogram) term {
	var sum term
	condition := c.condition(h)
	for i := range h.cells {
		// Cell by cell, since far in a tail the two are huge and nearly cancel.
		c.addCell(&sum, h.cells[i].count, &h.cells[i])
		sum.addTerm(h.cells[i].count, &condition)
	}
	return sum
}

// logMass returns the log-probability of a span that has a width.
func (c locationScale) logMass(s span) float64 {
	if s.shifts != nil {
		return s.shifts.logMass(c)
	}
	var t term
	c.addMass(&t, 1, c.a, c.b, s)
	return t.value
}
