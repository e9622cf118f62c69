package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/survey"
	"tracekit/internal/view/replayview"
	"tracekit/job"
	"tracekit/plots"
)

// This file has the sections that replay the log.

// replayCommand returns the line of a command that replays the log under some policies.
func (b *builder) replayCommand(name string, policies []string, further ...string) string {
	flags := b.origin.ReplayFlags
	if slices.Contains(policies, compare.All) || b.Request.Setup.Settings.UsesShares(policies) {
		flags = b.origin.SharesFlags
	}
	if len(policies) > 0 {
		further = slices.Concat([]string{"--policy", strings.Join(policies, ",")}, further)
	}
	return b.command(name, flags, further...)
}

func (b *builder) addPolicies() {
	s := b.addSection("policies", "Policies")
	if err := b.Policies.Err; err != nil {
		b.omit(s, words.Sentence("No policies are compared: "+err.Error()))
		return
	}

	policies := replayview.Policies{Path: b.origin.Path, Result: b.Policies.Result}
	if changed := b.changed(); changed != "" {
		s.Say(changed)
	}
	s.Add(policies.Doc())
	s.Redo(b.replayCommand("replay", policies.Experiment.Names()))
	s.Say(policies.PoliciesExplained())
	s.Say(replayview.MeasuresExplained)
	if overload := policies.OverloadSentence(); overload != "" {
		s.Say(overload)
	}
	caveat := ""
	if len(b.WhatIfs.Tried) > 0 {
		caveat = "Unlike the changes above, they leave out the site's outages and limits."
	}
	b.addFinding(s, b.changed(), policies.Finding(), caveat)

	for _, plot := range policies.Plots() {
		b.addPlot(s, plot, plot.Policies)
	}
}

// addPlot adds a figure that a command redraws with the given policies.
func (b *builder) addPlot(s *Section, plot replayview.CaptionedPlot, policies []string) {
	kind := string(plot.Kind)
	s.addFigure(figureSpec{
		name:    kind,
		caption: plot.Caption,
		command: b.replayCommand("plot "+kind, policies, "-o", kind+".pdf"),
		build:   plot.Figure,
	})
}

func (b *builder) addArrivals() {
	a := b.Arrivals
	s := b.addSection("arrivals", "What bursts cost")
	if a.FittedErr != nil {
		s.Say(words.Sentence(a.FittedErr.Error()))
	}
	if a.Err != nil {
		s.Say(words.Sentence("other arrivals are not tried" + whyNoArrivals(a.Err)))
		return
	}

	arrivals := replayview.Arrivals{Path: b.origin.Path, Result: a.Result}
	policies := a.Result.Experiment.Names()
	flags := []string{
		"--arrivals", strings.Join(words.Strings(a.Result.Arrivals.Kinds), ","),
		"--shuffle-jobs",
		"--repeats", strconv.Itoa(a.Result.Arrivals.Repeats),
	}
	s.Add(arrivals.Doc())
	s.Redo(b.replayCommand("replay", policies, flags...))
	b.addFinding(s, b.changed(), arrivals.Headline())
	s.addFigure(figureSpec{
		name:    "arrivals",
		caption: "The mean wait with each kind of arrivals. Bars span the single repeats.",
		command: b.replayCommand("replay", policies, append(flags, "--plot", "arrivals.pdf")...),
		build:   func() (plots.Figure, error) { return arrivals.Figure(), nil },
	})
}

func whyNoArrivals(err error) string {
	switch {
	case errors.Is(err, survey.ErrFewJobs):
		return fmt.Sprintf(", as that takes %d jobs", burst.MinJobs)
	case errors.Is(err, survey.ErrNoRepeats):
		return ", as --repeats is 0"
	case errors.Is(err, survey.ErrAtSite):
		return " at a site; a report without --site has them"
	case errors.Is(err, survey.ErrNoReplay), errors.Is(err, survey.ErrNoQueue):
		return ", as " + err.Error()
	}
	return ": " + err.Error()
}

// changed says how the replays differ from the recorded machine and its load. It is empty if they do not.
// The headline of a site names a change of size by itself.
func (b *builder) changed() string {
	setup := b.Request.Setup
	var changes []string
	stated := b.Log.Header.Procs()
	if b.Site == nil && stated != job.Unknown && setup.Procs > 0 && setup.Procs != stated {
		changes = append(changes, fmt.Sprintf("the machine has %s in place of the recorded %s",
			units.Plural(setup.Procs, "processor"), units.Count(stated)))
	}
	if setup.Load > 0 {
		change := "the gaps are scaled to an offered load of " + units.Percent(setup.Load)
		if recorded := b.Info.OfferedLoad; !math.IsNaN(recorded) {
			change += ", from the recorded " + units.Percent(recorded)
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return ""
	}
	return "This is a what-if: " + words.Enumerate(changes) + "."
}
