package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// This file counts a sample's values into a histogram.

// binned is a sample's histogram, and the cell of each of its values.
type binned struct {
	*histogram
	cellOf         []int32 // for each value; negative if it was dropped
	zeros, rounded int     // counts of values, the dropped ones included
	start, end     float64 // the first and the last of the sample's times
}

const (
	// maxSteps keeps k ± ½ exact.
	maxSteps = 1e15
	// roundingTolerance is the error, relative to a value, that is not yet called rounding.
	roundingTolerance = 1e-13
)

// grid turns values into keys, and says which a fit keeps. A key is a value in whole steps of the
// resolution, or the value itself if exact. At a resolution of 60, 29 has the key 0 and 30 the key 1.
type grid struct {
	unit        float64 // the resolution, or 1 if values are exact
	half        float64 // ½, or 0 if values are exact
	least, most float64 // the range of the keys that are kept
	dropZeros   bool
}

func (o Options) grid() grid {
	g := grid{unit: 1, least: o.Min, most: math.Inf(1), dropZeros: o.DropZeros}
	if o.Max > 0 {
		g.most = o.Max
	}

	if o.Resolution > 0 {
		g.unit = o.Resolution
		g.half = 0.5
		g.least = math.Ceil(g.least / g.unit * (1 - roundingTolerance))
		g.most = math.Floor(g.most / g.unit * (1 + roundingTolerance))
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
		distinct = append(distinct, c.value*g.unit)
		counts = append(counts, int(c.count))
	}
	return distinct, counts, nil
}

// bin rounds values to the resolution, drops those outside the range, and counts the rest.
func bin(ctx context.Context, s Sample, o Options) (*binned, error) {
	const tooLarge = "value %d, %g, is out of range: it is over %g times the resolution; use a coarser one, or 0"

	// Count the keys. Until the cells are known, cellOf holds each value's slot in the counter.
	g := o.grid()
	b := &binned{cellOf: make([]int32, len(s.Values))}
	var keys keyCounter
	for i, v := range s.Values {
		k := g.key(v)
		if k > maxSteps && o.Resolution > 0 {
			return nil, fmt.Errorf(tooLarge, i+1, v, maxSteps)
		}
		if math.Abs(k*g.unit-v) > roundingTolerance*v {
			b.rounded++
		}
		if k == 0 {
			b.zeros++
		}

		b.cellOf[i] = dropped
		if g.keeps(k) {
			b.cellOf[i] = keys.add(k)
		}
	}

	cells := keys.cells()
	if err := checkCells(cells, g.unit, o.Resolution == 0); err != nil {
		return nil, err
	}

	// Turn slots into cells, and keys into values.
	for i, slot := range b.cellOf {
		switch {
		case slot >= 0:
			b.cellOf[i] = keys.small[slot]
		case slot == dropped:
		case i%(1<<10) == 0 && ctx.Err() != nil:
			return nil, ctx.Err()
		default:
			index, _ := slices.BinarySearch(keys.distinct, g.key(s.Values[i]))
			b.cellOf[i] = int32(index)
		}
	}
	for i := range cells {
		cells[i].value *= g.unit
	}

	lower := max(0, g.least-g.half) * g.unit
	upper := (g.most + g.half) * g.unit
	b.histogram = newHistogram(cells, o.Resolution, lower, upper, o.Floored)
	b.start, b.end = extremes(s.Times)
	return b, nil
}

// extremes returns the least and the greatest value, or +Inf and −Inf if there is none.
func extremes(values []float64) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < least {
			least = v
		}
		if v > greatest {
			greatest = v
		}
	}
	return least, greatest
}

// checkCells returns an error if no model can be fitted to the cells, which hold keys.
func checkCells(cells []cell, unit float64, exact bool) error {
	switch {
	case len(cells) == 0:
		return fmt.Errorf("%w, and there are none", ErrTooFew)
	case len(cells) == 1 && cells[0].count == 1:
		return fmt.Errorf("%w, and there is only one", ErrTooFew)
	case len(cells) == 1 || cells[len(cells)-1].value < cells[0].value*(1+10*roundingTolerance):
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

// What stands in place of a key's slot in the table.
const (
	dropped = -1 // the fit leaves the value out
	noSlot  = -2 // the key is large, or not whole
)

func (c *keyCounter) slot(key float64) int32 {
	if key < float64(len(c.small)) && key == float64(int32(key)) {
		return int32(key)
	}
	return noSlot
}

// add counts a key, and returns its slot.
func (c *keyCounter) add(key float64) int32 {
	slot := c.slot(key)
	if slot == noSlot {
		c.others = append(c.others, key)
	} else {
		c.small[slot]++
	}
	return slot
}

// cells returns the keys in order, with their counts. Call it once, after all adds.
func (c *keyCounter) cells() []cell {
	for key, count := range &c.small {
		if count > 0 {
			c.others = append(c.others, float64(key))
		}
	}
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
		if slot := c.slot(key); slot != noSlot {
			cells[i].count = float64(c.small[slot])
			c.small[slot] = int32(i)
		}
	}
	return cells
}
