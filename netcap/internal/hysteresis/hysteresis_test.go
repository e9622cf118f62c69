package hysteresis_test

import (
	"math"
	"testing"

	"tracekit/netcap/internal/hysteresis"
)

func TestStates(t *testing.T) {
	// Upper case is busy. A is a clear window, B a doubtful one, C has no probability, and ? no verdict.
	chances := map[rune]float64{'a': 0.01, 'A': 0.99, 'b': 0.48, 'B': 0.52, 'c': math.NaN(), 'C': math.NaN()}
	for windows, want := range map[string]string{
		"aaAAAaaa":     "___###__",
		"aAaAaAaAaA":   "__________",
		"AaAaAaAaAa":   "##########",
		"bBBbBBBbbBBB": "____________",
		"bBBBBBBb":     "_____###",
		"cCcCCCcc":     "____###_",
		"?a?a??A":      "?____?#",
	} {
		var s hysteresis.State
		got := ""
		for _, w := range windows {
			if w == '?' {
				s.ObserveUnknown(true)
			} else {
				s.Observe(w < 'a', chances[w], true)
			}
			switch {
			case !s.Known():
				got += "?"
			case s.Busy():
				got += "#"
			default:
				got += "_"
			}
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", windows, got, want)
		}
	}
}

func TestConfidenceFallsBeforeAChange(t *testing.T) {
	var s hysteresis.State
	if !math.IsNaN(s.Confidence()) {
		t.Errorf("an unknown state has confidence %g", s.Confidence())
	}
	for _, step := range [][2]float64{{0, 1}, {1, 0.5}, {1, 0.75}, {1, 0.875}} {
		s.Observe(step[0] > 0.5, step[0], true)
		if s.Confidence() != step[1] {
			t.Errorf("got %g, want %g", s.Confidence(), step[1])
		}
	}
}
