package fit

import "math"

// ksDistance returns the Kolmogorov–Smirnov distance: the largest between the empirical CDF and
// that of l, at both edges of every cell.
//
// It searches by bisection. Both CDFs rise, so their values at the ends of a range of cells bound
// the distance inside, and a range that cannot exceed the largest so far is skipped. The result
// is exact, and most cells need no evaluation of l.
func ksDistance(l law, h *histogram) float64 {
	below := make([]float64, len(h.cells)+1) // the share of values before each cell
	var count float64
	for i := range h.cells {
		count += h.cells[i].count
		below[i+1] = count / h.n
	}

	fitted := truncatedLaw{law: l, recording: h.recording}
	var largest float64
	probe := func(i int) (before, upTo float64) {
		value, half := h.cells[i].value, h.resolution/2
		before = fitted.probability(0, value-half)
		upTo = fitted.probability(0, value+half)
		largest = max(largest, math.Abs(before-below[i]), math.Abs(upTo-below[i+1]))
		return before, upTo
	}

	// search looks at the cells from first up to end, where the fitted CDF is between lo and hi.
	var search func(first, end int, lo, hi float64)
	search = func(first, end int, lo, hi float64) {
		if first < end && max(hi-below[first], below[end]-lo) > largest {
			middle := (first + end) / 2
			before, upTo := probe(middle)
			search(first, middle, lo, before)
			search(middle+1, end, upTo, hi)
		}
	}

	search(0, len(h.cells), 0, 1)
	return largest
}
