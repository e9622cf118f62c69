package cli

import (
	"fmt"
	"math"
	"strings"

	"tracekit/fit"
	"tracekit/internal/quantity"
	"tracekit/internal/table"
	"tracekit/internal/units"
)

// This file writes fits for people.

func (r fitResult) doc() *table.Doc {
	of := r.request.of
	t := &table.Table{
		Caption: r.caption(),
		Columns: table.Columns(3, "model", "estimate [95% interval]", "", "ΔAIC", "KS"),
	}
	d := new(table.Doc)
	if len(r.logs) == 1 {
		l := r.logs[0]
		l.addRows(t)
		d.Paragraph(verdict(l.Result, of))
		d.Table(t)
		d.Paragraph(r.basis(l))
		if l.Tail != nil && len(l.Models) > 0 {
			d.Paragraph(tailVerdict(l.Result, of))
		}
		if levels := l.levels(of); levels != nil {
			d.Paragraph(fmt.Sprintf("The hierarchy model reads this β as %s levels of decision-making; that is no measurement of an organisation.",
				units.Estimate(float64(levels[0]), float64(levels[1]), float64(levels[2]))))
		}
		return d
	}
	for _, l := range r.logs {
		t.Heading(fmt.Sprintf("%s (n = %s): %s", l.name, units.Count(l.N), shortVerdict(l.Result)))
		l.addRows(t)
	}
	d.Table(t)
	d.Paragraph(t.Caption)
	return d
}

// symbols spell parameters for a terminal and for LaTeX.
var symbols = map[string][2]string{
	"x0": {"x0", "x_0"}, "beta": {"β", `\beta`}, "mu": {"μ", `\mu`}, "sigma": {"σ", `\sigma`},
	"mean": {"mean", `\mathrm{mean}`}, "alpha": {"α", `\alpha`}, "xmin": {"xmin", `x_{\min}`},
}

func symbolCell(param, text string) table.Cell {
	return table.Symbol(symbols[param][0], symbols[param][1], table.Number(text))
}

func (l fittedLog) addRows(t *table.Table) {
	least := math.Inf(1)
	for _, m := range l.Models {
		least = min(least, m.AIC)
	}
	for _, m := range l.models() {
		params := [2]table.Cell{table.Text("no finite fit")}
		for i, p := range m.Params[:min(2, len(m.Params))] {
			params[i] = symbolCell(p.Name, units.Estimate(p.Value, p.Low, p.High))
		}
		if m.Name == fit.PowerLaw && m.Params != nil {
			params[1] = symbolCell("xmin", fmt.Sprintf("%s (top %s)", units.Exact(l.Tail.Xmin), l.tailShare()))
		}
		t.Row(table.Text(spoken(m.Name)), params[0], params[1],
			table.Number(units.Fixed(m.AIC-least, 1)), table.Number(units.Fixed(m.KS, 3)))
	}
}

func (l fittedLog) tailShare() string { return units.Percent(float64(l.Tail.N) / float64(l.N)) }

// restrictions describes what was left out before fitting.
func (r fitResult) restrictions() string {
	o := r.request.fit
	var parts []string
	if selection := r.request.selection.String(); selection != "" {
		parts = append(parts, "jobs selected by "+selection)
	}
	if o.DropZeros {
		parts = append(parts, "without zeros")
	}
	if o.Min > 0 {
		parts = append(parts, "from "+withUnit(o.Min, r.request.of))
	}
	if o.Max > 0 {
		parts = append(parts, "up to "+withUnit(o.Max, r.request.of))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func withUnit(v float64, of quantity.Quantity) string {
	return strings.TrimSpace(units.Exact(v) + " " + of.Unit)
}

func (r fitResult) caption() string {
	of := r.request.of
	text := "Maximum-likelihood fits of the " + of.Plural
	if of.Unit != "" {
		text += ", in " + of.Unit
	}
	text += r.restrictions()
	if len(r.logs) == 1 {
		l := r.logs[0]
		text += fmt.Sprintf(", for %s (n = %s). %s %s", l.name, units.Count(l.N), verdict(l.Result, of), dependence(l.Blocks))
	} else {
		text += ". Each p tests the best model against the next. Tests and intervals allow for dependence within blocks of values."
	}
	if r.logs[0].Tail != nil {
		text += " The power law covers only its tail, so it is not ranked."
	}
	return text
}

// basis says what the fit of one log rests on.
func (r fitResult) basis(l fittedLog) string {
	of := r.request.of
	text := fmt.Sprintf("%s: %s %s%s", l.name, units.Count(l.N), of.Plural, r.restrictions())
	if l.resolution > 0 {
		text += " at a resolution of " + withUnit(l.resolution, of)
	} else {
		text += " taken as exact"
	}
	if o := r.request.fit; l.Zeros > 0 && !o.DropZeros && o.Min == 0 {
		text += fmt.Sprintf(", %s of them 0", units.Percent(float64(l.Zeros)/float64(l.N)))
	}
	if l.Dropped > 0 {
		text += "; " + units.Count(l.Dropped) + " dropped"
	}
	text += ". " + dependence(l.Blocks)
	for _, m := range l.Models {
		if m.Params == nil {
			text += fmt.Sprintf(" The %s has no finite fit: %s.", spoken(m.Name), m.NoFit)
		}
	}
	return text
}

func dependence(b fit.Blocks) string {
	if b.Kind == "value" {
		return "Intervals assume independent values."
	}
	return fmt.Sprintf("Intervals allow for dependence within each of %s.", units.Plural(b.Count, b.Kind))
}
