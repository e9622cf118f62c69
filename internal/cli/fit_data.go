package cli

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/table"
	"tracekit/synth"
)

// This file writes fits for programs: as JSON and CSV.

type modelJSON struct {
	Name          string               `json:"name"`
	Params        map[string]number    `json:"params"`
	CI            map[string][2]number `json:"ci"`
	SE            map[string]number    `json:"se"`
	IndependentSE map[string]number    `json:"se_independent"`
	LogLik        number               `json:"loglik"`
	AIC           number               `json:"aic"`
	KS            number               `json:"ks"`
	NoFit         optional             `json:"no_fit"`
	Rivals        []*comparisonJSON    `json:"rivals,omitempty"`
	*goodnessJSON
}

// goodnessJSON is what a bootstrap adds to a model.
type goodnessJSON struct {
	P            number `json:"p"`
	ChanceKS     number `json:"ks_chance"`
	Simulated    int    `json:"simulated"`
	Bootstrapped bool   `json:"bootstrapped"`
}

func goodnessOf(m fit.Model) *goodnessJSON {
	if g := m.Goodness; g != nil {
		return &goodnessJSON{
			P:            number(g.P),
			ChanceKS:     number(g.ChanceKS),
			Simulated:    g.Samples,
			Bootstrapped: m.Bootstrapped,
		}
	}
	return &goodnessJSON{P: number(math.NaN()), ChanceKS: number(math.NaN())}
}

type blocksJSON struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

type groupJSON struct {
	Name       string          `json:"name"`
	Jobs       int             `json:"jobs"`
	N          int             `json:"n"`
	Zeros      *int            `json:"zeros"`
	Best       optional        `json:"best"`
	Comparison *comparisonJSON `json:"comparison"`
	Blocks     *blocksJSON     `json:"blocks"`
	Models     []modelJSON     `json:"models"`
	NoFit      optional        `json:"no_fit"`
	Warnings   []warningJSON   `json:"warnings"`
}

func (l fittedLog) groupsJSON() []groupJSON {
	var list []groupJSON
	for _, g := range l.groups {
		entry := groupJSON{
			Name:     g.name,
			Jobs:     g.jobs,
			N:        g.values,
			NoFit:    optional(g.noFit),
			Models:   []modelJSON{},
			Warnings: []warningJSON{},
		}
		if g.Result != nil {
			entry.Zeros = &g.Zeros
			entry.Best = optional(g.Best)
			entry.Comparison = comparisonToJSON(g.Verdict)
			entry.Blocks = new(blocksJSON(g.Blocks))
			entry.Models = g.modelsJSON()
			entry.Warnings = g.warningsJSON()
		}
		list = append(list, entry)
	}
	return list
}

func (l fittedLog) warningsJSON() []warningJSON {
	list := []warningJSON{}
	for _, w := range l.Warnings {
		list = append(list, warningJSON(w))
	}
	return list
}

type comparisonJSON struct {
	Model        string   `json:"model"`
	Rival        string   `json:"rival"`
	Z            number   `json:"z"`
	P            number   `json:"p"`
	IndependentZ number   `json:"z_independent"`
	Winner       optional `json:"winner"`
	SameLimit    bool     `json:"same_limit"`
}

type warningJSON struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

func comparisonToJSON(c *fit.Comparison) *comparisonJSON {
	if c == nil {
		return nil
	}
	return &comparisonJSON{
		Model:        c.Model,
		Rival:        c.Rival,
		Z:            number(c.Z),
		P:            number(c.P),
		IndependentZ: number(c.IndependentZ),
		Winner:       optional(c.Winner),
		SameLimit:    c.SameLimit,
	}
}

// models returns all models of l. The power law is last, and has the place and
// size of its tail among its parameters, without intervals.
func (l fittedLog) models() []fit.Model {
	if l.Tail == nil {
		return l.Models
	}
	m, nan := l.Tail.Model, math.NaN()
	if m.Params != nil {
		bare := func(name string, value float64) fit.Param {
			return fit.Param{Name: name, Value: value, Low: nan, High: nan, SE: nan, IndependentSE: nan}
		}
		m.Params = append(slices.Clip(m.Params), bare("xmin", l.Tail.Xmin), bare("n_tail", float64(l.Tail.N)))
	}
	return append(slices.Clip(l.Models), m)
}

func (l fittedLog) modelsJSON() []modelJSON {
	var list []modelJSON
	for _, m := range l.models() {
		entry := modelJSON{Name: m.Name, LogLik: number(m.LogLik), AIC: number(m.AIC), KS: number(m.KS)}
		if m.Params == nil {
			entry.NoFit = optional("no finite fit: " + m.NoFit)
		} else {
			entry.Params = map[string]number{}
			entry.CI = map[string][2]number{}
			entry.SE = map[string]number{}
			entry.IndependentSE = map[string]number{}
		}
		for _, p := range m.Params {
			entry.Params[p.Name] = number(p.Value)
			if !math.IsNaN(p.SE) {
				entry.CI[p.Name] = [2]number{number(p.Low), number(p.High)}
				entry.SE[p.Name] = number(p.SE)
				entry.IndependentSE[p.Name] = number(p.IndependentSE)
			}
		}
		if l.Replicates > 0 {
			entry.goodnessJSON = goodnessOf(m)
		}
		if m.Name == fit.PowerLaw {
			for _, c := range l.Tail.Rivals {
				entry.Rivals = append(entry.Rivals, comparisonToJSON(&c))
			}
		}
		list = append(list, entry)
	}
	return list
}

