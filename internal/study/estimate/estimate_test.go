package estimate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"tracekit/internal/study/estimate"
)

func TestASpreadHoldsAnotherValueAsOftenAsItSays(t *testing.T) {
	const trials = 4000
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func() float64 { return math.Exp(2 * random.NormFloat64()) }
	for n, want := range map[int]float64{8: 7.0 / 9, 39: 0.95, 199: 0.95} {
		held := 0.0
		for range trials {
			values := make([]float64, n)
			for i := range values {
				values[i] = skewed()
			}
			if e, next := estimate.Spread(values), skewed(); e.Low > 0 && e.Low <= next && next <= e.High {
				held++
			}
		}
		if estimate.Coverage(n) != want || math.Abs(held/trials-want) > 0.02 {
			t.Errorf("%d values hold %.3f, and claim %.3f; want %.3f", n, held/trials, estimate.Coverage(n), want)
		}
	}
}

func TestAnIntervalIsCutAtZero(t *testing.T) {
	// The standard error is 4, and t with one degree of freedom is 12.706.
	e := estimate.Of([]float64{1, 9}).NotNegative()
	if e.Mean != 5 || e.Low != 0 || math.Abs(e.High-55.82) > 0.01 || !math.IsNaN(e.Margin) {
		t.Errorf("got %+v", e)
	}
}
