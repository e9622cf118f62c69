package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
	"tracekit/logstat"
)

func twoLognormals(random *rand.Rand, p []float64) func(float64) float64 {
	return func(float64) float64 {
		if random.Float64() < p[0] {
			return math.Exp(p[1] + p[2]*random.NormFloat64())
		}
		return math.Exp(p[3] + p[4]*random.NormFloat64())
	}
}

func TestKnownParametersAreRecovered(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for _, truth := range [][]float64{
		{0.3, 2, 0.8, 6, 1.2},     // two humps
		{0.6, -0.5, 1, 5, 2},      // a third of the gaps 0
		{0.05, 4.1, 0.15, 5, 2},   // a spike
		{0.5, 4.5, 2.2, 4.8, 0.7}, // a core in a halo
		{0.15, 3000}, {0.5, 4}, {40, 2},
	} {
		model := fit.LognormalMixture
		gap := twoLognormals(random, truth)
		if len(truth) == 2 {
			model = fit.Gamma
			gap = func(float64) float64 { return distuv.Gamma{Alpha: truth[0], Beta: 1 / truth[1], Src: random}.Rand() }
		}
		r := mustFit(
			t,
			stamped(random, 50_000, gap),
			fit.Options{Resolution: 1, Floored: true, Models: []string{fit.Lognormal, fit.Exponential, model}},
		)
		m := r.Model(model)
		if len(m.Params) != len(truth) || r.Best != model || r.Verdict.Winner != model {
			t.Fatalf("for %v: %+v, %+v", truth, m, r.Verdict)
		}
		for i, p := range m.Params {
			t.Logf("%s = %.4f for %v", p.Name, p.Value, truth[i])
			if !(math.Abs(p.Value-truth[i]) < 3.5*p.IndependentSE && p.IndependentSE < 0.03*max(1, truth[i])) {
				t.Errorf("for %v: %+v", truth, p)
			}
			testenv.Close(t, "block error of "+p.Name, p.SE, p.IndependentSE, 0.5)
		}
	}
}

func TestMixtureWinsOnRealLogs(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "fit-errors.tsv") {
		gaps := logstat.SampleOf(testenv.Log(t, row["log"]), logstat.Gap).Sample
		r := mustFit(
			t,
			gaps,
			fit.Options{Resolution: 1, Models: []string{fit.StretchedExponential, fit.Lognormal, fit.LognormalMixture}},
		)
		m := r.Model(fit.LognormalMixture)
		if r.Best != m.Name || min(m.Param("sigma1").Value, m.Param("sigma2").Value) < 0.1 {
			t.Errorf("%s: the best is %q, and the mixture %+v", row["log"], r.Best, m)
		}
	}
}

func TestAMixtureThatRunsOffHasNoFit(t *testing.T) {
	gaps := logstat.SampleOf(testenv.Log(t, "METACENTRUM"), logstat.Gap).Sample
	r := mustFit(t, gaps, fit.Options{Resolution: 1, DropZeros: true, Models: []string{fit.LognormalMixture}})
	if r.Models[0].Params != nil || r.Best != "" {
		t.Errorf("%+v", r.Models[0])
	}
}

func TestOneLognormalIsNotCalledAMixture(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	logs, called := size(30, 500), 0
	for range logs {
		s := stamped(random, 500, func(float64) float64 { return math.Exp(3 + 1.2*random.NormFloat64()) })
		r := mustFit(t, s, fit.Options{Resolution: 1, Models: []string{fit.Lognormal, fit.LognormalMixture}})
		if r.Verdict != nil && r.Verdict.Winner == fit.LognormalMixture {
			called++
		}
		if r.Model(fit.LognormalMixture).LogLik < r.Model(fit.Lognormal).LogLik {
			t.Errorf("the mixture is below its special case: %+v", r.Models)
		}
	}
	t.Logf("%d of %d", called, logs)
	if called > logs/10 {
		t.Error("the test calls too many a mixture")
	}
}

func TestASpikeOfZerosIsHeld(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	s := stamped(random, 5000, twoLognormals(random, []float64{0.3, -50, 1, 5, 1}))
	for _, floored := range []bool{false, true} {
		r := mustFit(t, s, only(fit.LognormalMixture, floored, 0))
		m := r.Models[0]
		if m.Params == nil || m.Param("sigma1").Value != 0.1 || !math.IsNaN(m.Param("mu1").SE) ||
			!slices.ContainsFunc(r.Warnings, func(w fit.Warning) bool { return w.Kind == "narrow-component" }) {
			t.Fatalf("%+v, %v", m, r.Warnings)
		}
		testenv.Close(t, "weight", m.Param("weight").Value, float64(r.Zeros)/5000, 1e-4)
		testenv.Close(t, "its error", m.Param("weight").IndependentSE, math.Sqrt(0.3*0.7/5000), 0.03)
	}
}

func TestGammaLimits(t *testing.T) {
	for _, c := range []struct {
		values  string
		options fit.Options
		want    string
	}{
		{"1x60 2x9 3 50 1000", noZeros, "its shape tends to 0"},
		{"1 2x2 3x3 4x3 5x4 6x9 7x12", fit.Options{Resolution: 1, Max: 7}, "it diverges toward a power law"},
		{"5x3 6x9", wholeSeconds, "two neighbouring values cannot determine two parameters"},
	} {
		c.options.Models = []string{fit.Gamma}
		if m := mustFit(t, expand(c.values), c.options).Models[0]; m.NoFit != c.want {
			t.Errorf("%s: %+v", c.values, m)
		}
	}
}

