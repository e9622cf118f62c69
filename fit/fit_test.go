package fit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

// expand reads "1x6 2" as six ones and a two.
func expand(text string) fit.Sample {
	var s fit.Sample
	for word := range strings.FieldsSeq(text) {
		value, times, _ := strings.Cut(word, "x")
		v, _ := strconv.ParseFloat(value, 64)
		n, _ := strconv.Atoi(times)
		s.Values = append(s.Values, slices.Repeat([]float64{v}, max(n, 1))...)
	}
	return s
}

var (
	wholeSeconds = fit.Options{Resolution: 1}
	noZeros      = fit.Options{Resolution: 1, DropZeros: true}
)

// Inputs of the kinds that break other fitters.
func TestHardInputs(t *testing.T) {
	for _, c := range []struct {
		values  string
		options fit.Options
		model   string
		want    []float64
	}{
		{"0 0 1 2 5 20 100", wholeSeconds, fit.StretchedExponential, []float64{6.3174519, 0.40809479}},
		{"0 0 1 2 5 20 100", wholeSeconds, fit.Lognormal, []float64{0.7611154, 2.450771}},
		{"0 0 1 2 5 20 100", wholeSeconds, fit.Exponential, []float64{18.353576}},
		{"1x6 2x3 3 6", noZeros, fit.StretchedExponential, []float64{1.004763, 0.81157532}},
		{"1x1000 100000", wholeSeconds, fit.Exponential, []float64{100.89827}},
		{"1x6 2 3 1000", noZeros, fit.StretchedExponential, nil},
		{"1x6 2 3 1000", noZeros, fit.Lognormal, nil},
		{"1x8 2x3 3 4 9", wholeSeconds, fit.PowerLaw, []float64{2.11043432}},
		{"0x30 1x10", wholeSeconds, fit.Lognormal, nil},
		{"0x30 1x10", wholeSeconds, fit.PowerLaw, nil},
		{"5x3 6x9", wholeSeconds, fit.StretchedExponential, nil},
		{"8 9 9 10 10 10", fit.Options{Resolution: 1, Max: 10}, fit.Exponential, nil},
		// The exponential has no memory, so its mean is the mean excess.
		{"1000000001 1000000003 1000000011", fit.Options{Min: 1e9}, fit.Exponential, []float64{5}},
	} {
		t.Run(c.values+"/"+c.model, func(t *testing.T) {
			m := mustFit(t, expand(c.values), c.options).Model(c.model)
			if len(m.Params) != len(c.want) || (m.NoFit != "") != (c.want == nil) {
				t.Fatalf("got %+v, want %v", m, c.want)
			}
			for i, p := range m.Params {
				testenv.Close(t, p.Name, p.Value, c.want[i], 1e-6)
			}
		})
	}
}

func TestOneLongGapKeepsItsLikelihood(t *testing.T) {
	r := mustFit(t, expand("1x1000 100000"), wholeSeconds)
	testenv.Close(t, "log-likelihood", r.Model(fit.Exponential).LogLik, -5619.731, 1e-7)
}

func TestBestIsEmptyWhenALimitWins(t *testing.T) {
	if r := mustFit(t, expand("1x6 2 3 1000"), noZeros); r.Best != "" || r.Verdict != nil {
		t.Errorf("best %q, verdict %+v", r.Best, r.Verdict)
	}
}

// On a range of two or three values, several models give each value its exact share.
func TestEqualLikelihoodsAreUndecided(t *testing.T) {
	twoParams := []string{fit.StretchedExponential, fit.Lognormal, fit.Gamma}
	for _, c := range []struct {
		values string
		max    float64
		models []string
	}{
		{values: "1x7 2x3", max: 2},
		{values: "1x7000 2x3000", max: 2},
		{values: "1x7 2x3", max: 2, models: []string{fit.Exponential, fit.LognormalMixture, fit.PowerLaw}},
		{values: "1x3 2x5 3x2", max: 3, models: twoParams},
		{values: "1x300 2x500 3x100", max: 3, models: twoParams},
	} {
		r := mustFit(t, expand(c.values), fit.Options{Resolution: 1, Min: 1, Max: c.max, Models: c.models})
		comparisons := []fit.Comparison{*r.Verdict}
		if r.Tail != nil {
			comparisons = append(comparisons, r.Tail.Rivals...)
		}

		for _, v := range comparisons {
			testenv.Close(t, v.Rival+" log-likelihood", r.Model(v.Rival).LogLik, r.Model(v.Model).LogLik, 1e-9)
			if v.Winner != "" || v.P != 1 {
				t.Errorf("%s: %+v", c.values, v)
			}
		}
	}
}

func TestExactValuesHaveClosedForms(t *testing.T) {
	s := fit.Sample{Values: []float64{math.Exp(1), math.Exp(4), math.Exp(2), math.Exp(5)}}
	r := mustFit(t, s, fit.Options{})
	testenv.Close(t, "mu", r.Model(fit.Lognormal).Param("mu").Value, 3, 1e-10)
	testenv.Close(t, "sigma", r.Model(fit.Lognormal).Param("sigma").Value, math.Sqrt(2.5), 1e-10)
	testenv.Close(t, "error of mu", r.Model(fit.Lognormal).Param("mu").IndependentSE, math.Sqrt(2.5/4), 1e-9)
	testenv.Close(t, "alpha", r.Tail.Param("alpha").Value, 1.5, 1e-10)
	testenv.Close(t, "error of alpha", r.Tail.Param("alpha").IndependentSE, 0.5/2, 1e-6)
}

