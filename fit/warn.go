package fit

import (
	"fmt"
	"math"
	"slices"
)

// warn sets r.Warnings. The estimates are those of r.Models.
func (r *Result) warn(data *binned, estimates []estimate) {
	add := func(kind, text string) { r.Warnings = append(r.Warnings, Warning{kind, text}) }

	if data.rounded > 0 {
		add("rounded", fmt.Sprintf("%d values were rounded to a multiple of the resolution, %g", data.rounded, data.resolution))
	}
	switch {
	case r.N < fewValues:
		add("few-values", fmt.Sprintf("with only %d values, the intervals and tests are rough", r.N))
	case r.Blocks.Kind == "value":
		add("sorted", "the values are sorted, so the intervals must assume that they are independent")
	case r.Blocks.Kind == "run":
		add("few-blocks", fmt.Sprintf("without %d days or weeks to compare, the intervals rest on %d runs of consecutive values",
			minBlocks, r.Blocks.Count))
	}

	if m := r.Model(LognormalMixture); m != nil && slices.ContainsFunc(m.Params, func(p Param) bool { return math.IsNaN(p.SE) }) {
		add("narrow-component", fmt.Sprintf("a component of the mixture is a spike, with sigma held at %g; what is held has no interval", leastSigma))
	}

	if data.cells[0].value > 0 {
		return
	}
	zeros := data.cells[0].count
	if zeros > 0.2*data.n && !data.floored {
		add("many-zeros", fmt.Sprintf("%.0f%% of the values are 0; between whole-second timestamps, that biases beta by up to about 5%%",
			100*zeros/data.n))
	}
	if best := slices.IndexFunc(r.Models, func(m Model) bool { return m.Name == r.Best }); best >= 0 {
		expected := data.n * math.Exp(estimates[best].pointwise[0])
		if zeros > 1.5*expected && zeros-expected > max(10, 0.02*data.n) {
			add("excess-zeros", fmt.Sprintf("%.1f%% of the values are 0, where the best fit expects %.1f%%",
				100*zeros/data.n, 100*expected/data.n))
		}
	}
}
