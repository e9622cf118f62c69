package fitview

import (
	"encoding/json"
	"maps"

	"tracekit/fit"
	"tracekit/internal/study/fitting"
	"tracekit/internal/view"
)

type logJSON struct {
	File       string             `json:"file"`
	Of         view.Optional      `json:"of"`
	N          int                `json:"n"`
	Zeros      int                `json:"zeros"`
	Dropped    int                `json:"dropped"`
	Lacking    int                `json:"lacking"`
	Resolution view.Number        `json:"resolution"`
	Best       view.Optional      `json:"best"`
	Verdict    string             `json:"verdict"`
	Comparison *comparisonJSON    `json:"comparison"`
	Blocks     blocksJSON         `json:"blocks"`
	Likelihood string             `json:"likelihood"`
	Replicates int                `json:"replicates"`
	Models     []modelJSON        `json:"models"`
	By         string             `json:"by,omitempty"`
	Groups     []groupJSON        `json:"groups,omitempty"`
	Levels     view.Number        `json:"levels"`
	LevelsCI   [2]view.Number     `json:"levels_ci"`
	Warnings   []warningJSON      `json:"warnings"`
	Problems   []view.ProblemJSON `json:"problems"`
	view.Provenance
}

type groupJSON struct {
	Name       string          `json:"name"`
	Jobs       int             `json:"jobs"`
	N          int             `json:"n"`
	Zeros      *int            `json:"zeros"`
	Best       view.Optional   `json:"best"`
	Comparison *comparisonJSON `json:"comparison"`
	Blocks     *blocksJSON     `json:"blocks"`
	Models     []modelJSON     `json:"models"`
	NoFit      view.Optional   `json:"no_fit"`
	Warnings   []warningJSON   `json:"warnings"`
}

type blocksJSON struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

type warningJSON struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// WriteJSON encodes one object for each file.
func (r Result) WriteJSON(e *json.Encoder, p view.Provenance) error {
	if r.Request.Plain() {
		p.Options = maps.Clone(p.Options)
		delete(p.Options, "of") // its default does not apply
	}
	for _, l := range r.Logs {
		if err := e.Encode(r.logJSON(l, p)); err != nil {
			return err
		}
	}
	return nil
}

func (r Result) logJSON(l Log, p view.Provenance) logJSON {
	likelihood := "interval"
	if r.Request.Options.Floored {
		likelihood = "floored"
	}
	var groups []groupJSON
	for _, g := range l.Groups {
		groups = append(groups, r.groupJSON(g))
	}
	levels, _ := l.Levels(r.Request.Of)

	return logJSON{
		File:       l.Path,
		Of:         view.Optional(r.Request.Of),
		N:          l.N,
		Zeros:      l.Zeros,
		Dropped:    l.Dropped,
		Lacking:    l.Lacking,
		Resolution: view.Number(l.Resolution),
		Best:       view.Optional(l.Best),
		Verdict:    Verdict(l.Fit, r.Request.Of),
		Comparison: newComparisonJSON(l.Verdict),
		Blocks:     newBlocksJSON(l.Blocks),
		Likelihood: likelihood,
		Replicates: l.Replicates,
		Models:     modelsJSON(l.Fit),
		By:         r.Request.By,
		Groups:     groups,
		Levels:     view.Number(levels.Value),
		LevelsCI:   [2]view.Number{view.Number(levels.Low), view.Number(levels.High)},
		Warnings:   warningsJSON(l.Warnings),
		Problems:   view.ProblemsJSON(l.Problems, nil),
		Provenance: p,
	}
}

func (r Result) groupJSON(g fitting.Group) groupJSON {
	entry := groupJSON{Name: g.Name, Jobs: g.Jobs, N: g.Values, Models: []modelJSON{}, Warnings: []warningJSON{}}
	switch {
	case g.TooFewDifferent:
		entry.NoFit = "too few different values"
	case g.Result == nil:
		entry.NoFit = view.Optional("too few " + Plural(r.Request.Of))
	default:
		entry.Zeros = &g.Zeros
		entry.Best = view.Optional(g.Best)
		entry.Comparison = newComparisonJSON(g.Verdict)
		entry.Blocks = new(newBlocksJSON(g.Blocks))
		entry.Models = modelsJSON(g.Fit)
		entry.Warnings = warningsJSON(g.Warnings)
	}
	return entry
}

func newBlocksJSON(b fit.Blocks) blocksJSON { return blocksJSON{Kind: b.Kind, Count: b.Count} }

func warningsJSON(warnings []fit.Warning) []warningJSON {
	list := make([]warningJSON, len(warnings))
	for i, w := range warnings {
		list[i] = warningJSON{Kind: w.Kind, Text: w.Text}
	}
	return list
}
