package synth

import "math"

// Kleban and Clearwater, "Hierarchical Dynamics, Interarrival Times, and
// Performance" (SC 2003), read the exponent β of the stretched exponential as the
// mark of so many levels of decision-making. That is a model's reading of β, and no
// measurement of an organisation.

// Alpha is the constant α that the paper takes for its hierarchy model.
const Alpha = 4

// Beta returns the β of a hierarchy with so many levels: α/(α + levels).
func Beta(alpha, levels float64) float64 { return alpha / (alpha + levels) }

// Levels is the inverse of [Beta]. It is NaN for a β outside (0, 1], which no hierarchy gives.
func Levels(alpha, beta float64) float64 {
	if beta > 1 || beta <= 0 {
		return math.NaN()
	}
	return alpha * (1/beta - 1)
}
