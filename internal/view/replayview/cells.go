package replayview

import (
	"fmt"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/replay"
)

// newTable returns a table for people, about a replay of the log at path.
func newTable(path string, w *replay.Workload, subject string, titles []string) *table.Table {
	name := view.ShortName(path)
	caption := fmt.Sprintf("%s in a replay of %s on %s processors.", subject, name, units.Count(w.Procs()))
	return &table.Table{Caption: caption, Columns: table.Columns(1, titles...)}
}

func jobsOnMachine(w *replay.Workload) string {
	return units.Plural(w.Len(), "job") + " on " + units.Plural(w.Procs(), "processor")
}

func countCell(n int) table.Cell { return table.Number(units.Count(n)) }

func shortCell(v float64) table.Cell { return table.Number(units.Short(v)) }

func spreadCells(s replay.Spread) []table.Cell {
	return []table.Cell{shortCell(s.Mean), shortCell(s.Median), shortCell(s.P95), shortCell(s.Max)}
}

func waitCells(s replay.Spread) []table.Cell {
	cell := view.SecondsCell
	return []table.Cell{cell(s.Mean), cell(s.Median), cell(s.P95), cell(s.Max)}
}
