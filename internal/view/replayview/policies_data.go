package replayview

import (
	"encoding/json"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
)

// ExperimentJSON is what the JSON results of all replays have in common.
type ExperimentJSON struct {
	File        string             `json:"file"`
	Procs       int                `json:"procs"`
	OfferedLoad view.Number        `json:"offered_load"`
	Skipped     skippedJSON        `json:"skipped"`
	Baseline    view.Optional      `json:"baseline"`
	Runs        []view.Object      `json:"runs"`
	Warnings    []string           `json:"warnings"`
	Problems    []view.ProblemJSON `json:"problems"`
	view.Provenance
}

type skippedJSON struct {
	NoRun   int `json:"no_run"`
	ZeroRun int `json:"zero_run"`
	NoProcs int `json:"no_procs"`
}

// NewExperimentJSON leaves the runs to its caller.
func NewExperimentJSON(path string, e compare.Experiment, notes []string, p view.Provenance) ExperimentJSON {
	t := e.Workload.Table()
	return ExperimentJSON{
		File:        path,
		Procs:       e.Workload.Procs(),
		OfferedLoad: view.Number(e.Workload.Load()),
		Skipped:     skippedJSON(e.Workload.Skipped()),
		Baseline:    view.Optional(e.Baseline),
		Warnings:    notes,
		Problems:    view.ProblemsJSON(t.Problems, t.Locate),
		Provenance:  p,
	}
}

type policiesJSON struct {
	ExperimentJSON
	Winner view.Optional `json:"winner"`
}

// WriteJSON encodes one object.
func (v Policies) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := policiesJSON{ExperimentJSON: NewExperimentJSON(v.Path, v.Experiment, v.Notes(), p)}
	if leaders := v.Leaders(compare.Loss); len(leaders) == 1 && v.Competitors() > 1 {
		result.Winner = view.Optional(leaders[0].Name)
	}
	for _, run := range v.Runs {
		result.Runs = append(result.Runs, v.runJSON(run))
	}
	return e.Encode(result)
}

func (v Policies) runJSON(run compare.Run) view.Object {
	var o view.Object
	view.Add(&o, "policy", run.Name)
	o.AddFields(TallyFields(run.Tally, v.Weights))
	if run.Agreement != nil {
		view.Add(&o, "agreement", AgreementJSON(run.Agreement))
	}
	view.Add(&o, "within_grace", view.Number(run.WithinGrace))
	view.Add(&o, "procs", view.Number(run.Procs))
	if run.Competes() {
		view.Add(&o, "rank", view.Number(run.Rank))
	}
	AddResampledJSON(&o, v.Result, run)
	if len(run.Streams) > 0 {
		view.Add(&o, "streams", PartsJSON(v.Streams.Names, run.Streams))
	}
	if len(run.Groups) > 0 {
		view.Add(&o, "groups", PartsJSON(v.Groups.Names, run.Groups))
	}
	return o
}

// PartsJSON lists groups or streams.
func PartsJSON(names []string, tallies []breakdown.Tally) []view.Object {
	objects := make([]view.Object, len(tallies))
	for i, t := range tallies {
		view.Add(&objects[i], "name", names[i])
		objects[i].AddFields(PartFields(t))
	}
	return objects
}

// CSV has a row for each run, and one for each of its streams and groups.
func (v Policies) CSV() *table.Table {
	t := &table.Table{Columns: table.Columns(0, v.csvTitles()...)}
	v.addCSVRows(t)
	return t
}

func (v Policies) csvTitles() []string {
	resampled := view.FieldNames(ResampledFields(v.Result, compare.Run{}))
	return slices.Concat([]string{"policy", "by", "group"}, tallyFieldNames(), []string{"procs"}, resampled)
}

// addCSVRows begins each row with the given cells.
func (v Policies) addCSVRows(t *table.Table, first ...table.Cell) {
	for _, run := range v.Runs {
		addRow := func(by, group string, fields []view.Field, last ...table.Cell) {
			names := []table.Cell{table.Text(run.Name), table.Text(by), table.Text(group)}
			t.Row(slices.Concat(first, names, view.FieldCells(fields), []table.Cell{table.Int(run.Procs)}, last)...)
		}
		addRow("", "", TallyFields(run.Tally, v.Weights), view.FieldCells(ResampledFields(v.Result, run))...)
		for i, tally := range run.Streams {
			addRow("stream", v.Streams.Names[i], PartFields(tally))
		}
		for i, tally := range run.Groups {
			addRow(v.By, v.Groups.Names[i], PartFields(tally))
		}
	}
}
