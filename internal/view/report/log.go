package report

import (
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/fitting"
	"tracekit/internal/view"
	"tracekit/internal/view/fitview"
	"tracekit/internal/view/infoview"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/plots"
)

// This file has the sections that describe the log as it is.

func (b *builder) info() infoview.Log {
	return infoview.Log{Info: b.Info, Path: b.origin.Path, Name: b.name()}
}

func (s *Section) addDoc(fill func(*table.Doc)) {
	d := new(table.Doc)
	fill(d)
	s.Add(d)
}

func (b *builder) addSummary() {
	info := b.info()
	s := b.addSection("log", "The log")
	s.addDoc(info.AddSummary)
	s.Redo(b.command("info", b.origin.InfoFlags))

	found := []string{info.Headline()}
	if info.Selection != "" {
		found = append(found, "These are the jobs selected by "+info.Selection+".")
	}
	if info.Jobs < burst.MinJobs {
		found = append(found, "So few jobs allow only rough conclusions.")
	}
	b.addFinding(s, found...)

	s.addFigure(b.distribution(logstat.Run))
	s.addFigure(b.distribution(logstat.Procs))
}

func (b *builder) distribution(q logstat.Quantity) figureSpec {
	noun := fitview.Plural(q)
	return figureSpec{
		name:    noun,
		caption: "The share of " + noun + " up to each value.",
		command: b.command("plot cdf", b.origin.LogFlags, "--of", string(q), "--models", "none",
			"-o", string(q)+".pdf"),
		build: func() (plots.Figure, error) {
			sample := fitview.Sample{Sample: logstat.SampleOf(b.Log.Table, q), Name: b.name()}
			if len(sample.Values) == 0 {
				return plots.Figure{}, fmt.Errorf("the log records no %s", noun)
			}
			return fitview.Distribution(plots.CDF, fitting.Request{Of: q}, sample).Figure()
		},
	}
}

func (b *builder) addProblems() {
	s := b.addSection("problems", "Data problems")
	s.addDoc(b.info().AddProblems)
	for _, note := range b.Log.Notes {
		s.Say(words.Sentence(note))
	}

	problems := b.Info.Problems
	if len(problems) == 0 {
		b.addFinding(s, infoview.NoProblems)
		return
	}
	s.Redo(b.command("info", b.origin.InfoFlags))
	worst := slices.MaxFunc(problems, func(a, b job.Problem) int { return a.Count - b.Count })
	b.addFinding(s, fmt.Sprintf("The data have %s of problem; the most common, with %s, is “%s”.",
		units.Plural(len(problems), "kind"), units.Plural(worst.Count, "case"), worst.Kind.Describe()))
}

func (b *builder) addFits() {
	s := b.addSection("fits", "Gaps between submits")
	gaps := b.Gaps
	switch {
	case len(gaps.Sample.Values) == 0:
		b.omit(s, "There is only one job, so there are no gaps to fit.")
		return
	case gaps.Err != nil:
		b.omit(s, words.Sentence("cannot fit the gaps: "+gaps.Err.Error()))
	default:
		b.addFitTable(s)
	}

	figure := func(kind plots.Kind, caption string) figureSpec {
		sample := fitview.Sample{Sample: gaps.Sample, Name: b.name(), Fit: gaps.Fit.Result}
		return figureSpec{
			name:    string(kind),
			caption: caption,
			command: b.command("plot "+string(kind), b.origin.LogFlags, "-o", string(kind)+".pdf"),
			build:   fitview.Distribution(kind, gaps.Request, sample).Figure,
		}
	}
	s.addFigure(figure(plots.CCDF,
		"The share of gaps from each length up. A model that fits follows the data down the tail."))
	s.addFigure(figure(plots.Weibull,
		"The Weibull plot of the gaps, in which a stretched exponential is a straight line."))
}

func (b *builder) addFitTable(s *Section) {
	gaps := b.Gaps
	result := fitview.Result{
		Request:   gaps.Request,
		Selection: b.Info.Selection,
		Logs:      []fitview.Log{{Fit: gaps.Fit, Path: b.origin.Path, Name: b.name()}},
	}
	s.Add(result.Doc())
	s.Redo(b.command("fit", b.origin.LogFlags))
	for _, w := range gaps.Fit.Warnings {
		s.Say(words.Sentence(w.Text))
		b.notices = append(b.notices, w.Text) // its remedy is a flag of fit
	}
	s.Say("The model with a ΔAIC of 0 fits best. " +
		"KS is the largest distance between the share of gaps up to a value and the model's.")
	b.addFinding(s, fitview.Verdict(gaps.Fit, logstat.Gap))
}

func (b *builder) addBurstiness() {
	info := b.info()
	s := b.addSection("burstiness", "Burstiness")
	s.addDoc(info.AddBurstiness)

	found := []string{info.BurstinessVerdict()}
	if info.Daily.Clear && info.Zone != "" {
		found = append(found, "Over the day, submits range "+info.DailyCycle()+" ("+info.Zone+").")
	}
	b.addFinding(s, found...)
	if info.Jobs < burst.MinJobs {
		return
	}

	s.Redo(b.command("info", b.origin.InfoFlags))
	if flurries := info.Flurries; len(flurries.List) > 0 {
		largest := flurries.List[0]
		b.addFinding(s,
			fmt.Sprintf("The log has %s (%s), with %s of the jobs.",
				view.CountFlurries(len(flurries.List)), view.FlurryRule(flurries.Threshold), info.FlurryShare()),
			fmt.Sprintf("The largest came from %s: %s in %s.",
				words.Titled("user", largest.User), units.Plural(largest.Jobs, "job"), infoview.FlurryLength(largest)),
			"The flag --no-flurries leaves such jobs out.")
	}
	b.addBurstFigures(s)
}

func (b *builder) addBurstFigures(s *Section) {
	logs := []infoview.Arrivals{{Arrivals: burst.ArrivalsOf(b.Log.Table), Path: b.origin.Path, Name: b.name()}}
	add := func(name, caption string, build func() (plots.Figure, error)) {
		command := b.command("plot "+name, b.origin.SeedFlags, "-o", name+".pdf")
		s.addFigure(figureSpec{name: name, caption: caption, command: command, build: build})
	}
	add("daily", "Submits by the hour of the day, with 95% intervals.",
		func() (plots.Figure, error) { return infoview.DailyFigure(logs) })
	add("weekly", "Submits by the hour of the week.",
		func() (plots.Figure, error) { return infoview.WeeklyFigure(logs) })
	add("autocorrelation", "How alike two gaps are, against the number of jobs between them. Independent gaps give 0.",
		func() (plots.Figure, error) { return infoview.CorrelationFigure(logs) })
	add("dispersion", "The variance over the mean of the count of jobs in a window. "+
		"What shuffling removes is due to the order of the gaps; the rest, to their spread.",
		func() (plots.Figure, error) { return infoview.DispersionFigure(logs, b.Request.Setup.Settings.Seed) })
	add("flurries", "Submits over time, with any flurries marked.",
		func() (plots.Figure, error) {
			return infoview.FlurriesFigure(burst.TimelineOf(b.Log.Table, b.Log.Whole), b.Log.Request.NoFlurries)
		})
}
