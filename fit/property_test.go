package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/optimize"
	"pgregory.net/rapid"

	"tracekit/fit"
)

// plainCDF gives each model's CDF and survival function straight from its
// definition. Positive parameters come as logarithms.
var plainCDF = map[string]func(p []float64, x float64) (below, above float64){
	fit.StretchedExponential: func(p []float64, x float64) (float64, float64) {
		hazard := math.Exp(math.Exp(p[1]) * (math.Log(x) - p[0]))
		return -math.Expm1(-hazard), math.Exp(-hazard)
	},
	fit.Lognormal: func(p []float64, x float64) (float64, float64) {
		z := (math.Log(x) - p[0]) / math.Exp(p[1]) / math.Sqrt2
		return math.Erfc(-z) / 2, math.Erfc(z) / 2
	},
	fit.Exponential: func(p []float64, x float64) (float64, float64) {
		return -math.Expm1(-x / math.Exp(p[0])), math.Exp(-x / math.Exp(p[0]))
	},
}

// plainLogLik is the interval likelihood, value by value. It is −Inf where plain
// arithmetic cannot be trusted.
func plainLogLik(model string, p, values []float64, lower, upper float64) float64 {
	mass := func(lo, hi float64) float64 {
		belowLo, aboveLo := plainCDF[model](p, lo)
		belowHi, aboveHi := plainCDF[model](p, hi)
		m := min(belowHi, aboveLo)
		if belowHi < aboveLo {
			m -= belowLo
		} else {
			m -= aboveHi
		}
		if !(m > 1e-280 && m > 1e-8*min(belowHi, aboveLo)) {
			return math.NaN()
		}
		return math.Log(m)
	}
	var sum float64
	for _, v := range values {
		sum += mass(max(0, v-0.5), v+0.5) - mass(lower, upper)
	}
	if math.IsNaN(sum) {
		return math.Inf(-1)
	}
	return sum
}

func TestNoSearchFindsAHigherLikelihood(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := fit.Options{
			Resolution: 1,
			Min:        rapid.SampledFrom([]float64{0, 0, 1, 7}).Draw(t, "min"),
			Max:        rapid.SampledFrom([]float64{0, 0, 30, 5000}).Draw(t, "max"),
		}
		lower := max(0, o.Min-0.5)
		upper := math.Inf(1)
		if o.Max > 0 {
			upper = o.Max + 0.5
		}
		var values []float64
		for _, v := range rapid.SliceOfN(rapid.IntRange(int(o.Min), int(min(upper, 1e5))), 2, 25).Draw(t, "values") {
			values = append(values, float64(v))
		}
		if slices.Min(values) == slices.Max(values) {
			t.Skip("all equal")
		}
		r, err := fit.Fit(t.Context(), fit.Sample{Values: values}, o)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range r.Models {
			logLik := func(p []float64) float64 { return plainLogLik(m.Name, p, values, lower, upper) }
			var ours []float64
			for _, p := range m.Params {
				ours = append(ours, math.Log(p.Value))
				if p.Name == "mu" {
					ours[0] = p.Value
				}
			}
			if ours != nil && !math.IsInf(logLik(ours), 0) && math.Abs(logLik(ours)-m.LogLik) > 1e-5 {
				t.Fatalf("%+v: the plain log-likelihood is %v", m, logLik(ours))
			}
			start := []float64{math.Log(slices.Max(values)), 0}
			if m.Name == fit.Exponential {
				start = start[:1]
			}
			found, _ := optimize.Minimize(
				optimize.Problem{Func: func(p []float64) float64 { return min(-logLik(p), 1e300) }},
				start,
				&optimize.Settings{FuncEvaluations: 1500},
				&optimize.NelderMead{},
			)
			if -found.F > m.LogLik+1e-4 {
				t.Fatalf("%+v: Nelder–Mead reaches %v at %v", m, -found.F, found.X)
			}
		}
	})
}

func wildSample(t *rapid.T) (fit.Sample, fit.Options) {
	var s fit.Sample
	base := rapid.SampledFrom([]float64{0, 0, 1e6, 1e9}).Draw(t, "base")
	for range rapid.IntRange(2, 6).Draw(t, "distinct") {
		v := base + math.Round(math.Pow(10, rapid.Float64Range(-1, 13).Draw(t, "exponent")))
		s.Values = append(
			s.Values,
			slices.Repeat([]float64{v}, rapid.SampledFrom([]int{1, 2, 60, 5000}).Draw(t, "copies"))...)
	}
	o := fit.Options{
		Resolution: rapid.SampledFrom([]float64{0, 1}).Draw(t, "resolution"),
		DropZeros:  rapid.Bool().Draw(t, "drop"),
	}
	if rapid.Bool().Draw(t, "min") {
		o.Min = slices.Min(s.Values)
	}
	if rapid.Bool().Draw(t, "max") {
		o.Max = slices.Max(s.Values)
	}
	return s, o
}

func TestWildSamplesGiveNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, o := wildSample(t)
		before := slices.Clone(s.Values)
		r, err := fit.Fit(t.Context(), s, o)
		if err != nil {
			t.Skip(err)
		}
		if !slices.Equal(before, s.Values) {
			t.Fatal("the sample was changed")
		}
		for _, m := range append(r.Models, r.Tail.Model) {
			if m.Params == nil && m.Name == fit.PowerLaw {
				continue
			}
			if math.IsNaN(m.LogLik) || math.IsInf(m.LogLik, 0) || o.Resolution > 0 && m.LogLik > 0 ||
				m.Params != nil && !(m.KS >= 0 && m.KS <= 1+1e-6) {
				t.Fatalf("%+v", m)
			}
			for _, p := range m.Params {
				if math.IsInf(p.Value, 0) || !(p.Low <= p.Value && p.Value <= p.High) {
					t.Fatalf("%s: %+v", m.Name, p)
				}
			}
		}

		se, exp := r.Model(fit.StretchedExponential), r.Model(fit.Exponential)
		if se.LogLik < exp.LogLik-1e-4*float64(r.N) {
			t.Fatalf("the stretched exponential, %+v, is below its special case, %+v", se, exp)
		}
	})
}

// plainTail fits a discrete power law from xmin by golden section, and measures
// its KS distance at every value.
func plainTail(tail []float64, end float64) (alpha, ks float64) {
	weight := func(alpha, from float64) float64 {
		if math.IsInf(end, 1) {
			return mathext.Zeta(alpha, from)
		}
		var sum float64
		for k := from; k <= end; k++ {
			sum += math.Pow(k, -alpha)
		}
		return sum
	}
	var meanLog float64
	for _, v := range tail {
		meanLog += math.Log(v) / float64(len(tail))
	}
	cost := func(alpha float64) float64 { return alpha*meanLog + math.Log(weight(alpha, tail[0])) }
	lo, hi := 0.0, 30.0
	if math.IsInf(end, 1) {
		lo = 1
	}
	for hi-lo > 1e-8 {
		if a, b := hi-(hi-lo)/math.Phi, lo+(hi-lo)/math.Phi; cost(a) < cost(b) {
			hi = b
		} else {
			lo = a
		}
	}
	for _, v := range slices.Compact(slices.Clone(tail)) {
		for _, k := range []float64{v, v + 1} {
			below, _ := slices.BinarySearch(tail, k)
			ks = max(ks, math.Abs(1-weight(lo, k)/weight(lo, tail[0])-float64(below)/float64(len(tail))))
		}
	}
	return lo, ks
}

func TestScanEqualsTryingEveryXmin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		o := fit.Options{
			Resolution: 1,
			Max:        rapid.SampledFrom([]float64{0, 0, 150}).Draw(t, "max"),
			Models:     []string{fit.PowerLaw},
		}
		end := math.Inf(1)
		if o.Max > 0 {
			end = o.Max
		}
		values := make([]float64, rapid.IntRange(30, 400).Draw(t, "n"))
		for i := range values {
			values[i] = math.Ceil(math.Exp(2 + 1.3*random.NormFloat64()))
		}
		r, err := fit.Fit(t.Context(), fit.Sample{Values: values}, o)
		if err != nil {
			t.Fatal(err)
		}
		values = slices.DeleteFunc(values, func(v float64) bool { return v > end })
		slices.Sort(values)
		var xmin, alpha float64
		least := math.Inf(1)
		for i, v := range values {
			if i == 0 || v != values[i-1] && len(values)-i >= 50 {
				if a, ks := plainTail(values[i:], end); ks < least {
					xmin = v
					alpha = a
					least = ks
				}
			}
		}
		if r.Tail.Xmin != xmin || math.Abs(r.Tail.Params[0].Value-alpha) > 1e-5 || math.Abs(r.Tail.KS-least) > 1e-6 {
			t.Fatalf("got %+v, want xmin %v, alpha %v, KS %v", r.Tail, xmin, alpha, least)
		}
	})
}
