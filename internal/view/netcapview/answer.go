package netcapview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"tracekit/internal/probe/service"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

// Answer shows what a server answered.
type Answer struct {
	service.Answer
	// All is whether nodes in every state were asked for, and Wanted how many nodes, or 0.
	All    bool
	Wanted int
}

// Notices says if the answer is not about the present, or has fewer nodes than were asked for.
func (r Answer) Notices() []string {
	var notices []string
	switch {
	case r.Source == service.Down:
		notices = append(notices, "the server's interface is down")
	case r.Stalled:
		notices = append(notices,
			"the server's capture has stalled: no packet for "+units.Duration(math.Round(r.Silence)))
	case r.Source == service.Reading && r.Time != nil:
		notices = append(notices, "the server is reading a capture; "+statesAt(*r.Time))
	case r.Source == service.Ended && r.Time != nil:
		notices = append(notices, "the server's capture has ended; "+statesAt(*r.Time))
	}
	if len(r.Nodes) < r.Wanted {
		notices = append(notices, fmt.Sprintf("found %s of the %s that were asked for",
			units.Count(len(r.Nodes)), units.Plural(r.Wanted, "node")))
	}
	return notices
}

func statesAt(t time.Time) string {
	return "these are the states at " + t.Format(time.DateTime) + " UTC"
}

// WriteJSON implements view.Result.
func (r Answer) WriteJSON(e *json.Encoder, p view.Provenance) error {
	return e.Encode(struct {
		service.Answer
		view.Provenance
	}{Answer: r.Answer, Provenance: p})
}

func nanIfNil[T int | float64](v *T) float64 {
	if v == nil {
		return math.NaN()
	}
	return float64(*v)
}

// nanIfZero is for a fact, which is 0 unless it was registered.
func nanIfZero(fact float64) float64 { return cmp.Or(fact, math.NaN()) }

func forecastOf(n evaluator.Node) evaluator.Forecast {
	if n.Forecast == nil {
		return evaluator.Forecast{Busy: math.NaN()}
	}
	return *n.Forecast
}

// CSV implements view.Result.
func (r Answer) CSV() *table.Table {
	t := &table.Table{Columns: table.Columns(0,
		"address", "name", "state", "confidence", "age", "traffic", "reason", "forecast", "forecast_p_busy",
		"cpus", "mhz", "memory_gb", "disk_gb", "system", "class", "cpu_percent", "free_cpus", "measured_cpus",
	)}
	for _, n := range r.Nodes {
		forecast := forecastOf(n)
		t.Row(
			table.Text(n.Address.String()),
			table.Text(n.Name),
			table.Text(string(n.State)),
			table.Float(nanIfNil(n.Confidence)),
			table.Float(nanIfNil(n.Age)),
			table.Text(string(n.Traffic)),
			table.Text(n.Reason),
			table.Text(string(forecast.State)),
			table.Float(forecast.Busy),
			table.Float(nanIfZero(float64(n.CPUs))),
			table.Float(nanIfZero(n.MHz)),
			table.Float(nanIfZero(n.MemoryGB)),
			table.Float(nanIfZero(n.DiskGB)),
			table.Text(n.System),
			table.Text(n.Class),
			table.Float(nanIfNil(n.Load)),
			table.Float(nanIfNil(n.FreeCPUs)),
			table.Float(nanIfNil(n.MeasuredCPUs)),
		)
	}
	return t
}

// Doc lists up to maxListed nodes of each state.
func (r Answer) Doc() *table.Doc {
	titles := []string{"node", "name", "state", "sure", "age", "CPUs", "memory (GB)"}
	if slices.ContainsFunc(r.Nodes, func(n evaluator.Node) bool { return n.Load != nil }) {
		titles = append(titles, "load", "free CPUs")
	}
	known := &table.Table{Caption: "The states of nodes.", Columns: table.Columns(3, titles...)}
	unknown := &table.Table{
		Caption: "Nodes that cannot be classified.",
		Columns: table.Columns(3, "unknown", "name", "because"),
	}
	counts := map[netcap.State]int{}
	for _, n := range r.Nodes {
		counts[n.State]++
		if counts[n.State] > maxListed {
			continue
		}
		if n.State == netcap.Unknown {
			unknown.Row(table.Text(n.Address.String()), table.Text(n.Name), table.Text(n.Reason))
		} else {
			known.Row(knownNodeCells(n)...)
		}
	}

	d := new(table.Doc)
	if r.All {
		d.Paragraph(describeStates(counts) + ".")
	} else {
		d.Paragraph(units.Plural(counts[netcap.Available], "node") + " available.")
	}
	if len(r.Nodes) > counts[netcap.Unknown] {
		d.Table(known)
		noteUnlisted(d, counts[netcap.Available], "available node")
		noteUnlisted(d, counts[netcap.Unavailable], "unavailable node")
	}
	if counts[netcap.Unknown] > 0 {
		d.Table(unknown)
		noteUnlisted(d, counts[netcap.Unknown], "unknown node")
	}
	return d
}

func knownNodeCells(n evaluator.Node) []table.Cell {
	return []table.Cell{
		table.Text(n.Address.String()),
		table.Text(n.Name),
		table.Text(string(n.State)),
		chanceCell(nanIfNil(n.Confidence)),
		ageCell(nanIfNil(n.Age)),
		table.Number(units.Exact(nanIfZero(float64(n.CPUs)))),
		table.Number(units.Exact(nanIfZero(n.MemoryGB))),
		loadCell(nanIfNil(n.Load)), // Row drops these two if there are no such columns
		table.Number(units.Exact(nanIfNil(n.FreeCPUs))),
	}
}
