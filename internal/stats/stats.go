// Package stats summarises a list of numbers.
package stats

import (
	"math"
	"math/bits"
	"slices"
)

// Summary describes a list of numbers. For an empty list, all but N are NaN.
type Summary struct {
	N                           int
	Mean, Min, Median, P95, Max float64
}

// Summarize describes values, which must not be NaN, and reorders them. It costs O(n).
// Quantiles are interpolated as in [Quantile].
func Summarize(values []float64) Summary {
	if len(values) == 0 {
		nan := math.NaN()
		return Summary{N: 0, Mean: nan, Min: nan, Median: nan, P95: nan, Max: nan}
	}

	s := Summary{N: len(values), Min: values[0], Max: values[0]}
	for _, v := range values {
		s.add(v)
	}
	s.Mean /= float64(s.N)

	ranked := selector{values: values}
	s.Median = interpolate(s.N, 0.5, ranked.at)
	s.P95 = interpolate(s.N, 0.95, ranked.at)
	return s
}

// add takes v into the extremes, and into Mean, which holds the sum until it is divided.
func (s *Summary) add(v float64) {
	s.Mean += v
	if v < s.Min {
		s.Min = v
	}
	if v > s.Max {
		s.Max = v
	}
}

// Quantile returns the quantile p, from 0 to 1, of a sorted list that is not empty. It interpolates
// between neighbours, as numpy and R do by default: the median of 1, 2, 3 and 10 is 2.5.
func Quantile(sorted []float64, p float64) float64 {
	return interpolate(len(sorted), p, func(rank int) float64 { return sorted[rank] })
}

// interpolate returns the quantile p of n values, given the value at each rank from 0.
func interpolate(n int, p float64, at func(rank int) float64) float64 {
	rank, fraction := math.Modf(p * float64(n-1))
	below := at(int(rank))
	if fraction == 0 {
		return below
	}
	return below + fraction*(at(int(rank)+1)-below)
}

// selector finds the values at some ranks of a list, without sorting all of it.
type selector struct {
	values []float64
	last   int // the rank that was placed last; no value before it is above one from it on
}

// at returns the value at a rank. Rising ranks cost least.
func (s *selector) at(rank int) float64 {
	switch {
	case rank == s.last+1 && s.last > 0:
		return slices.Min(s.values[rank:])
	case rank >= s.last:
		quickselect(s.values[s.last:], rank-s.last)
	default:
		quickselect(s.values, rank)
	}
	s.last = rank
	return s.values[rank]
}

// quickselect puts the value of rank k at index k, with no larger one before it and no smaller
// one after. It costs O(n), and sorts what is left if its pivots prove bad.
func quickselect(values []float64, k int) {
	for rounds := 2 * bits.Len(uint(len(values))); rounds > 0 && len(values) > 16; rounds-- {
		a := values[0]
		b := values[len(values)/2]
		c := values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c)) // their median

		// Afterwards, none up to j is above the pivot, and none from i on is below it.
		i, j := 0, len(values)-1
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i++
				j--
			}
		}

		switch {
		case k <= j:
			values = values[:j+1]
		case k >= i:
			values = values[i:]
			k -= i
		default:
			return
		}
	}
	slices.Sort(values)
}
