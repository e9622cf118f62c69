package cli

import (
	"encoding/json"

	"tracekit/internal/render/table"
	"tracekit/replay"
)

// policyList is the result of replay --list.
type policyList struct{}

type vocabulary struct {
	kind  string
	terms []replay.Term
}

func (policyList) parts() []vocabulary {
	orders, rules, aliases := replay.Vocabulary()
	about := map[string]string{
		"fcfs":         "first come, first served",
		"easy":         "EASY backfilling, the usual baseline",
		"easy-sjbf":    "EASY, backfilling the shortest job first",
		"conservative": "conservative backfilling",
		"fairshare":    "hierarchical fair share with decay",
	}
	for i, alias := range aliases {
		aliases[i].About = about[alias.Name] + ": " + alias.About
	}
	aliases = append(
		aliases,
		replay.Term{Name: recordedPolicy, About: "no simulation: the log's own waits"},
		replay.Term{
			Name:  allPolicies,
			About: "those above and the first nine orders, as far as they suit the log and the flags",
		},
	)
	return []vocabulary{{"policy", aliases}, {"order", orders}, {"rule", rules}}
}

func (l policyList) doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph("--policy takes a name, or ORDER+RULE. An order alone means ORDER+replan.")
	for _, part := range l.parts() {
		t := &table.Table{Columns: table.Columns(2, part.kind, "")}
		for _, term := range part.terms {
			t.Row(table.Text(term.Name), table.Text(term.About))
		}
		d.Table(t)
	}
	return d
}

func (l policyList) csv() *table.Table {
	t := &table.Table{Columns: table.Columns(0, "kind", "name", "about")}
	for _, part := range l.parts() {
		for _, term := range part.terms {
			t.Row(table.Text(part.kind), table.Text(term.Name), table.Text(term.About))
		}
	}
	return t
}

func (l policyList) writeJSON(e *json.Encoder, p provenance) error {
	type entry struct {
		Kind  string `json:"kind"`
		Name  string `json:"name"`
		About string `json:"about"`
	}
	var entries []entry
	for _, part := range l.parts() {
		for _, term := range part.terms {
			entries = append(entries, entry{Kind: part.kind, Name: term.Name, About: term.About})
		}
	}
	return e.Encode(struct {
		Names []entry `json:"names"`
		provenance
	}{Names: entries, provenance: p})
}
