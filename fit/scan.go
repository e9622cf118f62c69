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

// scan is the search for xmin of Clauset, Shalizi and Newman (2009).
type scan struct {
	x       []float64 // each cell's value, in steps if there is a resolution
	atLeast []float64 // how many values are ≥ x[i]; with a final 0

	best    candidate
	current candidate
	norm    float64 // the current law's weight from its xmin
	witness int     // the cell at which the last candidate strayed furthest
}

// scanTails returns the candidate with the smallest KS distance, and of equals the
// one with the smallest xmin. It tries every one, but drops each as soon as it is
// known to be worse than the best so far.
func scanTails(ctx context.Context, h *histogram) (candidate, bool) {
	m := len(h.cells)
	s := scan{x: make([]float64, m), atLeast: make([]float64, m+1), best: candidate{ks: math.Inf(1)}}
	law := powerLaw{end: h.upper, discrete: h.resolution > 0}
	if law.discrete {
		law.end = math.Round(h.upper/h.resolution + 0.5)
	}
	first := 0
	if h.cells[0].value == 0 {
		first = 1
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
				continue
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

func (s *scan) try(c candidate) {
	s.current = c
	s.norm = c.law.weight(c.law.xmin)
	last := len(s.x) - 1
	if s.witness > c.first {
		s.probe(s.witness)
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

// probe measures the distance at cell i.
func (s *scan) probe(i int) point {
	law, n := s.current.law, s.atLeast[s.current.first]
	share := fall(law.alpha, law.xmin, s.x[i]) / s.norm
	p := point{cell: i, atLeast: share * law.weight(s.x[i])}
	above := s.atLeast[i+1]
	p.above = p.atLeast
	if law.discrete {
		p.above -= share
	} else {
		above++ // their table compares at i/n from i = 0, so never after the last tie
	}
	if d := max(math.Abs(p.atLeast-s.atLeast[i]/n), math.Abs(p.above-above/n)); d > s.current.ks {
		s.current.ks, s.witness = d, i
	}
	return p
}

// search probes the cells between two points. Both survival functions fall, so
// their values at the ends bound the distance inside, and most cells need no look.
func (s *scan) search(left, right point) {
	n := s.atLeast[s.current.first]
	bound := max(left.above-s.atLeast[right.cell]/n, s.atLeast[left.cell+1]/n-right.atLeast)
	if right.cell-left.cell < 2 || bound <= s.current.ks || s.current.ks > s.best.ks {
		return
	}
	middle := s.probe((left.cell + right.cell) / 2)
	s.search(left, middle)
	s.search(middle, right)
}
