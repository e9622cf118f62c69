package explainview

import (
	"encoding/json"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/explain"
	"tracekit/internal/view"
	"tracekit/internal/view/replayview"
	"tracekit/replay/site"
)

type answerJSON struct {
	view.Provenance
	File    string `json:"file"`
	Summary string `json:"summary"`
	tallyJSON
	By     view.Optional `json:"by"`
	Groups []groupJSON   `json:"groups"`

	rulesJSON

	Agreement     *view.Object `json:"agreement"`
	EasyAgreement *view.Object `json:"easy_agreement"`
	Check         *checkJSON   `json:"check"`

	Warnings []string `json:"warnings"`
}

type tallyJSON struct {
	Jobs     int         `json:"jobs"`
	MeanWait view.Number `json:"mean_wait"`
	Causes   []causeJSON `json:"causes"`
}

type groupJSON struct {
	Name string `json:"name"`
	tallyJSON
}

type causeJSON struct {
	Cause     site.Cause     `json:"cause"`
	Share     view.Number    `json:"share"`
	Seconds   float64        `json:"seconds"`
	Resources []resourceJSON `json:"resources"`
}

type resourceJSON struct {
	Resource site.Resource `json:"resource"`
	Share    float64       `json:"share"`
}

type checkJSON struct {
	Cut            float64         `json:"cut"`
	Verdict        explain.Verdict `json:"verdict"`
	FirstHalf      *view.Object    `json:"first_half"`
	SecondHalf     *view.Object    `json:"second_half"`
	EasySecondHalf *view.Object    `json:"easy_second_half"`
}

// WriteJSON encodes one object.
func (v Answer) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := answerJSON{
		Provenance:    p,
		File:          v.Path,
		Summary:       v.Headline(),
		tallyJSON:     newTallyJSON(v.Tally),
		By:            view.Optional(v.By),
		Groups:        mapped(v.Groups, newGroupJSON),
		rulesJSON:     v.rulesJSON(),
		Agreement:     agreementJSON(v.Trust.Site),
		EasyAgreement: agreementJSON(v.Trust.Easy),
		Warnings:      v.Warnings(),
	}
	if c := v.Trust.Check; c != nil {
		result.Check = &checkJSON{
			Cut:            c.Cut.Seconds(),
			Verdict:        c.Verdict(),
			FirstHalf:      agreementJSON(c.First),
			SecondHalf:     agreementJSON(c.Second),
			EasySecondHalf: agreementJSON(c.Easy),
		}
	}
	return e.Encode(result)
}

// mapped returns a list that is never nil.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func newGroupJSON(g explain.Group) groupJSON {
	return groupJSON{Name: g.Name, tallyJSON: newTallyJSON(g.Tally)}
}

func newTallyJSON(t explain.Tally) tallyJSON {
	resource := func(r explain.ResourceShare) resourceJSON { return resourceJSON(r) }
	cause := func(c site.Cause) causeJSON {
		return causeJSON{
			Cause:     c,
			Share:     view.Number(t.Share(c)),
			Seconds:   t.Seconds(c),
			Resources: mapped(t.Resources(c), resource),
		}
	}
	return tallyJSON{Jobs: t.Jobs, MeanWait: view.Number(t.MeanWait()), Causes: mapped(site.Causes(), cause)}
}

func agreementJSON(a *agreement.Agreement) *view.Object {
	if a == nil {
		return nil
	}
	return new(replayview.AgreementJSON(a))
}

// CSV has a row for each cause: first for all selected jobs, and then for each group. The last
// columns split the share of no-room.
func (v Answer) CSV() *table.Table {
	lacking := []site.Resource{site.Procs, site.GPUs, site.Memory}
	titles := []string{"by", "group", "jobs", "mean_wait", "cause", "share", "seconds"}
	for _, resource := range lacking {
		titles = append(titles, "lacking_"+string(resource))
	}

	t := &table.Table{Columns: table.Columns(0, titles...)}
	addRows := func(by, group string, tally explain.Tally) {
		labels := []table.Cell{table.Text(by), table.Text(group), table.Int(tally.Jobs), table.Float(tally.MeanWait())}
		for _, cause := range site.Causes() {
			row := []table.Cell{
				table.Text(string(cause)),
				table.Float(tally.Share(cause)),
				table.Float(tally.Seconds(cause)),
			}
			for _, resource := range lacking {
				row = append(row, table.Float(lackingShare(tally, cause, resource)))
			}
			t.Row(slices.Concat(labels, row)...)
		}
	}
	addRows("", "", v.Tally)
	for _, g := range v.Groups {
		addRows(v.By, g.Name, g.Tally)
	}
	return t
}

func lackingShare(t explain.Tally, cause site.Cause, resource site.Resource) float64 {
	if cause != site.CauseNoRoom || t.Waited == 0 {
		return math.NaN()
	}
	for _, r := range t.Resources(cause) {
		if r.Resource == resource {
			return r.Share
		}
	}
	return 0
}
