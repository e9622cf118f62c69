package netcap

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func drawExamples(t *rapid.T) []example {
	examples := make([]example, rapid.IntRange(2, 40).Draw(t, "examples"))
	for i := range examples {
		f := new(Features)
		for _, each := range features {
			*each.field(f) = float64(rapid.IntRange(1, 12).Draw(t, each.name))
		}
		examples[i] = example{Features: f, busy: i == 0 || i > 1 && rapid.Bool().Draw(t, "busy")}
	}
	return examples
}

func TestNoThresholdMakesFewerErrors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		examples := drawExamples(t)
		errors := func(threshold float64) (n int) {
			for _, e := range examples {
				if e.busy != (e.Energy >= threshold) {
					n++
				}
			}
			return n
		}
		r, err := learn(Energy, UDP, 8, examples)
		if err != nil {
			t.Fatal(err)
		}
		for other := 0.5; other < 13; other++ {
			if errors(other) < errors(r.Threshold) {
				t.Fatalf("%g makes %d errors, and %g only %d", r.Threshold, errors(r.Threshold), other, errors(other))
			}
		}
	})
}

func TestNoWeightsAreLikelier(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		examples := drawExamples(t)
		r, err := learn(Profile, ICMP, 8, examples)
		if err != nil {
			t.Fatal(err)
		}
		penalised := func() (sum float64) {
			for _, e := range examples {
				p := r.judge(e.Features).Busy
				if !e.busy {
					p = 1 - p
				}
				sum += math.Log(p)
			}
			for _, term := range r.Terms {
				sum -= ridge * term.Weight * term.Weight / 2
			}
			return sum
		}
		best, weight := penalised(), &r.Intercept
		if i := rapid.IntRange(-1, len(r.Terms)-1).Draw(t, "term"); i >= 0 {
			weight = &r.Terms[i].Weight
		}
		*weight += rapid.SampledFrom([]float64{-1e-3, 1e-3}).Draw(t, "change")
		if !(penalised() < best) {
			t.Fatalf("a change raises the likelihood from %g to %g", best, penalised())
		}
	})
}