// lawOf gives a model's CDF straight from its definition.
func lawOf(model string, p []float64) func(float64) float64 {
	switch model {
	case fit.StretchedExponential:
		return distuv.Weibull{Lambda: p[0], K: p[1]}.CDF
	case fit.Gamma:
		return distuv.Gamma{Alpha: p[0], Beta: 1 / p[1]}.CDF
	}
	return func(x float64) float64 {
		first := distuv.LogNormal{Mu: p[1], Sigma: p[2]}
		second := distuv.LogNormal{Mu: p[3], Sigma: p[4]}
		return p[0]*first.CDF(x) + (1-p[0])*second.CDF(x)
	}
}

// recordedCDF is P(K ≤ k).
func recordedCDF(cdf func(float64) float64, k float64, floored bool) float64 {
	switch {
	case k < 0:
		return 0
	case math.IsInf(k, 1):
		return 1
	case floored: // the mean of the CDF from k to k + 1, at k + u⁴
		integrand := func(u float64) float64 { return 4 * u * u * u * cdf(k+u*u*u*u) }
		return quad.Fixed(integrand, 0, 1, 30, quad.Legendre{}, 0)
	}
	return cdf(k + 0.5)
}

func TestLikelihoodsMatchTheirDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	s := stamped(
		random,
		3000,
		func(float64) float64 { return min(twoLognormals(random, []float64{0.4, 0.5, 0.6, 2.5, 0.5})(0), 40) },
	)
	for _, o := range []fit.Options{
		{},
		{Floored: true},
		{Min: 1, Max: 25},
		{Floored: true, Min: 1},
		{Floored: true, Max: 25},
	} {
		o.Resolution = 1
		o.Models = []string{fit.StretchedExponential, fit.Gamma, fit.LognormalMixture}
		values, counts, _ := fit.Tally(s.Values, o)
		top := math.Inf(1)
		if o.Max > 0 {
			top = o.Max
		}
		r := mustFit(t, s, o)
		for _, m := range r.Models {
			var ks float64
			logLik := func(p []float64) (sum float64) {
				upTo := func(k float64) float64 { return recordedCDF(lawOf(m.Name, p), k, o.Floored) }
				base, seen := upTo(o.Min-1), 0.0
				whole := upTo(top) - base
				ks = 0
				for i, k := range values {
					before := (upTo(k-1) - base) / whole
					after := (upTo(k) - base) / whole
					sum += float64(counts[i]) * math.Log(after-before)
					ks = max(ks, math.Abs(before-seen), math.Abs(after-seen-float64(counts[i])/float64(r.N)))
					seen += float64(counts[i]) / float64(r.N)
				}
				return sum
			}
			var ours []float64
			for _, p := range m.Params {
				ours = append(ours, p.Value)
			}
			testenv.Close(t, m.Name+" log-likelihood", m.LogLik, logLik(ours), 1e-8)
			testenv.Close(t, m.Name+" KS", m.KS, ks, 1e-5)
			testenv.Close(
				t,
				m.Name+" probability",
				m.Probability(2.5, 3.5),
				m.Probability(0, 3.5)-m.Probability(0, 2.5),
				1e-6,
			)

			// The curvature there gives the errors, and no small step leads higher.
			covariance := covarianceOf(logLik, ours, m.Params)
			for i, p := range m.Params {
				testenv.Close(t, m.Name+" error of "+p.Name, p.IndependentSE, math.Sqrt(covariance.At(i, i)), 5e-3)
				for _, step := range []float64{-1e-3, 1e-3} {
					moved := slices.Clone(ours)
					moved[i] += step * p.IndependentSE
					if logLik(moved) > logLik(ours) {
						t.Errorf("%+v: %s is not at its maximum", o, p.Name)
					}
				}
			}
		}
	}
}

func TestWildSamplesGiveNumbersForAllModels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, o := wildSample(t)
		o.Models = []string{fit.Exponential, fit.Gamma, fit.LognormalMixture}
		o.Floored = o.Resolution > 0 && rapid.Bool().Draw(t, "floored")
		r, err := fit.Fit(t.Context(), s, o)
		if err != nil {
			t.Skip(err)
		}
		for _, m := range r.Models {
			if math.IsNaN(m.LogLik) || math.IsInf(m.LogLik, 0) || o.Resolution > 0 && m.LogLik > 0 ||
				m.Params != nil && !(m.KS >= 0 && m.KS <= 1+1e-6) {
				t.Fatalf("%+v", m)
			}
			for _, p := range m.Params {
				if math.IsInf(p.Value, 0) || math.IsNaN(p.Value) || p.Low > p.Value || p.Value > p.High {
					t.Fatalf("%s: %+v", m.Name, p)
				}
			}
		}

		gamma, exp := r.Model(fit.Gamma), r.Model(fit.Exponential)
		if gamma.Params != nil && gamma.LogLik < exp.LogLik-1e-4*float64(r.N) {
			t.Fatalf("the gamma, %+v, is below its special case, %+v", gamma, exp)
		}
	})
}

// covarianceOf returns the inverse of the negated Hessian of f at x, by differences.
func covarianceOf(f func([]float64) float64, x []float64, params []fit.Param) *mat.Dense {
	m := mat.NewDense(len(x), len(x), nil)
	for i := range x {
		for k := range x {
			di := params[i].IndependentSE / 50
			dk := params[k].IndependentSE / 50
			at := func(a, b float64) float64 {
				moved := slices.Clone(x)
				moved[i] += a * di
				moved[k] += b * dk
				return f(moved)
			}
			m.Set(i, k, (at(1, -1)+at(-1, 1)-at(1, 1)-at(-1, -1))/(4*di*dk))
		}
	}
	_ = m.Inverse(m) // if it is singular, the errors will not match
	return m
}
