package fitview

import (
	"slices"
	"strconv"

	"tracekit/internal/render/table"
	"tracekit/internal/study/fitting"
)

// CSV has a row for each parameter, or one for a model or a group that has none.
func (r Result) CSV() *table.Table {
	titles := []string{"file"}
	if r.Request.By != "" {
		titles = append(titles, r.Request.By)
	}
	titles = append(titles, "n", "zeros", "model", "best", "loglik", "aic", "ks")
	titles = append(titles, "parameter", "estimate", "low", "high", "se")
	if r.bootstrapped() {
		titles = append(titles, "p", "ks_chance")
	}

	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, l := range r.Logs {
		file := table.Text(l.Path)
		if r.Request.By == "" {
			r.addCSVRows(t, l.Fit, file)
		}
		for _, g := range l.Groups {
			if g.Result == nil {
				t.Row(file, table.Text(g.Name), table.Int(g.Values))
			} else {
				r.addCSVRows(t, g.Fit, file, table.Text(g.Name))
			}
		}
	}
	return t
}

// addCSVRows adds the rows of one fit, each of which starts with the same cells.
func (r Result) addCSVRows(t *table.Table, f fitting.Fit, start ...table.Cell) {
	for _, m := range listedModels(f) {
		model := []table.Cell{
			table.Int(f.N),
			table.Int(f.Zeros),
			table.Text(m.Name),
			table.Text(strconv.FormatBool(m.Name == f.Best)),
			table.Float(m.LogLik),
			table.Float(m.AIC),
			table.Float(m.KS),
		}
		if m.Params == nil {
			t.Row(slices.Concat(start, model)...)
			continue
		}

		var test []table.Cell
		if r.bootstrapped() {
			g := newGoodnessJSON(m)
			test = []table.Cell{table.Float(float64(g.P)), table.Float(float64(g.ChanceKS))}
		}
		for _, p := range m.Params {
			param := []table.Cell{
				table.Text(p.Name),
				table.Float(p.Value),
				table.Float(p.Low),
				table.Float(p.High),
				table.Float(p.SE),
			}
			t.Row(slices.Concat(start, model, param, test)...)
		}
	}
}
