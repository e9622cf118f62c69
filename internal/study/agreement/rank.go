package agreement

import (
	"iter"
	"math"

	"tracekit/internal/stats"
	"tracekit/job"
)

// MaxRanked bounds the time and the memory of the rank correlation. Of a larger log, whose memory
// matters most, it takes up to mostSampled jobs. Its error is then about 0.002.
const (
	MaxRanked   = 500_000
	mostSampled = 100_000
)

// An entry has a wait in its high bits, and the job's place in the sample in the low ones.
// That leaves room for waits of a thousand years.
const (
	placeBits = 19
	placeMask = 1<<placeBits - 1
	maxWait   = 1<<(64-placeBits) - 1
)

// sample keeps the entries of every step-th job.
type sample struct {
	step, toSkip       int
	replayed, recorded []uint64
}

// newSample makes room for a sample of up to so many jobs.
func newSample(jobs int) *sample {
	step := 1
	if jobs > MaxRanked {
		step = (jobs + mostSampled - 1) / mostSampled
	}
	size := jobs/step + 1
	return &sample{step: step, replayed: make([]uint64, 0, size), recorded: make([]uint64, 0, size)}
}

func (s *sample) add(replayed, recorded job.Time) {
	if s.toSkip > 0 {
		s.toSkip--
		return
	}
	s.toSkip = s.step - 1

	place := uint64(len(s.replayed))
	s.replayed = append(s.replayed, uint64(min(replayed, maxWait))<<placeBits|place)
	s.recorded = append(s.recorded, uint64(min(recorded, maxWait))<<placeBits|place)
}

// rankCorrelation is Pearson's correlation of the ranks, where equal waits share their mean rank.
// It is NaN if all waits on one side are equal. It uses up the sample.
func (s *sample) rankCorrelation() float64 {
	wait := func(entry uint64) int64 { return int64(entry >> placeBits) }
	stats.SortByKey(s.replayed, wait)
	stats.SortByKey(s.recorded, wait)

	replayedRanks := make([]int32, len(s.replayed)) // by place
	var xx, yy, xy float64
	for place, x := range centredRanks(s.replayed) {
		replayedRanks[place] = int32(x)
		xx += float64(x * x)
	}
	for place, y := range centredRanks(s.recorded) {
		yy += float64(y * y)
		xy += float64(int64(replayedRanks[place]) * y)
	}
	return ratio(xy, math.Sqrt(xx*yy))
}

// centredRanks yields the place of each entry, with twice its distance from the middle rank,
// which is a whole number. The waits 0, 0, 7 get −1, −1, 2.
func centredRanks(sorted []uint64) iter.Seq2[uint64, int64] {
	return func(yield func(uint64, int64) bool) {
		for first, end := 0, 0; first < len(sorted); first = end {
			for end < len(sorted) && sorted[end]>>placeBits == sorted[first]>>placeBits {
				end++
			}
			for _, entry := range sorted[first:end] {
				if !yield(entry&placeMask, int64(first+end-len(sorted))) {
					return
				}
			}
		}
	}
}
