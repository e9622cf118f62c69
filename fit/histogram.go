package fit

import (
	"math"
	"slices"
)

// span is an interval of y = ln(x / centre). Either end may be infinite. The
// width is kept apart, since hi − lo loses its digits in a narrow span.
type span struct {
	lo, hi, width float64
	shifts        *shiftAverage // set under the floored likelihood, where it gives the span's probability
}

// cell holds the copies of one value. An exact value has a span of no width.
type cell struct {
	span
	value, count float64
}

// recording says how the values of a sample were recorded, and turns them into spans.
type recording struct {
	resolution   float64
	floored      bool    // whether values are gaps between floored timestamps, or else rounded
	lower, upper float64 // the range of x on which models are conditioned
	whole        span    // the same range
	centre       float64 // about the geometric mean, which keeps y small
	spread       float64 // about the standard deviation of y
}

// histogram is a sample reduced to its distinct values, which is all that a likelihood needs.
// So an evaluation costs O(cells), however many values there are.
type histogram struct {
	recording
	cells []cell // ascending
	n     float64
}

// newHistogram takes over cells, which have their values and counts, and sets their spans.
// For the centre and the spread, a zero counts as a quarter of the resolution.
func newHistogram(cells []cell, resolution, lower, upper float64, floored bool) *histogram {
	h := &histogram{cells: cells, recording: recording{resolution: resolution, lower: lower, upper: upper}}
	typical := func(c cell) float64 { return max(c.value, resolution/4) }

	var sum float64
	for _, c := range cells {
		h.n += c.count
		sum += c.count * math.Log(typical(c))
	}
	h.centre = math.Exp(sum / h.n)

	var squares float64
	for i := range cells {
		c := &cells[i]
		*c = h.cell(c.value, c.count)
		y := math.Log(typical(*c) / h.centre)
		width := min(c.width, 2)
		squares += c.count * (y*y + width*width/12)
	}
	h.spread = math.Sqrt(squares / h.n)

	h.floored = floored
	if floored { // only now, since the rule of integration depends on the spread
		for i, c := range cells {
			cells[i] = h.cell(c.value, c.count)
		}
	}
	h.whole = h.span(lower, upper)
	return h
}

// with returns a histogram of other cells, which f.cell has made. It keeps the centre and spread.
func (f *recording) with(cells []cell) *histogram {
	h := &histogram{recording: *f, cells: cells}
	for i := range cells {
		h.n += cells[i].count
	}
	return h
}

// cell returns the cell of a value, which stands for [value − r/2, value + r/2), cut off at 0.
func (f *recording) cell(value, count float64) cell {
	return cell{span: f.span(max(0, value-f.resolution/2), value+f.resolution/2), value: value, count: count}
}

// span returns the span of the recorded values from lo to hi.
func (f *recording) span(lo, hi float64) span {
	s := newSpan(lo, hi, f.centre)
	if f.floored && (lo > 0 || !math.IsInf(hi, 1)) {
		s.shifts = f.newShiftAverage(lo, hi)
	}
	return s
}

// newSpan returns the span of x from lo to hi. If lo is 0, its lower end and its width are infinite.
func newSpan(lo, hi, centre float64) span {
	s := span{lo: math.Log(lo / centre)}
	s.hi = s.lo
	if hi > lo {
		s.hi = math.Log(hi / centre)
		s.width = math.Log1p((hi - lo) / lo)
	}
	return s
}

func (f *recording) truncated() bool { return f.lower > 0 || !math.IsInf(f.upper, 1) }

// from returns the tail that starts at cell i, conditioned on being in it.
func (h *histogram) from(i int) *histogram {
	lower := h.cells[i].value - h.resolution/2
	return newHistogram(slices.Clone(h.cells[i:]), h.resolution, lower, h.upper, h.floored)
}

// stages returns the histograms on which to search for a maximum, in turn. Before a large one
// comes a coarse copy, in which cells within 1/32 of the spread are merged at their mean.
// Its maximum lies near the true one, and is cheap to find.
func (h *histogram) stages() []*histogram {
	if len(h.cells) < 1000 {
		return []*histogram{h}
	}

	coarse := *h
	coarse.cells = nil
	var start float64 // of the first cell in the last merged one
	for i := range h.cells {
		c := &h.cells[i]
		if len(coarse.cells) == 0 || c.hi-start > h.spread/32 {
			coarse.cells = append(coarse.cells, *c)
			start = c.lo
			continue
		}

		last := &coarse.cells[len(coarse.cells)-1]
		last.count += c.count
		share := c.count / last.count
		last.lo += share * (c.lo - last.lo)
		last.hi += share * (c.hi - last.hi)
		last.width += share * (c.width - last.width)
		last.shifts = nil
	}
	return []*histogram{&coarse, h}
}

// total adds up, over all values, a quantity that is given per cell.
func (h *histogram) total(perCell []float64) float64 {
	var sum float64
	for i, c := range h.cells {
		sum += c.count * perCell[i]
	}
	return sum
}
