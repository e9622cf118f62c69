package fitview

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/fitting"
)

// modelsTable lists the models of each log, with their estimates.
func (r Result) modelsTable() *table.Table {
	perRow := r.estimatesPerRow()
	estimateTitles := make([]string, perRow)
	estimateTitles[0] = "estimate [95% interval]"
	titles := slices.Concat([]string{"model"}, estimateTitles, []string{"ΔAIC", "KS"})
	t := &table.Table{Caption: r.caption(), Label: r.label("fits"), Columns: table.Columns(1+perRow, titles...)}

	for _, l := range r.Logs {
		if len(r.Logs) > 1 {
			t.Heading(heading(l))
		}
		for _, m := range listedModels(l.Fit) {
			addModel(t, l.Fit, m, perRow)
		}
	}
	return t
}

func heading(l Log) string {
	text := fmt.Sprintf("%s (n = %s)", l.Name, units.Count(l.N))
	if len(l.Models) > 1 {
		text += ": " + shortVerdict(l.Fit)
	}
	return text
}

// addModel adds the rows of a model. Only the first has its name, ΔAIC and KS.
func addModel(t *table.Table, f fitting.Fit, m fit.Model, perRow int) {
	cells := make([]table.Cell, 1+perRow)
	cells[0] = table.Text(Spoken(m.Name))
	cells = append(cells, table.Number(deltaAIC(f, m)), table.Number(units.Fixed(m.KS, 3)))
	if m.Params == nil {
		cells[1] = table.Text("no finite fit")
		t.Row(cells...)
		return
	}
	for _, row := range inRows(estimates(f, m), perRow) {
		for i, e := range row {
			cells[1+i] = table.Symbol(e.symbol.text, e.symbol.latex, table.Number(e.value))
		}
		t.Row(cells...)
		clear(cells)
	}
}

func deltaAIC(f fitting.Fit, m fit.Model) string { return units.Fixed(f.DeltaAIC(m), 1) }

// estimate is a parameter as a table shows it.
type estimate struct {
	symbol symbol
	value  string
}

func estimates(f fitting.Fit, m fit.Model) []estimate {
	var list []estimate
	for _, p := range m.Params {
		var value string
		switch {
		case p.Name == tailSize:
			continue
		case p.Name == tailStart:
			value = fmt.Sprintf("%s (top %s)", xmin(f), units.Percent(float64(f.Tail.N)/float64(f.N)))
		case math.IsNaN(p.SE):
			value = units.Short(p.Value) + " (held)"
		default:
			value = units.Estimate(p.Value, p.Low, p.High)
		}
		list = append(list, estimate{symbol: symbolOf(p.Name), value: value})
	}
	return list
}

// inRows divides estimates into rows. A row that is not full comes first, so that the
// mixture's weight stands alone, and each μ beside its σ.
func inRows(list []estimate, perRow int) [][]estimate {
	odd := len(list) % perRow
	rows := slices.Collect(slices.Chunk(list[odd:], perRow))
	if odd > 0 {
		rows = slices.Insert(rows, 0, list[:odd])
	}
	return rows
}

// estimatesPerRow is 2, unless the table would then be over 100 columns wide.
func (r Result) estimatesPerRow() int {
	const room = 100 - len("stretched exponential") - len("0.000") - 4*len("  ")
	var estimateWidths [2]int
	aicWidth := len("0.00")
	for _, l := range r.Logs {
		for _, m := range listedModels(l.Fit) {
			aicWidth = max(aicWidth, len(deltaAIC(l.Fit, m)))
			for _, row := range inRows(estimates(l.Fit, m), 2) {
				for i, e := range row {
					width := utf8.RuneCountInString(e.symbol.text + " = " + e.value)
					estimateWidths[i] = max(estimateWidths[i], width)
				}
			}
		}
	}
	if estimateWidths[0]+estimateWidths[1]+aicWidth > room {
		return 1
	}
	return 2
}
