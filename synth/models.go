package synth

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/fit"
)

// distribution is what drawing needs of a model.
type distribution interface {
	Quantile(p float64) float64
	Mean() float64
}

// model has the names of its parameters, in the order in which they are written, and makes
// a distribution of their values.
type model struct {
	params []string
	build  func(p map[string]float64) distribution
	cycle  *dailyCycle // nil if the rate is the same at all hours
}

var models = map[string]model{
	LublinModel: {
		params: []string{"scale"},
		build:  func(p map[string]float64) distribution { return lublinGaps(p["scale"]) },
		cycle:  lublinCycle(),
	},
	fit.StretchedExponential: {
		params: []string{"x0", "beta"},
		build:  func(p map[string]float64) distribution { return distuv.Weibull{Lambda: p["x0"], K: p["beta"]} },
	},
	fit.Lognormal: {
		params: []string{"mu", "sigma"},
		build:  func(p map[string]float64) distribution { return distuv.LogNormal{Mu: p["mu"], Sigma: p["sigma"]} },
	},
	fit.Exponential: {
		params: []string{"mean"},
		build:  func(p map[string]float64) distribution { return distuv.Exponential{Rate: 1 / p["mean"]} },
	},
	fit.PowerLaw: {
		params: []string{"xmin", "alpha"},
		build:  func(p map[string]float64) distribution { return distuv.Pareto{Xm: p["xmin"], Alpha: p["alpha"] - 1} },
	},
	fit.Gamma: {
		params: []string{"shape", "scale"},
		build:  func(p map[string]float64) distribution { return gamma{shape: p["shape"], scale: p["scale"]} },
	},
	fit.LognormalMixture: {
		params: []string{"weight", "mu1", "sigma1", "mu2", "sigma2"},
		build: func(p map[string]float64) distribution {
			return mixture{
				weight: p["weight"],
				first:  distuv.LogNormal{Mu: p["mu1"], Sigma: p["sigma1"]},
				second: distuv.LogNormal{Mu: p["mu2"], Sigma: p["sigma2"]},
			}
		},
	},
}

// isTime reports whether a parameter is a time, and so is multiplied when the gaps are.
func isTime(param string) bool {
	return param == "x0" || param == "mean" || param == "scale" || param == "xmin"
}

// isLogTime reports whether a parameter is the logarithm of a time.
func isLogTime(param string) bool {
	return param == "mu" || param == "mu1" || param == "mu2"
}

func checkParam(name string, value float64) error {
	bound := 0.0
	if name == "alpha" {
		bound = 1
	}
	finite := !math.IsNaN(value) && !math.IsInf(value, 0)
	switch {
	case !finite || value <= bound && !isLogTime(name):
		return fmt.Errorf("%s is %g, but must be finite and above %g", name, value, bound)
	case name == "weight" && value >= 1:
		return fmt.Errorf("weight is %g, but must be below 1", value)
	}
	return nil
}
