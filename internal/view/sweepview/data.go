// Package sweepview shows a sweep: its result as tables, JSON, CSV and a figure, and its
// progress as notices.
package sweepview

import (
	"cmp"
	"encoding/json"
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/study/estimate"
	"tracekit/internal/study/hierarchy"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view"
	"tracekit/internal/view/replayview"
	"tracekit/replay"
	"tracekit/synth"
)

// View is a view.Result.
type View struct {
	*sweep.Result
	varies    varied
	differing int // the cells whose repeats differ
}

// New returns the view of a finished sweep.
func New(r *sweep.Result) View {
	v := View{Result: r, varies: variedIn(r.Plan.Cells)}
	for cell := range r.Plan.Cells {
		if r.RepeatsDiffer(cell) {
			v.differing++
		}
	}
	return v
}

// Measures returns the function that names a replay's measures as JSON and CSV do. A sweep
// stores them under these names.
func Measures(weights replay.Weights) func(replay.Measures) map[string]float64 {
	return func(m replay.Measures) map[string]float64 {
		values := map[string]float64{}
		for _, f := range replayview.MeasureFields(m, weights) {
			values[f.Name] = f.Value
		}
		return values
	}
}

func measureNames() []string {
	return view.FieldNames(replayview.MeasureFields(replay.Measures{}, replay.Weights{}))
}

func (v View) cellFields(c sweep.Cell) []view.Field {
	orNaN := func(value float64) float64 { return cmp.Or(value, math.NaN()) } // 0 does not apply
	return []view.Field{
		{Name: "beta", Value: orNaN(c.Beta)},
		{Name: "levels", Value: hierarchy.Levels(synth.Alpha, c.Beta)},
		{Name: "x0", Value: orNaN(c.X0)},
		{Name: "mean_gap", Value: orNaN(c.MeanGap)},
		{Name: "load", Value: orNaN(c.Load)},
		{Name: "procs", Value: float64(c.Procs)},
		{Name: "repeats", Value: float64(v.Plan.Repeats)},
	}
}

type resultJSON struct {
	About   string          `json:"about"`
	Cells   []view.Object   `json:"cells"`
	Paired  []view.Object   `json:"paired"`
	Notes   []string        `json:"notes,omitempty"`
	Version string          `json:"version"`
	Command string          `json:"command"`
	Seed    uint64          `json:"seed"`
	Options json.RawMessage `json:"options"`
}

// WriteJSON encodes one object. However the sweep was run or merged, its seed and options
// are those of the run that began it.
func (v View) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := resultJSON{
		About:   v.About,
		Paired:  []view.Object{},
		Notes:   v.Notes,
		Version: p.Version,
		Command: p.Command,
		Seed:    v.Plan.Seed,
		Options: v.Options,
	}
	for i := range v.Plan.Cells {
		result.Cells = append(result.Cells, v.cellJSON(i))
	}
	for _, pair := range v.Plan.Pairs() {
		result.Paired = append(result.Paired, v.pairJSON(pair))
	}
	return e.Encode(result)
}

func (v View) cellJSON(i int) view.Object {
	var o view.Object
	view.Add(&o, "policy", v.Plan.Cells[i].Policy)
	if v.Plan.AtSite() {
		var set view.Object
		for _, change := range v.Plan.Cells[i].Set {
			view.Add(&set, change.Key, change.Value)
		}
		view.Add(&o, "set", set)
	}
	o.AddFields(v.cellFields(v.Plan.Cells[i]))
	addEstimates(&o, func(measure string) estimate.Estimate { return v.Estimate(i, measure) })
	return o
}

func (v View) pairJSON(pair sweep.Pair) view.Object {
	var o view.Object
	view.Add(&o, "setting", string(pair.Setting))
	view.Add(&o, "from", view.Number(pair.From))
	view.Add(&o, "to", view.Number(pair.To))
	if v.hasVerdicts() {
		view.Add(&o, "verdict", string(v.Verdict(pair)))
	}
	addEstimates(&o, func(measure string) estimate.Estimate { return v.Difference(pair, measure) })
	return o
}

// addEstimates adds the mean of each measure, and under "ci" the intervals of all.
func addEstimates(o *view.Object, estimateOf func(measure string) estimate.Estimate) {
	intervals := map[string][2]view.Number{}
	for _, name := range measureNames() {
		e := estimateOf(name)
		view.Add(o, name, view.Number(e.Mean))
		intervals[name] = view.IntervalJSON(e)
	}
	view.Add(o, "ci", intervals)
}

// CSV has a row for each cell.
func (v View) CSV() *table.Table {
	measures := measureNames()
	titles := []string{"policy"}
	for _, change := range v.Plan.Cells[0].Set {
		titles = append(titles, "set."+change.Key)
	}
	titles = append(titles, view.FieldNames(v.cellFields(sweep.Cell{}))...)
	for _, name := range measures {
		titles = append(titles, name, name+"_low", name+"_high")
	}

	t := &table.Table{Columns: table.Columns(0, titles...)}
	for i, c := range v.Plan.Cells {
		row := []table.Cell{table.Text(c.Policy)}
		for _, change := range c.Set {
			row = append(row, table.Text(change.Value))
		}
		row = append(row, view.FieldCells(v.cellFields(c))...)
		for _, name := range measures {
			e := v.Estimate(i, name)
			row = append(row, table.Float(e.Mean), table.Float(e.Low), table.Float(e.High))
		}
		t.Row(row...)
	}
	return t
}
