package cli

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/replay"
)

// This file writes replays for programs: as JSON and CSV.

// measureFields lists the measures under the names that JSON and CSV give them.
func measureFields(m replay.Measures, w replay.Weights) []field {
	fields := []field{{"jobs", float64(m.Jobs)}, {"killed", float64(m.Killed)}, {"denied", float64(m.Denied)}}
	spread := func(name string, s replay.Spread) {
		fields = append(
			fields,
			field{name: "mean_" + name, value: s.Mean},
			field{name: "median_" + name, value: s.Median},
			field{name: "p95_" + name, value: s.P95},
			field{name: "max_" + name, value: s.Max},
		)
	}
	spread("wait", m.Wait)
	spread("ef", m.ExpansionFactor)
	spread("bounded_slowdown", m.BoundedSlowdown)
	wait, idle, denied := m.Loss(w)
	return append(
		fields,
		field{name: "mean_run", value: m.MeanRun},
		field{name: "utilization", value: m.Utilization},
		field{name: "preemptions", value: float64(m.Preemptions)},
		field{
			name:  "loss",
			value: wait + idle + denied,
		},
		field{name: "loss_wait", value: wait},
		field{name: "loss_idle", value: idle},
		field{name: "loss_denied", value: denied},
	)
}

func (r *replayResult) fields(t tally) []field {
	return append(measureFields(t.Measures, r.weights),
		field{name: "denied_too_wide", value: float64(t.Denials[replay.TooWide])},
		field{name: "denied_empty_window", value: float64(t.Denials[replay.EmptyWindow])},
		field{name: "denied_too_late", value: float64(t.Denials[replay.TooLate])})
}

// partFields is fields for a group or a stream, which has no loss of its own: the
// processors that it leaves idle are those that the others use.
func (r *replayResult) partFields(t tally) []field {
	fields := r.fields(t)
	for i, f := range fields {
		if strings.HasPrefix(f.name, "loss") {
			fields[i].value = math.NaN()
		}
	}
	return fields
}

func (r *replayResult) procsOf(run policyRun) int { return cmp.Or(run.procs, r.workload.Procs()) }

func (r *replayResult) runJSON(run policyRun, rank int) object {
	var o object
	add(&o, "policy", run.name)
	o.addFields(r.fields(run.tally))
	add(&o, "procs", number(r.procsOf(run)))
	if run.name != recordedPolicy && run.procs == 0 {
		add(&o, "rank", number(rank))
	}
	addParts := func(key string, names []string, tallies []tally) {
		parts := make([]object, len(tallies))
		for i, t := range tallies {
			add(&parts[i], "name", names[i])
			parts[i].addFields(r.partFields(t))
		}
		if len(parts) > 0 {
			add(&o, key, parts)
		}
	}
	addParts("streams", r.streams.Names, run.streams)
	addParts("groups", r.groups.Names, run.groups)
	return o
}

func (r *replayResult) writeJSON(e *json.Encoder, p provenance) error {
	ranked := r.ranked()
	var runs []object
	for _, run := range r.runs {
		runs = append(
			runs,
			r.runJSON(
				run,
				1+slices.IndexFunc(ranked, func(other policyRun) bool { return other.label() == run.label() }),
			),
		)
	}
	return e.Encode(r.json(runs, r.notes, p))
}

type skippedJSON struct {
	NoRun   int `json:"no_run"`
	ZeroRun int `json:"zero_run"`
	NoProcs int `json:"no_procs"`
}

type replayJSON struct {
	File        string        `json:"file"`
	Procs       int           `json:"procs"`
	OfferedLoad number        `json:"offered_load"`
	Skipped     skippedJSON   `json:"skipped"`
	Baseline    optional      `json:"baseline"`
	Runs        []object      `json:"runs"`
	Warnings    []string      `json:"warnings"`
	Problems    []problemJSON `json:"problems"`
	provenance
}

func (r *replayResult) json(runs []object, notes []string, p provenance) replayJSON {
	return replayJSON{
		File:        r.path,
		Procs:       r.workload.Procs(),
		OfferedLoad: number(r.workload.Load()),
		Skipped:     skippedJSON(r.workload.Skipped()),
		Baseline:    optional(r.baseline),
		Runs:        runs,
		Warnings: append(
			[]string{},
			notes...),
		Problems:   locatedProblemsJSON(r.workload.Table().Problems, r.workload.Table().Locate),
		provenance: p,
	}
}

// csv has a row for each policy, and one for each of its streams and groups.
func (r *replayResult) csv() *table.Table {
	titles := append([]string{"policy", "by", "group"}, fieldNames(r.fields(tally{}))...)
	t := &table.Table{Columns: table.Columns(0, append(titles, "procs")...)}
	for _, run := range r.runs {
		addRow := func(by, group string, fields []field) {
			row := []table.Cell{table.Text(run.name), table.Text(by), table.Text(group)}
			t.Row(append(append(row, fieldCells(fields)...), table.Int(r.procsOf(run)))...)
		}
		addRow("", "", r.fields(run.tally))
		for i, measures := range run.streams {
			addRow("stream", r.streams.Names[i], r.partFields(measures))
		}
		for i, measures := range run.groups {
			addRow(r.by, r.groups.Names[i], r.partFields(measures))
		}
	}
	return t
}
