package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
)

// This file has the search for the models that are no [curve].

const mostParams = 5

// vector holds a model's parameters, on scales on which a step of 1 is a large one.
type vector [mostParams]float64

// jet is a log-likelihood with its derivatives. Of the second, it holds those with j ≥ i.
type jet struct {
	value float64
	slope vector
	bend  [mostParams]vector
}

func (j *jet) add(count float64, u *jet, size int) {
	j.value += count * u.value
	for i := range size {
		j.slope[i] += count * u.slope[i]
		for k := i; k < size; k++ {
			j.bend[i][k] += count * u.bend[i][k]
		}
	}
}

// smooth is a law that knows its derivatives.
type smooth interface {
	law
	// differentiate sets j to the log-likelihood of one value in a cell, not yet
	// conditioned on the range. It may overwrite scratch.
	differentiate(j *jet, c *cell, scratch *term)
}

// ascent is a search for a maximum by Newton's method, within bounds.
type ascent struct {
	size            int
	law             func(vector) smooth
	lowest, highest vector // equal for a parameter that is held

	at      vector
	top     jet  // at the last point that was tried and kept
	arrived bool // whether the search ended at a maximum
}

func (a *ascent) hold(i int, value float64) {
	a.at[i] = value
	a.lowest[i] = value
	a.highest[i] = value
}

// walk returns the log-likelihood at x. It hands that of one value in each cell to visit, if any.
func (a *ascent) walk(h *histogram, x vector, visit func(cell int, j *jet)) jet {
	var sum, condition, one jet
	var scratch term
	l := a.law(x)
	if h.truncated() {
		l.differentiate(&condition, &cell{span: h.whole}, &scratch)
	}
	for i := range h.cells {
		l.differentiate(&one, &h.cells[i], &scratch)
		if h.truncated() {
			one.add(-1, &condition, a.size)
		}
		sum.add(h.cells[i].count, &one, a.size)
		if visit != nil {
			visit(i, &one)
		}
	}
	return sum
}

// free lists the parameters that no bound holds back.
func (a *ascent) free() []int {
	var free []int
	for i := range a.size {
		if (a.at[i] > a.lowest[i] || a.top.slope[i] > 0) && (a.at[i] < a.highest[i] || a.top.slope[i] < 0) {
			free = append(free, i)
		}
	}
	return free
}

// covariance inverts the negated Hessian of the free parameters, after raising its
// diagonal by a share damping. It reports false unless the surface then bends down.
func (a *ascent) covariance(damping float64) (inverse [mostParams]vector, ok bool) {
	free := a.free()
	if len(free) == 0 {
		return inverse, true
	}
	m := mat.NewSymDense(len(free), nil)
	for r, i := range free {
		for c, k := range free[r:] {
			m.SetSym(r, r+c, -a.top.bend[i][k])
		}
		m.SetSym(r, r, m.At(r, r)+damping*(math.Abs(m.At(r, r))+math.Abs(a.top.slope[i])+1e-3))
	}
	var factors mat.Cholesky
	if sum := mat.Sum(m); math.IsNaN(sum) || math.IsInf(sum, 0) || !factors.Factorize(m) ||
		factors.InverseTo(m) != nil {
		return inverse, false
	}
	for r, i := range free {
		for c, k := range free {
			inverse[i][k] = m.At(r, c)
		}
	}
	return inverse, true
}

func dot(u, v vector) float64 {
	var sum float64
	for i := range u {
		sum += u[i] * v[i]
	}
	return sum
}

// The gains in log-likelihood at which a search takes its last step. What is left
// after that step is of the order of their square.
const (
	fineGain  = 1e-6
	roughGain = 1e-2 // for the replicates of a bootstrap
)

// run climbs from a.at, with Levenberg and Marquardt's damping where a full step fails.
func (a *ascent) run(ctx context.Context, h *histogram, lastGain float64) {
	const longestStep, leastDamping = 2, 1e-6
	a.top = a.walk(h, a.at, nil)
	a.arrived = false
	var damping float64
	for tries := 0; tries < 300 && damping < 1e12 && ctx.Err() == nil; tries++ {
		inverse, ok := a.covariance(damping)
		if !ok {
			damping = max(10*damping, leastDamping)
			continue
		}
		var step vector
		length := float64(longestStep)
		for i := range a.size {
			step[i] = dot(inverse[i], a.top.slope)
			length = max(length, math.Abs(step[i]))
		}
		next := a.at
		for i := range a.size {
			next[i] = min(max(next[i]+step[i]*longestStep/length, a.lowest[i]), a.highest[i])
		}
		gain := dot(step, a.top.slope) / 2
		if damping == 0 && gain < lastGain && dot(step, step) < 0.01 {
			a.at, a.arrived = next, true
			return
		}
		if gain < fineGain/10 { // level ground, or as near the top as rounding can tell
			a.arrived = true
			return
		}
		if there := a.walk(h, next, nil); !(there.value > a.top.value) {
			damping = max(10*damping, leastDamping)
		} else if a.at, a.top, damping = next, there, damping/5; damping < leastDamping {
			damping = 0
		}
	}
}

// runStages is run on each of the stages of h in turn.
func (a *ascent) runStages(ctx context.Context, h *histogram, lastGain float64) {
	for _, stage := range h.stages() {
		a.run(ctx, stage, lastGain)
	}
}

// settled reports whether the search ended at a peak, and not on a level ridge along
// which the data say nothing.
func (a *ascent) settled() bool {
	const widest = 10 // standard error
	inverse, ok := a.covariance(0)
	for i := range a.size {
		ok = ok && inverse[i][i] < widest*widest
	}
	return ok && a.arrived
}

// estimate describes the point that the search has reached. params has each
// parameter's name and reported value, which must move one for one with a.at. One that
// a bound holds back gets no variance.
func (a *ascent) estimate(h *histogram, params []parameter) estimate {
	e := estimate{law: a.law(a.at), params: params, freeParams: a.size, pointwise: make([]float64, len(h.cells))}
	scores := make([]vector, len(h.cells))
	a.top = a.walk(h, a.at, func(i int, j *jet) { e.pointwise[i], scores[i] = j.value, j.slope })
	e.logLik = a.top.value
	inverse, _ := a.covariance(0)
	for k := range params {
		p := &params[k]
		p.variance = inverse[k][k]
		p.held = inverse[k][k] == 0
		p.influence = make([]float64, len(h.cells))
		for i, score := range scores {
			p.influence[i] = dot(inverse[k], score)
		}
	}
	return e
}
