package siteview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/sites"
	"tracekit/internal/view"
	"tracekit/internal/view/replayview"
)

// Answer is the view.Result of a replay, at a site, of the log at Path.
type Answer struct {
	Path string
	sites.Result
}

// Doc returns the result for people.
func (v Answer) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.Headline())
	d.Table(v.waitTable())
	if plain := v.AsComparison(); plain.IsResampled() {
		replayview.AddResampled(d, v.Path, plain)
	}
	if len(v.Rivals()) > 0 && len(v.Fields) > 0 {
		v.addShifts(d)
	}
	var runs []compare.Run
	for _, run := range v.Runs {
		runs = append(runs, run.Run)
	}
	replayview.AddFeedbackAndPrediction(d, v.Path, v.Experiment.Experiment, runs)
	if slices.ContainsFunc(v.Runs, hasReasons) {
		d.Table(v.reasonTable())
	}
	if v.By != "" {
		v.addGroups(d)
	}
	if line := v.AgreementLine(); line != "" {
		d.Paragraph(line)
	}
	d.Paragraph(v.basis())
	for _, note := range v.Warnings() {
		d.Paragraph(note)
	}
	return d
}

// Warnings returns what a reader of the results should know. The list is never nil.
func (v Answer) Warnings() []string {
	notes := []string{}
	for _, run := range v.Runs {
		isPolicy := run.Name != sites.SiteRun && run.Name != sites.BaselineRun
		if len(run.NotRun) > 0 && (!isPolicy || run.Denied != v.Runs[0].Denied) {
			notes = append(notes, describeNotRun(run))
		}
	}
	mismatches := Mismatches(v.Runs[0].Mismatches)
	for _, note := range Mismatches(v.Baseline().Mismatches) {
		if !slices.Contains(mismatches, note) {
			mismatches = append(mismatches, "In the baseline: "+note)
		}
	}
	return append(notes, slices.Concat(mismatches, Notes(v.Notes), replayview.Warnings(v.Experiment.Notes))...)
}

// Headline is the answer in a sentence or two.
func (v Answer) Headline() string {
	baseline := v.Baseline()
	if len(v.Rivals()) == 0 {
		return fmt.Sprintf("Under %s, %s.", v.Rules(), describeWaits(baseline))
	}

	rival := v.Featured()
	opening := v.describeChange()
	if !v.Experiment.IsChanged() {
		opening = "With " + rival.Name + " in place of the site's own order"
		if policies := len(v.Rivals()); policies > 1 && v.HasBestRival() {
			opening += fmt.Sprintf(", the best of %d policies", policies)
		} else if policies > 1 {
			opening += fmt.Sprintf(", one of %d policies of which none is clearly best", policies)
		}
	}
	if rival.Jobs == 0 || baseline.Jobs == 0 {
		return fmt.Sprintf("%s, %s. In the baseline, %s.", opening, describeWaits(rival), describeWaits(baseline))
	}

	text := opening + ", " + describeEffect(baseline.MeanWait, rival.MeanWait) + "."
	if rival.Denied != baseline.Denied {
		text += fmt.Sprintf(" But %s would never start, against %s, so the means are not over the same jobs.",
			units.Plural(rival.Denied, "job"), units.Count(baseline.Denied))
	}
	return text + v.describeUsers(rival)
}

// Rules names the rules of the replay.
func (v Answer) Rules() string {
	if v.Experiment.Settled.Inferred != nil {
		return "the rules inferred from the log"
	}
	return "the site's rules"
}

func describeWaits(run sites.Run) string {
	if run.Jobs == 0 {
		return "no job runs"
	}
	text := fmt.Sprintf("jobs would wait %s on average and %s at most",
		units.Duration(run.Wait.Mean), units.Duration(run.Wait.Max))
	if run.Denied > 0 {
		text += ", and " + units.Plural(run.Denied, "job") + " would never start"
	}
	return text
}

