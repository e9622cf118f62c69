package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/breakdown"
)

// This file writes the tables of a replay's groups and streams.

// maxGroups is the most users, queues and the like that a table shows.
const maxGroups = 20

// losers is the table of who waits longer under each run than under the baseline.
func (r *replayResult) losers(rivals []policyRun) *table.Table {
	base := r.base()
	t := &table.Table{
		Caption: r.caption("Changes in each " + r.by + "'s mean wait in a replay"),
		Columns: table.Columns(
			1,
			"of "+units.Plural(len(r.groups.Names), r.by),
			"wait less",
			"wait longer",
			"their jobs",
			"hit hardest",
			"longer by",
		),
	}
	for _, run := range rivals {
		c := breakdown.Compare(base.groups, run.groups)
		row := []table.Cell{
			table.Text(run.label()),
			table.Number(units.Count(c.Shorter)),
			table.Number(units.Count(c.Longer)),
			table.Number(units.Percent(c.LongerJobs)),
		}
		if c.Longer > 0 {
			row = append(row, table.Text(r.groups.Names[c.Worst]), table.Number(units.Duration(c.WorstRise)))
		}
		t.Row(row...)
	}
	return t
}

// addGroups shows all groups, or else those that fare worst.
func (r *replayResult) addGroups(d *table.Doc, runs []policyRun) {
	shown := indexes(len(r.groups.Names))
	base := r.base()
	rivals := r.rivals(runs)
	if len(shown) > maxGroups && r.by != "size" {
		rise := make([]float64, len(shown))
		for g := range rise {
			rise[g] = math.Inf(-1)
			for _, run := range rivals {
				if change := run.groups[g].Wait.Mean - base.groups[g].Wait.Mean; change > rise[g] {
					rise[g] = change
				}
			}
		}
		slices.SortStableFunc(shown, func(a, b int) int {
			return cmp.Or(
				cmp.Compare(rise[b], rise[a]),
				cmp.Compare(base.groups[b].Wait.Mean, base.groups[a].Wait.Mean),
			)
		})
		shown = shown[:maxGroups]
	}
	d.Table(r.parts(runs, r.by, r.groups.Names, shown, func(run policyRun) []tally { return run.groups }))
	if len(shown) < len(r.groups.Names) {
		which := "with the longest mean waits"
		if len(rivals) > 0 {
			which = "whose mean waits rise most, or fall least"
		}
		d.Paragraph(
			fmt.Sprintf(
				"These are the %d of %s %s; --format csv has all.",
				len(shown),
				units.Plural(len(r.groups.Names), r.by),
				which,
			),
		)
	}
}

// parts is the table of streams or groups, with the policies side by side in each.
func (r *replayResult) parts(
	runs []policyRun,
	kind string,
	names []string,
	shown []int,
	of func(policyRun) []tally,
) *table.Table {
	titles := []string{"by " + kind, "jobs", "denied", "mean wait (s)", "median", "95th pct", "max", "BSLD"}
	if len(r.rivals(runs)) > 0 {
		titles = append(titles, "change")
	}
	t := &table.Table{Caption: r.caption("Waits by " + kind + " in a replay"), Columns: table.Columns(1, titles...)}
	for _, g := range shown {
		switch {
		case len(runs) == 1:
		case strings.HasPrefix(names[g], kind):
			t.Heading(names[g])
		default:
			t.Heading(kind + " " + names[g])
		}
		for _, run := range runs {
			label, m := run.label(), of(run)[g]
			if len(runs) == 1 {
				label = names[g]
			}
			t.Row(
				slices.Concat(
					[]table.Cell{
						table.Text(label),
						table.Number(units.Count(m.Jobs)),
						table.Number(units.Count(m.Denied)),
					},
					spreadCells(
						m.Wait,
					),
					spreadCells(m.BoundedSlowdown)[:1],
					r.against(run, m.Wait.Mean, of(r.base())[g].Wait.Mean),
				)...)
		}
	}
	return t
}
