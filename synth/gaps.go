package synth

import (
	"fmt"
	"maps"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/fit"
)

// Gaps is a law for the gaps between submits, in seconds. The model and its
// parameters have the names that package fit gives them.
type Gaps struct {
	Model  string
	Params map[string]float64
}

// law is what drawing needs of a distribution.
type law interface {
	Quantile(p float64) float64
	Mean() float64
}

// model makes a law of its parameters, which it takes in the order of their names.
type model struct {
	names []string
	law   func(p []float64) law
}

var models = map[string]model{
	fit.StretchedExponential: {
		[]string{"x0", "beta"},
		func(p []float64) law { return distuv.Weibull{Lambda: p[0], K: p[1]} },
	},
	fit.Lognormal: {
		[]string{"mu", "sigma"},
		func(p []float64) law { return distuv.LogNormal{Mu: p[0], Sigma: p[1]} },
	},
	fit.Exponential: {[]string{"mean"}, func(p []float64) law { return distuv.Exponential{Rate: 1 / p[0]} }},
	fit.PowerLaw: {
		[]string{"xmin", "alpha"},
		func(p []float64) law { return distuv.Pareto{Xm: p[0], Alpha: p[1] - 1} },
	},
	fit.Gamma: {
		[]string{"shape", "scale"},
		func(p []float64) law { return gamma{shape: p[0], scale: p[1]} },
	},
	fit.LognormalMixture: {[]string{"weight", "mu1", "sigma1", "mu2", "sigma2"}, func(p []float64) law {
		return mixture{
			weight: p[0],
			first:  distuv.LogNormal{Mu: p[1], Sigma: p[2]},
			second: distuv.LogNormal{Mu: p[3], Sigma: p[4]},
		}
	}},
}

// isScale and isLogScale tell the parameters that change with the unit of time.
func isScale(name string) bool {
	return name == "x0" || name == "mean" || name == "scale" || name == "xmin"
}
func isLogScale(name string) bool { return strings.HasPrefix(name, "mu") }

// Fitted returns the law that a fit found for one model. A law that was fitted to a
// range is taken whole; the power law is its tail alone.
func Fitted(r *fit.Result, model string) (Gaps, error) {
	m := r.Model(model)
	switch {
	case m == nil:
		return Gaps{}, fmt.Errorf("the model %q was not fitted", model)
	case m.Params == nil:
		return Gaps{}, fmt.Errorf("the model %s has no finite fit: %s", model, m.NoFit)
	}
	g := Gaps{Model: model, Params: map[string]float64{}}
	for _, p := range m.Params {
		g.Params[p.Name] = p.Value
	}
	if model == fit.PowerLaw {
		g.Params["xmin"] = r.Tail.Xmin
	}
	return g, nil
}

func (g Gaps) law() (law, error) {
	m, ok := models[g.Model]
	if !ok {
		return nil, fmt.Errorf("unknown model %q", g.Model)
	}
	var values []float64
	for _, name := range m.names {
		v, given := g.Params[name]
		least := 0.0
		if name == "alpha" {
			least = 1
		}
		switch {
		case !given || len(g.Params) != len(m.names):
			return nil, fmt.Errorf("the model %s has the parameters %s", g.Model, strings.Join(m.names, ", "))
		case !(math.Abs(v) <= math.MaxFloat64) || v <= least && !isLogScale(name):
			return nil, fmt.Errorf("%s is %g, but must be finite and above %g", name, v, least)
		case name == "weight" && v >= 1:
			return nil, fmt.Errorf("weight is %g, but must be below 1", v)
		}
		values = append(values, v)
	}
	return m.law(values), nil
}

// Mean returns the mean gap. It is +Inf for a tail that is too heavy to have one, and
// NaN if g is no valid law.
func (g Gaps) Mean() float64 {
	l, err := g.law()
	if err != nil {
		return math.NaN()
	}
	return l.Mean()
}

// WithMean returns the law of the same shape that has the given mean.
func (g Gaps) WithMean(mean float64) (Gaps, error) {
	l, err := g.law()
	if err != nil {
		return g, err
	}
	factor := mean / l.Mean()
	if !(factor > 0) || math.IsInf(factor, 1) {
		return g, fmt.Errorf("the %s has a mean of %g, which cannot be scaled to %g", g, l.Mean(), mean)
	}
	g.Params = maps.Clone(g.Params)
	for name := range g.Params {
		if isScale(name) {
			g.Params[name] *= factor
		} else if isLogScale(name) {
			g.Params[name] += math.Log(factor)
		}
	}
	return g, nil
}

// Stretched returns the stretched exponential with the given parameters.
func Stretched(x0, beta float64) Gaps {
	return Gaps{Model: fit.StretchedExponential, Params: map[string]float64{"x0": x0, "beta": beta}}
}

// String returns, for example, "stretched-exponential with x0 = 524, beta = 0.57".
func (g Gaps) String() string {
	var params []string
	for _, name := range models[g.Model].names {
		params = append(params, fmt.Sprintf("%s = %.6g", name, g.Params[name]))
	}
	return g.Model + " with " + strings.Join(params, ", ")
}
