package synth

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

func TestMixtureQuantileInvertsItsCDF(t *testing.T) {
	for _, m := range []mixture{
		{0.3, distuv.LogNormal{Mu: 2, Sigma: 0.8}, distuv.LogNormal{Mu: 6, Sigma: 1.2}},
		{0.4, distuv.LogNormal{Mu: -20, Sigma: 0.1}, distuv.LogNormal{Mu: 5, Sigma: 0.1}},
		{0.99, distuv.LogNormal{Mu: 1, Sigma: 4}, distuv.LogNormal{Mu: 1, Sigma: 0.1}},
	} {
		for _, p := range []float64{1e-12, 0.001, 0.29, 0.3, 0.39999, 0.40001, 0.5, 0.7, 0.995, 1 - 1e-9} {
			x := m.Quantile(p)
			got := m.weight*m.first.CDF(x) + (1-m.weight)*m.second.CDF(x)
			if !(math.Abs(got-p) < 1e-6*min(p, 1-p)+1e-15) {
				t.Errorf("%v: the CDF at the quantile of %v is %v", m, p, got)
			}
		}
	}
}

func TestMixtureMeanAndWeight(t *testing.T) {
	g := Gaps{
		Model:  fit.LognormalMixture,
		Params: map[string]float64{"weight": 0.25, "mu1": 0, "sigma1": 1, "mu2": 3, "sigma2": 2},
	}
	testenv.Close(t, "mean", g.Mean(), 0.25*math.Exp(0.5)+0.75*math.Exp(5), 1e-12)
	g.Params["weight"] = 1.5
	if _, err := g.WithMean(1); err == nil {
		t.Error("a weight above 1 is accepted")
	}
}

func TestGammaQuantileInvertsItsCDF(t *testing.T) {
	for _, shape := range []float64{0.05, 0.4, 1, 7, 5000} {
		for _, p := range []float64{1e-9, 0.01, 0.3, 0.5, 0.8, 0.999, 1 - 1e-7} {
			x := gamma{shape: shape, scale: 4}.Quantile(p)
			law := distuv.Gamma{Alpha: shape, Beta: 0.25}
			testenv.Close(t, "CDF", law.CDF(x), p, 1e-9)
			testenv.Close(t, "survival", law.Survival(x), 1-p, 1e-7)
		}
	}
}
