package fit

import (
	"fmt"
	"math"
	"slices"
)

// warn sets r.Warnings. The estimates are those of r.Models.
func (r *Result) warn(s Sample, data *binned, estimates []estimate) {
	add := func(kind, text string) { r.Warnings = append(r.Warnings, Warning{Kind: kind, Text: text}) }

	if data.rounded > 0 {
		add(
			WarnRounded,
			fmt.Sprintf("%d values were rounded to a multiple of the resolution, %g", data.rounded, data.resolution),
		)
	}
	if step, share := data.coarserStep(); step > 0 {
		add(
			WarnCoarse,
			fmt.Sprintf("%.1f%% of the values above 0 are multiples of %g, but are fitted at a resolution of %g",
				math.Floor(1000*share)/10, step, data.resolution),
		)
	}
	switch {
	case r.N < fewValues:
		add(WarnFewValues, fmt.Sprintf("with only %d values, the intervals and tests are rough", r.N))
	case r.Blocks.Kind == "value":
		add(WarnSorted, "the values are sorted, so the intervals must assume that they are independent")
	case r.Blocks.Kind == "run" && s.Times == nil:
		add(
			WarnFewBlocks,
			fmt.Sprintf(
				"the values have no times, so the intervals rest on %d runs of consecutive values",
				r.Blocks.Count,
			),
		)
	case r.Blocks.Kind == "run":
		add(
			WarnFewBlocks,
			fmt.Sprintf("without %d days or weeks to compare, the intervals rest on %d runs of consecutive values",
				minBlocks, r.Blocks.Count),
		)
	}

	if m := r.Model(LognormalMixture); m != nil &&
		slices.ContainsFunc(m.Params, func(p Param) bool { return math.IsNaN(p.SE) }) {
		add(
			WarnNarrowComponent,
			fmt.Sprintf(
				"a component of the mixture is a spike, with sigma held at %g; what is held has no interval",
				leastSigma,
			),
		)
	}

	if data.cells[0].value > 0 {
		return
	}
	zeros := data.cells[0].count
	if zeros > 0.2*data.n && !data.floored {
		add(
			WarnManyZeros,
			fmt.Sprintf("%.1f%% of the values are 0, which biases a fit of times between floored timestamps",
				100*zeros/data.n),
		)
	}
	if best := slices.IndexFunc(r.Models, func(m Model) bool { return m.Name == r.Best }); best >= 0 {
		expected := data.n * math.Exp(estimates[best].pointwise[0])
		if zeros > 1.5*expected && zeros-expected > max(10, 0.02*data.n) {
			add(WarnExcessZeros, fmt.Sprintf("%.1f%% of the values are 0, where the best fit expects %.1f%%",
				100*zeros/data.n, 100*expected/data.n))
		}
	}
}

// coarserStep returns a round step of which nine in ten positive values are multiples,
// and their share, or 0. Such values were most likely recorded at that step, and a few
// were mended later. A finer resolution then makes the zeros look far too short.
func (h *histogram) coarserStep() (step, share float64) {
	const enough = 20 // different multiples, so that a few common values do not count
	if h.resolution == 0 {
		return 0, 0
	}
	for _, steps := range []int64{3600, 1000, 100, 60, 10} {
		var multiples, all, different float64
		for i := range h.cells {
			if c := &h.cells[i]; c.value > 0 {
				all += c.count
				if int64(c.value/h.resolution+0.5)%steps == 0 {
					multiples, different = multiples+c.count, different+1
				}
			}
			if all-multiples > 0.1*h.n {
				break
			}
		}
		if different >= enough && multiples >= 0.9*all {
			return float64(steps) * h.resolution, multiples / all
		}
	}
	return 0, 0
}
