package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

func stretchedSeconds() []float64 {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]float64, 4000)
	for i := range values {
		values[i] = math.Round(40 * math.Pow(random.ExpFloat64(), 1/0.6))
	}
	return values
}

func TestModelsAreConditionedAsFitted(t *testing.T) {
	values := stretchedSeconds()
	for _, c := range []struct {
		options      fit.Options
		lower, upper float64
	}{
		{fit.Options{Resolution: 1}, 0, math.Inf(1)},
		{fit.Options{Resolution: 1, DropZeros: true}, 0.5, math.Inf(1)},
		{fit.Options{Resolution: 1, Min: 3, Max: 500}, 2.5, 500.5},
		{fit.Options{DropZeros: true, Max: 500}, 0, 500},
	} {
		r, err := fit.Fit(t.Context(), fit.Sample{Values: values}, c.options)
		if err != nil {
			t.Fatal(err)
		}
		at := func(model string, i int) float64 { return r.Model(model).Params[i].Value }
		stretched := distuv.Weibull{Lambda: at(fit.StretchedExponential, 0), K: at(fit.StretchedExponential, 1)}
		for name, cdf := range map[string]func(float64) float64{
			fit.StretchedExponential: stretched.CDF,
			fit.Lognormal:            distuv.LogNormal{Mu: at(fit.Lognormal, 0), Sigma: at(fit.Lognormal, 1)}.CDF,
			fit.Exponential:          distuv.Exponential{Rate: 1 / at(fit.Exponential, 0)}.CDF,
		} {
			m := r.Model(name)
			for _, x := range []float64{3.5, 40.5, 400.5} {
				want := (cdf(x) - cdf(c.lower)) / (cdf(c.upper) - cdf(c.lower))
				testenv.Close(t, name+" CDF", m.Probability(0, x), want, 1e-9)
				testenv.Close(t, name+" survival", m.Probability(x, math.Inf(1)), 1-want, 1e-8)
				testenv.Close(t, name+" quantile", m.Quantile(want), x, 1e-8)
			}
		}

		// The power law, by summing or integrating x^−alpha over the tail.
		m := r.Model(fit.PowerLaw)
		xmin := r.Tail.Xmin
		half := c.options.Resolution / 2
		alpha := m.Params[0].Value
		weight := func(from float64) (sum float64) {
			for ; half > 0 && from < min(c.upper, 1e5); from++ {
				sum += math.Pow(from, -alpha)
			}
			return sum + (math.Pow(from-half, 1-alpha)-math.Pow(c.upper, 1-alpha))/(alpha-1)
		}
		share := float64(r.Tail.N) / float64(r.N)
		for _, k := range []float64{xmin, xmin + 20} {
			testenv.Close(t, "power law", m.Probability(k-half, math.Inf(1)), share*weight(k)/weight(xmin), 1e-7)
		}
		testenv.Close(t, "power law quantile", m.Quantile(1-share*weight(xmin+20)/weight(xmin)), xmin+20-half, 1e-6)
		if !math.IsNaN(m.Probability(xmin-1, math.Inf(1))) || !math.IsNaN(m.Quantile((1-share)/2)) {
			t.Error("the power law answers below its tail")
		}
	}
}

func TestTally(t *testing.T) {
	values, counts, err := fit.Tally(
		[]float64{61, 0, 29, 30, 500, 120, 119},
		fit.Options{Resolution: 60, DropZeros: true, Max: 200},
	)
	if err != nil || !slices.Equal(values, []float64{60, 120}) || !slices.Equal(counts, []int{2, 2}) {
		t.Errorf("got %v, %v, %v", values, counts, err)
	}
	if _, _, err := fit.Tally([]float64{-1}, fit.Options{}); err == nil {
		t.Error("a negative value is accepted")
	}
}