func TestErrors(t *testing.T) {
	for want, c := range map[string]struct {
		sample  fit.Sample
		options fit.Options
	}{
		"there are none":      {expand(""), wholeSeconds},
		"only one":            {expand("4"), wholeSeconds},
		"all are equal to 7":  {expand("7x9"), wholeSeconds},
		"all are equal to 3":  {expand("0 0 3 3"), noZeros},
		"exact 0":             {expand("0 1.5 2"), fit.Options{}},
		"value 2, -1, is out": {expand("1 -1"), wholeSeconds},
		"value 1, NaN":        {expand("NaN 1"), wholeSeconds},
		"1e+300, is out":      {expand("1 1e300"), fit.Options{}},
		"times the resolutio": {expand("1 1e20"), wholeSeconds},
		"above the maximum":   {expand("1 2"), fit.Options{Min: 3, Max: 2}},
		"must be 0, or":       {expand("1 2"), fit.Options{Resolution: -1}},
		"unknown model":       {expand("1 2"), fit.Options{Models: []string{"normal"}}},
		"but 1 times":         {fit.Sample{Values: []float64{1, 2}, Times: []float64{1}}, wholeSeconds},
	} {
		if _, err := fit.Fit(t.Context(), c.sample, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fit.Fit(ctx, expand("1 2 9"), wholeSeconds); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

// simulate draws n stretched-exponential gaps, rounded to whole seconds.
func simulate(random *rand.Rand, n int, x0, beta float64) fit.Sample {
	var s fit.Sample
	var now float64
	for range n {
		gap := math.Round(x0 * math.Pow(random.ExpFloat64(), 1/beta))
		s.Values = append(s.Values, gap)
		s.Times = append(s.Times, now)
		now += gap
	}
	return s
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const repeats = 400
	covered := 0
	for range repeats {
		r := mustFit(
			t,
			simulate(random, 2000, 524, 0.57),
			fit.Options{Resolution: 1, Models: []string{fit.StretchedExponential}},
		)
		if beta := r.Models[0].Param("beta"); beta.Low < 0.57 && 0.57 < beta.High {
			covered++
		}
	}
	testenv.Close(t, "coverage", float64(covered)/repeats, 0.95, 0.035)
}

func TestPoissonArrivalsAreCalledExponential(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	named := map[string]int{}
	for range 100 {
		named[mustFit(t, simulate(random, 3000, 600, 1), wholeSeconds).Verdict.Winner]++
	}
	// AIC prefers the needless parameter 16% of the time, and the test then lets 10% through.
	if named[fit.Exponential] < 75 || named[fit.StretchedExponential] > 18 || named[fit.Lognormal] > 0 {
		t.Errorf("winners: %v", named)
	}
}

func TestBlocksAndWarnings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	sorted := simulate(random, 500, 100, 0.6).Values
	slices.Sort(sorted)
	batches := simulate(random, 3000, 2000, 1.5)
	for i := range 300 {
		batches.Values[10*i] = 0
	}
	minutes := simulate(rand.New(rand.NewPCG(7, 8)), 3000, 500, 1)
	for i := range minutes.Values[10:] {
		minutes.Values[i] *= 60
	}
	for _, c := range []struct {
		sample fit.Sample
		want   string
	}{
		{minutes, "day [coarse]"},
		{simulate(random, 3000, 5000, 0.8), "week []"},
		{simulate(random, 3000, 500, 0.8), "day []"},
		{simulate(random, 3000, 50, 0.8), "run [few-blocks]"},
		{simulate(random, 15, 50, 0.8), "value [few-values]"},
		{simulate(random, 3000, 1, 0.5), "run [few-blocks many-zeros]"},
		{fit.Sample{Values: sorted}, "value [sorted]"},
		{batches, "day [excess-zeros]"},
		{expand("1.2 7 3"), "value [rounded few-values]"},
	} {
		r := mustFit(t, c.sample, wholeSeconds)
		var kinds []string
		for _, w := range r.Warnings {
			kinds = append(kinds, w.Kind)
		}
		if got := fmt.Sprint(r.Blocks.Kind, " ", kinds); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAlphaStaysAboveOne(t *testing.T) {
	for _, replicates := range []int{0, 50} {
		r := mustFit(t, expand("1 5 900"), fit.Options{Resolution: 1, Bootstrap: replicates})
		if alpha := r.Tail.Param("alpha"); alpha.Low != 1 || alpha.Value <= 1 {
			t.Errorf("%d replicates: %+v", replicates, alpha)
		}
	}
}

func TestAModelThatWasNotFitted(t *testing.T) {
	m := mustFit(t, expand("1 5 900"), wholeSeconds).Model(fit.Gamma)
	if m.Param("shape") != nil || !math.IsNaN(m.Probability(0, 1)) || !math.IsNaN(m.Quantile(0.5)) {
		t.Error("it has numbers")
	}
}

func Example() {
	gaps := fit.Sample{Values: []float64{0, 0, 1, 2, 5, 20, 100}}
	result, err := fit.Fit(context.Background(), gaps, fit.Options{Resolution: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("beta = %.3f\n", result.Model(fit.StretchedExponential).Param("beta").Value)
	fmt.Println("best:", result.Best, "but decided:", result.Verdict.Winner != "")
	// Output:
	// beta = 0.408
	// best: stretched-exponential but decided: false
}
