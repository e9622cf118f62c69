package explainview

import (
	"encoding/json"

	"tracekit/internal/render/table"
	"tracekit/internal/study/explain"
	"tracekit/internal/view"
	"tracekit/replay/site"
)

type jobJSON struct {
	view.Provenance
	File    string `json:"file"`
	Summary string `json:"summary"`

	Job    string      `json:"job"`
	Submit float64     `json:"submit"`
	Wait   float64     `json:"wait"`
	Causes []causeJSON `json:"causes"`
	Spells []spellJSON `json:"spells"`

	Utilization view.Number `json:"utilization"`
	Overtakers  int         `json:"overtaken_by"`
	Warnings    []string    `json:"warnings"`
}

type spellJSON struct {
	Start    float64       `json:"start"`
	End      float64       `json:"end"`
	Cause    site.Cause    `json:"cause"`
	Resource view.Optional `json:"resource"`
	Limit    view.Optional `json:"limit"`
}

// WriteJSON encodes one object.
func (v JobAnswer) WriteJSON(e *json.Encoder, p view.Provenance) error {
	return e.Encode(jobJSON{
		Provenance:  p,
		File:        v.Path,
		Summary:     v.headline(),
		Job:         v.ID,
		Submit:      v.Job.Submit.Seconds(),
		Wait:        v.Job.Wait.Seconds(),
		Causes:      newTallyJSON(v.Tally).Causes,
		Spells:      mapped(v.Spells, v.spellJSON),
		Utilization: view.Number(v.Utilization),
		Overtakers:  v.Overtakers,
		Warnings:    v.Warnings(),
	})
}

func (v JobAnswer) spellJSON(s explain.Spell) spellJSON {
	spell := spellJSON{
		Start:    s.Start.Seconds(),
		End:      s.End.Seconds(),
		Cause:    s.Cause,
		Resource: view.Optional(s.Resource),
	}
	if s.Limit != nil {
		spell.Limit = view.Optional(v.whole().describeLimit(*s.Limit))
	}
	return spell
}

// CSV has a row for each spell.
func (v JobAnswer) CSV() *table.Table {
	t := &table.Table{Columns: table.Columns(0, "job", "start", "end", "cause", "resource", "limit")}
	for _, s := range mapped(v.Spells, v.spellJSON) {
		t.Row(table.Text(v.ID), table.Float(s.Start), table.Float(s.End),
			table.Text(string(s.Cause)), table.Text(string(s.Resource)), table.Text(string(s.Limit)))
	}
	return t
}
