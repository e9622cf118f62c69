package evaluator

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // the page
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/netcap"
)

const maxOnPage = 2000

var (
	//go:embed page.html
	pageSource string
	//go:embed page.js
	pageScript string
)

// contentSecurityPolicy lets no script run but the page's own.
var contentSecurityPolicy = sync.OnceValue(func() string {
	hash := sha256.Sum256([]byte(pageScript))
	return "default-src 'none'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; " +
		"connect-src 'self'; form-action 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
})

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"count":    units.Count,
		"plural":   units.Plural,
		"chance":   units.Chance,
		"exact":    units.Exact,
		"fixed":    units.Fixed,
		"sentence": words.Sentence,
		"age":      func(seconds float64) string { return units.Duration(math.Round(10*seconds) / 10) },
		"script":   func() template.JS { return template.JS(pageScript) },
	}).Parse(pageSource))
})

// pageOrders are the values of the parameter "sort". Rows that tie stay in the order of their addresses.
var pageOrders = map[string]func(a, b Node) int{
	"state":   func(a, b Node) int { return cmp.Compare(a.stateRank(), b.stateRank()) },
	"address": func(Node, Node) int { return 0 },
	"name":    func(a, b Node) int { return strings.Compare(a.Name, b.Name) },
	"load":    func(a, b Node) int { return cmp.Compare(valueOr(a.Load, 101), valueOr(b.Load, 101)) },
	"free":    func(a, b Node) int { return cmp.Compare(valueOr(b.FreeCPUs, -1), valueOr(a.FreeCPUs, -1)) },
	"cpus":    func(a, b Node) int { return cmp.Compare(b.CPUs, a.CPUs) },
	"memory":  func(a, b Node) int { return cmp.Compare(b.MemoryGB, a.MemoryGB) },
}

// stateRank puts available nodes first, and stray addresses last, so those are the first to be left out.
func (n *Node) stateRank() int {
	switch {
	case n.State == netcap.Available:
		return 0
	case n.State == netcap.Unavailable:
		return 1
	case n.Registered || n.Windows > 0:
		return 2
	}
	return 3
}

// pageData is what page.html shows.
type pageData struct {
	States netcap.Verdicts // here it counts nodes, whatever the filter
	Status status
	Fault  string
	BusyAt float64
	// Measured is set for the idle method, and Lags if a calibration does.
	Measured, Lags bool

	// Query has the parameters that are not empty, and Refusal says what is wrong with them.
	Query   url.Values
	Refusal string

	Nodes    []Node
	Unlisted int
	// HasHosts is whether the filter leaves an available node.
	HasHosts bool
}

// Sort returns the name of the rows' order.
func (d pageData) Sort() string { return cmp.Or(d.Query.Get("sort"), "state") }

// SortedBy returns the link to the same rows in another order.
func (d pageData) SortedBy(order string) template.URL {
	query := maps.Clone(d.Query)
	query.Set("sort", order)
	return template.URL("?" + query.Encode())
}

// Filtered returns the link to a route, with the page's filter.
func (d pageData) Filtered(route string) template.URL {
	link := url.URL{Path: route, RawQuery: d.filterValues().Encode()}
	return template.URL(link.String())
}

func (d pageData) filterValues() url.Values {
	values := maps.Clone(d.Query)
	delete(values, "sort")
	return values
}

// parseQuery returns the filter and the order that the page's parameters ask for.
func (d pageData) parseQuery() (filter, func(a, b Node) int, error) {
	order := pageOrders[d.Sort()]
	if order == nil {
		names := strings.Join(slices.Sorted(maps.Keys(pageOrders)), ", ")
		return filter{}, nil, fmt.Errorf("sort must be one of %s, not %s", names, lines.Quote(d.Sort()))
	}
	f, err := newFilter(d.filterValues())
	return f, order, err
}

func (t *Table) servePage(w http.ResponseWriter, r *http.Request) {
	data := pageData{
		Query:    r.URL.Query(),
		BusyAt:   t.judges[0].BusyAt,
		Measured: t.meter != nil,
		Lags:     slices.ContainsFunc(t.judges, (*judge).Lags),
	}
	// A form sends its empty fields too.
	maps.DeleteFunc(data.Query, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	f, order, err := data.parseQuery()

	nodes, s := t.snapshot(func(n *Node) bool {
		count(&data.States, n.State)
		return err == nil && f.matches(n)
	})
	slices.SortStableFunc(nodes, order)
	data.Status = s
	data.Fault = s.fault()
	data.HasHosts = slices.ContainsFunc(nodes, func(n Node) bool { return n.State == netcap.Available })
	nodes = f.limit(nodes)
	data.Nodes = nodes[:min(len(nodes), maxOnPage)]
	data.Unlisted = len(nodes) - len(data.Nodes)

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if err != nil {
		data.Refusal = err.Error()
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = page().Execute(w, data) // it fails only if the client has gone
}
