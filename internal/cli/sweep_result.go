package cli

import (
	"cmp"
	"encoding/json"
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/study/sweep"
	"tracekit/replay"
	"tracekit/synth"
)

// sweepResult is a finished sweep. This file writes it for programs: as JSON and CSV.
type sweepResult struct {
	sweep.Manifest
	outcomes []sweep.Outcome // of each cell
}

func (r *sweepResult) estimate(cell int, measure string) sweep.Estimate {
	return sweep.EstimateOf(r.outcomes[cell].Measures[measure])
}

func (r *sweepResult) difference(p sweep.Pair, measure string) sweep.Estimate {
	return sweep.Difference(r.outcomes[p.From].Measures[measure], r.outcomes[p.To].Measures[measure])
}

// measureNames lists what is measured in each repeat.
func measureNames() []string { return fieldNames(measureFields(replay.Measures{}, replay.Weights{})) }

func (r *sweepResult) cellFields(c sweep.Cell) []field {
	given := func(v float64) float64 { return cmp.Or(v, math.NaN()) }
	return []field{
		{
			"beta",
			given(c.Beta),
		},
		{"levels", math.Round(1e9*synth.Levels(synth.Alpha, given(c.Beta))) / 1e9},
		{"x0", given(c.X0)},
		{
			"mean_gap",
			given(c.MeanGap),
		},
		{"load", given(c.Load)},
		{"procs", float64(c.Procs)},
		{"repeats", float64(r.Plan.Repeats)},
	}
}

// addEstimates adds each measure, and under "ci" the intervals of all.
func addEstimates(o *object, of func(measure string) sweep.Estimate) {
	intervals := map[string][2]number{}
	for _, name := range measureNames() {
		e := of(name)
		add(o, name, number(e.Mean))
		intervals[name] = interval(e)
	}
	add(o, "ci", intervals)
}

func (r *sweepResult) writeJSON(e *json.Encoder, p provenance) error {
	cells := make([]object, len(r.Plan.Cells))
	paired := []object{}
	for i, c := range r.Plan.Cells {
		add(&cells[i], "policy", c.Policy)
		cells[i].addFields(r.cellFields(c))
		addEstimates(&cells[i], func(measure string) sweep.Estimate { return r.estimate(i, measure) })
	}
	for _, pair := range r.Plan.Pairs() {
		var o object
		add(&o, "setting", pair.Setting)
		o.addFields([]field{{"from", float64(pair.From)}, {"to", float64(pair.To)}})
		addEstimates(&o, func(measure string) sweep.Estimate { return r.difference(pair, measure) })
		paired = append(paired, o)
	}
	// However a sweep was run or merged, it is described by the flags that began it.
	return e.Encode(struct {
		About   string          `json:"about"`
		Cells   []object        `json:"cells"`
		Paired  []object        `json:"paired"`
		Version string          `json:"version"`
		Command string          `json:"command"`
		Seed    uint64          `json:"seed"`
		Options json.RawMessage `json:"options"`
	}{About: r.About, Cells: cells, Paired: paired, Version: p.Version, Command: p.Command, Seed: r.Plan.Seed, Options: r.Options})
}

func (r *sweepResult) csv() *table.Table {
	titles := append([]string{"policy"}, fieldNames(r.cellFields(sweep.Cell{}))...)
	for _, name := range measureNames() {
		titles = append(titles, name, name+"_low", name+"_high")
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for i, c := range r.Plan.Cells {
		row := append([]table.Cell{table.Text(c.Policy)}, fieldCells(r.cellFields(c))...)
		for _, name := range measureNames() {
			e := r.estimate(i, name)
			row = append(row, table.Float(e.Mean), table.Float(e.Mean-e.Margin), table.Float(e.Mean+e.Margin))
		}
		t.Row(row...)
	}
	return t
}
