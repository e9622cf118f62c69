package report

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/render/words"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/survey"
	"tracekit/internal/view/replayview"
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
	s.Docs = append(s.Docs, policies.Doc())
	s.Command = b.replayCommand("replay", policies.Experiment.Names())
	s.Say(policies.PoliciesExplained())
	s.Say(replayview.MeasuresExplained)
	if overload := policies.OverloadSentence(); overload != "" {
		s.Say(overload)
	}
	b.addFinding(s, policies.Finding())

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
	if a == nil {
		return
	}
	s := b.addSection("arrivals", "What bursts cost")
	if a.FittedErr != nil {
		s.Say(words.Sentence(a.FittedErr.Error()))
	}
	switch {
	case errors.Is(a.Err, survey.ErrFewJobs):
		s.Say(fmt.Sprintf("Other arrivals are not tried, as that takes %d jobs.", burst.MinJobs))
		return
	case a.Err != nil:
		s.Say(words.Sentence("Other arrivals are not tried: " + a.Err.Error()))
		return
	}

	arrivals := replayview.Arrivals{Path: b.origin.Path, Result: a.Result}
	policies := a.Result.Experiment.Names()
	flags := []string{
		"--arrivals", strings.Join(words.Strings(a.Result.Arrivals.Kinds), ","),
		"--shuffle-jobs",
		"--repeats", strconv.Itoa(a.Result.Arrivals.Repeats),
	}
	s.Docs = append(s.Docs, arrivals.Doc())
	s.Command = b.replayCommand("replay", policies, flags...)
	b.addFinding(s, arrivals.Headline())
	s.addFigure(figureSpec{
		name:    "arrivals",
		caption: "The mean wait with each kind of arrivals. Bars span the single repeats.",
		command: b.replayCommand("replay", policies, append(flags, "--plot", "arrivals.pdf")...),
		build:   func() (plots.Figure, error) { return arrivals.Figure(), nil },
	})
}
