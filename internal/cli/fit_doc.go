package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

// This file writes fits for people.

func (r fitResult) doc() *table.Doc {
	if r.request.by != "" {
		return r.groupsDoc()
	}
	of := r.request.of
	perRow := r.estimatesPerRow()
	t := &table.Table{
		Caption: r.caption(),
		Label:   "tab:fits-" + cmp.Or(of.Name, "values"),
		Columns: table.Columns(
			1+perRow,
			slices.Concat(
				[]string{"model"},
				[]string{"estimate [95% interval]", ""}[:perRow],
				[]string{"ΔAIC", "KS"},
			)...),
	}
	d := new(table.Doc)
	if len(r.logs) == 1 {
		l := r.logs[0]
		l.addRows(t, perRow)
		d.Paragraph(l.verdict(of))
		d.Table(t)
		d.Paragraph(r.basis(l))
		r.addGoodness(d)
		if l.Tail != nil && len(l.Models) > 0 {
			d.Paragraph(l.tailVerdict(of))
		}
		if levels := l.levels(of); levels != nil {
			d.Paragraph(
				fmt.Sprintf(
					"The hierarchy model reads this β as %s levels of decision-making; that is no measurement of an organisation.",
					units.Estimate(float64(levels[0]), float64(levels[1]), float64(levels[2])),
				),
			)
		}
		return d
	}
	if len(r.logs[0].Models) > 1 {
		d.Paragraph(tallyVerdicts(r.logs, of))
	}
	for _, l := range r.logs {
		heading := fmt.Sprintf("%s (n = %s)", l.name, units.Count(l.N))
		if len(l.Models) > 1 {
			heading += ": " + shortVerdict(l.Result)
		}
		t.Heading(heading)
		l.addRows(t, perRow)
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

// estimateText is a parameter's name, and its value as a table shows it.
type estimateText struct{ param, text string }

// estimateRows returns the estimates of m, so many to a row.
func (l fittedLog) estimateRows(m fit.Model, perRow int) [][]estimateText {
	var texts []estimateText
	for _, p := range m.Params {
		switch {
		case p.Name == "n_tail":
		case p.Name == "xmin":
			share := units.Percent(float64(l.Tail.N) / float64(l.N))
			texts = append(texts, estimateText{param: p.Name, text: fmt.Sprintf("%s (top %s)", l.xmin(), share)})
		case math.IsNaN(p.SE):
			texts = append(texts, estimateText{param: p.Name, text: units.Short(p.Value) + " (held)"})
		default:
			texts = append(texts, estimateText{param: p.Name, text: units.Estimate(p.Value, p.Low, p.High)})
		}
	}
	odd := len(texts) % perRow // stands first, so that the rest go in pairs
	rows := slices.Collect(slices.Chunk(texts[odd:], perRow))
	if odd > 0 {
		rows = slices.Insert(rows, 0, texts[:odd])
	}
	return rows
}

// xmin is one of the values, so it has all their digits, unless they are exact.
func (l fittedLog) xmin() string {
	if l.resolution == 0 {
		return units.Short(l.Tail.Xmin)
	}
	return units.Exact(l.Tail.Xmin)
}

// estimatesPerRow is 2, unless the numbers are too long for that.
func (r fitResult) estimatesPerRow() int {
	const room = 100 - len("stretched exponential") - len("0.000") - 4*len("  ")
	var widths [3]int // of two estimates, and of ΔAIC
	for _, l := range r.logs {
		for _, m := range l.models() {
			widths[2] = max(widths[2], len(l.deltaAIC(m)), len("0.00"))
			for _, row := range l.estimateRows(m, 2) {
				for i, e := range row {
					widths[i] = max(widths[i], utf8.RuneCountInString(symbols[e.param][0]+" = "+e.text))
				}
			}
		}
	}
	if widths[0]+widths[1]+widths[2] > room {
		return 1
	}
	return 2
}

func (l fittedLog) deltaAIC(of fit.Model) string {
	least := math.Inf(1)
	for _, m := range l.Models {
		least = min(least, m.AIC)
	}
	return units.Fixed(of.AIC-least, 1)
}

func (l fittedLog) addRows(t *table.Table, perRow int) {
	for _, m := range l.models() {
		cells := make([]table.Cell, 1+perRow)
		cells[0], cells[1] = table.Text(spoken(m.Name)), table.Text("no finite fit")
		cells = append(cells, table.Number(l.deltaAIC(m)), table.Number(units.Fixed(m.KS, 3)))
		if m.Params == nil {
			t.Row(cells...)
		}
		for _, row := range l.estimateRows(m, perRow) {
			for i, e := range row {
				cells[1+i] = table.Symbol(symbols[e.param][0], symbols[e.param][1], table.Number(e.text))
			}
			t.Row(cells...)
			clear(cells)
		}
	}
}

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
		text += fmt.Sprintf(", for %s (n = %s). %s %s", l.name, units.Count(l.N), l.verdict(of), l.intervals())
	} else {
		text += ". Intervals allow for dependence within blocks of values."
		if len(r.logs[0].Models) > 1 {
			text += " So does each p, which tests the best model against the next."
		}
		if n := r.logs[0].Replicates; n > 0 {
			text += " The intervals come from " + units.Plural(n, "resample") + "."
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
