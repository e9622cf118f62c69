// Package infoview shows the overview and the burstiness of logs: as sentences, tables,
// JSON, CSV and figures.
package infoview

import (
	"fmt"
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/loginfo"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/logstat"
)

// Result describes one or more logs. It is a view.Result.
type Result []Log

// Log describes one file.
type Log struct {
	loginfo.Info
	Path, Name string
}

// Doc returns the result for people.
func (r Result) Doc() *table.Doc {
	d := new(table.Doc)
	for _, l := range r {
		l.AddSummary(d)
		l.AddBurstiness(d)
		l.AddProblems(d)
		l.addUnusedColumns(d)
	}
	return d
}

// AddSummary adds the headline, the facts about the log, and a table of its jobs.
func (l Log) AddSummary(d *table.Doc) {
	d.Paragraph(l.Headline())
	d.Table(l.factsTable())
	d.Table(l.jobsTable())
}

// Headline sums up the log in one sentence.
func (l Log) Headline() string {
	text := l.Name + ": " + units.Plural(l.Jobs, "job")
	if l.Users > 0 {
		text += " of " + units.Plural(l.Users, "user")
	}
	text += " over " + units.Duration(l.Span)
	if !math.IsNaN(l.OfferedLoad) {
		text += ", at an offered load of " + units.Percent(l.OfferedLoad)
	}
	return text + "."
}

func (l Log) factsTable() *table.Table {
	t := &table.Table{Caption: l.Headline(), Columns: table.Columns(2, "", "")}
	addFact(t, "format", l.Format)
	addFact(t, "selection", l.Selection)
	addFact(t, "computer", l.Computer)
	addFact(t, "installation", l.Installation)
	addFact(t, "processors", l.processors())
	if !l.First.IsZero() {
		first := l.First.Format(view.MinuteLayout)
		last := l.Last.Format(view.MinuteLayout)
		addFact(t, "submitted", fmt.Sprintf("%s to %s (%s)", first, last, l.First.Location()))
	}
	addFact(t, "utilization", l.utilization())
	if l.Totals.WithinGrace > 0 {
		addFact(t, "grace", units.Plural(l.Totals.WithinGrace, "job")+" ended within 2 min after the requested time")
	}
	if l.Gaps.N > 0 {
		share := units.Percent(float64(l.ZeroGaps) / float64(l.Gaps.N))
		addFact(t, "zero gaps", fmt.Sprintf("%s (%s)", units.Count(l.ZeroGaps), share))
	}
	l.addTotals(t)
	return t
}

// addFact adds a row, unless the text is empty.
func addFact(t *table.Table, label, text string) {
	if text != "" {
		t.Row(table.Text(label), table.Text(text))
	}
}

func (l Log) processors() string {
	text := "not stated"
	if l.Runs.N > 0 && l.Sizes.N > 0 {
		text += " (--procs gives the load)"
	}
	if !math.IsNaN(l.Procs) {
		text = units.Exact(l.Procs)
	}
	if !math.IsNaN(l.PeakProcs) {
		text += "; the recorded jobs use up to " + units.Exact(l.PeakProcs) + " at once"
	}
	return text
}

// utilization is empty if the log does not tell it.
func (l Log) utilization() string {
	u := l.Usage
	if math.IsNaN(u.Utilization) {
		return ""
	}
	period := "over " + units.Duration(u.Length)
	if !u.From.IsZero() {
		period = "from " + u.From.Format(view.MinuteLayout) + " to " + u.To.Format(view.MinuteLayout)
	}

	text := units.Percent(u.Utilization) + " as recorded, " + period
	if u.Unrecorded > 0 {
		text += ", without " + units.Plural(u.Unrecorded, "job") + " of unknown wait or size"
	}
	if u.Utilization > 1 {
		text += "; the machine's size or the recorded waits must be wrong"
	}
	return text
}

func (l Log) jobsTable() *table.Table {
	t := &table.Table{
		Caption: "The jobs of " + l.Name + ".",
		Columns: table.Columns(1, "", "known", "mean", "min", "median", "95th pct", "max"),
	}
	add := func(label string, s logstat.Summary, format func(float64) string) {
		row := []table.Cell{table.Text(label), table.Number(units.Count(s.N))}
		for _, v := range []float64{s.Mean, s.Min, s.Median, s.P95, s.Max} {
			row = append(row, table.Number(format(v)))
		}
		t.Row(row...)
	}
	add("gap", l.Gaps, units.Duration)
	add("processors", l.Sizes, units.Short)
	add("run time", l.Runs, units.Duration)
	add("wait", l.Waits, units.Duration)
	return t
}

// NoProblems is what AddProblems says of a clean log.
const NoProblems = "No data problems were found."

// AddProblems adds a table of the problems in the data.
func (l Log) AddProblems(d *table.Doc) {
	if len(l.Problems) == 0 {
		d.Paragraph(NoProblems)
		return
	}
	t := &table.Table{
		Caption: "Data problems in " + l.Name + ".",
		Columns: table.Columns(1, "data problem", "count", "first line"),
	}
	for _, p := range l.Problems {
		t.Row(table.Text(p.Kind.Describe()), table.Number(units.Count(p.Count)), l.lineCell(p.FirstLine))
	}
	d.Table(t)
}

func (l Log) lineCell(line int) table.Cell {
	if line == job.Unknown {
		return table.Number(units.Missing)
	}
	if file, lineInFile := l.Locate(line); file != "" {
		return table.Text(fmt.Sprintf("%s:%d", file, lineInFile))
	}
	return table.Int(line)
}
