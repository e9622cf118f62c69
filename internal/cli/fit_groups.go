package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"tracekit/fit"
	"tracekit/internal/quantity"
	"tracekit/internal/table"
	"tracekit/internal/units"
	"tracekit/job"
	"tracekit/plots"
)

// This file has fit --by.

const (
	// leastInGroup is the fewest values that are fitted. Of hundreds of smaller groups,
	// many would show an extreme β by chance.
	leastInGroup = 20
	mostGroups   = 100_000
	// mostDrawn is the most groups in a figure, unless they follow each other.
	mostDrawn = 12
)

// fittedGroup is one group of a log's jobs. Without a Result, it has a reason.
type fittedGroup struct {
	fittedLog
	jobs, values int
	unknown      bool
	noFit        string
}

// fitGroups fits each group of t as if it alone had been selected, but at the
// resolution of the whole, s.
func (c *console) fitGroups(ctx context.Context, t *job.Table, s sample, r fitRequest) ([]fittedGroup, error) {
	groups := quantity.Split(t, r.by)
	switch {
	case groups[0].Unknown:
		return nil, about(s.path, fmt.Errorf("these jobs have no recorded %s; choose another --by", r.by))
	case len(groups) > mostGroups:
		return nil, about(s.path, fmt.Errorf("--by %s gives %s groups, and the most is %s; select fewer jobs",
			r.by, units.Count(len(groups)), units.Count(mostGroups)))
	}
	options, steps := r.options(s), max(1, r.fit.Bootstrap)
	bar := c.progress("fitting each "+r.by+" of "+s.name, int64(len(groups))*int64(steps))
	defer bar.finish()
	options.Progress = func() { bar.add(1) }

	fitted := make([]fittedGroup, len(groups))
	for i, g := range groups {
		jobs, err := g.Jobs()
		if err != nil {
			return nil, about(s.path, err)
		}
		data, lacking := r.of.Sample(jobs)
		f := fittedGroup{jobs: g.Len(), values: len(data.Values), unknown: g.Unknown, noFit: "too few " + r.of.Plural}
		f.sample = sample{path: s.path, name: g.Name, resolution: s.resolution, lacking: lacking}
		if f.values >= leastInGroup {
			f.Result, err = fit.Fit(ctx, data, options)
		}
		switch {
		case errors.Is(err, fit.ErrTooFew):
			f.noFit = "too few different values"
		case err != nil:
			return nil, about(s.path, fmt.Errorf("cannot fit the %s of %s %s: %w", r.of.Plural, r.by, g.Name, err))
		case f.Result != nil && f.N < leastInGroup:
			f.values, f.Result = f.N, nil
		case f.Result != nil:
			f.values, f.noFit = f.N, ""
		}
		fitted[i] = f
		bar.count.Store(int64(i+1) * int64(steps))
	}
	bar.finish()
	c.noticeAboutGroups(s.path, fitted, r)
	return fitted, ctx.Err()
}