// describeChange opens a sentence with what sets the changed site apart from the baseline.
func (v Answer) describeChange() string {
	r := v.Experiment.Request
	var parts []string
	if r.Baseline != nil && r.Baseline.Name != r.Site.Name {
		parts = append(parts, "the site "+siteName(r.Site, *r.Baseline)+" in place of "+siteName(*r.Baseline, r.Site))
	}
	for _, change := range r.Changes {
		parts = append(parts, change.String())
	}

	procs, before := v.Runs[0].Procs, v.Baseline().Procs
	size := units.Plural(procs, "processor") + " in place of " + units.Count(before)
	switch {
	case procs == before && len(parts) == 0:
		return "With nothing changed"
	case procs == before:
		return "With " + words.Enumerate(parts)
	case r.Setup.Procs > 0 || r.BaselineProcs > 0:
		return "With " + words.Enumerate(append(parts, size))
	}
	return "With " + words.Enumerate(parts) + " (" + size + ")"
}

// siteName is short, unless that is the other site's name too.
func siteName(s, other sites.Source) string { return view.ShortNames([]string{s.Name, other.Name})[0] }

func describeEffect(before, after sites.Wait) string {
	from, to := units.Duration(before.Mean), units.Duration(after.Mean)
	d := sites.Differ(before, after)
	by := ""
	if before.Mean > 0 {
		by = " by " + strings.TrimLeft(units.Change(before.Mean, after.Mean), "+-") + ","
	}

	switch {
	case d.Verdict == sites.Shorter:
		return fmt.Sprintf("the mean wait would fall%s from %s to %s", by, from, to)
	case d.Verdict == sites.Longer:
		return fmt.Sprintf("the mean wait would rise%s from %s to %s", by, from, to)
	case d.Verdict == sites.Unknown:
		return fmt.Sprintf("the mean wait would be %s, against %s. "+
			"One phase of the timers cannot separate that from chance; raise --phases", to, from)
	case d.Spread > 0:
		return fmt.Sprintf("the mean wait shows no clear change: %s, against %s. "+
			"Two runs can differ by %s through the phases of the timers alone", to, from, units.Duration(d.Spread))
	}
	return "the mean wait would stay at " + to
}

// describeUsers returns a sentence with a space before it, or nothing if no user clearly wins or loses.
func (v Answer) describeUsers(rival sites.Run) string {
	field := slices.IndexFunc(v.Fields, func(f sites.Field) bool { return f.Name == "user" })
	if field < 0 {
		return ""
	}
	count := v.Shift(rival, field).Count
	if count[sites.Shorter]+count[sites.Longer] == 0 {
		return ""
	}
	some := func(n int) string {
		if n == 0 {
			return "none"
		}
		return units.Count(n)
	}
	users := units.Plural(len(v.Fields[field].Names), "user")
	return fmt.Sprintf(" Of %s, %s would wait less and %s longer.",
		users, some(count[sites.Shorter]), some(count[sites.Longer]))
}

// AgreementLine is empty if no run can be compared with the log.
func (v Answer) AgreementLine() string {
	baseline := v.Baseline()
	a := baseline.Agreement
	if a == nil {
		return ""
	}
	line := fmt.Sprintf("Agreement of %s: %s", baseline.Name, replayview.AgreementFigures(a))
	if !math.IsNaN(a.CopiedShare) {
		line += ", copied share " + units.Percent(a.CopiedShare)
	}
	return line + "."
}

// basis says what was replayed, and how to read the tables.
func (v Answer) basis() string {
	sentences := replayview.Replayed(v.Path, v.Experiment.Experiment)
	if killed := v.Runs[0].Killed - v.Runs[0].WithinGrace; killed > 0 {
		sentences = append(sentences, units.Plural(killed, "job")+" killed at the requested time")
	}

	phases := max(v.Runs[0].Phases, v.Baseline().Phases)
	switch {
	case phases > 1:
		sentences = append(sentences, fmt.Sprintf("Figures are means over %d phases of the scheduler's timers, "+
			"and about 95%% of single runs lie within the ±", phases))
	case v.Experiment.Cases[0].HasTimers():
		sentences = append(sentences, "This is one phase of the scheduler's timers; --phases repeats it over more")
	}
	return strings.Join(sentences, ". ") + "."
}
