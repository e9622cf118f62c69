package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// span is an interval of y = ln(x / centre). Either end may be infinite. The
// width is kept apart, since hi − lo loses its digits in a narrow span.
type span struct {
	lo, hi, width float64
	blur          *blur // if set, it gives the span's probability
}

// cell holds the copies of one value. An exact value has a span of no width.
type cell struct {
	span
	value, count float64
}

// frame says how the values of a sample were recorded, and turns them into spans.
type frame struct {
	resolution   float64
	floored      bool    // whether values are gaps between floored timestamps, or else rounded
	lower, upper float64 // the range of x on which models are conditioned
	whole        span    // the same range
	centre       float64 // about the geometric mean, which keeps y small
	spread       float64 // about the standard deviation of y
}

// histogram is a sample reduced to its distinct values, which is all that a
// likelihood needs.
type histogram struct {
	frame
	cells []cell // ascending
	n     float64
}

// newHistogram takes over cells, which have their values and counts.
func newHistogram(cells []cell, resolution, lower, upper float64, floored bool) *histogram {
	h := &histogram{cells: cells, frame: frame{resolution: resolution, lower: lower, upper: upper}}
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
		y, width := math.Log(typical(*c)/h.centre), min(c.width, 2)
		squares += c.count * (y*y + width*width/12)
	}
	h.spread = math.Sqrt(squares / h.n)
	if h.floored = floored; floored { // a blur goes by the spread
		for i, c := range cells {
			cells[i] = h.cell(c.value, c.count)
		}
	}
	h.whole = h.span(lower, upper)
	return h
}

// with returns a histogram of other cells, which f has made.
func (f *frame) with(cells []cell) *histogram {
	h := &histogram{frame: *f, cells: cells}
	for i := range cells {
		h.n += cells[i].count
	}
	return h
}

func (f *frame) cell(value, count float64) cell {
	return cell{f.span(max(0, value-f.resolution/2), value+f.resolution/2), value, count}
}

// span returns the span of the recorded values from lo to hi.
func (f *frame) span(lo, hi float64) span {
	s := newSpan(lo, hi, f.centre)
	if f.floored && (lo > 0 || !math.IsInf(hi, 1)) {
		s.blur = f.newBlur(lo, hi)
	}
	return s
}

func newSpan(lo, hi, centre float64) span {
	s := span{lo: math.Log(lo / centre)}
	s.hi = s.lo
	if hi > lo {
		s.hi, s.width = math.Log(hi/centre), math.Log1p((hi-lo)/lo)
	}
	return s
}

func (f *frame) truncated() bool { return f.lower > 0 || !math.IsInf(f.upper, 1) }

// from returns the tail that starts at cell i, conditioned on being in it.
func (h *histogram) from(i int) *histogram {
	return newHistogram(slices.Clone(h.cells[i:]), h.resolution, h.cells[i].value-h.resolution/2, h.upper, h.floored)
}

// stages returns the histograms on which to search for a maximum, in turn. A large
// one comes after a sketch, in which close neighbours are merged at their mean. Its
// maximum lies near the true one, and costs next to nothing to find.
func (h *histogram) stages() []*histogram {
	if len(h.cells) < 1000 {
		return []*histogram{h}
	}
	s := *h
	s.cells = nil
	var start float64
	for _, c := range h.cells {
		if len(s.cells) == 0 || c.hi-start > h.spread/32 {
			s.cells, start = append(s.cells, c), c.lo
			continue
		}
		last := &s.cells[len(s.cells)-1]
		last.count += c.count
		share := c.count / last.count
		last.lo, last.hi = last.lo+share*(c.lo-last.lo), last.hi+share*(c.hi-last.hi)
		last.width, last.blur = last.width+share*(c.width-last.width), nil
	}
	return []*histogram{&s, h}
}

// total adds up, over all values, a quantity that is given per cell.
func (h *histogram) total(perCell []float64) float64 {
	var sum float64
	for i, c := range h.cells {
		sum += c.count * perCell[i]
	}
	return sum
}

// binned is a sample's histogram, and how each value got there.
type binned struct {
	*histogram
	cellOf         []int32 // for each value; negative if it was dropped
	zeros, rounded int
}

const (
	// maxSteps keeps k ± ½ exact.
	maxSteps = 1e15
	// slack is the error, relative to a value, that is not yet called rounding.
	slack = 1e-13
)

// grid holds the values that a fit keeps, as keys. A key is a value in steps of the
// resolution, or the value itself if exact.
type grid struct {
	unit, half  float64
	least, most float64
	dropZeros   bool
}

