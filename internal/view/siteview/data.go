package siteview

import (
	"encoding/json"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/study/sites"
	"tracekit/internal/view"
	"tracekit/internal/view/replayview"
	"tracekit/job"
)

type answerJSON struct {
	replayview.ExperimentJSON
	NotModelled []itemJSON `json:"not_modelled"`
}

type itemJSON struct {
	Name  string      `json:"name"`
	Topic string      `json:"topic"`
	Where []string    `json:"where"`
	Jobs  view.Number `json:"jobs"`
	Share view.Number `json:"share"`
}

// WriteJSON encodes one object.
func (v Answer) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := answerJSON{
		ExperimentJSON: replayview.NewExperimentJSON(v.Path, v.Experiment.Experiment, v.Warnings(), p),
		NotModelled:    v.notModelledJSON(),
	}
	plain := v.AsComparison()
	for i, run := range v.Runs {
		o := v.runJSON(run)
		replayview.AddResampledJSON(&o, plain, plain.Runs[i])
		result.Runs = append(result.Runs, o)
	}
	return e.Encode(result)
}

func (v Answer) notModelledJSON() []itemJSON {
	items := []itemJSON{}
	for _, note := range v.Notes {
		notModelled, _ := note.(sites.NotModelled)
		for _, item := range notModelled.Items {
			jobs := float64(item.Jobs)
			if item.Jobs == job.Unknown {
				jobs = math.NaN()
			}
			items = append(items, itemJSON{
				Name:  item.Name,
				Topic: string(item.Topic),
				Where: append([]string{}, item.Where...),
				Jobs:  view.Number(jobs),
				Share: view.Number(jobs / float64(item.Total)),
			})
		}
	}
	return items
}

func (v Answer) runJSON(run sites.Run) view.Object {
	var o view.Object
	view.Add(&o, "policy", run.Name)
	o.AddFields(replayview.TallyFields(run.Tally, v.Weights))
	o.AddFields(siteFields(run))
	if run.Agreement != nil {
		view.Add(&o, "agreement", replayview.AgreementJSON(run.Agreement))
	}
	view.Add(&o, "within_grace", view.Number(run.WithinGrace))
	view.Add(&o, "procs", view.Number(run.Procs))
	if run.Rank > 0 {
		view.Add(&o, "rank", view.Number(run.Rank))
	}
	if v.By != "" {
		view.Add(&o, "groups", replayview.PartsJSON(v.Fields[0].Names, run.Groups))
	}
	if run.IsRecorded() {
		return o
	}

	addCauses(&o, run)
	if run.Name != v.Experiment.Baseline {
		view.Add(&o, "difference", differenceJSON(v.Baseline().MeanWait, run.MeanWait))
		view.Add(&o, "differences", v.groupDifferencesJSON(run))
	}
	return o
}

func siteFields(run sites.Run) []view.Field {
	return []view.Field{
		{Name: "gpu_utilization", Value: run.GPUUse},
		{Name: "memory_utilization", Value: run.MemoryUse},
		{Name: "phases", Value: float64(run.Phases)},
		{Name: "mean_wait_spread", Value: run.MeanWait.Spread},
		{Name: "lowest_mean_wait", Value: run.MeanWait.Lowest},
		{Name: "highest_mean_wait", Value: run.MeanWait.Highest},
	}
}

// addCauses adds why jobs wait, why some never start, and what they name that the site lacks.
func addCauses(o *view.Object, run sites.Run) {
	if run.Waited != nil {
		reasons := make([]view.Object, len(sites.Reasons()))
		for i, reason := range sites.Reasons() {
			view.Add(&reasons[i], "reason", reason.String())
			view.Add(&reasons[i], "share", view.Number(run.Waited[reason]))
		}
		view.Add(o, "reasons", reasons)
	}

	notRun := make([]view.Object, len(run.NotRun))
	for i, n := range run.NotRun {
		view.Add(&notRun[i], "reason", n.Reason.String())
		view.Add(&notRun[i], "count", view.Number(n.Jobs))
		view.Add(&notRun[i], "examples", n.Examples)
	}
	view.Add(o, "not_run", notRun)

	mismatches := make([]view.Object, len(run.Mismatches))
	for i, m := range run.Mismatches {
		view.Add(&mismatches[i], "kind", string(m.Kind))
		view.Add(&mismatches[i], "name", m.Name)
		view.Add(&mismatches[i], "count", view.Number(m.Jobs))
		view.Add(&mismatches[i], "examples", m.Examples)
	}
	view.Add(o, "mismatches", mismatches)
}

func differenceJSON(before, after sites.Wait) view.Object {
	var o view.Object
	addDifference(&o, before, after)
	return o
}

func addDifference(o *view.Object, before, after sites.Wait) {
	d := sites.Differ(before, after)
	view.Add(o, "baseline_mean_wait", view.Number(before.Mean))
	view.Add(o, "rise", view.Number(d.Rise))
	view.Add(o, "spread", view.Number(d.Spread))
	view.Add(o, "verdict", string(d.Verdict))
}

func (v Answer) groupDifferencesJSON(run sites.Run) []view.Object {
	objects := []view.Object{}
	for f, field := range v.Fields {
		for g, before := range v.Baseline().GroupWaits[f] {
			var o view.Object
			view.Add(&o, "by", field.Name)
			view.Add(&o, "name", field.Names[g])
			addDifference(&o, before, run.GroupWaits[f][g])
			objects = append(objects, o)
		}
	}
	return objects
}

// CSV has the rows and the columns of a plain replay, and then the columns of a site.
func (v Answer) CSV() *table.Table {
	first := v.Runs[0]
	plain := v.AsComparison()
	titles := slices.Concat(
		[]string{"policy", "by", "group"},
		view.FieldNames(replayview.TallyFields(first.Tally, v.Weights)),
		[]string{"procs"},
		view.FieldNames(siteFields(first)),
		view.FieldNames(replayview.ResampledFields(plain, plain.Runs[0])),
	)
	t := &table.Table{Columns: table.Columns(0, titles...)}
	addRow := func(run sites.Run, by, group string, fields []view.Field, last ...view.Field) {
		labels := []table.Cell{table.Text(run.Name), table.Text(by), table.Text(group)}
		procs := []table.Cell{table.Int(run.Procs)}
		ofSite := view.FieldCells(append(siteFields(run), last...))
		t.Row(slices.Concat(labels, view.FieldCells(fields), procs, ofSite)...)
	}

	for i, run := range v.Runs {
		resampled := replayview.ResampledFields(plain, plain.Runs[i])
		addRow(run, "", "", replayview.TallyFields(run.Tally, v.Weights), resampled...)
		for g, tally := range run.Groups {
			addRow(run.OfGroup(g), v.By, v.Fields[0].Names[g], replayview.PartFields(tally))
		}
	}
	return t
}
