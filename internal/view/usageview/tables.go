package usageview

import (
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/view"
	"tracekit/logstat"
)

type row = logstat.UsageRow

// column is a measure in a table for people.
type column struct {
	title  string
	value  func(*row) float64
	format func(float64) string
}

var useColumns = []column{
	{title: "jobs", value: func(r *row) float64 { return float64(r.Jobs) }, format: units.Exact},
	{title: "core-hours", value: func(r *row) float64 { return r.CoreHours }, format: units.Amount},
	{title: "node-hours", value: func(r *row) float64 { return r.NodeHours }, format: units.Amount},
	{title: gpuHours, value: func(r *row) float64 { return r.GPUHours }, format: units.Amount},
	{title: "utilization", value: func(r *row) float64 { return r.Utilization }, format: units.Percent},
	{title: "mean wait", value: func(r *row) float64 { return r.Waits.Mean }, format: units.Duration},
	{title: "median", value: func(r *row) float64 { return r.Waits.Median }, format: units.Duration},
	{title: "95th pct", value: func(r *row) float64 { return r.Waits.P95 }, format: units.Duration},
}

var countColumns = []column{
	{title: "completed", value: func(r *row) float64 { return float64(r.Completed) }, format: units.Exact},
	{title: "failed", value: func(r *row) float64 { return float64(r.Failed) }, format: units.Exact},
	{title: "timed out", value: func(r *row) float64 { return float64(r.TimedOut) }, format: units.Exact},
	{title: "cancelled", value: func(r *row) float64 { return float64(r.Cancelled) }, format: units.Exact},
}

var wasteColumns = []column{
	{title: "failed core-h", value: func(r *row) float64 { return r.FailedCoreHours }, format: units.Amount},
	{title: "timed-out core-h", value: func(r *row) float64 { return r.TimedOutCoreHours }, format: units.Amount},
	{title: "limit used", value: func(r *row) float64 { return r.LimitUsed }, format: units.Percent},
	{title: "CPU efficiency", value: func(r *row) float64 { return r.CPUEfficiency }, format: units.Percent},
	{title: "kWh", value: func(r *row) float64 { return r.Energy / joulesPerKWh }, format: units.Amount},
}

const (
	gpuHours     = "GPU-hours"
	joulesPerKWh = 3.6e6
)

// AddTables adds the use and the waits, and then the outcomes, with what their titles mean.
func (v Answer) AddTables(d *table.Doc) {
	const most = 5_000 // more than anyone reads, and slow to align
	if len(v.Rows) > most {
		d.Paragraph("These are the first " + units.Count(most) + " of " + units.Plural(len(v.Rows), "row") +
			", and the total of all; --format csv has every row.")
	}
	v.AddUse(d, most)

	columns := wasteColumns
	if v.hasOutcomes() {
		columns = slices.Concat(countColumns, wasteColumns)
	}
	outcomes := v.table("Outcomes", columns, v.Rows[:min(most, len(v.Rows))])
	if len(outcomes.Columns) > len(v.By) {
		d.Table(outcomes)
	}
	if v.Total.LimitUsed > 0 {
		d.Paragraph("Limit used is the median of run time over requested time. " +
			"A job timed out if it reached its requested time and did not complete.")
	}
}

func (v Answer) hasOutcomes() bool {
	return v.Total.Completed+v.Total.Failed+v.Total.TimedOut+v.Total.Cancelled > 0
}

// AddUse adds the use and the waits of the first so many rows, and the total of all.
func (v Answer) AddUse(d *table.Doc, most int) {
	rows := v.Rows[:min(most, len(v.Rows))]
	d.Table(v.table("Use and waits", useColumns, rows))
	if slices.ContainsFunc(rows, func(r row) bool { return r.Partial }) {
		d.Paragraph("* Only a part of this " + v.By[v.PeriodField()] + " is covered.")
	}
}

// table leaves out the columns whose total is unknown, and the GPU-hours if there are none.
func (v Answer) table(subject string, columns []column, rows []row) *table.Table {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		total := c.value(&v.Total)
		return math.IsNaN(total) || total == 0 && c.title == gpuHours
	})
	titles := slices.Clone(v.By)
	for _, c := range columns {
		titles = append(titles, c.title)
	}
	t := &table.Table{
		Caption: subject + " in " + view.ShortName(v.Path) + ", by " + words.Enumerate(v.By) + ".",
		Columns: table.Columns(len(v.By), titles...),
		Keys:    len(v.By),
	}

	add := func(names []string, r *row) {
		cells := make([]table.Cell, len(v.By), len(titles))
		for i, name := range names {
			cells[i] = table.Text(name)
		}
		for _, c := range columns {
			cells = append(cells, table.Number(c.format(c.value(r))))
		}
		t.Row(cells...)
	}
	for i := range rows {
		add(v.labels(&rows[i]), &rows[i])
	}
	if len(v.Rows) > 1 {
		add([]string{"total"}, &v.Total)
	}
	return t
}

func (v Answer) labels(r *row) []string {
	labels := make([]string, len(r.Names))
	for i, name := range r.Names {
		labels[i] = label(name)
	}
	if r.Partial {
		labels[v.PeriodField()] += "*"
	}
	return labels
}

func label(name string) string {
	if name == "" {
		return "unknown"
	}
	return name
}
