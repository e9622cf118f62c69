package synth

import "math"

// The side of a point on which a tail lies. The values are the signs that invert needs.
const (
	lowerTail = 1.0
	upperTail = -1.0
)

// logDistribution describes the logarithm of a value at the point y: the probability on
// one side of y, and the density there.
type logDistribution func(y, side float64) (tail, density float64)

// invert returns the quantile p of a distribution that has no formula for it. The
// logarithm of that quantile must lie between low and high, and start is a guess of it.
//
// It takes Newton's steps on the logarithm of the tail, which is nearly straight far from
// the centre. Each point narrows the bracket, and a step that leaves the bracket is replaced
// by its middle, so the search cannot diverge.
func invert(at logDistribution, p, low, start, high float64) float64 {
	const (
		maxSteps  = 100
		tolerance = 1e-9
	)
	side := lowerTail
	if p > 0.5 { // the smaller tail has more digits
		side = upperTail
		p = 1 - p
	}

	y := start
	for range maxSteps {
		tail, density := at(y, side)
		step := side * math.Log(p/tail) * tail / density
		if math.Abs(step) < tolerance {
			return math.Exp(y + step)
		}

		if side*(p-tail) > 0 {
			low = y
		} else {
			high = y
		}
		y += step
		if !(y > low && y < high) { // NaN too
			y = (low + high) / 2
		}
	}
	return math.Exp(y)
}
