package stats_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/stats"
)

func TestSummaryEqualsThatOfTheSortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// With 20k + 1 values, both quantiles fall on one of them.
		k := rapid.IntRange(0, 20).Draw(t, "k")
		values := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 50), func(n int) float64 { return float64(n) }), 20*k+1, 20*k+1).Draw(t, "values")
		sorted := slices.Sorted(slices.Values(values))
		s := stats.Summarize(values)
		if s.Min != sorted[0] || s.Median != sorted[10*k] || math.Abs(s.P95-sorted[19*k]) > 1e-9 || s.Max != sorted[20*k] {
			t.Fatalf("%+v of %v", s, sorted)
		}
	})
}

func TestQuantilesAreInterpolatedAsInNumpy(t *testing.T) {
	if s := stats.Summarize([]float64{10, 1, 3, 2}); s.Mean != 4 || s.Median != 2.5 || math.Abs(s.P95-8.95) > 1e-12 {
		t.Errorf("%+v", s)
	}
}
