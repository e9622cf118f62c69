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
	if r.request.by != "" {
		return r.groupsDoc()
	}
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
		r.addGoodness(d)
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
	r.addGoodness(d)
	return d
}

// symbols spell parameters for a terminal and for LaTeX.
var symbols = map[string][2]string{
	"x0": {"x0", "x_0"}, "beta": {"β", `\beta`}, "mu": {"μ", `\mu`}, "sigma": {"σ", `\sigma`},
	"mean": {"mean", `\mathrm{mean}`}, "alpha": {"α", `\alpha`}, "xmin": {"xmin", `x_{\min}`},
	"shape": {"k", "k"}, "scale": {"θ", `\theta`}, "weight": {"w", "w"},
	"mu1": {"μ1", `\mu_1`}, "sigma1": {"σ1", `\sigma_1`}, "mu2": {"μ2", `\mu_2`}, "sigma2": {"σ2", `\sigma_2`},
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
		first := min(len(m.Params), 2-len(m.Params)%2) // so that the rest go in pairs
		for i, p := range m.Params[:first] {
			params[i] = paramCell(p)
		}
		if m.Name == fit.PowerLaw && m.Params != nil {
			params[1] = symbolCell("xmin", fmt.Sprintf("%s (top %s)", units.Exact(l.Tail.Xmin), l.tailShare()))
		}
		t.Row(table.Text(spoken(m.Name)), params[0], params[1],
			table.Number(units.Fixed(m.AIC-least, 1)), table.Number(units.Fixed(m.KS, 3)))
		for i := first; i < len(m.Params) && m.Name != fit.PowerLaw; i += 2 {
			t.Row(table.Cell{}, paramCell(m.Params[i]), paramCell(m.Params[i+1]))
		}
	}
}

func paramCell(p fit.Param) table.Cell {
	if math.IsNaN(p.SE) {
		return symbolCell(p.Name, units.Short(p.Value)+" (held)")
	}
	return symbolCell(p.Name, units.Estimate(p.Value, p.Low, p.High))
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
	if r.request.fit.Floored {
		text += ", between floored timestamps"
	}
	text += r.restrictions()
	if len(r.logs) == 1 {
		l := r.logs[0]
		text += fmt.Sprintf(", for %s (n = %s). %s %s", l.name, units.Count(l.N), verdict(l.Result, of), l.intervals())
	} else {
		text += ". Each p tests the best model against the next. Tests and intervals allow for dependence within blocks of values."
		if n := r.logs[0].Replicates; n > 0 {
			text += " Intervals come from " + units.Plural(n, "resample") + "."
		}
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
	switch {
	case r.request.fit.Floored:
		text += " between timestamps floored to " + withUnit(l.resolution, of)
	case l.resolution > 0:
		text += " at a resolution of " + withUnit(l.resolution, of)
	default:
		text += " taken as exact"
	}
	if o := r.request.fit; l.Zeros > 0 && !o.DropZeros && o.Min == 0 {
		text += fmt.Sprintf(", %s of them 0", units.Percent(float64(l.Zeros)/float64(l.N)))
	}
	if l.Dropped > 0 {
		text += "; " + units.Count(l.Dropped) + " dropped"
	}
	text += ". " + l.intervals()
	for _, m := range l.Models {
		if m.Params == nil {
			text += fmt.Sprintf(" The %s has no finite fit: %s.", spoken(m.Name), m.NoFit)
		}
	}
	return text
}

// intervals says what the intervals rest on.
func (l fittedLog) intervals() string {
	if l.Replicates == 0 {
		return dependence(l.Blocks)
	}
	text := dependence(l.Blocks) + " They come from " + units.Plural(l.Replicates, "resample")
	var others []string
	for _, m := range l.models() {
		if m.Params != nil && !m.Bootstrapped {
			others = append(others, "the "+spoken(m.Name))
		}
	}
	if len(others) > 0 {
		text += ", except for " + enumerate(others)
	}
	return text + "."
}

func dependence(b fit.Blocks) string {
	if b.Kind == "value" {
		return "Intervals assume independent values."
	}
	return fmt.Sprintf("Intervals allow for dependence within each of %s.", units.Plural(b.Count, b.Kind))
}
