package replayview

import (
	"encoding/json"

	"tracekit/internal/render/table"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/internal/view"
	"tracekit/replay"
)

// meanings explain the usual names of policies.
var meanings = map[string]string{
	"fcfs":         "first come, first served",
	"easy":         "EASY backfilling, the usual baseline",
	"easy-sjbf":    "EASY, backfilling the shortest job first",
	"conservative": "conservative backfilling",
	"fairshare":    "hierarchical fair share with decay",
	"easy++":       "EASY with predicted run times",
	"easy-learned": "EASY with learned run times",
}

// List is the view.Result that explains each name of a policy, an order and a backfill rule.
type List struct{}

type listSection struct {
	kind  string
	terms []replay.Term
}

func listSections() []listSection {
	orders, rules, aliases := discipline.Vocabulary()
	var policies []replay.Term
	for _, alias := range aliases {
		policies = append(policies, replay.Term{Name: alias.Name, About: meanings[alias.Name] + ": " + alias.About})
	}
	const aboutAll = "fcfs to fairshare and the first nine orders, as far as they suit the log and the flags"
	policies = append(policies,
		replay.Term{Name: discipline.Outside, About: "the program of --scheduler decides"},
		replay.Term{Name: compare.Recorded, About: "no simulation: the log's own waits"},
		replay.Term{Name: compare.All, About: aboutAll},
	)
	return []listSection{
		{kind: "policy", terms: policies},
		{kind: "order", terms: orders},
		{kind: "rule", terms: rules},
	}
}

// Doc returns the list for people.
func (List) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph("--policy takes a name, or ORDER+RULE. An order alone means ORDER+replan.")
	for _, section := range listSections() {
		t := &table.Table{Columns: table.Columns(2, section.kind, "")}
		for _, term := range section.terms {
			t.Row(table.Text(term.Name), table.Text(term.About))
		}
		d.Table(t)
	}
	return d
}

// CSV has a row for each name.
func (List) CSV() *table.Table {
	t := &table.Table{Columns: table.Columns(0, "kind", "name", "about")}
	for _, section := range listSections() {
		for _, term := range section.terms {
			t.Row(table.Text(section.kind), table.Text(term.Name), table.Text(term.About))
		}
	}
	return t
}

type listJSON struct {
	Names []termJSON `json:"names"`
	view.Provenance
}

type termJSON struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	About string `json:"about"`
}

// WriteJSON encodes one object.
func (List) WriteJSON(e *json.Encoder, p view.Provenance) error {
	list := listJSON{Provenance: p}
	for _, section := range listSections() {
		for _, term := range section.terms {
			list.Names = append(list.Names, termJSON{Kind: section.kind, Name: term.Name, About: term.About})
		}
	}
	return e.Encode(list)
}
