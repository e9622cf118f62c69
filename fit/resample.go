package fit

import (
	"math/rand/v2"
	"slices"
)

// resampler draws whole blocks of the data, with replacement. It keeps each block as counts of
// cells, so a resample costs the distinct values of its blocks, and not all their values.
type resampler struct {
	data   *histogram
	blocks [][]tally
}

// tally is how many values of a block lie in a cell.
type tally struct {
	cell, count int32
}

func newResampler(data *histogram, b *blocks) resampler {
	members := make([][]int32, b.Count)
	for _, s := range b.segments {
		members[s.block] = append(members[s.block], b.cellOf[s.start:s.end]...)
	}

	r := resampler{data: data, blocks: make([][]tally, b.Count)}
	for block, cells := range members {
		slices.Sort(cells)
		var tallies []tally
		for i, c := range cells {
			if i == 0 || c != cells[i-1] {
				tallies = append(tallies, tally{cell: c})
			}
			tallies[len(tallies)-1].count++
		}
		r.blocks[block] = tallies
	}
	return r
}

// resample returns a sample of as many blocks as the data have. The next use of work overwrites it.
func (r resampler) resample(random *rand.Rand, work *workspace) *histogram {
	drawn := make([]int32, len(r.blocks)) // how often each block is
	for range r.blocks {
		drawn[random.IntN(len(r.blocks))]++
	}

	counts := work.zeroCounts(len(r.data.cells))
	for block, times := range drawn {
		if times == 0 {
			continue
		}
		for _, t := range r.blocks[block] {
			counts[t.cell] += times * t.count
		}
	}

	work.cells = work.cells[:0]
	for i, count := range counts {
		if count > 0 {
			work.cells = append(work.cells, r.data.cells[i])
			work.cells[len(work.cells)-1].count = float64(count)
		}
	}
	return r.data.with(work.cells)
}
