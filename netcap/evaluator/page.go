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

const mostOnPage = 2000

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"count": units.Count, "plural": units.Plural, "chance": units.Chance, "exact": units.Exact,
		"age": func(seconds float64) string { return units.Duration(math.Round(10*seconds) / 10) },
	}).Parse(pageSource))
})

func (t *Table) servePage(w http.ResponseWriter, _ *http.Request) {
	states := map[netcap.State]int{}
	nodes, s := t.snapshot(func(n *Node) bool {
		states[n.State]++
		return true
	})
	// Rows keep their places as states change. Strangers that say nothing go last, and are the first to be cut off.
	stranger := func(n Node) int {
		if n.Registered || n.Windows > 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(stranger(a), stranger(b)) })
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page().Execute(w, struct { // it fails only if the client has gone
		States   netcap.Verdicts
		Status   status
		Nodes    []Node
		Unlisted int
	}{
		States: netcap.Verdicts{
			Available:   states[netcap.Available],
			Unavailable: states[netcap.Unavailable],
			Unknown:     states[netcap.Unknown],
		},
		Status:   s,
		Nodes:    nodes[:min(len(nodes), mostOnPage)],
		Unlisted: max(0, len(nodes)-mostOnPage),
	})
}
