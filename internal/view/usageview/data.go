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
	result := answerJSON{
		Provenance: p,
		File:       v.Path,
		Summary:    v.Headline(),
		By:         v.By,
		Procs:      view.Number(math.NaN()),
		Total:      v.object(&v.Total),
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
		result.Rows[i] = v.object(&v.Rows[i])
	}
	return e.Encode(result)
}

func (v Answer) object(r *row) view.Object {
	var o view.Object
	for i, name := range r.Names {
		view.Add(&o, v.By[i], view.Optional(name))
	}
	o.AddFields(v.fields(r))
	view.Add(&o, "from", view.Optional(v.timestamp(r.From)))
	view.Add(&o, "to", view.Optional(v.timestamp(r.To)))
	return o
}

// CSV has no row for the total, so that its columns can be added up.
func (v Answer) CSV() *table.Table {
	titles := slices.Concat(v.By, view.FieldNames(v.fields(&v.Total)), []string{"from", "to"})
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for i := range v.Rows {
		r := &v.Rows[i]
		var cells []table.Cell
		for _, name := range r.Names {
			cells = append(cells, table.Text(name))
		}
		cells = append(cells, view.FieldCells(v.fields(r))...)
		t.Row(append(cells, table.Text(v.timestamp(r.From)), table.Text(v.timestamp(r.To)))...)
	}
	return t
}

func (v Answer) timestamp(at job.Time) string {
	date, _ := v.Log.Date(at)
	return view.Timestamp(date)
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
