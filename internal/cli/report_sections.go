package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/plots"
)

// This file has the sections of a report that need no replay.

func (r *reporter) addSummary(l logInfo) {
	s := r.section("log", "The log")
	d := new(table.Doc)
	l.addSummary(d)
	s.Docs = append(s.Docs, d)
	s.Command = r.command("info", r.infoFlags)
	found := []string{l.headline()}
	if l.selection != "" {
		found = append(found, "These are the jobs selected by "+l.selection+".")
	}
	found = append(found, recordedWaits(l.Waits))
	if l.Jobs < burst.MinJobs {
		found = append(found, "So few jobs allow only rough conclusions.")
	}
	r.find(s, found...)
	for _, q := range []quantity.Quantity{quantity.Run, quantity.Procs} {
		request := fitRequest{input: r.request.input, of: q}
		command := r.command("plot cdf", logFlags(), "--of", q.Name, "--models", noModels, "-o", q.Name+".pdf")
		r.draw(s, q.Plural, "The share of "+q.Plural+" up to each value.", command, func() (plots.Figure, error) {
			values := r.sample(q)
			drawn := newDistribution(plots.CDF, request, figureRequest{})
			if len(values.data.Values) == 0 {
				return plots.Figure{}, fmt.Errorf("the log records no %s", q.Plural)
			}
			drawn.add(values, nil, false)
			return drawn.Figure()
		})
	}

	s = r.section("problems", "Data problems")
	d = new(table.Doc)
	l.addProblems(d)
	s.Docs = append(s.Docs, d)
	for _, note := range r.log.Notes {
		s.Say(sentence(note))
	}
	if len(l.Problems) == 0 {
		r.find(s, noProblems)
		return
	}
	worst := slices.MaxFunc(l.Problems, func(a, b job.Problem) int { return a.Count - b.Count })
	r.find(s, fmt.Sprintf("The data have %s of problem; the most common, with %s, is “%s”.",
		units.Plural(len(l.Problems), "kind"), units.Plural(worst.Count, "case"), worst.Kind.Describe()))
}

func recordedWaits(waits logstat.Summary) string {
	switch {
	case waits.N == 0:
		return "The log records no waits."
	case waits.Max == 0:
		return "Every recorded wait is 0."
	}
	half := "half of the jobs started within " + units.Duration(waits.Median)
	tail := "one in twenty waited over " + units.Duration(waits.P95)
	if waits.Median == 0 {
		half = "at least half of the jobs started at once"
	}
	if waits.N < burst.MinJobs || waits.P95 == 0 || waits.P95 == waits.Max {
		tail = "the longest wait was " + units.Duration(waits.Max)
	}
	return "As recorded, " + half + ", and " + tail + "."
}

// sentence makes one of a notice.
func sentence(text string) string { return strings.TrimSuffix(capitalized(text), ".") + "." }

func capitalized(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

func (r *reporter) sample(q quantity.Quantity) sample {
	s := sample{path: r.path, name: shortName(r.path), problems: r.log.Problems}
	s.data, s.lacking = q.Sample(r.log.Table)
	s.resolution = q.Resolution(s.data.Values)
	return s
}

func (r *reporter) addFits(ctx context.Context) {
	s := r.section("fits", "Gaps between submits")
	gaps := r.sample(quantity.Gap)
	request := fitRequest{input: r.request.input, of: quantity.Gap}
	if len(gaps.data.Values) == 0 {
		r.omit(s, "There is only one job, so there are no gaps to fit.")
		return
	}
	fitted, err := r.fitSample(ctx, gaps, request)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		r.omit(s, sentence(r.cause(err)))
	} else {
		s.Docs = append(s.Docs, fitResult{request: request, logs: []fittedLog{fitted}}.doc())
		s.Command = r.command("fit", logFlags())
		for _, w := range fitted.Warnings {
			s.Say(sentence(w.Text))
		}
		s.Say(
			"The law with a ΔAIC of 0 fits best. KS is the largest distance between the share of gaps up to a value and the law's.",
		)
		r.find(s, fitted.verdict(quantity.Gap))
	}
	for _, k := range []struct {
		kind    plots.Kind
		caption string
	}{
		{plots.CCDF, "The share of gaps from each length up. A law that fits follows the data down the tail."},
		{plots.Weibull, "The Weibull plot of the gaps, in which a stretched exponential is a straight line."},
	} {
		r.draw(
			s,
			string(k.kind),
			k.caption,
			r.command("plot "+string(k.kind), logFlags(), "-o", string(k.kind)+".pdf"),
			func() (plots.Figure, error) {
				drawn := newDistribution(k.kind, request, figureRequest{})
				drawn.add(gaps, fitted.Result, false)
				return drawn.Figure()
			},
		)
	}
}

func (r *reporter) addBurstiness(b burstiness) {
	s := r.section("burstiness", "Burstiness")
	d := new(table.Doc)
	b.addTo(d, shortName(r.path))
	s.Docs = append(s.Docs, d)
	found := []string{b.verdict()}
	if b.Daily.Clear && b.zone != "" {
		found = append(found, "Over the day, submits range "+b.daily()+" ("+b.zone+").")
	}
	r.find(s, found...)
	if b.jobs < burst.MinJobs {
		return
	}
	s.Command = r.command("info", r.infoFlags)
	if len(b.flurries) > 0 {
		largest := b.flurries[0]
		r.find(
			s,
			fmt.Sprintf(
				"The log has %s (%s), with %s of the jobs. The largest came from %s: %s in %s. The flag --no-flurries leaves such jobs out.",
				countFlurries(len(b.flurries)),
				flurryRule(b.rule),
				b.flurryShare(),
				titled("user", largest.user),
				units.Plural(largest.jobs, "job"),
				largest.lasting(),
			),
		)
	}
	logs := []burstLog{{path: r.path, name: shortName(r.path), Arrivals: burst.ArrivalsOf(r.log.Table), jobs: &r.log}}
	for _, k := range []struct {
		burstKind
		caption string
	}{
		{dailyKind, "Submits by the hour of the day, with 95% intervals."},
		{weeklyKind, "Submits by the hour of the week."},
		{correlationKind, "How alike two gaps are, against the number of jobs between them. Independent gaps give 0."},
		{dispersionKind, "The variance over the mean of the count of jobs in a window. What shuffling removes is due to the order of the gaps; the rest, to their spread."},
		{flurriesKind, "Submits over time, with any flurries marked."},
	} {
		command := r.command("plot "+k.name, slices.Concat(logFlags(), []cli.Flag{seedFlag("")}), "-o", k.name+".pdf")
		r.draw(
			s,
			k.name,
			k.caption,
			command,
			func() (plots.Figure, error) { return k.figure(logs, r.request.settings.Seed) },
		)
	}
}
