package fit

import "math"

// climb finds the top of a one-peaked function between lo and hi, starting at x,
// given the function's first two derivatives. It takes Newton's steps while they
// shrink, and otherwise doubles its stride or bisects.
//
// It returns the last point that it tried, and the step from there to the top,
// which is at most tolerance. That point is lo or hi if the top lies beyond.
// A slope that is NaN ends the search at once.
func climb(x, lo, hi, tolerance float64, derivatives func(x float64) (slope, curvature float64)) (at, rest float64) {
	left, right := math.Inf(-1), math.Inf(1) // the top is known to lie between
	reach, last := 1.0, math.Inf(1)
	x = min(max(x, lo), hi)
	for tries := 0; ; tries++ {
		slope, curvature := derivatives(x)
		switch {
		case slope > 0:
			left = x
		case slope < 0:
			right = x
		default:
			return x, 0
		}
		step := -slope / curvature
		newton := curvature < 0 && math.Abs(step) <= max(0.7*last, tolerance)
		if bracketed := !math.IsInf(right-left, 1); bracketed {
			if !newton || x+step < left || x+step > right {
				step = (left+right)/2 - x
			}
		} else if !newton || math.Abs(step) > reach {
			step = math.Copysign(reach, slope)
			reach *= 2
		}
		next := min(max(x+step, lo), hi)
		if math.Abs(next-x) <= tolerance || tries == 200 {
			return x, next - x
		}
		x, last = next, math.Abs(step)
	}
}

// difference is the step of numerical derivatives, for an argument on a log scale.
const difference = 1e-4

// peak is climb for a smooth function whose derivatives are not at hand.
func peak(x, lo, hi float64, f func(float64) float64) float64 {
	at, rest := climb(x, lo, hi, 1e-6, func(x float64) (float64, float64) { return differentiate(f, x) })
	return at + rest
}

func differentiate(f func(float64) float64, x float64) (slope, curvature float64) {
	below := f(x - difference)
	here := f(x)
	above := f(x + difference)
	return (above - below) / (2 * difference), (above - 2*here + below) / (difference * difference)
}
