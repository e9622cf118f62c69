package sites

import (
	"math"
	"testing"
)

// The phases have a standard deviation of 10, and Student's t for 2 degrees of freedom is 4.303.
func TestSpreadIsThatOfOnePhase(t *testing.T) {
	w := OverPhases([]float64{100, 90, 110})
	if w.Mean != 100 || math.Abs(w.Spread-43.03) > 0.01 || w.Lowest != 90 || w.Highest != 110 {
		t.Errorf("got %+v", w)
	}
}

func TestADifferenceMustPassBothSpreads(t *testing.T) {
	before := Wait{Mean: 100, Spread: 30}
	for _, c := range []struct {
		after Wait
		want  Verdict
	}{
		{after: Wait{Mean: 150, Spread: 40}, want: Same},
		{after: Wait{Mean: 151, Spread: 40}, want: Longer},
		{after: Wait{Mean: 49, Spread: 40}, want: Shorter},
		{after: Wait{Mean: 49, Spread: 40, Jobs: 1}, want: OtherJobs},
		{after: onePhase(69, false), want: Shorter},
		{after: onePhase(0, true), want: Unknown},
		{after: onePhase(math.NaN(), false), want: Unknown},
	} {
		if got := Differ(before, c.after).Verdict; got != c.want {
			t.Errorf("%+v: got %s, want %s", c.after, got, c.want)
		}
	}
}
