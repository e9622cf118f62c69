//go:build linux

package main

import (
	"fmt"
	"math"

	"tracekit/internal/probe/loadsteps"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

const legend = "The table is read at the end of each trial, and the load changes after every third. " +
	"Unknown counts as wrong. A saturated node has a load of 95% or more. " +
	"Windows is the accuracy of netcap evaluate on the same capture, with both errors weighed alike. " +
	"At any time counts twenty readings a second, also those just after a change."

// report adds a table with a column for each result.
func report(d *table.Doc, results []result) {
	if len(results) == 0 {
		return
	}
	titles := []string{""}
	for _, r := range results {
		titles = append(titles, r.name)
	}
	t := &table.Table{Columns: table.Columns(1, titles...)}
	row := func(title string, text func(result, score) string) {
		cells := []table.Cell{table.Text(title)}
		for _, r := range results {
			cells = append(cells, table.Number(text(r, r.score())))
		}
		t.Row(cells...)
	}

	row("readings", func(_ result, s score) string { return units.Count(s.right.cases) })
	row("right", func(_ result, s score) string { return s.right.percent() })
	row("guessing", func(_ result, s score) string { return units.Percent(math.Max(s.busy.value(), 1-s.busy.value())) })
	row("windows", func(r result, _ score) string { return units.Percent(r.windows) })
	row("at any time", func(r result, _ score) string { return r.atAnyTime().percent() })
	row("unknown", func(_ result, s score) string { return s.unknown.percent() })
	row("busy called free", func(_ result, s score) string { return s.falseFree.percent() })
	row("free called busy", func(_ result, s score) string { return s.falseBusy.percent() })
	row("saturated called free", func(_ result, s score) string { return s.saturatedFree.counts() })
	row("changes followed in 3 s", func(r result, _ score) string { return r.followed().counts() })
	row("free CPUs right", func(_ result, s score) string {
		if s.freeCPUsRight.hits == 0 {
			return units.Missing
		}
		return s.freeCPUsRight.percent()
	})
	for _, kind := range loadsteps.Kinds() {
		row("right under "+kind.Name, func(_ result, s score) string { return s.byKind[kind.Name].percent() })
	}
	d.Table(t)
	d.Paragraph(legend)
}

func (s share) percent() string { return units.Percent(s.value()) }

func (s share) counts() string { return fmt.Sprint(s.hits, " of ", s.cases) }
