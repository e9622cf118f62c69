package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/stats"
)

func TestSummaryEqualsThatOfTheSortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// With 20k + 1 values, both quantiles fall on one of them.
		k := rapid.IntRange(0, 20).Draw(t, "k")
		values := rapid.SliceOfN(
			rapid.Map(rapid.IntRange(0, 50), func(n int) float64 { return float64(n) }),
			20*k+1,
			20*k+1,
		).Draw(
			t,
			"values",
		)
		sorted := slices.Sorted(slices.Values(values))
		s := stats.Summarize(values)
		if s.Min != sorted[0] || s.Median != sorted[10*k] || math.Abs(s.P95-sorted[19*k]) > 1e-9 ||
			s.Max != sorted[20*k] {
			t.Fatalf("%+v of %v", s, sorted)
		}
	})
}

func TestQuantilesAreInterpolatedAsInNumpy(t *testing.T) {
	if s := stats.Summarize([]float64{10, 1, 3, 2}); s.Mean != 4 || s.Median != 2.5 || math.Abs(s.P95-8.95) > 1e-12 {
		t.Errorf("%+v", s)
	}
}

func TestASequenceIsSummarizedLikeItsList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 100, 1 << 19, 590_002} {
		for name, draw := range map[string]func(i int) float64{
			"distinct":         func(int) float64 { return random.ExpFloat64() },
			"half are zero":    func(int) float64 { return max(0, random.NormFloat64()) },
			"few values":       func(int) float64 { return float64(random.IntN(20)) },
			"equal":            func(int) float64 { return 3 },
			"falling":          func(i int) float64 { return float64(-i) },
			"in step, smaller": func(i int) float64 { return float64(i%8) + random.Float64() },
			"in step, larger":  func(i int) float64 { return -float64(i%8) - random.Float64() },
		} {
			values := make([]float64, n)
			for i := range values {
				values[i] = draw(i)
			}
			if got, want := stats.SummarizeSeq(n, slices.Values(values)), stats.Summarize(values); got != want {
				t.Errorf("%d, %s: got %+v, want %+v", n, name, got, want)
			}
		}
	}
}
