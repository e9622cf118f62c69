package fit

import (
	"context"
	"math"
)

// fitExponential fits the exponential: the stretched exponential with beta at 1. The search starts
// from the mean excess over the lower bound, which is the answer for exact values without an upper one.
func fitExponential(ctx context.Context, h *histogram) estimate {
	var excess float64
	for _, c := range h.cells {
		excess += c.count * (c.value - h.lower)
	}

	c := locationScale{standardLaw: gumbel{}, a: math.Log(h.centre / (excess / h.n)), b: 1}
	for _, stage := range h.stages() {
		c.maximizeA(ctx, stage, false)
	}

	e := c.estimate(h, func(c locationScale) []coordinate { return []coordinate{c.location("mean", h, true)} })
	if !math.IsInf(h.upper, 1) {
		limit := power(1).estimate(h, 1, "its mean grows without end, toward a uniform distribution")
		if !e.beats(limit, h) {
			return limit
		}
	}
	return e
}
