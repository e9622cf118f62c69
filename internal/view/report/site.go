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
	if changed := b.changed(); changed != "" {
		s.Say(changed)
	}
	s.Add(answer.Doc())
	s.Redo(b.replayCommand("replay", policies, b.origin.PhasesFlags...))
	s.Say(siteview.RunsExplained)
	if answer.Runs[0].Phases > 1 {
		s.Say("The figures show only the first of the phases.")
	}
	if len(answer.Rivals()) > 0 || len(b.WhatIfs.Tried) == 0 || b.changed() != "" { // else a finding has its agreement
		b.addFinding(s, b.changed(), answer.Headline(), answer.Trust())
	}

	for _, plot := range replayview.AllPlots(e.Experiment, answer.Schedules) {
		b.addPlot(s, plot, policies)
	}
}
