package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
)

// This file has the search for the models that are not a locationScale: the gamma and the mixture.

const maxParams = 5

// vector holds a model's parameters, on scales on which a step of 1 is a large one.
type vector [maxParams]float64

// derivatives is a log-likelihood with its gradient and Hessian.
type derivatives struct {
	value    float64
	gradient vector
	hessian  [maxParams]vector // only [i][k] with k ≥ i is set
}

// add adds u, count times, for the first size parameters.
func (d *derivatives) add(count float64, u *derivatives, size int) {
	d.value += count * u.value
	for i := range size {
		d.gradient[i] += count * u.gradient[i]
		for k := i; k < size; k++ {
			d.hessian[i][k] += count * u.hessian[i][k]
		}
	}
}

// differentiableLaw is a law that knows its derivatives.
type differentiableLaw interface {
	law
	// differentiate sets d to the log-likelihood of one value in a cell, not yet
	// conditioned on the range. It may overwrite scratch.
	differentiate(d *derivatives, c *cell, scratch *term)
}

// newtonSearch is a search for a maximum by Newton's method, within bounds. A copy of it is
// a search of its own.
type newtonSearch struct {
	size            int // how many parameters there are
	law             func(vector) differentiableLaw
	lowest, highest vector // equal for a parameter that is held

	at        vector
	current   derivatives // at the last point that was evaluated and kept
	converged bool
}

// hold fixes parameter i at a value.
func (a *newtonSearch) hold(i int, value float64) {
	a.at[i] = value
	a.lowest[i] = value
	a.highest[i] = value
}

// evaluate returns the log-likelihood at x. It hands that of one value in each cell to visit,
// unless that is nil.
func (a *newtonSearch) evaluate(h *histogram, x vector, visit func(cell int, d *derivatives)) derivatives {
	var sum, condition, one derivatives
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

// free lists the parameters that can move: those inside their bounds, and those at a bound
// whose gradient points inward.
func (a *newtonSearch) free() []int {
	var free []int
	for i := range a.size {
		stuckLow := !(a.at[i] > a.lowest[i] || a.current.gradient[i] > 0)
		stuckHigh := !(a.at[i] < a.highest[i] || a.current.gradient[i] < 0)
		if !stuckLow && !stuckHigh {
			free = append(free, i)
		}
	}
	return free
}

// covariance inverts the negated Hessian of the free parameters, after raising its diagonal by a
// share damping. The rows of the others are 0. It reports false unless that matrix is positive definite.
func (a *newtonSearch) covariance(damping float64) (inverse [maxParams]vector, ok bool) {
	free := a.free()
	if len(free) == 0 {
		return inverse, true
	}

	m := mat.NewSymDense(len(free), nil)
	for r, i := range free {
		for c, k := range free[r:] {
			m.SetSym(r, r+c, -a.current.hessian[i][k])
		}
		m.SetSym(r, r, m.At(r, r)+damping*(math.Abs(m.At(r, r))+math.Abs(a.current.gradient[i])+1e-3))
	}

	var factors mat.Cholesky
	sum := mat.Sum(m)
	if math.IsNaN(sum) || math.IsInf(sum, 0) || !factors.Factorize(m) || factors.InverseTo(m) != nil {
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

// run searches from a.at, until a step would gain less than lastGain.
//
// It is Levenberg and Marquardt's method. Where Newton's step fails to raise the likelihood, damping
// grows tenfold, which shortens the step and turns it toward the gradient. After a success it
// shrinks again. Each of at most 300 tries costs an evaluation.
func (a *newtonSearch) run(ctx context.Context, h *histogram, lastGain float64) {
	const leastDamping = 1e-6

	a.current = a.evaluate(h, a.at, nil)
	a.converged = false
	var damping float64
	for tries := 0; tries < 300 && damping < 1e12 && ctx.Err() == nil; tries++ {
		inverse, ok := a.covariance(damping)
		if !ok {
			damping = max(10*damping, leastDamping)
			continue
		}

		var step vector
		for i := range a.size {
			step[i] = dot(inverse[i], a.current.gradient)
		}
		next := a.after(step)

		gain := dot(step, a.current.gradient) / 2 // if the log-likelihood is quadratic
		if damping == 0 && gain < lastGain && dot(step, step) < 0.01 {
			a.at = next
			a.converged = true
			return
		}
		if gain < fineGain/10 { // it is level here, or as near the maximum as rounding can tell
			a.converged = true
			return
		}

		there := a.evaluate(h, next, nil)
		if !(there.value > a.current.value) {
			damping = max(10*damping, leastDamping)
			continue
		}
		a.at = next
		a.current = there
		damping /= 5
		if damping < leastDamping {
			damping = 0
		}
	}
}

// after returns the point that a step leads to, within the bounds. A step that would move any
// parameter by more than 2 is shortened.
func (a *newtonSearch) after(step vector) vector {
	const longestStep = 2.0

	length := longestStep
	for i := range a.size {
		length = max(length, math.Abs(step[i]))
	}

	next := a.at
	for i := range a.size {
		next[i] = min(max(next[i]+step[i]*longestStep/length, a.lowest[i]), a.highest[i])
	}
	return next
}

// runStages is run on each of the stages of h in turn.
func (a *newtonSearch) runStages(ctx context.Context, h *histogram, lastGain float64) {
	for _, stage := range h.stages() {
		a.run(ctx, stage, lastGain)
	}
}

// identified reports whether the search ended at a maximum, and not on a level ridge along
// which the data say nothing.
func (a *newtonSearch) identified() bool {
	const widest = 10 // standard error
	inverse, ok := a.covariance(0)
	for i := range a.size {
		ok = ok && inverse[i][i] < widest*widest
	}
	return ok && a.converged
}

// estimate describes the point that the search has reached. params has each
// parameter's name and reported value, which must move one for one with a.at. One that
// a bound holds back gets no variance.
func (a *newtonSearch) estimate(h *histogram, params []parameter) estimate {
	e := estimate{law: a.law(a.at), params: params, freeParams: a.size, pointwise: make([]float64, len(h.cells))}
	scores := make([]vector, len(h.cells))
	a.current = a.evaluate(h, a.at, func(i int, d *derivatives) {
		e.pointwise[i] = d.value
		scores[i] = d.gradient
	})
	e.logLik = a.current.value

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
