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

// Summarize describes values, and reorders them. Quantiles are interpolated
// between neighbours, as numpy and R do by default.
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
	s.Median = quantile(values, 0, 0.5)
	s.P95 = quantile(values, (s.N-1)/2, 0.95)
	return s
}

// add takes v into the extremes, and into the sum that Mean holds for now.
func (s *Summary) add(v float64) {
	s.Mean += v
	if v < s.Min {
		s.Min = v
	}
	if v > s.Max {
		s.Max = v
	}
}

// quantile takes it that no value before from is above one after it.
func quantile(values []float64, from int, p float64) float64 {
	rank, fraction := math.Modf(p * float64(len(values)-1))
	k := int(rank)
	place(values[from:], k-from)
	if fraction == 0 {
		return values[k]
	}
	return values[k] + fraction*(slices.Min(values[k+1:])-values[k])
}

// place puts the value of rank k at index k, with no larger one before it and no
// smaller one after. It is quickselect, which falls back on sorting if it is unlucky.
func place(values []float64, k int) {
	for rounds := 2 * bits.Len(uint(len(values))); rounds > 0 && len(values) > 16; rounds-- {
		a := values[0]
		b := values[len(values)/2]
		c := values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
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
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			values = values[:j+1]
		case k >= i:
			values, k = values[i:], k-i
		default:
			return
		}
	}
	slices.Sort(values)
}
