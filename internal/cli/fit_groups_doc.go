package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/grouping"
)

// This file writes the fits of groups for people.

// beta returns the stretched exponential's β, or nil without a finite fit.
func (l fittedLog) beta() *fit.Param {
	if l.Result == nil {
		return nil
	}
	return l.Model(fit.StretchedExponential).Param("beta")
}

func (r fitResult) groupsDoc() *table.Doc {
	of, by := r.request.of, r.request.by
	titles := []string{by, "best law", "n", "x0", "β [95% interval]", "KS"}
	t := &table.Table{
		Caption: fmt.Sprintf(
			"The stretched exponential, fitted to the %s of each %s%s. ",
			of.Plural,
			groupNoun(by),
			r.restrictions(),
		),
	}
	t.Label = "tab:fits-" + of.Name + "-by-" + by
	if of.Unit != "" {
		titles[3] += " (" + of.Unit + ")"
	}
	if by == "size" {
		t.Caption += "Jobs are ranked by processors × run time. "
	}
	if r.request.fit.Floored {
		t.Caption += "The likelihood is that of floored timestamps. "
	}
	var ranked []string
	for _, m := range r.logs[0].Models {
		ranked = append(ranked, "the "+spoken(m.Name))
	}
	if len(ranked) > 1 {
		t.Caption += "Of " + enumerate(
			ranked,
		) + ", the best law has the lowest AIC; a ? marks a lead that could be chance. "
	}
	t.Caption += "Intervals allow for dependence within blocks of values."
	if n := r.request.fit.Bootstrap; n > 0 {
		titles = append(titles, "p")
		t.Caption += fmt.Sprintf(
			" They come from %s resamples, and p tests the stretched exponential against as many simulated logs. %s",
			units.Count(n),
			largeSamples,
		)
	}
	t.Columns = table.Columns(2, titles...)

	d := new(table.Doc)
	for _, l := range r.logs {
		if len(r.logs) == 1 {
			d.Paragraph(l.betaRange(by))
		} else {
			t.Heading(l.name)
		}
		for _, g := range l.groups {
			if g.Result == nil {
				t.Row(
					table.Text(shortGroupName(g.name)),
					table.Text("too few values"),
					table.Number(units.Count(g.values)),
				)
			} else {
				g.addGroupRow(t, g.name)
			}
		}
		l.addGroupRow(t, "all jobs")
	}
	d.Table(t)
	d.Paragraph(t.Caption)
	return d
}

func groupNoun(by string) string {
	if by == "size" {
		return "size class"
	}
	return by
}

// titled puts a noun before a name, unless that starts with it, as user01 does.
func titled(noun, name string) string {
	if strings.HasPrefix(strings.ToLower(name), strings.ToLower(noun)) {
		return name
	}
	return noun + " " + name
}

func shortGroupName(name string) string { return text.Snip(table.Printable(name), 18, "…") }

func (l fittedLog) addGroupRow(t *table.Table, name string) {
	best := map[string]string{"": "none", fit.StretchedExponential: "stretched", fit.LognormalMixture: "mixture"}[l.Best]
	if best == "" {
		best = l.Best
	}
	if len(l.Models) == 1 { // it has no rival
		best = units.Missing
	} else if l.Verdict != nil && l.Verdict.Winner != l.Best {
		best += "?"
	}
	row := []table.Cell{table.Text(shortGroupName(name)), table.Text(best), table.Number(units.Count(l.N))}
	m := l.Model(fit.StretchedExponential)
	if m.Params == nil {
		t.Row(append(row, table.Cell{}, table.Text("no finite fit"))...)
		return
	}
	x0 := m.Param("x0")
	beta := m.Param("beta")
	digits := 3
	if x0.High-x0.Low > x0.Value {
		digits = 2
	}
	unit := math.Pow10(int(math.Floor(math.Log10(x0.Value))) + 1 - digits)
	t.Row(append(
		row,
		table.Number(units.Significant(math.Round(x0.Value/unit)*unit, digits)),
		table.Number(
			units.Estimate(beta.Value, beta.Low, beta.High),
		),
		table.Number(units.Fixed(m.KS, 3)),
		goodnessCell(m.Goodness),
	)...)
}

// betaRange says in a sentence how far β differs between the groups.
func (l fittedLog) betaRange(by string) string {
	groups := slices.DeleteFunc(
		slices.Clone(l.groups),
		func(g fittedGroup) bool { return g.beta() == nil || g.unknown },
	)
	if len(groups) < 2 {
		return fmt.Sprintf(
			"There is nothing to compare: β can be fitted for %s %s.",
			[]string{"no", "only one"}[len(groups)],
			groupNoun(by),
		)
	}
	var which string
	if !grouping.Ordered(by) && len(groups) > mostDrawn {
		groups = groups[:mostDrawn]
		which = fmt.Sprintf(", among the %d with the most jobs", mostDrawn)
	}
	low, high := groups[0], groups[0]
	for _, g := range groups {
		if g.beta().Value < low.beta().Value {
			low = g
		}
		if g.beta().Value >= high.beta().Value {
			high = g
		}
	}
	describe := func(g fittedGroup) string {
		name := g.name
		switch by {
		case "month":
		case "size":
			name = "the " + name + " of jobs"
		default:
			name = titled(by, name)
		}
		return units.Estimate(g.beta().Value, g.beta().Low, g.beta().High) + " for " + name
	}
	return fmt.Sprintf("β runs from %s to %s%s.", describe(low), describe(high), which)
}