func (o Options) grid() grid {
	g := grid{unit: 1, least: o.Min, most: math.Inf(1), dropZeros: o.DropZeros}
	if o.Max > 0 {
		g.most = o.Max
	}
	if o.Resolution > 0 {
		g.unit, g.half = o.Resolution, 0.5
		g.least, g.most = math.Ceil(g.least/g.unit*(1-slack)), math.Floor(g.most/g.unit*(1+slack))
		if o.DropZeros {
			g.least = max(g.least, 1)
		}
	}
	return g
}

func (g *grid) key(v float64) float64 {
	if g.half == 0 {
		return v
	}
	return math.Floor(v/g.unit + 0.5)
}

func (g *grid) keeps(key float64) bool {
	return key >= g.least && key <= g.most && (key != 0 || !g.dropZeros)
}

// Tally returns the different values that [Fit] works on, in order, and how often
// each occurs. They are rounded to the resolution, and lie within the range.
func Tally(values []float64, o Options) (distinct []float64, counts []int, err error) {
	if err := errors.Join(o.check(), Sample{Values: values}.check()); err != nil {
		return nil, nil, err
	}
	g := o.grid()
	var keys keyCounter
	for _, v := range values {
		if k := g.key(v); g.keeps(k) {
			keys.add(k)
		}
	}
	for _, c := range keys.cells() {
		distinct, counts = append(distinct, c.value*g.unit), append(counts, int(c.count))
	}
	return distinct, counts, nil
}

// bin rounds values to the resolution, drops those outside the range, and counts
// the rest.
func bin(ctx context.Context, values []float64, o Options) (*binned, error) {
	g := o.grid()
	unit := g.unit
	b := &binned{cellOf: make([]int32, len(values))}
	var keys keyCounter
	for i, v := range values {
		k := g.key(v)
		if o.Resolution > 0 && k > maxSteps {
			return nil, fmt.Errorf("value %d, %g, is out of range: it is over %g times the resolution; use a coarser one, or 0", i+1, v, maxSteps)
		}
		if math.Abs(k*unit-v) > slack*v {
			b.rounded++
		}
		if k == 0 {
			b.zeros++
		}
		if !g.keeps(k) {
			b.cellOf[i] = -1
		} else {
			keys.add(k)
		}
	}
	cells := keys.cells()
	if err := checkCells(cells, unit, o.Resolution == 0); err != nil {
		return nil, err
	}
	for i, v := range values {
		if i%(1<<16) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if b.cellOf[i] == 0 {
			b.cellOf[i] = keys.index(g.key(v))
		}
	}
	for i := range cells {
		cells[i].value *= unit
	}
	b.histogram = newHistogram(cells, o.Resolution, max(0, g.least-g.half)*unit, (g.most+g.half)*unit, o.Floored)
	return b, nil
}

func checkCells(cells []cell, unit float64, exact bool) error {
	switch {
	case len(cells) == 0:
		return fmt.Errorf("%w, and there are none", ErrTooFew)
	case len(cells) == 1 && cells[0].count == 1:
		return fmt.Errorf("%w, and there is only one", ErrTooFew)
	case len(cells) == 1 || cells[len(cells)-1].value < cells[0].value*(1+10*slack):
		return fmt.Errorf("%w, and all are equal to %g", ErrTooFew, cells[0].value*unit)
	case exact && cells[0].value == 0:
		return fmt.Errorf("%w, and the sample has %.0f", ErrExactZeros, cells[0].count)
	}
	return nil
}

// keyCounter finds the distinct keys of a sample. Small whole keys, which are
// most gaps, go by a table, so that only the rest has to be sorted.
type keyCounter struct {
	small    [1 << 14]int32 // each key's count; after cells, its index
	others   []float64
	distinct []float64
}

func (c *keyCounter) slot(key float64) *int32 {
	if key < float64(len(c.small)) && key == float64(int(key)) {
		return &c.small[int(key)]
	}
	return nil
}

func (c *keyCounter) add(key float64) {
	slot := c.slot(key)
	if slot == nil || *slot == 0 {
		c.others = append(c.others, key)
	}
	if slot != nil {
		*slot++
	}
}

// cells returns the keys in order, with their counts. Call it once, after all adds.
func (c *keyCounter) cells() []cell {
	slices.Sort(c.others)
	c.distinct = slices.Compact(slices.Clone(c.others))
	cells := make([]cell, len(c.distinct))
	i := 0
	for _, key := range c.others {
		if key != c.distinct[i] {
			i++
		}
		cells[i].value = key
		cells[i].count++
		if slot := c.slot(key); slot != nil {
			cells[i].count, *slot = float64(*slot), int32(i)
		}
	}
	return cells
}

// index returns the place of key among the cells.
func (c *keyCounter) index(key float64) int32 {
	if slot := c.slot(key); slot != nil {
		return *slot
	}
	i, _ := slices.BinarySearch(c.distinct, key)
	return int32(i)
}
