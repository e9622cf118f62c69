package evaluator

import (
	"cmp"
	_ "embed" // the page
	"html/template"
	"math"
	"net/http"
	"slices"
	"sync"

	"tracekit/internal/render/units"
	"tracekit/netcap"
)

const maxOnPage = 2000

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"count":  units.Count,
		"plural": units.Plural,
		"chance": units.Chance,
		"exact":  units.Exact,
		"age":    func(seconds float64) string { return units.Duration(math.Round(10*seconds) / 10) },
	}).Parse(pageSource))
})

// pageData is what page.html shows.
type pageData struct {
	States   netcap.Verdicts // here it counts nodes
	Status   status
	Nodes    []Node
	Unlisted int
}

func (t *Table) servePage(w http.ResponseWriter, _ *http.Request) {
	states := map[netcap.State]int{}
	nodes, s := t.snapshot(func(n *Node) bool {
		states[n.State]++
		return true
	})

	// Rows keep their places as states change. Nodes that are not registered and have no window go
	// last, so they are the first to be left out.
	group := func(n Node) int {
		if n.Registered || n.Windows > 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(group(a), group(b)) })

	data := pageData{
		States: netcap.Verdicts{
			Available:   states[netcap.Available],
			Unavailable: states[netcap.Unavailable],
			Unknown:     states[netcap.Unknown],
		},
		Status:   s,
		Nodes:    nodes[:min(len(nodes), maxOnPage)],
		Unlisted: max(0, len(nodes)-maxOnPage),
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page().Execute(w, data) // it fails only if the client has gone
}
