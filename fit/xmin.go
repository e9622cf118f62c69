package fit

import (
	"context"
	"math"
)

// minTail is the fewest values that a power law's tail may hold.
const minTail = 50

// candidate is a power law fitted from one cell up.
type candidate struct {
	first int
	law   powerLaw
	ks    float64
}

// xminScan is the search for xmin of Clauset, Shalizi and Newman (2009): fit a power law from each
// distinct value up, and take the one with the smallest KS distance.
//
// Measuring every distance in full would cost O(cells²). But a candidate's distance only grows as
// cells are probed, so it is dropped once that is above the best one's. Neighbouring candidates
// tend to be worst at the same cell, so that is probed first, and is often enough.
type xminScan struct {
	x       []float64 // each cell's value, in steps if there is a resolution
	atLeast []float64 // how many values are ≥ x[i]; with a final 0

	best      candidate
	current   candidate
	norm      float64 // the current law's tailSum from its xmin
	worstCell int     // at which the last candidate had its largest distance
}

// scanTails returns the candidate with the smallest KS distance, and of equals the one with the
// smallest xmin. It reports false if no tail falls. A tail has at least two different values
// above 0, and at least minTail values unless it is all of those.
func scanTails(ctx context.Context, h *histogram) (candidate, bool) {
	m := len(h.cells)
	s := xminScan{x: make([]float64, m), atLeast: make([]float64, m+1), best: candidate{ks: math.Inf(1)}}
	law := powerLaw{end: h.upper, discrete: h.resolution > 0}
	if law.discrete {
		law.end = math.Round(h.upper/h.resolution + 0.5)
	}

	first := 0
	if h.cells[0].value == 0 {
		first = 1 // a power law has no zeros
	}

	sumLog := make([]float64, m) // of x/x[i], over the values above x[i]
	for i := m - 1; i >= first; i-- {
		s.x[i] = h.cells[i].value
		if law.discrete {
			s.x[i] = math.Round(s.x[i] / h.resolution)
		}
		s.atLeast[i] = s.atLeast[i+1] + h.cells[i].count
		if i < m-1 {
			sumLog[i] = sumLog[i+1] + s.atLeast[i+1]*logRatio(s.x[i+1], s.x[i])
		}
	}

	count := 0 // of candidates
	for i := first; i < m-1 && (i == first || s.atLeast[i] >= minTail); i++ {
		count++
	}

	// Going from coarse to fine finds a good bound early.
	const ratio, coarsest = 8, 1 << 27
	for stride := coarsest; stride > 0; stride /= ratio {
		for k := 0; k < count && ctx.Err() == nil; k += stride {
			if stride < coarsest && k%(ratio*stride) == 0 {
				continue // a coarser stride has tried it
			}
			i := first + k
			law.xmin = s.x[i]
			if law.maximize(sumLog[i] / s.atLeast[i]) {
				s.try(candidate{first: i, law: law})
			}
		}
	}
	return s.best, !math.IsInf(s.best.ks, 1)
}

// try measures c, and makes it the best if it is.
func (s *xminScan) try(c candidate) {
	s.current = c
	s.norm = c.law.tailSum(c.law.xmin)

	last := len(s.x) - 1
	if s.worstCell > c.first {
		s.probe(s.worstCell)
	}
	if s.current.ks <= s.best.ks {
		s.search(s.probe(c.first), s.probe(last))
	}

	if s.current.ks < s.best.ks || s.current.ks == s.best.ks && c.first < s.best.first {
		s.best = s.current
	}
}

// point holds the fitted P(X ≥ x) and P(X > x) at a cell.
type point struct {
	cell           int
	atLeast, above float64
}

// probe takes the distance at cell i into that of the current candidate.
func (s *xminScan) probe(i int) point {
	law := s.current.law
	n := s.atLeast[s.current.first]
	share := powerRatio(law.alpha, law.xmin, s.x[i]) / s.norm // p(x)

	fitted := point{cell: i, atLeast: share * law.tailSum(s.x[i])}
	fitted.above = fitted.atLeast
	above := s.atLeast[i+1]
	if law.discrete {
		fitted.above -= share
	} else {
		above++ // the paper compares at i/n from i = 0, so never after the last of equal values
	}

	distance := max(math.Abs(fitted.atLeast-s.atLeast[i]/n), math.Abs(fitted.above-above/n))
	if distance > s.current.ks {
		s.current.ks = distance
		s.worstCell = i
	}
	return fitted
}

// search probes the cells between two points. Both survival functions fall, so
// their values at the ends bound the distance inside, and most cells need no look.
func (s *xminScan) search(left, right point) {
	n := s.atLeast[s.current.first]
	bound := max(left.above-s.atLeast[right.cell]/n, s.atLeast[left.cell+1]/n-right.atLeast)
	if right.cell-left.cell < 2 || bound <= s.current.ks || s.current.ks > s.best.ks {
		return
	}

	middle := s.probe((left.cell + right.cell) / 2)
	s.search(left, middle)
	s.search(middle, right)
}