// levels returns the number of levels that the β of gaps implies, and its interval,
// or nil if it implies none.
func (l fittedLog) levels(of quantity.Quantity) []number {
	m := l.Model(fit.StretchedExponential)
	if m == nil || m.Params == nil || of.Name != quantity.Gap.Name || m.Param("beta").Value > 1 {
		return nil
	}
	beta := m.Param("beta")
	levels := func(beta float64) number { return number(synth.Levels(synth.Alpha, min(beta, 1))) }
	return []number{levels(beta.Value), levels(beta.High), levels(beta.Low)}
}

func (r fitResult) writeJSON(e *json.Encoder, p provenance) error {
	if r.request.plain {
		delete(p.Options, "of") // its default does not apply
	}
	likelihood := "interval"
	if r.request.fit.Floored {
		likelihood = "floored"
	}
	for _, l := range r.logs {
		levels := append(l.levels(r.request.of), slices.Repeat([]number{number(math.NaN())}, 3)...)
		err := e.Encode(struct {
			File       string          `json:"file"`
			Of         optional        `json:"of"`
			N          int             `json:"n"`
			Zeros      int             `json:"zeros"`
			Dropped    int             `json:"dropped"`
			Lacking    int             `json:"lacking"`
			Resolution number          `json:"resolution"`
			Best       optional        `json:"best"`
			Verdict    string          `json:"verdict"`
			Comparison *comparisonJSON `json:"comparison"`
			Blocks     blocksJSON      `json:"blocks"`
			Likelihood string          `json:"likelihood"`
			Replicates int             `json:"replicates"`
			Models     []modelJSON     `json:"models"`
			By         string          `json:"by,omitempty"`
			Groups     []groupJSON     `json:"groups,omitempty"`
			Levels     number          `json:"levels"`
			LevelsCI   []number        `json:"levels_ci"`
			Warnings   []warningJSON   `json:"warnings"`
			Problems   []problemJSON   `json:"problems"`
			provenance
		}{
			File:       l.path,
			Of:         optional(r.request.of.Name),
			N:          l.N,
			Zeros:      l.Zeros,
			Dropped:    l.Dropped,
			Lacking:    l.lacking,
			Resolution: number(l.resolution),
			Best:       optional(l.Best),
			Verdict:    l.verdict(r.request.of),
			Comparison: comparisonToJSON(l.Verdict),
			Blocks:     blocksJSON(l.Blocks),
			Likelihood: likelihood,
			Replicates: l.Replicates,
			Models:     l.modelsJSON(),
			By:         r.request.by,
			Groups:     l.groupsJSON(),
			Levels:     levels[0],
			LevelsCI:   levels[1:3],
			Warnings:   l.warningsJSON(),
			Problems:   problemsJSON(l.problems),
			provenance: p,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// csv has a row for each parameter, or one for a model or a group that has none.
func (r fitResult) csv() *table.Table {
	titles := []string{
		"file", "n", "zeros", "model", "best", "loglik", "aic", "ks", "parameter", "estimate", "low", "high",
		"se",
	}
	if r.request.fit.Bootstrap > 0 {
		titles = append(titles, "p", "ks_chance")
	}
	if r.request.by != "" {
		titles = slices.Insert(titles, 1, r.request.by)
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, l := range r.logs {
		if r.request.by == "" {
			l.addCSV(t, table.Text(l.path))
		}
		for _, g := range l.groups {
			if g.Result == nil {
				t.Row(table.Text(l.path), table.Text(g.name), table.Int(g.values))
			} else {
				g.addCSV(t, table.Text(l.path), table.Text(g.name))
			}
		}
	}
	return t
}

func (l fittedLog) addCSV(t *table.Table, lead ...table.Cell) {
	for _, m := range l.models() {
		model := slices.Concat(lead, []table.Cell{
			table.Int(l.N),
			table.Int(l.Zeros),
			table.Text(m.Name),
			table.Text(strconv.FormatBool(m.Name == l.Best)),
			table.Float(m.LogLik),
			table.Float(m.AIC),
			table.Float(m.KS),
		})
		if m.Params == nil {
			t.Row(model...)
		}
		g := goodnessOf(m)
		for _, p := range m.Params {
			t.Row(
				append(
					model,
					table.Text(p.Name),
					table.Float(p.Value),
					table.Float(p.Low),
					table.Float(p.High),
					table.Float(p.SE),
					table.Float(float64(g.P)),
					table.Float(float64(g.ChanceKS)),
				)...)
		}
	}
}
