package replayview

import (
	"encoding/json"

	"tracekit/internal/render/table"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
)

type arrivalsJSON struct {
	ExperimentJSON
	Split    []splitJSON `json:"split"`
	GapModel *modelJSON  `json:"gap_law"`
}

type splitJSON struct {
	Policy  string         `json:"policy"`
	Tail    view.Number    `json:"tail"`
	TailCI  [2]view.Number `json:"tail_ci"`
	Order   view.Number    `json:"order"`
	OrderCI [2]view.Number `json:"order_ci"`
}

type modelJSON struct {
	Name   string             `json:"name"`
	Params map[string]float64 `json:"params"`
}

// WriteJSON encodes one object.
func (v Arrivals) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := arrivalsJSON{ExperimentJSON: NewExperimentJSON(v.Path, v.Result.Experiment, v.Notes(), p)}
	for _, policy := range v.Result.Policies {
		for _, draws := range policy.ByKind {
			result.Runs = append(result.Runs, v.drawsJSON(policy.Name, draws))
		}
		result.Split = append(result.Split, splitJSON{
			Policy:  policy.Name,
			Tail:    view.Number(policy.Tail.Mean),
			TailCI:  view.IntervalJSON(policy.Tail),
			Order:   view.Number(policy.Order.Mean),
			OrderCI: view.IntervalJSON(policy.Order),
		})
	}
	if model := v.Result.GapModel; model.Model != "" {
		result.GapModel = &modelJSON{Name: model.Model, Params: model.Params}
	}
	return e.Encode(result)
}

// drawsJSON has the mean of each measure over the repeats, and under "ci" its interval.
func (v Arrivals) drawsJSON(policy string, draws compare.Draws) view.Object {
	var o view.Object
	view.Add(&o, "policy", policy)
	view.Add(&o, "arrivals", string(draws.Kind))
	lowest, highest := draws.MeanWaitRange()
	o.AddFields([]view.Field{
		{Name: "repeats", Value: float64(len(draws.Repeats))},
		{Name: "lowest_mean_wait", Value: lowest},
		{Name: "highest_mean_wait", Value: highest},
	})

	intervals := map[string][2]view.Number{}
	for i, name := range tallyFieldNames() {
		mean := draws.Estimate(func(t breakdown.Tally) float64 { return TallyFields(t, v.Result.Weights)[i].Value })
		view.Add(&o, name, view.Number(mean.Mean))
		intervals[name] = view.IntervalJSON(mean)
	}
	view.Add(&o, "ci", intervals)
	return o
}

// CSV has a row for each single replay.
func (v Arrivals) CSV() *table.Table {
	titles := append([]string{"policy", "arrivals", "repeat"}, tallyFieldNames()...)
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, policy := range v.Result.Policies {
		for _, draws := range policy.ByKind {
			for repeat, tally := range draws.Repeats {
				row := []table.Cell{table.Text(policy.Name), table.Text(string(draws.Kind)), table.Int(repeat + 1)}
				fields := TallyFields(tally, v.Result.Weights)
				t.Row(append(row, view.FieldCells(fields)...)...)
			}
		}
	}
	return t
}
