package replayview

import (
	"fmt"
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/estimate"
	"tracekit/internal/view"
	"tracekit/job"
)

// AddResampled adds the table of the draws of the log at path, and says how to read it.
func AddResampled(d *table.Doc, path string, r compare.Result) {
	baseline := r.Baseline()
	hasRivals := len(r.Rivals()) > 0
	measures := []compare.Measure{compare.MeanWait, compare.MeanSlowdown}
	titles := []string{units.Plural(r.Resampling.Draws, "draw")}
	for _, title := range []string{"mean wait (s)", "BSLD mean"} {
		titles = append(titles, title)
		if hasRivals {
			titles = append(titles, "vs "+baseline.Label())
		}
	}
	if r.HasFeedback() {
		titles = append(titles, "lateness (d)", "jobs a day")
	}

	t := newTable(path, r.Experiment.Workload, "Means and intervals over resampled logs", titles)
	for _, run := range r.Ranked() {
		if run.IsRecorded() {
			continue
		}
		row := []table.Cell{table.Text(run.Label())}
		for _, m := range measures {
			row = append(row, view.EstimateCell(r.Resampled(run, m)))
			if hasRivals {
				row = append(row, pairedCell(r, run, m))
			}
		}
		if r.HasFeedback() {
			lateness := r.Resampled(run, compare.MeanLateness).In(job.Day.Seconds())
			row = append(row, view.EstimateCell(lateness), view.EstimateCell(r.Resampled(run, compare.Throughput)))
		}
		t.Row(row...)
	}
	d.Table(t)
	d.Paragraph(ResamplingExplained(r.Resampling))
}

// pairedCell has the interval of a run's change against the baseline. Where the baseline is 0 in
// some draw, that is a difference in place of a percentage.
func pairedCell(r compare.Result, run compare.Run, m compare.Measure) table.Cell {
	baseline := r.Baseline()
	if run.Rank == baseline.Rank || run.IsRecorded() {
		return table.Cell{}
	}
	ratio := r.Ratio(baseline, run, m)
	if math.IsNaN(ratio.Mean) {
		return table.Number(view.IntervalText(r.Difference(baseline, run, m), view.Rounded))
	}
	return table.Number(view.IntervalText(ratio, func(v float64) string { return units.Change(1, v) }))
}

// ResamplingExplained says what a draw and an interval are.
func ResamplingExplained(r compare.Resampling) string {
	return fmt.Sprintf("A draw joins blocks of %s, taken at random from the log's %s, and all policies get the "+
		"same draws. %s", units.Plural(r.BlockWeeks, "week"), units.Plural(r.Weeks, "week"), IntervalExplained(r.Draws))
}

// IntervalExplained says what the interval of so many draws holds.
func IntervalExplained(draws int) string {
	text := fmt.Sprintf("Another draw falls in an interval with a chance of %s", CoverageText(draws))
	if estimate.Coverage(draws) < 0.95 {
		text += "; 39 draws or more give 95%"
	}
	return text + "."
}

// CoverageText rounds down the chance that another draw falls in the interval of so many.
func CoverageText(draws int) string {
	return units.Fixed(math.Floor(100*estimate.Coverage(draws)+1e-9), 0) + "%"
}

// AddResampledJSON adds the keys of a run that has draws.
func AddResampledJSON(o *view.Object, r compare.Result, run compare.Run) {
	if len(run.Draws) == 0 {
		return
	}
	baseline := r.Baseline()
	own := drawsJSON(r, func(m compare.Measure) estimate.Estimate { return r.Resampled(run, m) })
	own.AddFields([]view.Field{
		{Name: "draws", Value: float64(r.Resampling.Draws)},
		{Name: "block_weeks", Value: float64(r.Resampling.BlockWeeks)},
		{Name: "coverage", Value: estimate.Coverage(r.Resampling.Draws)},
	})
	view.Add(o, "resampled", own)
	difference := drawsJSON(r, func(m compare.Measure) estimate.Estimate { return r.Difference(baseline, run, m) })
	view.Add(o, "resampled_difference", difference)
}

// drawsJSON has the mean wait with the ends of its interval, the other measures, and under "ci"
// the intervals of all.
func drawsJSON(r compare.Result, estimateOf func(compare.Measure) estimate.Estimate) view.Object {
	var o view.Object
	intervals := map[string][2]view.Number{}
	for _, m := range r.Measures() {
		e := estimateOf(m)
		view.Add(&o, string(m), view.Number(e.Mean))
		if m == compare.MeanWait {
			o.AddFields([]view.Field{{Name: "low", Value: e.Low}, {Name: "high", Value: e.High}})
		}
		intervals[string(m)] = view.IntervalJSON(e)
	}
	view.Add(&o, "ci", intervals)
	return o
}

// ResampledFields are a run's further columns in CSV. There are none without resampling.
func ResampledFields(r compare.Result, run compare.Run) []view.Field {
	if !r.IsResampled() {
		return nil
	}
	var fields []view.Field
	add := func(name string, e estimate.Estimate) {
		fields = append(fields,
			view.Field{Name: name, Value: e.Mean},
			view.Field{Name: name + "_low", Value: e.Low},
			view.Field{Name: name + "_high", Value: e.High},
		)
	}
	for _, m := range r.Measures() {
		add("resampled_"+string(m), r.Resampled(run, m))
		add("resampled_difference_"+string(m), r.Difference(r.Baseline(), run, m))
	}
	return fields
}