// noticeAboutGroups counts the groups that have each kind of warning.
func (c *console) noticeAboutGroups(path string, groups []fittedGroup, r fitRequest) {
	for _, kind := range [][2]string{
		{"few-values", "there are under 50 " + r.of.Plural + ", so the intervals are rough"},
		{"few-blocks", "there are under 10 days or weeks to compare, so the intervals rest on runs of consecutive values"},
		{"many-zeros", "over 20% of the values are 0, which biases beta" + r.advice("many-zeros")},
		{"excess-zeros", "there are far more zeros than the best fit expects" + r.advice("excess-zeros")},
		{"failed-replicates", "a model has no finite fit in many resamples, and keeps its usual intervals"},
	} {
		count := 0
		for _, g := range groups {
			if g.Result != nil && slices.ContainsFunc(g.Warnings, func(w fit.Warning) bool { return w.Kind == kind[0] }) {
				count++
			}
		}
		if count > 0 {
			c.noticeAbout(path, fmt.Sprintf("in %s of %s, %s", units.Count(count), units.Plural(len(groups), "group"), kind[1]))
		}
	}
}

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
	t := &table.Table{Caption: fmt.Sprintf("The stretched exponential, fitted to the %s of each %s%s. ", of.Plural, groupNoun(by), r.restrictions())}
	if of.Unit != "" {
		titles[3] += " (" + of.Unit + ")"
	}
	if by == "size" {
		t.Caption += "Jobs are ranked by processors × run time. "
	}
	if r.request.fit.Floored {
		t.Caption += "The likelihood is that of floored timestamps. "
	}
	t.Caption += "The best law has the lowest AIC; a ? marks a lead that could be chance. Intervals allow for dependence within blocks of values."
	if n := r.request.fit.Bootstrap; n > 0 {
		titles = append(titles, "p")
		t.Caption += fmt.Sprintf(" They come from %s resamples, and p tests the stretched exponential against as many simulated logs. %s",
			units.Count(n), largeSamples)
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
				t.Row(table.Text(shortGroupName(g.name)), table.Text("too few values"), table.Number(units.Count(g.values)))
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

func shortGroupName(name string) string { return text.Snip(table.Printable(name), 18, "…") }

func (l fittedLog) addGroupRow(t *table.Table, name string) {
	best := map[string]string{"": "none", fit.StretchedExponential: "stretched", fit.LognormalMixture: "mixture"}[l.Best]
	if best == "" {
		best = l.Best
	}
	if l.Verdict != nil && l.Verdict.Winner != l.Best {
		best += "?"
	}
	row := []table.Cell{table.Text(shortGroupName(name)), table.Text(best), table.Number(units.Count(l.N))}
	m := l.Model(fit.StretchedExponential)
	if m.Params == nil {
		t.Row(append(row, table.Cell{}, table.Text("no finite fit"))...)
		return
	}
	x0, beta, digits := m.Param("x0"), m.Param("beta"), 3
	if x0.High-x0.Low > x0.Value {
		digits = 2
	}
	unit := math.Pow10(int(math.Floor(math.Log10(x0.Value))) + 1 - digits)
	t.Row(append(row, table.Number(units.Significant(math.Round(x0.Value/unit)*unit, digits)),
		table.Number(units.Estimate(beta.Value, beta.Low, beta.High)), table.Number(units.Fixed(m.KS, 3)), goodnessCell(m.Goodness))...)
}

// betaRange says in a sentence how far β differs between the groups.
func (l fittedLog) betaRange(by string) string {
	groups := slices.DeleteFunc(slices.Clone(l.groups), func(g fittedGroup) bool { return g.beta() == nil || g.unknown })
	if len(groups) < 2 {
		return fmt.Sprintf("There is nothing to compare: β can be fitted for %s %s.", []string{"no", "only one"}[len(groups)], groupNoun(by))
	}
	var which string
	if !quantity.Ordered(by) && len(groups) > mostDrawn {
		groups, which = groups[:mostDrawn], fmt.Sprintf(", among the %d with the most jobs", mostDrawn)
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
			name = by + " " + name
		}
		return units.Estimate(g.beta().Value, g.beta().Low, g.beta().High) + " for " + name
	}
	return fmt.Sprintf("β runs from %s to %s%s.", describe(low), describe(high), which)
}

// groupsFigure draws the β of each group, against that of all jobs.
func (l fittedLog) groupsFigure(r fitRequest) (plots.Figure, error) {
	groups := slices.DeleteFunc(slices.Clone(l.groups), func(g fittedGroup) bool {
		return g.beta() == nil && (g.unknown || !quantity.Ordered(r.by))
	})
	var notes []string
	if !quantity.Ordered(r.by) && len(groups) > mostDrawn {
		notes = append(notes, fmt.Sprintf("The %d busiest of %s", mostDrawn, units.Plural(len(l.groups), r.by)))
		groups = groups[:mostDrawn]
	} else if lacking := len(slices.DeleteFunc(slices.Clone(l.groups), func(g fittedGroup) bool { return g.beta() != nil })); lacking > 0 {
		notes = append(notes, "No fit for "+units.Plural(lacking, "group"))
	}
	label := strings.ToUpper(r.by[:1]) + r.by[1:]
	if r.by == "size" {
		label = "Jobs by processors × run time"
	}
	e := plots.Estimates{Groups: label, Value: plots.Axis{Label: "β of the " + r.of.Plural}, Name: "Each " + groupNoun(r.by),
		Whole: l.beta(), WholeName: "All jobs", Sideways: r.by != "month"}
	for _, g := range groups {
		e.Names, e.Params = append(e.Names, shortGroupName(g.name)), append(e.Params, g.beta())
	}
	figure, err := e.Figure()
	figure.Notes = append(figure.Notes, notes...)
	return figure, err
}
