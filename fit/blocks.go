package fit

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	day  = 86400.0
	week = 7 * day

	minBlocks = 10 // with fewer weeks or days, runs are used
	runCount  = 20
	fewValues = 50 // below this, errors are never taken smaller than for independent values
)

// blocks groups values so that those of different groups are nearly independent. Values within
// a block may depend on each other in any way: errors come from the spread between blocks.
type blocks struct {
	Blocks
	cellOf   []int32   // for each value
	segments []segment // they cover all values, in order
}

// segment is consecutive values of one block: from start, and below end.
type segment struct {
	block      int
	start, end int
}

// newBlocks groups the values in the cells from first on. It numbers cells from there.
func newBlocks(s Sample, data *binned, first int) *blocks {
	b := &blocks{cellOf: data.cellOf}
	times := s.Times
	if first > 0 || int(data.n) < len(data.cellOf) {
		size := 0
		for _, c := range data.cells[first:] {
			size += int(c.count)
		}

		b.cellOf = make([]int32, 0, size)
		times = make([]float64, 0, min(size, len(times)))
		for i, cell := range data.cellOf {
			if int(cell) < first {
				continue
			}
			b.cellOf = append(b.cellOf, cell-int32(first))
			if s.Times != nil {
				times = append(times, s.Times[i])
			}
		}
	}

	if s.Times != nil {
		b.usePeriods(times, data.start, data.end)
	}
	if b.Count < minBlocks {
		b.useRuns(s.Times == nil && isSorted(s.Values))
	}
	return b
}

// usePeriods groups values by the week, or by the day if the sample, which lasts from start to end,
// is shorter than 20 weeks. A period without values makes no block. Times need not be in order.
func (b *blocks) usePeriods(times []float64, start, end float64) {
	b.Kind = "week"
	length := week
	if end-start < 20*week {
		b.Kind = "day"
		length = day
	}

	blockOf := map[float64]int{} // by period
	for i := 0; i < len(times); {
		period := math.Floor((times[i] - start) / length)
		if _, seen := blockOf[period]; !seen {
			blockOf[period] = len(blockOf)
		}

		from := i
		lo := period * length
		hi := (period + 1) * length
		i++
		for i < len(times) && times[i]-start >= lo && times[i]-start < hi {
			i++
		}
		b.segments = append(b.segments, segment{block: blockOf[period], start: from, end: i})
	}
	b.Count = len(blockOf)
}

// useRuns groups consecutive values into runs of nearly equal length. In sorted values, neighbours
// are alike without any dependence, which would inflate the errors; so each is then its own block.
func (b *blocks) useRuns(sorted bool) {
	n := len(b.cellOf)
	b.Blocks = Blocks{Kind: "run", Count: runCount}
	if sorted || n <= runCount {
		b.Blocks = Blocks{Kind: "value", Count: n}
	}

	start := func(block int) int { // block·n/Count, rounded up
		return int((int64(block)*int64(n) + int64(b.Count) - 1) / int64(b.Count))
	}
	b.segments = make([]segment, b.Count)
	for i := range b.segments {
		b.segments[i] = segment{block: i, start: start(i), end: start(i + 1)}
	}
}

// isSorted reports whether the values never rise, or never fall.
func isSorted(values []float64) bool {
	rises, falls := false, false
	for i := 1; i < len(values) && (!rises || !falls); i++ {
		rises = rises || values[i] > values[i-1]
		falls = falls || values[i] < values[i-1]
	}
	return !rises || !falls
}

// variance estimates the variance of the sum, over all values, of a quantity that is given per
// cell. It is the cluster-robust estimate for m ≥ 2 blocks, and costs a pass over the values:
//
//	m/(m − 1) · Σ (the block's sum − the block's size · the mean of all values)²
func (b *blocks) variance(perCell []float64) float64 {
	sums := make([]float64, b.Count)
	sizes := make([]float64, b.Count)
	var total float64
	for _, s := range b.segments {
		var sum float64
		for _, cell := range b.cellOf[s.start:s.end] {
			sum += perCell[cell]
		}
		sums[s.block] += sum
		sizes[s.block] += float64(s.end - s.start)
		total += sum
	}

	mean := total / float64(len(b.cellOf))
	var squares float64
	for i, sum := range sums {
		deviation := sum - sizes[i]*mean
		squares += deviation * deviation
	}
	return squares * float64(b.Count) / float64(b.Count-1)
}

// student returns the distribution of a sum over its estimated standard error: Student's t,
// with one degree of freedom less than there are blocks.
func (b *blocks) student() distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(b.Count - 1)}
}
