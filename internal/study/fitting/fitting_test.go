package fitting

import (
	"math"
	"slices"
	"testing"

	"tracekit/fit"
	"tracekit/logstat"
)

func withBeta(value, low, high float64) Fit {
	beta := fit.Param{Name: "beta", Value: value, Low: low, High: high}
	model := fit.Model{Name: fit.StretchedExponential, Params: []fit.Param{beta}}
	return Fit{Result: &fit.Result{Models: []fit.Model{model}}}
}

func TestResolutionOfPlainNumbers(t *testing.T) {
	for _, c := range []struct {
		request Request
		values  []float64
		want    float64
	}{
		{values: []float64{1, 2, 7}, want: 1},
		{values: []float64{1, 2.5, 7}, want: 0},
		{request: Request{HasResolution: true}, values: []float64{1, 2, 7}, want: 0},
	} {
		if got := c.request.SampleOfValues(c.values).Resolution; got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestLevelsFallAsBetaRises(t *testing.T) {
	levels, ok := withBeta(0.9, 0.5, 1.2).Levels(logstat.Gap)
	if !ok || levels.Low != 0 || levels.Value <= 0 || levels.High <= levels.Value {
		t.Errorf("got %+v, %v", levels, ok)
	}
	if levels, ok := withBeta(1.1, 1, 1.2).Levels(logstat.Gap); ok || !math.IsNaN(levels.Value) {
		t.Errorf("a β above 1 gives %+v", levels)
	}
	if levels, ok := withBeta(0.5, 0.4, 0.6).Levels(logstat.Run); ok {
		t.Errorf("run times give %+v", levels)
	}
}

func TestTallyCountsOnlyClearWins(t *testing.T) {
	won := func(best, winner string) Fit {
		return Fit{Result: &fit.Result{Best: best, Verdict: &fit.Comparison{Winner: winner}}}
	}
	wins, undecided := Tally([]Fit{
		won(fit.StretchedExponential, fit.StretchedExponential),
		won(fit.StretchedExponential, ""),
		won(fit.Lognormal, fit.Lognormal),
		won(fit.Lognormal, fit.Lognormal),
		won("", ""),
	})
	want := []Wins{{Model: fit.Lognormal, Samples: 2}, {Model: fit.StretchedExponential, Samples: 1}}
	if !slices.Equal(wins, want) || undecided != 2 {
		t.Errorf("got %v and %d undecided", wins, undecided)
	}
}

func TestRangeOfBetaTakesTheBusiestUsersButAllMonths(t *testing.T) {
	groups := []Group{{Name: "no fit"}}
	for i := range MostCompared + 1 {
		groups = append(groups, Group{Fit: withBeta(float64(i+1), 0, 0), Name: string(rune('a' + i))})
	}
	groups = append(groups, Group{Fit: withBeta(0.1, 0, 0), Name: "unknown", Unknown: true})

	for by, highest := range map[string]string{"user": "l", "month": "m"} {
		r := RangeOfBeta(groups, by)
		if r.Lowest.Name != "a" || r.Highest.Name != highest || r.Busiest != (by == "user") {
			t.Errorf("by %s: from %s to %s, busiest %v", by, r.Lowest.Name, r.Highest.Name, r.Busiest)
		}
	}
}
