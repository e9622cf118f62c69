package replayview

import (
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/plots"
	"tracekit/replay"
)

// This file has what the report says and draws beyond the Doc of a comparison.

// MeasuresExplained defines the loss, with weights of 1, and the slowdowns.
const MeasuresExplained = "The loss is the mean wait over the mean run time, plus the idle share of the machine, " +
	"plus the share of jobs denied. The expansion factor (EF) is 1 + wait / run time; " +
	"the bounded slowdown (BSLD) counts a run as at least 10 s."

// PoliciesExplained says what those of the policies are that have a name of their own.
func (v Policies) PoliciesExplained() string {
	names := v.Experiment.Names()
	orders, _, aliases := discipline.Vocabulary()
	var parts []string
	for _, alias := range aliases {
		if slices.Contains(names, alias.Name) {
			parts = append(parts, alias.Name+" is "+meanings[alias.Name])
		}
	}
	for _, order := range orders {
		_, isAlias := meanings[order.Name]
		if slices.Contains(names, order.Name) && !isAlias {
			parts = append(parts, order.Name+" is "+order.About)
		}
	}
	if len(parts) == 0 {
		return `"tracekit replay --list" explains the policies.`
	}
	return "Of the policies, " + strings.Join(parts, "; ") + "."
}

// Finding is the answer for a reader who sees neither the tables nor the notes.
func (v Policies) Finding() string {
	finding := v.headline("loss (waiting, idleness and denials together)")
	switch {
	case v.Competitors() == 0:
	case v.AnyJobWaits() || v.Baseline().Denied > 0:
		finding += " These simulated waits compare with each other, not with recorded ones."
	default:
		machine := units.Plural(v.Experiment.Workload.Procs(), "processor")
		finding = "In a replay on " + machine + ", no job waits under any policy."
	}
	if overload := v.OverloadSentence(); overload != "" {
		finding += " " + overload
	}
	return finding
}

// OverloadSentence is empty unless the offered load is 1 or more.
func (v Policies) OverloadSentence() string {
	if load := v.Experiment.Workload.Load(); load >= 1 {
		return words.Sentence(Overload(load))
	}
	return ""
}

// CaptionedPlot is a figure of a report.
type CaptionedPlot struct {
	plots.Replay
	Caption  string
	Policies []string // those that it shows
}

// Plots returns the figures of a result that has kept its schedules. Those over time show
// only the baseline and the recorded schedule, as more would hide each other.
func (v Policies) Plots() []CaptionedPlot {
	all := plotRuns(v.Experiment, v.Schedules)
	baseline := slices.Index(v.Experiment.Names(), v.Baseline().Name)
	overTime := []plots.Run{all[baseline]}
	for i, run := range all {
		if v.Runs[i].IsRecorded() && i != baseline {
			overTime = append(overTime, run)
		}
	}
	return captionedPlots(all, overTime, v.Experiment)
}

// AllPlots returns the figures of a report, each with all of an experiment's candidates.
func AllPlots(e compare.Experiment, schedules []*replay.Schedule) []CaptionedPlot {
	all := plotRuns(e, schedules)
	return captionedPlots(all, all, e)
}

func captionedPlots(all, overTime []plots.Run, e compare.Experiment) []CaptionedPlot {
	plot := func(kind plots.Kind, runs []plots.Run, caption string) CaptionedPlot {
		p := CaptionedPlot{Replay: plots.NewReplay(kind, runs...), Caption: caption}
		p.Trim = e.Setup.Trim
		p.Baseline = e.Baseline
		for _, run := range runs {
			p.Policies = append(p.Policies, run.Name)
		}
		return p
	}
	return []CaptionedPlot{
		plot(plots.Waits, all, "The share of jobs that start within each wait. Higher is better."),
		plot(plots.Slowdown, all, "The share of jobs up to each bounded slowdown. Higher is better."),
		plot(plots.Utilization, overTime, "The share of the processors in use."),
		plot(plots.Queue, overTime, "The number of jobs waiting."),
	}
}
