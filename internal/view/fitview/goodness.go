package fitview

import (
	"fmt"
	"math"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/fitting"
)

const largeSamples = "With 100,000 real values any simple model is rejected, so look at the size of its KS."

// addGoodness adds a table of the bootstrap's tests, if there was one, and says how to read it.
func (r Result) addGoodness(d *table.Doc) {
	replicates := r.Logs[0].Replicates
	if replicates == 0 {
		return
	}
	const caption = "Each model was simulated %s times, recorded as the data were, and fitted again; " +
		"p is the share of those samples that fit as badly as the data. " +
		"KS is the most by which the model misses the share of %s below any value; " +
		"95%% of the samples stay within the last column. %s"
	t := &table.Table{
		Caption: fmt.Sprintf(caption, units.Count(replicates), Plural(r.Request.Of), largeSamples),
		Label:   r.label("goodness"),
		Columns: table.Columns(2, "goodness of fit", "", "p", "KS", "by chance, up to"),
	}
	for _, l := range r.Logs {
		if len(r.Logs) > 1 {
			t.Heading(l.Name)
		}
		for _, m := range listedModels(l.Fit) {
			t.Row(goodnessRow(m)...)
		}
	}
	d.Table(t)
	d.Paragraph(t.Caption)
}

func goodnessRow(m fit.Model) []table.Cell {
	name := table.Text(Spoken(m.Name))
	if m.Goodness == nil {
		return []table.Cell{name, table.Text("no finite fit")}
	}
	return []table.Cell{
		name,
		table.Text(outcome(m)),
		pCell(m.Goodness),
		misfitCell(m.KS),
		misfitCell(m.Goodness.ChanceKS),
	}
}

func outcome(m fit.Model) string {
	var where string
	if m.Name == fit.PowerLaw {
		where = " on its tail"
	}
	switch fitting.Judge(m.Goodness) {
	case fitting.Rejected:
		return "rejected" + where
	case fitting.TooFewSamples:
		return "too few samples to decide"
	}
	return "not rejected" + where
}

func misfitCell(ks float64) table.Cell {
	if math.IsNaN(ks) {
		return table.Number(units.Missing)
	}
	return table.Number(units.Significant(100*ks, 2) + "%")
}

// pCell writes a test's p. The least p that so many samples can give is only a bound,
// and is rounded up.
func pCell(g *fit.Goodness) table.Cell {
	switch {
	case g == nil || g.Samples == 0:
		return table.Number(units.Missing)
	case g.P*float64(g.Samples+1) < 1.5:
		return table.Number("≤ " + units.Fixed(math.Ceil(1000*g.P-1e-9)/1000, 3))
	}
	return table.Number(units.PNumber(g.P))
}
