package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

// This file writes the bootstrap's tests of fit for people.

const largeSamples = "With 100,000 real values any simple law is rejected, so judge it by the size of its misfit."

// addGoodness adds a table of the tests, and says how to read it.
func (r fitResult) addGoodness(d *table.Doc) {
	n := r.logs[0].Replicates
	if n == 0 {
		return
	}
	t := &table.Table{
		Label:   "tab:goodness-" + cmp.Or(r.request.of.Name, "values"),
		Columns: table.Columns(2, "goodness of fit", "", "p", "misfit (KS)", "by chance, up to"),
	}
	t.Caption = fmt.Sprintf(
		"Each law was simulated %s times, recorded as the data were, and fitted again; p is the share of those samples "+
			"that fit as badly as the data. The misfit is the most by which the law misses the share of %s below any value; "+
			"95%% of the samples stay within the last column. %s",
		units.Count(n),
		r.request.of.Plural,
		largeSamples,
	)
	for _, l := range r.logs {
		if len(r.logs) > 1 {
			t.Heading(l.name)
		}
		for _, m := range l.models() {
			if g := m.Goodness; g == nil {
				t.Row(table.Text(spoken(m.Name)), table.Text("no finite fit"))
			} else {
				t.Row(
					table.Text(spoken(m.Name)),
					table.Text(outcome(g, m.Name)),
					goodnessCell(g),
					misfitCell(m.KS),
					misfitCell(g.ChanceKS),
				)
			}
		}
	}
	d.Table(t)
	d.Paragraph(t.Caption)
}

func outcome(g *fit.Goodness, model string) string {
	text := "not rejected"
	switch {
	case g.P <= clearly:
		text = "rejected"
	case 1/float64(g.Samples+1) > clearly:
		return "too few samples to tell"
	}
	if model == fit.PowerLaw {
		text += " on its tail"
	}
	return text
}

func misfitCell(ks float64) table.Cell {
	if math.IsNaN(ks) {
		return table.Number(units.Missing)
	}
	return table.Number(units.Significant(100*ks, 2) + "%")
}

// goodnessCell writes the least p that so many samples can give as a bound.
func goodnessCell(g *fit.Goodness) table.Cell {
	switch {
	case g == nil || g.Samples == 0:
		return table.Number(units.Missing)
	case g.P*float64(g.Samples+1) < 1.5:
		return table.Number("≤ " + units.Fixed(math.Ceil(1000*g.P-1e-9)/1000, 3))
	}
	return table.Number(strings.TrimPrefix(strings.TrimPrefix(units.PValue(g.P), "p "), "= "))
}
