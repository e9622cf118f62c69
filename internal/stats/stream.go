package stats

import (
	"iter"
	"math"
	"slices"
)

// sampleSize is the number of values from which SummarizeSeq guesses where a quantile lies.
const sampleSize = 4096

// SummarizeSeq is [Summarize] for n values that can be gone through again. Of a long
// sequence it holds only those near the quantiles, unless its sample misleads it.
func SummarizeSeq(n int, values iter.Seq[float64]) Summary {
	if n >= 128*sampleSize { // below that, a copy is faster
		s := Summary{N: n, Min: math.Inf(1), Max: math.Inf(-1)}
		sample := make([]float64, 0, 2*sampleSize)
		skip := 0
		for v := range values {
			s.add(v)
			if skip == 0 {
				sample = append(sample, v)
				skip = n / sampleSize
			}
			skip--
		}
		slices.Sort(sample)
		middle := newBand(sample, n, 0.5)
		upper := newBand(sample, n, 0.95)
		for v := range values {
			middle.add(v)
			upper.add(v)
		}
		s.Mean = s.Mean / float64(n)
		s.Median = middle.quantile()
		s.P95 = upper.quantile()
		if !math.IsNaN(s.Median + s.P95) {
			return s
		}
	}
	return Summarize(slices.AppendSeq(make([]float64, 0, n), values))
}

// band holds the values around a quantile. Those at its ends are only counted, since ties
// there may be most of all.
type band struct {
	rank, lo, hi      float64
	below, atLo, atHi int
	inside            []float64
}

func newBand(sorted []float64, n int, p float64) band {
	const margin = 128 // four standard errors of a sample's rank, or more
	at := int(p * float64(len(sorted)))
	return band{rank: p * float64(n-1), lo: sorted[at-margin], hi: sorted[at+margin], inside: make([]float64, 0, n/12)}
}

func (b *band) add(v float64) {
	switch {
	case v < b.lo:
		b.below++
	case v > b.hi:
	case v == b.lo:
		b.atLo++
	case v == b.hi:
		b.atHi++
	default:
		b.inside = append(b.inside, v)
	}
}

// quantile returns NaN if the band has missed it.
func (b *band) quantile() float64 {
	rank, fraction := math.Modf(b.rank)
	v := b.value(int(rank))
	if fraction == 0 {
		return v
	}
	return v + fraction*(b.value(int(rank)+1)-v)
}

func (b *band) value(rank int) float64 {
	switch k := rank - b.below - b.atLo; {
	case k < -b.atLo || k >= len(b.inside)+b.atHi:
		return math.NaN()
	case k < 0:
		return b.lo
	case k >= len(b.inside):
		return b.hi
	default:
		place(b.inside, k)
		return b.inside[k]
	}
}
