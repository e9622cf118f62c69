package infoview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/logstat"
)

// column is a cell of a CSV row, with its title.
type column struct {
	title string
	cell  table.Cell
}

// CSV has a row for each log.
func (r Result) CSV() *table.Table {
	var titles []string
	for _, c := range (Log{}).columns() {
		titles = append(titles, c.title)
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, l := range r {
		var row []table.Cell
		for _, c := range l.columns() {
			row = append(row, c.cell)
		}
		t.Row(row...)
	}
	return t
}

func (l Log) columns() []column {
	overview := []column{
		{title: "file", cell: table.Text(l.Path)},
		{title: "format", cell: table.Text(l.Format)},
		{title: "computer", cell: table.Text(l.Computer)},
		{title: "procs", cell: table.Float(l.Procs)},
		{title: "peak_procs", cell: table.Float(l.PeakProcs)},
		{title: "jobs", cell: table.Int(l.Jobs)},
		{title: "users", cell: table.Float(l.usersOrNaN())},
		{title: "first_submit", cell: table.Text(view.Timestamp(l.First))},
		{title: "last_submit", cell: table.Text(view.Timestamp(l.Last))},
		{title: "span", cell: table.Float(l.Span)},
		{title: "offered_load", cell: table.Float(l.OfferedLoad)},
		{title: "zero_gaps", cell: table.Int(l.ZeroGaps)},
	}
	summaries := slices.Concat(
		summaryColumns("gap", l.Gaps),
		summaryColumns("size", l.Sizes),
		summaryColumns("run", l.Runs),
		summaryColumns("wait", l.Waits),
	)
	findings := []column{
		{title: "problems", cell: table.Text(l.problemCounts())},
		{title: "dispersion_minute", cell: table.Float(l.dispersionIn(job.Minute))},
		{title: "dispersion_hour", cell: table.Float(l.dispersionIn(job.Hour))},
		{title: "dispersion_day", cell: table.Float(l.dispersionIn(job.Day))},
		{title: "gap_correlation", cell: table.Float(l.correlationAtLag1())},
		{title: "flurries", cell: table.Float(l.flurryCountOrNaN(len(l.Flurries.List)))},
		{title: "flurry_jobs", cell: table.Float(l.flurryCountOrNaN(l.Flurries.Jobs))},
		{title: "utilization", cell: table.Float(l.Usage.Utilization)},
		{title: "within_grace", cell: table.Int(l.Totals.WithinGrace)},
	}
	return slices.Concat(overview, summaries, findings, l.totalsColumns())
}

func summaryColumns(of string, s logstat.Summary) []column {
	return []column{
		{title: "mean_" + of, cell: table.Float(s.Mean)},
		{title: "median_" + of, cell: table.Float(s.Median)},
		{title: "p95_" + of, cell: table.Float(s.P95)},
		{title: "max_" + of, cell: table.Float(s.Max)},
	}
}

func (l Log) problemCounts() string {
	var counts []string
	for _, p := range l.Problems {
		counts = append(counts, fmt.Sprintf("%s=%d", p.Kind, p.Count))
	}
	return strings.Join(counts, " ")
}

func (l Log) dispersionIn(window job.Time) float64 {
	for _, d := range l.Dispersion {
		if d.Window == window {
			return d.Index
		}
	}
	return math.NaN()
}

func (l Log) correlationAtLag1() float64 {
	if len(l.Autocorrelation) == 0 {
		return math.NaN()
	}
	return l.Autocorrelation[0].Value
}
