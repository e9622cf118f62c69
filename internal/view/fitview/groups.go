package fitview

import (
	"fmt"
	"math"

	"github.com/jedib0t/go-pretty/v6/text"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/fitting"
)

func (r Result) groupsDoc() *table.Doc {
	by := r.Request.By
	t := &table.Table{
		Caption: r.groupsCaption(),
		Label:   r.label("fits") + "-by-" + by,
		Columns: table.Columns(2, r.groupTitles()...),
	}
	for _, l := range r.Logs {
		if len(r.Logs) > 1 {
			t.Heading(l.Name)
		}
		for _, g := range l.Groups {
			if g.Result == nil {
				name := table.Text(shortGroupName(g.Name))
				t.Row(name, table.Text("too few values"), table.Number(units.Count(g.Values)))
			} else {
				t.Row(r.groupRow(g.Name, g.Fit)...)
			}
		}
		t.Row(r.groupRow("all jobs", l.Fit)...)
	}

	d := new(table.Doc)
	if len(r.Logs) == 1 {
		d.Paragraph(betaRange(fitting.RangeOfBeta(r.Logs[0].Groups, by), by))
	}
	d.Table(t)
	d.Paragraph(t.Caption)
	return d
}

func (r Result) groupTitles() []string {
	scale := "x0"
	if unit := wordsFor[r.Request.Of].unit; unit != "" {
		scale += " (" + unit + ")"
	}
	titles := []string{r.Request.By, "best model", "n", scale, "β [95% interval]", "KS"}
	if r.bootstrapped() {
		titles = append(titles, "p")
	}
	return titles
}

func (r Result) bootstrapped() bool { return r.Request.Options.Bootstrap > 0 }

func (r Result) groupsCaption() string {
	request := r.Request
	caption := fmt.Sprintf("The stretched exponential, fitted to the %s of each %s%s. ",
		Plural(request.Of), groupNoun(request.By), r.restrictions())
	if request.By == "size" {
		caption += "Jobs are ranked by processors × run time. "
	}
	if request.Options.Floored {
		caption += "The likelihood is that of floored timestamps. "
	}

	var ranked []string
	for _, m := range r.Logs[0].Models {
		ranked = append(ranked, "the "+Spoken(m.Name))
	}
	if len(ranked) > 1 {
		caption += "Of " + words.Enumerate(ranked) +
			", the best model has the lowest AIC; a ? marks a lead that could be chance. "
	}

	caption += "Intervals allow for dependence within blocks of values."
	if r.bootstrapped() {
		caption += " They come from " + units.Count(request.Options.Bootstrap) + " resamples, " +
			"and p tests the stretched exponential against as many simulated logs. " + largeSamples
	}
	return caption
}

func groupNoun(by string) string {
	if by == "size" {
		return "size class"
	}
	return by
}

func shortGroupName(name string) string { return text.Snip(table.Printable(name), 18, "…") }

func (r Result) groupRow(name string, f fitting.Fit) []table.Cell {
	row := []table.Cell{table.Text(shortGroupName(name)), table.Text(bestInShort(f)), table.Number(units.Count(f.N))}
	m := f.Model(fit.StretchedExponential)
	if m.Params == nil {
		return append(row, table.Cell{}, table.Text("no finite fit"))
	}
	row = append(row,
		table.Number(roundedScale(m.Param("x0"))),
		table.Number(withInterval(f.Beta())),
		table.Number(units.Fixed(m.KS, 3)),
	)
	if r.bootstrapped() {
		row = append(row, pCell(m.Goodness))
	}
	return row
}

// bestInShort names the best model in one word.
func bestInShort(f fitting.Fit) string {
	if len(f.Models) == 1 { // it has no rival
		return units.Missing
	}
	name := f.Best
	switch f.Best {
	case "":
		name = "none"
	case fit.StretchedExponential:
		name = "stretched"
	case fit.LognormalMixture:
		name = "mixture"
	}
	if f.TooCloseToCall() {
		return name + "?"
	}
	return name
}

// roundedScale writes x0 to three digits, or to two if its interval is wider than it is large.
func roundedScale(x0 *fit.Param) string {
	digits := 3
	if x0.High-x0.Low > x0.Value {
		digits = 2
	}
	lastPlace := math.Pow10(int(math.Floor(math.Log10(x0.Value))) + 1 - digits)
	return units.Significant(math.Round(x0.Value/lastPlace)*lastPlace, digits)
}

func withInterval(p *fit.Param) string { return units.Estimate(p.Value, p.Low, p.High) }

// betaRange says in a sentence how far β differs between the groups.
func betaRange(r fitting.BetaRange, by string) string {
	switch r.Groups {
	case 0:
		return "There is nothing to compare: β can be fitted for no " + groupNoun(by) + "."
	case 1:
		return "There is nothing to compare: β can be fitted for only one " + groupNoun(by) + "."
	}
	var among string
	if r.Busiest {
		among = fmt.Sprintf(", among the %d with the most jobs", fitting.MostCompared)
	}
	return fmt.Sprintf("β ranges from %s to %s%s.", groupBeta(r.Lowest, by), groupBeta(r.Highest, by), among)
}

func groupBeta(g fitting.Group, by string) string {
	beta := withInterval(g.Beta())
	switch by {
	case "month":
		return beta + " for " + g.Name
	case "size":
		return beta + " for the " + g.Name + " of jobs"
	}
	return beta + " for " + words.Titled(by, g.Name)
}
