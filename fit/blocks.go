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
	members []member
}

// member is one value.
type member struct {
	block, cell int32
}

// newBlocks groups the values in the cells from first on. It numbers cells from there.
func newBlocks(s Sample, data *binned, first int) *blocks {
	b := &blocks{}
	var origin, length float64
	if s.Times != nil {
		end := s.Times[0]
		origin = end
		for _, t := range s.Times {
			if t < origin {
				origin = t
			} else if t > end {
				end = t
			}
		}
		if b.Kind, length = "week", week; end-origin < 20*week {
			b.Kind, length = "day", day
		}
	}
	size := 0
	for _, c := range data.cells[first:] {
		size += int(c.count)
	}
	b.members = make([]member, 0, size)

	numbers := map[float64]int32{}
	period, number := math.NaN(), int32(0)
	for i, cell := range data.cellOf {
		if int(cell) < first {
			continue
		}
		if s.Times != nil {
			if p := math.Floor((s.Times[i] - origin) / length); p != period {
				if _, seen := numbers[p]; !seen {
					numbers[p] = int32(len(numbers))
				}
				period, number = p, numbers[p]
			}
		}
		b.members = append(b.members, member{number, cell - int32(first)})
	}
	if b.Count = len(numbers); b.Count < minBlocks {
		b.useRuns(s.Times == nil && isSorted(s.Values))
	}
	return b
}

// useRuns groups consecutive values. The order of sorted values says nothing about
// dependence, and would only blow the errors up, so each then stands alone.
func (b *blocks) useRuns(sorted bool) {
	b.Kind, b.Count = "run", runCount
	if sorted || len(b.members) <= runCount {
		b.Kind, b.Count = "value", len(b.members)
	}
	for i := range b.members {
		b.members[i].block = int32(int64(i) * int64(b.Count) / int64(len(b.members)))
	}
}

func isSorted(values []float64) bool {
	rises, falls := false, false
	for i := 1; i < len(values) && (!rises || !falls); i++ {
		rises, falls = rises || values[i] > values[i-1], falls || values[i] < values[i-1]
	}
	return !rises || !falls
}

// variance estimates the variance of the sum, over all values, of a quantity that
// is given per cell.
func (b *blocks) variance(perCell []float64) float64 {
	sums, sizes := make([]float64, b.Count), make([]float64, b.Count)
	var total float64
	for i := 0; i < len(b.members); { // a stretch of one block at a time
		start, block, sum := i, b.members[i].block, 0.0
		for ; i < len(b.members) && b.members[i].block == block; i++ {
			sum += perCell[b.members[i].cell]
		}
		sums[block] += sum
		sizes[block] += float64(i - start)
		total += sum
	}
	mean := total / float64(len(b.members))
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
