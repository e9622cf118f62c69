package replayview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/estimate"
	"tracekit/plots"
)

// The figures that show one measure, with a row for each policy. They need no schedules.
const (
	Ranking plots.Kind = "ranking" // the measure itself
	Change  plots.Kind = "change"  // its ratio to the baseline's
)

// panelWidth is the least width of a log's panel, in ems. It puts one in a column of a paper, and
// three across its page.
const panelWidth = 14

// dotsWidth is panelWidth for a panel of dots, which needs less.
const dotsWidth = 11

// DefaultKind returns the figure that suits a comparison: one that shows its intervals if it has
// any, and else the CDFs of the wait while there are few enough to tell apart.
func DefaultKind(policies int, resampled bool) plots.Kind {
	switch {
	case resampled && policies > 1:
		return Change
	case resampled || policies > plots.MaxCurves:
		return Ranking
	}
	return plots.Waits
}

// CDFs returns a figure of the kept schedules, with a panel for each log.
func (v Logs) CDFs(kind plots.Kind) (plots.Figure, error) {
	all := plots.Figure{PanelWidth: panelWidth}
	for i, name := range v.names() {
		f, err := SchedulePlot(kind, v.Logs[i].Experiment, v.Logs[i].Schedules).Figure()
		if err != nil {
			return f, fmt.Errorf("%s: %w", name, err)
		}
		panel := f.Panels[0]
		panel.Title = name
		for k, s := range panel.Series {
			if s.Detail != "" { // the legend is that of all logs
				all.Notes = append(all.Notes, fmt.Sprintf("%s, %s: %s", name, s.Name, s.Detail))
				panel.Series[k].Detail = ""
			}
		}
		if i == 0 || f.X.Log {
			all.X = f.X
		}
		all.Panels = append(all.Panels, panel)
		for _, note := range f.Notes {
			if !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
	}
	return all, nil
}

// dot is a run's place in a Ranking or a Change. Its bar is NaN without draws.
type dot struct{ value, low, high float64 }

func (v Logs) dotOf(kind plots.Kind, log Policies, run compare.Run) dot {
	value := log.Value(run, v.Measure)
	var bar estimate.Estimate
	if kind == Change {
		baseline := log.Baseline()
		value = ratio(value, log.Value(baseline, v.Measure))
		bar = log.Ratio(baseline, run, v.Measure)
	} else {
		bar = log.Resampled(run, v.Measure)
	}
	return dot{value: value, low: bar.Low, high: bar.High}
}

func ratio(value, base float64) float64 {
	if value == base {
		return 1
	}
	return value / base
}

// Dots returns a Ranking or a Change, with a panel for each log. A policy has the same row in all.
func (v Logs) Dots(kind plots.Kind) plots.Figure {
	rows := v.worstFirst(kind)
	f := plots.Figure{X: MeasureAxis(v.Measure), PanelWidth: dotsWidth}
	var dots []dot
	for i, name := range v.names() {
		panel := plots.Panel{Y: plots.Axis{Categories: rows}}
		if len(v.Logs) > 1 {
			panel.Title = name
		}
		if kind == Change {
			panel.Series = append(panel.Series, verticalGuide(1, len(rows)))
		}
		for row, label := range rows {
			if run, ok := v.Logs[i].run(label); ok {
				d := v.dotOf(kind, v.Logs[i], run)
				dots = append(dots, d)
				panel.Series = append(panel.Series, dotSeries(run, row, d))
			}
		}
		f.Panels = append(f.Panels, panel)
	}

	if kind == Change {
		f.X = plots.Axis{Label: f.X.Label + ", relative to " + v.baselineLabel()}
	}
	f.X.Log = needsLogScale(dots)
	if kind == Ranking && !f.X.Log {
		f.X.Min = new(0.0)
	}
	f.Notes = v.dotNotes(dots)
	return f
}

func (v Logs) dotNotes(dots []dot) []string {
	var notes []string
	if first := v.Logs[0]; first.IsResampled() {
		draws := first.Resampling.Draws
		notes = append(notes, fmt.Sprintf("Dots: the log itself. Bars: %s intervals from %s",
			CoverageText(draws), units.Plural(draws, "draw")))
	}
	if slices.ContainsFunc(dots, func(d dot) bool { return math.IsNaN(d.value) || math.IsInf(d.value, 0) }) {
		notes = append(notes, "A row without a dot has no finite value")
	}
	most := 0.0
	for _, log := range v.Logs {
		for _, run := range log.Runs {
			most = max(most, run.DeniedWork)
		}
	}
	if most > 0 {
		notes = append(notes, "Denied jobs are left out: up to "+units.Percent(most)+" of the work")
	}
	return notes
}

// worstFirst returns the labels of the runs by the geometric mean of their dots, which gives each
// log the same weight. The recorded schedule has no part in a Change.
func (v Logs) worstFirst(kind plots.Kind) []string {
	labels := v.labels()
	if kind == Change && len(labels) > 1 {
		labels = slices.DeleteFunc(labels, func(label string) bool { return label == compare.Recorded })
	}
	score := map[string]float64{}
	for _, label := range labels {
		var logs []float64
		for _, log := range v.Logs {
			if run, ok := log.run(label); ok {
				logs = append(logs, math.Log(v.dotOf(kind, log, run).value))
			}
		}
		score[label] = estimate.Of(logs).Mean
	}
	slices.SortStableFunc(labels, func(a, b string) int { return cmp.Compare(score[a], score[b]) })
	slices.Reverse(labels)
	return labels
}

func dotSeries(run compare.Run, row int, d dot) plots.Series {
	s := PolicySeries(run.Name, plots.Points)
	s.Name = run.Label()
	s.Pattern = 1 // a disc, since the row has the name
	s.Unlisted = true
	s.X = []float64{d.value}
	s.Y = []float64{float64(row)}
	if d.low < d.high {
		s.Left = []float64{d.low}
		s.Right = []float64{d.high}
	}
	return s
}

func verticalGuide(x float64, rows int) plots.Series {
	return plots.Series{Mark: plots.Guide, Overlay: true, X: []float64{x, x}, Y: []float64{-1, float64(rows)}}
}

// needsLogScale reports whether all dots and bars lie above 0, and far apart.
func needsLogScale(dots []dot) bool {
	const far = 8
	lowest, highest := math.Inf(1), 0.0
	for _, d := range dots {
		for _, x := range []float64{d.value, d.low, d.high} {
			if !math.IsNaN(x) {
				lowest = min(lowest, x)
				highest = max(highest, x)
			}
		}
	}
	return lowest > 0 && highest > far*lowest
}
