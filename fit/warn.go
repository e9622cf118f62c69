package fit

import (
	"fmt"
	"math"
	"slices"
)

// warn sets r.Warnings. The estimates are those of r.Models.
func (r *Result) warn(s Sample, data *binned, estimates []estimate) {
	r.warnOfResolution(data)
	r.warnOfBlocks(s)

	held := func(p Param) bool { return math.IsNaN(p.SE) }
	if m := r.Model(LognormalMixture); m != nil && slices.ContainsFunc(m.Params, held) {
		const text = "a component of the mixture is a spike, with sigma held at %g; what is held has no interval"
		r.warnf(WarnNarrowComponent, text, minSigma)
	}

	if data.cells[0].value == 0 {
		r.warnOfZeros(data, estimates)
	}
}

func (r *Result) warnOfResolution(data *binned) {
	if data.rounded > 0 {
		const text = "%d values were rounded to a multiple of the resolution, %g"
		r.warnf(WarnRounded, text, data.rounded, data.resolution)
	}
	if step, share := data.coarserStep(); step > 0 {
		const text = "%.1f%% of the values above 0 are multiples of %g, but are fitted at a resolution of %g"
		r.warnf(WarnCoarse, text, math.Floor(1000*share)/10, step, data.resolution)
	}
}

func (r *Result) warnOfBlocks(s Sample) {
	switch {
	case r.N < fewValues:
		r.warnf(WarnFewValues, "with only %d values, the intervals and tests are rough", r.N)
	case r.Blocks.Kind == "value":
		r.warnf(WarnSorted, "the values are sorted, so the intervals must assume that they are independent")
	case r.Blocks.Kind == "run" && s.Times == nil:
		const text = "the values have no times, so the intervals are based on %d runs of consecutive values"
		r.warnf(WarnFewBlocks, text, r.Blocks.Count)
	case r.Blocks.Kind == "run":
		const text = "without %d days or weeks to compare, the intervals are based on %d runs of consecutive values"
		r.warnf(WarnFewBlocks, text, minBlocks, r.Blocks.Count)
	}
}

// warnOfZeros is for data whose first cell holds zeros.
func (r *Result) warnOfZeros(data *binned, estimates []estimate) {
	zeros := data.cells[0].count
	if zeros > 0.2*data.n && !data.floored {
		const text = "%.1f%% of the values are 0, which biases a fit of times between floored timestamps"
		r.warnf(WarnManyZeros, text, 100*zeros/data.n)
	}

	best := slices.IndexFunc(r.Models, func(m Model) bool { return m.Name == r.Best })
	if best < 0 {
		return
	}
	expected := data.n * math.Exp(estimates[best].pointwise[0])
	if zeros > 1.5*expected && zeros-expected > max(10, 0.02*data.n) {
		const text = "%.1f%% of the values are 0, where the best fit expects %.1f%%"
		r.warnf(WarnExcessZeros, text, 100*zeros/data.n, 100*expected/data.n)
	}
}

// coarserStep returns a round step of which nine in ten positive values are multiples,
// and their share, or 0. Such values were most likely recorded at that step, and a few
// were corrected later. A finer resolution then makes the zeros look far too short.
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
					multiples += c.count
					different++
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

// warnf adds a warning of that kind.
func (r *Result) warnf(kind, format string, args ...any) {
	r.Warnings = append(r.Warnings, Warning{Kind: kind, Text: fmt.Sprintf(format, args...)})
}
