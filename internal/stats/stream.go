package stats

import (
	"iter"
	"math"
	"slices"
)

// sampleSize is the number of values from which SummarizeSeq guesses where a quantile lies.
const sampleSize = 4096

// SummarizeSeq is [Summarize] for n values that can be read more than once. Its result is the same.
//
// It is there to save memory: a copy of a million waits takes a replay over 200 bytes a job.
// A first pass takes a sample, and a second keeps only the values near the sample's quantiles.
// If the sample was misleading, or the sequence is short, it copies all values after all.
func SummarizeSeq(n int, values iter.Seq[float64]) Summary {
	if n >= 128*sampleSize { // below that, a copy is faster
		s := summarizeInTwoPasses(n, values)
		if !math.IsNaN(s.Median + s.P95) {
			return s
		}
	}
	return Summarize(slices.AppendSeq(make([]float64, 0, n), values))
}

// summarizeInTwoPasses gives NaN for a quantile that lies outside its band.
func summarizeInTwoPasses(n int, values iter.Seq[float64]) Summary {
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
	s.Mean /= float64(n)
	slices.Sort(sample)

	middle := newBand(sample, n, 0.5)
	upper := newBand(sample, n, 0.95)
	for v := range values {
		middle.add(v)
		upper.add(v)
	}
	s.Median = interpolate(n, 0.5, middle.at)
	s.P95 = interpolate(n, 0.95, upper.at)
	return s
}

// band holds the values between lo and hi. Those equal to either are only counted, since they
// may be most of all: half of the waits of a schedule are often 0.
type band struct {
	lo, hi            float64
	below, atLo, atHi int
	inside            []float64
}

// newBand returns a band that most likely holds the quantile p of n values, given a sorted sample of them.
func newBand(sample []float64, n int, p float64) band {
	const margin = 128 // four standard errors of a rank in the sample, or more

	at := int(p * float64(len(sample)))
	return band{lo: sample[at-margin], hi: sample[at+margin], inside: make([]float64, 0, n/12)}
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

// at returns the value at a rank among all values, or NaN if that is outside the band.
func (b *band) at(rank int) float64 {
	switch k := rank - b.below - b.atLo; {
	case k < -b.atLo || k >= len(b.inside)+b.atHi:
		return math.NaN()
	case k < 0:
		return b.lo
	case k >= len(b.inside):
		return b.hi
	default:
		quickselect(b.inside, k)
		return b.inside[k]
	}
}
