package fit

import "math"

// slopeFunc returns the first two derivatives of a function at x.
type slopeFunc func(x float64) (slope, curvature float64)

// maximize1D finds the maximum between lo and hi of a function that has only one, starting at x.
//
// It is Newton's method with safeguards. The maximum always lies between the last point with a
// positive slope and the last with a negative one. Newton's step is taken if the function is
// concave and the steps shrink. Otherwise the step doubles until there are two such points, and
// then bisects. Near the maximum each evaluation doubles the digits; there are at most 201.
//
// It returns the last point that it tried, and the step from there to the maximum, which is at
// most tolerance. That point is lo or hi if the maximum lies beyond. A slope that is 0 or NaN
// ends the search at once.
func maximize1D(x, lo, hi, tolerance float64, slopeAt slopeFunc) (at, rest float64) {
	const maxTries = 200

	left, right := math.Inf(-1), math.Inf(1) // the maximum lies between them
	longestStep := 1.0                       // while one of those is infinite
	lastStep := math.Inf(1)
	x = min(max(x, lo), hi)

	for tries := 0; ; tries++ {
		slope, curvature := slopeAt(x)
		switch {
		case slope > 0:
			left = x
		case slope < 0:
			right = x
		default:
			return x, 0
		}

		step := -slope / curvature
		newton := curvature < 0 && math.Abs(step) <= max(0.7*lastStep, tolerance)
		bracketed := !math.IsInf(right-left, 1)
		switch {
		case bracketed && (!newton || x+step < left || x+step > right):
			step = (left+right)/2 - x
		case !bracketed && (!newton || math.Abs(step) > longestStep):
			step = math.Copysign(longestStep, slope)
			longestStep *= 2
		}

		next := min(max(x+step, lo), hi)
		if math.Abs(next-x) <= tolerance || tries == maxTries {
			return x, next - x
		}
		x = next
		lastStep = math.Abs(step)
	}
}

// differenceStep is the step of numerical derivatives, for an argument on a log scale.
const differenceStep = 1e-4

// maximizeNumerically is maximize1D for a smooth function whose derivatives are not known.
func maximizeNumerically(x, lo, hi float64, f func(float64) float64) float64 {
	at, rest := maximize1D(x, lo, hi, 1e-6, func(x float64) (float64, float64) { return differentiate(f, x) })
	return at + rest
}

// differentiate returns the first two derivatives of f at x, by central differences.
func differentiate(f func(float64) float64, x float64) (slope, curvature float64) {
	below := f(x - differenceStep)
	here := f(x)
	above := f(x + differenceStep)

	slope = (above - below) / (2 * differenceStep)
	curvature = (above - 2*here + below) / (differenceStep * differenceStep)
	return slope, curvature
}
