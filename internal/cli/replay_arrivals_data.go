package cli

import (
	"encoding/json"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/sweep"
)

// This file writes a comparison of arrivals for programs: as JSON and CSV.

// means returns the mean of each measure over the repeats, and its interval.
func (r *arrivalsResult) means(repeats []tally) ([]field, map[string][2]number) {
	fields := r.replays.fields(tally{})
	intervals := map[string][2]number{}
	values := make([][]sweep.Value, len(fields))
	for _, t := range repeats {
		for i, f := range r.replays.fields(t) {
			values[i] = append(values[i], sweep.Value(f.value))
		}
	}
	for i := range fields {
		e := sweep.EstimateOf(values[i])
		fields[i].value, intervals[fields[i].name] = e.Mean, interval(e)
	}
	return fields, intervals
}

func (r *arrivalsResult) writeJSON(e *json.Encoder, p provenance) error {
	type splitJSON struct {
		Policy  string    `json:"policy"`
		Tail    number    `json:"tail"`
		TailCI  [2]number `json:"tail_ci"`
		Order   number    `json:"order"`
		OrderCI [2]number `json:"order_ci"`
	}
	type lawJSON struct {
		Name   string             `json:"name"`
		Params map[string]float64 `json:"params"`
	}
	var runs []object
	var splits []splitJSON
	for policy, name := range r.e.names {
		for k, kind := range r.kinds {
			var o object
			fields, intervals := r.means(r.tallies[policy][k])
			add(&o, "policy", name)
			add(&o, "arrivals", string(kind))
			o.addFields(append(r.spread(policy, kind), fields...))
			add(&o, "ci", intervals)
			runs = append(runs, o)
		}
		tail, order := r.split(policy)
		splits = append(
			splits,
			splitJSON{
				Policy:  name,
				Tail:    number(tail.Mean),
				TailCI:  interval(tail),
				Order:   number(order.Mean),
				OrderCI: interval(order),
			},
		)
	}
	var law *lawJSON
	if r.Law.Model != "" {
		law = &lawJSON{Name: r.Law.Model, Params: r.Law.Params}
	}
	return e.Encode(struct {
		replayJSON
		Split  []splitJSON `json:"split"`
		GapLaw *lawJSON    `json:"gap_law"`
	}{replayJSON: r.replays.json(runs, r.notes(), p), Split: splits, GapLaw: law})
}

// spread describes the single repeats.
func (r *arrivalsResult) spread(policy int, kind arrivals.Kind) []field {
	waits := r.waits(policy, kind)
	return []field{
		{"repeats", float64(len(waits))},
		{"lowest_mean_wait", float64(slices.Min(waits))},
		{"highest_mean_wait", float64(slices.Max(waits))},
	}
}

// csv has a row for each single replay.
func (r *arrivalsResult) csv() *table.Table {
	titles := append([]string{"policy", "arrivals", "repeat"}, fieldNames(r.replays.fields(tally{}))...)
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for p, name := range r.e.names {
		for k, kind := range r.kinds {
			for repeat, measures := range r.tallies[p][k] {
				row := []table.Cell{table.Text(name), table.Text(string(kind)), table.Int(repeat + 1)}
				t.Row(append(row, fieldCells(r.replays.fields(measures))...)...)
			}
		}
	}
	return t
}
