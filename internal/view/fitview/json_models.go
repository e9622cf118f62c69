package fitview

import (
	"math"

	"tracekit/fit"
	"tracekit/internal/study/fitting"
	"tracekit/internal/view"
)

type modelJSON struct {
	Name          string                    `json:"name"`
	Params        map[string]view.Number    `json:"params"`
	CI            map[string][2]view.Number `json:"ci"`
	SE            map[string]view.Number    `json:"se"`
	IndependentSE map[string]view.Number    `json:"se_independent"`
	LogLik        view.Number               `json:"loglik"`
	AIC           view.Number               `json:"aic"`
	KS            view.Number               `json:"ks"`
	NoFit         view.Optional             `json:"no_fit"`
	Rivals        []*comparisonJSON         `json:"rivals,omitempty"`
	*goodnessJSON
}

// goodnessJSON is what a bootstrap adds to a model.
type goodnessJSON struct {
	P            view.Number `json:"p"`
	ChanceKS     view.Number `json:"ks_chance"`
	Simulated    int         `json:"simulated"`
	Bootstrapped bool        `json:"bootstrapped"`
}

type comparisonJSON struct {
	Model        string        `json:"model"`
	Rival        string        `json:"rival"`
	Z            view.Number   `json:"z"`
	P            view.Number   `json:"p"`
	IndependentZ view.Number   `json:"z_independent"`
	Winner       view.Optional `json:"winner"`
	SameLimit    bool          `json:"same_limit"`
}

func modelsJSON(f fitting.Fit) []modelJSON {
	var list []modelJSON
	for _, m := range listedModels(f) {
		entry := newModelJSON(m)
		if f.Replicates > 0 {
			entry.goodnessJSON = newGoodnessJSON(m)
		}
		if m.Name == fit.PowerLaw {
			for _, c := range f.Tail.Rivals {
				entry.Rivals = append(entry.Rivals, newComparisonJSON(&c))
			}
		}
		list = append(list, entry)
	}
	return list
}

func newModelJSON(m fit.Model) modelJSON {
	entry := modelJSON{Name: m.Name, LogLik: view.Number(m.LogLik), AIC: view.Number(m.AIC), KS: view.Number(m.KS)}
	if m.Params == nil {
		entry.NoFit = view.Optional("no finite fit: " + m.NoFit)
		return entry
	}

	entry.Params = map[string]view.Number{}
	entry.CI = map[string][2]view.Number{}
	entry.SE = map[string]view.Number{}
	entry.IndependentSE = map[string]view.Number{}
	for _, p := range m.Params {
		entry.Params[p.Name] = view.Number(p.Value)
		if !math.IsNaN(p.SE) {
			entry.CI[p.Name] = [2]view.Number{view.Number(p.Low), view.Number(p.High)}
			entry.SE[p.Name] = view.Number(p.SE)
			entry.IndependentSE[p.Name] = view.Number(p.IndependentSE)
		}
	}
	return entry
}

func newGoodnessJSON(m fit.Model) *goodnessJSON {
	if m.Goodness == nil {
		return &goodnessJSON{P: view.Number(math.NaN()), ChanceKS: view.Number(math.NaN())}
	}
	return &goodnessJSON{
		P:            view.Number(m.Goodness.P),
		ChanceKS:     view.Number(m.Goodness.ChanceKS),
		Simulated:    m.Goodness.Samples,
		Bootstrapped: m.Bootstrapped,
	}
}

func newComparisonJSON(c *fit.Comparison) *comparisonJSON {
	if c == nil {
		return nil
	}
	return &comparisonJSON{
		Model:        c.Model,
		Rival:        c.Rival,
		Z:            view.Number(c.Z),
		P:            view.Number(c.P),
		IndependentZ: view.Number(c.IndependentZ),
		Winner:       view.Optional(c.Winner),
		SameLimit:    c.SameLimit,
	}
}
