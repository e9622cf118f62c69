package stats_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"tracekit/internal/stats"
)

func TestSummaryEqualsThatOfTheSortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 400).Draw(t, "n")
		whole := rapid.Map(rapid.IntRange(0, 50), func(k int) float64 { return float64(k) })
		values := rapid.SliceOfN(whole, n, n).Draw(t, "values")

		sorted := slices.Sorted(slices.Values(values))
		want := stats.Summary{
			N:      n,
			Mean:   stat.Mean(sorted, nil),
			Min:    sorted[0],
			Median: (sorted[(n-1)/2] + sorted[n/2]) / 2,
			P95:    stats.Quantile(sorted, 0.95),
			Max:    sorted[n-1],
		}
		if got := stats.Summarize(values); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestALongSequenceIsNotCopied(t *testing.T) {
	const n = 1 << 20
	values := func(yield func(float64) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for range n {
			if !yield(random.ExpFloat64()) {
				return
			}
		}
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	stats.SummarizeSeq(n, values)
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 2*n {
		t.Errorf("%d values take %d bytes", n, bytes)
	}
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
