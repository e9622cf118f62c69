package usageview

import (
	"encoding/json"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/view"
	"tracekit/job"
)

type answerJSON struct {
	view.Provenance
	File     string        `json:"file"`
	Summary  string        `json:"summary"`
	By       []string      `json:"by"`
	Procs    view.Number   `json:"procs"`
	Zone     view.Optional `json:"timezone"`
	Rows     []view.Object `json:"rows"`
	Total    view.Object   `json:"total"`
	Warnings []string      `json:"warnings"`
}

// WriteJSON encodes one object.
func (v Answer) WriteJSON(e *json.Encoder, p view.Provenance) error {
	stamps := v.newTimestamps()
	result := answerJSON{
		Provenance: p,
		File:       v.Path,
		Summary:    v.Headline(),
		By:         v.By,
		Procs:      view.Number(math.NaN()),
		Total:      v.object(&v.Total, stamps),
		Warnings:   v.Warnings(),
	}
	if v.Procs != job.Unknown {
		result.Procs = view.Number(v.Procs)
	}
	if date, dated := v.Log.Date(v.Total.From); dated {
		result.Zone = view.Optional(date.Location().String())
	}
	result.Rows = make([]view.Object, len(v.Rows))
	for i := range v.Rows {
		result.Rows[i] = v.object(&v.Rows[i], stamps)
	}
	return e.Encode(result)
}

func (v Answer) object(r *row, stamps timestamps) view.Object {
	var o view.Object
	for i, name := range r.Names {
		view.Add(&o, v.By[i], view.Optional(name))
	}
	o.AddFields(v.fields(r))
	view.Add(&o, "from", view.Optional(stamps.of(r.From)))
	view.Add(&o, "to", view.Optional(stamps.of(r.To)))
	return o
}

// CSV has no row for the total, so that its columns can be added up.
func (v Answer) CSV() *table.Table {
	titles := slices.Concat(v.By, view.FieldNames(v.fields(&v.Total)), []string{"from", "to"})
	stamps := v.newTimestamps()
	rows := func(yield func([]table.Cell) bool) {
		var cells []table.Cell
		for i := range v.Rows {
			r := &v.Rows[i]
			cells = cells[:0]
			for _, name := range r.Names {
				cells = append(cells, table.Text(name))
			}
			cells = append(cells, view.FieldCells(v.fields(r))...)
			cells = append(cells, table.Text(stamps.of(r.From)), table.Text(stamps.of(r.To)))
			if !yield(cells) {
				return
			}
		}
	}
	return &table.Table{Columns: table.Columns(0, titles...), CSVRows: rows}
}

// timestamps remembers the text of each moment, since many rows share a period.
type timestamps struct {
	log   *job.Table
	texts map[job.Time]string
}

func (v Answer) newTimestamps() timestamps {
	return timestamps{log: v.Log.Table, texts: map[job.Time]string{}}
}

func (t timestamps) of(at job.Time) string {
	text, known := t.texts[at]
	if !known {
		date, _ := t.log.Date(at)
		text = view.Timestamp(date)
		t.texts[at] = text
	}
	return text
}

func (v Answer) fields(r *row) []view.Field {
	outcome := func(jobs int) float64 {
		if !v.hasOutcomes() {
			return math.NaN()
		}
		return float64(jobs)
	}
	return []view.Field{
		{Name: "jobs", Value: float64(r.Jobs)},
		{Name: "core_hours", Value: r.CoreHours},
		{Name: "node_hours", Value: r.NodeHours},
		{Name: "gpu_hours", Value: r.GPUHours},
		{Name: "utilization", Value: r.Utilization},
		{Name: "mean_wait", Value: r.Waits.Mean},
		{Name: "median_wait", Value: r.Waits.Median},
		{Name: "p95_wait", Value: r.Waits.P95},
		{Name: "completed", Value: outcome(r.Completed)},
		{Name: "failed", Value: outcome(r.Failed)},
		{Name: "timed_out", Value: outcome(r.TimedOut)},
		{Name: "cancelled", Value: outcome(r.Cancelled)},
		{Name: "failed_core_hours", Value: r.FailedCoreHours},
		{Name: "timed_out_core_hours", Value: r.TimedOutCoreHours},
		{Name: "limit_used", Value: r.LimitUsed},
		{Name: "cpu_efficiency", Value: r.CPUEfficiency},
		{Name: "energy_kwh", Value: r.Energy / joulesPerKWh},
		{Name: "seconds", Value: (r.To - r.From).Seconds()},
	}
}
