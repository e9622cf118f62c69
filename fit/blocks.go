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
	fewValues = 50
)

// blocks groups values so that those of different groups are nearly independent.
type blocks struct {
	Blocks
	cellOf    []int32 // for each value
	stretches []stretch
}

// stretch is consecutive values of one block.
type stretch struct {
	block      int
	start, end int
}

// newBlocks groups the values in the cells from first on. It numbers cells from there.
func newBlocks(s Sample, data *binned, first int) *blocks {
	b, times := &blocks{cellOf: data.cellOf}, s.Times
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

// usePeriods groups values by the week or the day, in a sample that lasts from start to end.
func (b *blocks) usePeriods(times []float64, start, end float64) {
	length := week
	b.Kind = "week"
	if end-start < 20*week {
		b.Kind, length = "day", day
	}
	numbers := map[float64]int{}
	for i := 0; i < len(times); {
		period := math.Floor((times[i] - start) / length)
		if _, seen := numbers[period]; !seen {
			numbers[period] = len(numbers)
		}
		from := i
		lo := period * length
		hi := (period + 1) * length
		for i++; i < len(times) && times[i]-start >= lo && times[i]-start < hi; {
			i++
		}
		b.stretches = append(b.stretches, stretch{block: numbers[period], start: from, end: i})
	}
	b.Count = len(numbers)
}

// useRuns groups consecutive values. The order of sorted values says nothing about
// dependence, and would only blow the errors up, so each then stands alone.
func (b *blocks) useRuns(sorted bool) {
	n := len(b.cellOf)
	b.Kind, b.Count = "run", runCount
	if sorted || n <= runCount {
		b.Kind, b.Count = "value", n
	}
	start := func(block int) int { return int((int64(block)*int64(n) + int64(b.Count) - 1) / int64(b.Count)) }
	b.stretches = make([]stretch, b.Count)
	for i := range b.stretches {
		b.stretches[i] = stretch{block: i, start: start(i), end: start(i + 1)}
	}
}

func isSorted(values []float64) bool {
	rises, falls := false, false
	for i := 1; i < len(values) && (!rises || !falls); i++ {
		rises = rises || values[i] > values[i-1]
		falls = falls || values[i] < values[i-1]
	}
	return !rises || !falls
}

// variance estimates the variance of the sum, over all values, of a quantity that
// is given per cell.
func (b *blocks) variance(perCell []float64) float64 {
	sums := make([]float64, b.Count)
	sizes := make([]float64, b.Count)
	var total float64
	for _, s := range b.stretches {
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

// student returns the distribution of a sum over its estimated standard error.
func (b *blocks) student() distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(b.Count - 1)}
}
