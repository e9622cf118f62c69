package replayview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/plots"
	"tracekit/replay"
)

// SchedulePlot describes a figure of the schedules of an experiment's candidates.
func SchedulePlot(kind plots.Kind, e compare.Experiment, schedules []*replay.Schedule) plots.Replay {
	plot := plots.NewReplay(kind, plotRuns(e, schedules)...)
	plot.Trim = e.Setup.Trim
	plot.Baseline = e.Baseline
	return plot
}

func plotRuns(e compare.Experiment, schedules []*replay.Schedule) []plots.Run {
	runs := make([]plots.Run, len(schedules))
	for i, s := range schedules {
		runs[i] = plots.Run{Name: e.Candidates[i].Name, Schedule: s}
		runs[i].Color, runs[i].Pattern = PolicyStyle(runs[i].Name)
		if runs[i].Name == compare.Recorded {
			runs[i].Others = e.Setup.Usage.Outside
		}
	}
	return runs
}

// PeriodNotice says which part of a long log a Gantt chart has chosen to show. It is empty
// for any other figure.
func PeriodNotice(plot plots.Replay, figure plots.Figure) string {
	chosenByUser := plot.X.Min != nil || plot.X.Max != nil
	if plot.Kind != plots.Gantt || chosenByUser || *figure.X.Min <= 0 {
		return ""
	}
	period := units.Duration(*figure.X.Max - *figure.X.Min)
	return "the chart shows " + period + " from the middle of the log; choose another period with --xrange"
}

// Figure has each policy's mean wait by kind of arrivals, with bars over the single repeats.
func (v Arrivals) Figure() plots.Figure {
	const width = 0.4 // over which the policies of one kind are spread
	r := v.Result
	panel := plots.Panel{Y: plots.Axis{Label: "Mean wait", Unit: "s", Ticks: plots.Seconds, Min: new(0.0)}}
	for p, policy := range r.Policies {
		place := (float64(p)+0.5)/float64(len(r.Policies)) - 0.5 // from −½ to ½
		s := PolicySeries(policy.Name, plots.Points)
		for k, draws := range policy.ByKind {
			lowest, highest := draws.MeanWaitRange()
			s.X = append(s.X, float64(k)+width*place)
			s.Y = append(s.Y, draws.MeanWait().Mean)
			s.Low = append(s.Low, lowest)
			s.High = append(s.High, highest)
		}
		panel.Series = append(panel.Series, s)
	}

	figure := plots.Figure{
		X:      plots.Axis{Label: "Arrivals", Categories: words.Strings(r.Arrivals.Kinds)},
		Panels: []plots.Panel{panel},
	}
	if r.Arrivals.ShuffleJobs {
		figure.X.Unit = "jobs shuffled in all but log"
	}
	if v.repeated() {
		figure.Notes = []string{fmt.Sprintf("Bars span %d repeats", r.Arrivals.Repeats)}
	}
	return figure
}
