package fit

import "math"

// shape is a standard distribution of z = a + b·y, where y is the logarithm of a
// value. The stretched exponential, the exponential and the lognormal all have
// that form, so one likelihood and one search serve them.
type shape interface {
	// addMass adds to sum, count times, the log-probability of a span that has a width.
	addMass(sum *term, count, a, b float64, s span)
	// logDensity returns the log-density of z, and its first two derivatives.
	logDensity(z float64) (value, slope, curvature float64)
	// floor returns the z below which the law no longer changes in form.
	floor() float64
}

// term is a log-probability, with its derivatives by a and b.
type term struct {
	value      float64
	a, b       float64
	aa, ab, bb float64
}

// add adds another term, count times. Taking it apart keeps it in registers.
func (t *term) add(count, value, a, b, aa, ab, bb float64) {
	t.value += count * value
	t.a, t.b = t.a+count*a, t.b+count*b
	t.aa = t.aa + count*aa
	t.ab = t.ab + count*ab
	t.bb = t.bb + count*bb
}

func (t *term) addTerm(count float64, u *term) { t.add(count, u.value, u.a, u.b, u.aa, u.ab, u.bb) }

// curve is a shape with its parameters.
type curve struct {
	shape
	a, b float64
}

// addDensity adds to sum, count times, the logarithm of width × the density of y.
func (c curve) addDensity(sum *term, count, y, width float64) {
	value, slope, curvature := c.logDensity(c.a + c.b*y)
	sum.add(count, value+math.Log(c.b*width), slope, slope*y+1/c.b, curvature, curvature*y, curvature*y*y-1/(c.b*c.b))
}

// addCell adds to sum, count times, the log-likelihood of a value in the cell, not
// yet conditioned on the range.
func (c curve) addCell(sum *term, count float64, cell *cell) {
	switch {
	case cell.blur != nil:
		cell.blur.add(sum, count, func(t *term, s span) { c.addMass(t, 1, c.a, c.b, s) })
	case cell.width > 0:
		c.addMass(sum, count, c.a, c.b, cell.span)
	default:
		c.addDensity(sum, count, cell.lo, 1/cell.value)
	}
}

// condition returns what conditioning on the range of h adds to each value's log-likelihood.
func (c curve) condition(h *histogram) term {
	var t term
	if h.truncated() {
		c.addCell(&t, -1, &cell{span: h.whole})
	}
	return t
}

// logLik returns the log-likelihood of the whole sample.
func (c curve) logLik(h *histogram) term {
	var sum term
	condition := c.condition(h)
	for i := range h.cells {
		// Cell by cell, since far in a tail the two are huge and nearly cancel.
		c.addCell(&sum, h.cells[i].count, &h.cells[i])
		sum.addTerm(h.cells[i].count, &condition)
	}
	return sum
}

// logMass makes a curve a law.
func (c curve) logMass(s span) float64 {
	if s.blur != nil {
		return s.blur.logMass(c)
	}
	var t term
	c.addMass(&t, 1, c.a, c.b, s)
	return t.value
}
