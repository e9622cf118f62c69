package synth

import (
	"fmt"
	"maps"
	"math"
	"strings"

	"tracekit/fit"
)

// Gaps is a model of the gaps between submits, in seconds. The model and its
// parameters have the names that package fit gives them.
type Gaps struct {
	Model  string
	Params map[string]float64
}

// Stretched returns the stretched exponential with the given parameters.
func Stretched(x0, beta float64) Gaps {
	return Gaps{Model: fit.StretchedExponential, Params: map[string]float64{"x0": x0, "beta": beta}}
}

// Fitted returns one of the models of a fit. A model that was fitted to a range is
// taken whole; the power law is its tail alone.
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

// Mean returns the mean gap. It is +Inf for a tail that is too heavy to have one, and
// NaN if g is not valid.
func (g Gaps) Mean() float64 {
	d, err := g.distribution()
	if err != nil {
		return math.NaN()
	}
	return d.Mean()
}

// WithMean returns the model of the same shape that has the given mean.
func (g Gaps) WithMean(mean float64) (Gaps, error) {
	d, err := g.distribution()
	if err != nil {
		return g, err
	}
	factor := mean / d.Mean()
	if !(factor > 0) || math.IsInf(factor, 1) {
		return g, fmt.Errorf("the %s has a mean of %g, which cannot be scaled to %g", g, d.Mean(), mean)
	}

	g.Params = maps.Clone(g.Params)
	for name := range g.Params {
		switch {
		case isTime(name):
			g.Params[name] *= factor
		case isLogTime(name):
			g.Params[name] += math.Log(factor)
		}
	}
	return g, nil
}

// String returns, for example, "stretched-exponential with x0 = 524, beta = 0.57".
func (g Gaps) String() string {
	var params []string
	for _, name := range models[g.Model].params {
		params = append(params, fmt.Sprintf("%s = %.6g", name, g.Params[name]))
	}
	return g.Model + " with " + strings.Join(params, ", ")
}

// distribution fails unless g has just the parameters of its model, each with a valid value.
func (g Gaps) distribution() (distribution, error) {
	m, known := models[g.Model]
	if !known {
		return nil, fmt.Errorf("unknown model %q", g.Model)
	}
	for _, name := range m.params {
		value, given := g.Params[name]
		if !given || len(g.Params) != len(m.params) {
			return nil, fmt.Errorf("the model %s has the parameters %s", g.Model, strings.Join(m.params, ", "))
		}
		if err := checkParam(name, value); err != nil {
			return nil, err
		}
	}
	return m.build(g.Params), nil
}
