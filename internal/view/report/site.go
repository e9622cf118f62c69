package report

import (
	"slices"

	"tracekit/internal/study/compare"
	"tracekit/internal/view/replayview"
	"tracekit/internal/view/siteview"
)

// addSite is the section of a survey at a site. Its figures show all runs, as its commands do.
func (b *builder) addSite() {
	s := b.addSection("site", "Replay under the site's rules")
	answer := siteview.Answer{Path: b.origin.Path, Result: *b.Site}
	e := answer.Experiment

	policies := slices.Clone(b.Request.Setup.Names)
	if slices.Contains(e.Names(), compare.Recorded) && !slices.Contains(policies, compare.Recorded) {
		policies = append(policies, compare.Recorded)
	}
	s.Docs = append(s.Docs, answer.Doc())
	s.Command = b.replayCommand("replay", policies, b.origin.PhasesFlags...)
	s.Say(siteview.RunsExplained)
	if answer.Runs[0].Phases > 1 {
		s.Say("The figures show only the first of the phases.")
	}
	b.addFinding(s, answer.Headline(), answer.AgreementLine())

	for _, plot := range replayview.AllPlots(e.Experiment, answer.Schedules) {
		b.addPlot(s, plot, policies)
	}
}
