package replayview

import (
	"fmt"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
)

// maxGroups is the most users, queues and the like that a table shows.
const maxGroups = 20

// changeTable says who waits longer in each run than in the baseline.
func (v Policies) changeTable() *table.Table {
	groups := units.Plural(len(v.Groups.Names), v.By)
	t := v.newTable("Changes in each "+v.By+"'s mean wait",
		"of "+groups, "wait less", "wait longer", "their jobs", "loses most", "longer by")
	for _, run := range v.Rivals() {
		change := v.GroupChanges(run)
		row := []table.Cell{
			table.Text(run.Label()),
			countCell(change.Shorter),
			countCell(change.Longer),
			table.Number(units.Percent(change.LongerJobs)),
		}
		if change.Longer > 0 {
			worst := v.Groups.Names[change.Worst]
			row = append(row, table.Text(worst), table.Number(units.Duration(change.WorstRise)))
		}
		t.Row(row...)
	}
	return t
}

// parts are the streams, or the groups, that a table shows.
type parts struct {
	kind    string // "stream", or the field of the groups
	names   []string
	shown   []int // indexes into the names and the tallies
	tallies func(compare.Run) []breakdown.Tally
}

func allParts(kind string, names []string, tallies func(compare.Run) []breakdown.Tally) parts {
	p := parts{kind: kind, names: names, tallies: tallies}
	for i := range names {
		p.shown = append(p.shown, i)
	}
	return p
}

func (v Policies) streamTable() *table.Table {
	tallies := func(run compare.Run) []breakdown.Tally { return run.Streams }
	return v.partTable(allParts("stream", v.Streams.Names, tallies))
}

// addGroups shows all groups, or else those with the worst results.
func (v Policies) addGroups(d *table.Doc) {
	groups := allParts(v.By, v.Groups.Names, func(run compare.Run) []breakdown.Tally { return run.Groups })
	if len(groups.names) <= maxGroups || v.By == "size" {
		d.Table(v.partTable(groups))
		return
	}

	groups.shown = v.GroupsWorstFirst()[:maxGroups]
	d.Table(v.partTable(groups))
	which := "with the longest mean waits"
	if len(v.Rivals()) > 0 {
		which = "whose mean waits rise most, or fall least"
	}
	all := units.Plural(len(groups.names), v.By)
	d.Paragraph(fmt.Sprintf("These are the %d of %s %s; --format csv has all.", maxGroups, all, which))
}

// partTable has a heading for each part, with a row for each run. A single run needs no headings.
func (v Policies) partTable(p parts) *table.Table {
	runs := v.Ranked()
	baseline := p.tallies(v.Baseline())
	hasRivals := len(v.Rivals()) > 0
	titles := []string{"by " + p.kind, "jobs", "denied", "mean wait (s)", "median", "95th pct", "max", "BSLD"}
	if hasRivals {
		titles = append(titles, "change")
	}

	t := v.newTable("Waits by "+p.kind, titles...)
	for _, i := range p.shown {
		if len(runs) == 1 {
			t.Row(partCells(p.names[i], p.tallies(runs[0])[i])...)
			continue
		}
		t.Heading(p.heading(i))
		for _, run := range runs {
			tally := p.tallies(run)[i]
			row := partCells(run.Label(), tally)
			if hasRivals {
				row = append(row, v.changeCell(run, baseline[i].Wait.Mean, tally.Wait.Mean))
			}
			t.Row(row...)
		}
	}
	return t
}

// heading gives "user ada", but "user01".
func (p parts) heading(i int) string {
	if strings.HasPrefix(p.names[i], p.kind) {
		return p.names[i]
	}
	return p.kind + " " + p.names[i]
}

func partCells(label string, t breakdown.Tally) []table.Cell {
	row := []table.Cell{table.Text(label), countCell(t.Jobs), countCell(t.Denied)}
	row = append(row, waitCells(t.Wait)...)
	return append(row, shortCell(t.BoundedSlowdown.Mean))
}
