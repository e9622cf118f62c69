package fit

import (
	"context"
	"math"
)

// fitExponential fits the exponential: the stretched exponential with beta at 1.
func fitExponential(ctx context.Context, h *histogram) estimate {
	var excess float64
	for _, c := range h.cells {
		excess += c.count * (c.value - h.lower)
	}
	c := curve{shape: gumbel{}, a: math.Log(h.centre / (excess / h.n)), b: 1}
	for _, stage := range h.stages() {
		c.settle(ctx, stage, false)
	}
	e := c.estimate(h, func(c curve) []coordinate { return []coordinate{c.location("mean", h, true)} })
	if !math.IsInf(h.upper, 1) {
		limit := power(1).estimate(h, 1, "its mean grows without end, toward a uniform law")
		if !e.beats(limit, h) {
			return limit
		}
	}
	return e
}
