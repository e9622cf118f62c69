package sweep

import "math"

// Histogram counts values on a fixed grid, so that histograms add up exactly. Bin 0
// has those up to 1, and bin k those above 10^((k−1)/40) and up to 10^(k/40).
type Histogram []int64

const binsPerDecade = 40

func (h *Histogram) add(v float64) {
	bin := 0
	if v > 1 {
		// The small margin keeps a value on an edge, such as 100, in the bin below it.
		bin = int(math.Ceil(binsPerDecade*math.Log10(v) - 1e-9))
	}
	h.grow(bin + 1)
	(*h)[bin]++
}

func (h *Histogram) grow(bins int) {
	if more := bins - len(*h); more > 0 {
		*h = append(*h, make(Histogram, more)...)
	}
}

func (h *Histogram) merge(other Histogram) {
	h.grow(len(other))
	for bin, count := range other {
		(*h)[bin] += count
	}
}

// CDF returns each edge, and the share of the values up to it.
func (h Histogram) CDF() (edges, shares []float64) {
	var total, below int64
	for _, count := range h {
		total += count
	}
	for bin, count := range h {
		below += count
		edges = append(edges, math.Pow(10, float64(bin)/binsPerDecade))
		shares = append(shares, float64(below)/float64(total))
	}
	return edges, shares
}
