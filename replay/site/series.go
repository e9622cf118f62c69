package site

import (
	"slices"
	"sort"

	"tracekit/internal/stats"
	"tracekit/job"
)

// series is an amount that changes in steps over time, and is 0 at first.
//
// It keeps the extremes of each block of steps, so that a search passes over the blocks that lie
// wholly on one side of a threshold. A long wait on a full machine then costs a step a block.
type series struct {
	points     []point // until finish, the changes; then the amounts
	low, high  []float64
	isFinished bool
}

type point struct {
	at     job.Time
	amount float64
}

const blockSize = 32

// add raises the amount from start until end.
func (s *series) add(start, end job.Time, amount float64) {
	if amount > 0 {
		s.points = append(s.points, point{at: start, amount: amount}, point{at: end, amount: -amount})
	}
}

// finish turns the changes into amounts. A second call does nothing.
func (s *series) finish() {
	if s.isFinished {
		return
	}
	s.isFinished = true
	stats.SortByKey(s.points, func(p point) job.Time { return p.at })

	amounts := make([]point, 1, len(s.points)+1)
	amounts[0].at = -never
	for _, change := range s.points {
		last := &amounts[len(amounts)-1]
		if last.at == change.at {
			last.amount += change.amount
		} else {
			amounts = append(amounts, point{at: change.at, amount: last.amount + change.amount})
		}
	}
	s.points = amounts

	for block := range slices.Chunk(amounts, blockSize) {
		low, high := block[0].amount, block[0].amount
		for _, p := range block {
			low, high = min(low, p.amount), max(high, p.amount)
		}
		s.low = append(s.low, low)
		s.high = append(s.high, high)
	}
}

// above appends to found the parts of a span in which the amount is above the threshold.
func (s *series) above(threshold float64, within span, found []span) []span {
	const roundingError = 1e-6 // of sums of times with fractions
	threshold += roundingError

	i := sort.Search(len(s.points), func(i int) bool { return s.points[i].at > within.start }) - 1
	for start := within.start; start < within.end; {
		isAbove := s.points[i].amount > threshold
		i = s.nextCrossing(i, threshold, within.end)
		end := within.end
		if i < len(s.points) {
			end = min(end, s.points[i].at)
		}
		if isAbove {
			found = append(found, span{start: start, end: end})
		}
		start = end
	}
	return found
}

// nextCrossing returns the first point after i that lies on the other side of the threshold, or
// one that is not before until, or the number of points.
func (s *series) nextCrossing(i int, threshold float64, until job.Time) int {
	isAbove := s.points[i].amount > threshold
	for i < len(s.points) && s.points[i].at < until && s.points[i].amount > threshold == isAbove {
		block := i / blockSize
		if s.low[block] > threshold || s.high[block] <= threshold {
			i = min((block+1)*blockSize, len(s.points))
		} else {
			i++
		}
	}
	return i
}
