package plots

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"tracekit/fit"
)

// density has a bar for each bin of a lone sample, and an outline for one of several,
// or a marker where lines would be taken for its laws.
// A law's density at k is its probability of k, over the width that k stands for.
func (Distribution) density(t *tally) []Series {
	data := t.data(Boxes)
	edges := t.binEdges()
	if t.index >= 0 {
		data.Mark = Steps
	} else if data.Color != nil {
		data.Color = rgb(0xC8C8C8)
	}
	before := func(edge float64) float64 { return t.below(sort.SearchFloat64s(t.values, edge)) }
	for i := 1; i < len(edges); i++ {
		data.add(edges[i-1], (before(edges[i])-before(edges[i-1]))/t.n/(edges[i]-edges[i-1]))
	}
	switch {
	case len(edges) == 0:
	case data.Mark == Boxes:
		data.End = edges[1:]
	case len(t.laws()) > 0:
		data.Mark = Points
		for i := range data.X {
			data.X[i] = spread(edges[i], edges[i+1], t.x.Log, 2)[1]
		}
	default:
		data.add(edges[len(edges)-1], 0)
	}
	return t.overlay(data, 0, func(m *fit.Model, k float64) float64 {
		lo, hi := max(0, k-t.half), k+t.half
		if t.half == 0 { // a narrow window, on the side that lies within the range
			hi = k * (1 + 1e-6)
			if k == t.values[len(t.values)-1] {
				lo, hi = k*(1-1e-6), k
			}
		}
		return m.Probability(lo, hi) / (hi - lo)
	})
}

// binEdges divides the part of the sample that the axis shows into bins that look
// equally wide. With a resolution, edges lie halfway between its multiples, so that
// no bin catches more of them than its width accounts for.
func (t *tally) binEdges() []float64 {
	values := slices.DeleteFunc(slices.Clone(t.values), func(v float64) bool { return !t.x.shows(v) })
	if len(values) == 0 {
		return nil
	}
	lo := max(0, values[0]-t.half)
	hi := math.Nextafter(values[len(values)-1]+t.half, math.Inf(1))
	if values[len(values)-1]+t.half <= lo*(1+1e-12) { // one exact value has no width of its own
		return []float64{0.9 * lo, cmp.Or(1.1*lo, 1)}
	}
	bins := int(min(50, math.Ceil(2*math.Cbrt(t.n)))) // Rice's rule
	edges := spread(lo, hi, t.x.Log, bins)
	if t.half == 0 {
		return edges
	}
	step := t.Options.Resolution
	width := math.Ceil((hi-lo)/step/float64(bins)-1e-9) * step
	for i := 1; i <= bins; i++ {
		if !t.x.Log {
			edges[i] = min(hi, values[0]-t.half+float64(i)*width)
		}
		edges[i] = max(lo, (math.Round(edges[i]/step-0.5)+0.5)*step)
	}
	return slices.CompactFunc(edges, func(a, b float64) bool { return math.Abs(a-b) < step/4 })
}
