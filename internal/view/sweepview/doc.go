package sweepview

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/estimate"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view"
	"tracekit/internal/view/replayview"
	"tracekit/job"
	"tracekit/synth"
)

// Doc returns the headline, the cells, and the differences between them.
func (v View) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.headline())
	d.Table(v.cellTable())
	if pairs := v.Plan.Pairs(); len(pairs) > 0 {
		d.Table(v.pairTable(pairs))
	}
	d.Paragraph(v.basis())
	if v.deniesJobs() {
		d.Paragraph("Some jobs are denied, and their waits are not counted.")
	}
	for _, note := range v.Notes {
		d.Paragraph(note)
	}
	return d
}

// basis says what the numbers are.
func (v View) basis() string {
	text := "Replays of " + v.About
	for i, change := range v.Plan.Cells[0].Set {
		if !slices.Contains(v.varies.keys, i) && sweep.Setting(change.Key) != sweep.Procs {
			text += ", with " + change.String()
		}
	}
	if !v.varies.machine {
		text += ", on " + machineOf(v.Plan.Cells[0])
	}
	return text + ". " + v.intervals()
}

// intervals says what the repeats tell.
func (v View) intervals() string {
	repeats := units.Plural(v.Plan.Repeats, "repeat")
	switch {
	case v.Plan.Repeats == 1:
		return "With one repeat there are no intervals."
	case v.differing == 0:
		return "All " + repeats + " are identical, so there are no intervals."
	case v.Plan.Resampled:
		return fmt.Sprintf("Means of %s of the log's weeks. %s",
			units.Plural(v.Plan.Repeats, "draw"), replayview.IntervalExplained(v.Plan.Repeats))
	}

	text := fmt.Sprintf("Means of %s, ± their 95%% intervals.", repeats)
	if v.Plan.Phases {
		text += " The repeats differ only in the phases of the site's timers, so the intervals say nothing of " +
			"other weeks or logs. A difference is not clear if single runs differ as much by their phases alone."
	}
	if v.differing < len(v.Plan.Cells) {
		text += " A row without intervals has identical repeats."
	}
	return text
}

func (v View) deniesJobs() bool {
	for i := range v.Plan.Cells {
		if v.DeniedShare(i) > 0 {
			return true
		}
	}
	return false
}

// column is a measure in a table.
type column struct {
	measure, title string
	unit           float64 // as a multiple of the measure's own; 0 for that
}

func (c column) cell(e estimate.Estimate) table.Cell {
	return view.EstimateCell(e.In(cmp.Or(c.unit, 1)))
}

func (v View) columns() []column {
	if !v.Plan.HasFeedback() {
		return v.waitColumns()
	}
	return append(v.waitColumns(),
		column{measure: "mean_lateness", title: "lateness (d)", unit: job.Day.Seconds()},
		column{measure: "throughput", title: "jobs a day"},
	)
}

// waitColumns has the longest waits only where no intervals take their room.
func (v View) waitColumns() []column {
	if v.differing == 0 {
		return []column{
			{measure: "mean_wait", title: "mean wait (s)"},
			{measure: "median_wait", title: "median"},
			{measure: "p95_wait", title: "95th pct"},
			{measure: "max_wait", title: "max"},
			{measure: "mean_ef", title: "mean EF"},
			{measure: "mean_bounded_slowdown", title: "mean BSLD"},
		}
	}
	if v.Plan.Resampled { // whose intervals are wider
		return []column{
			{measure: "mean_wait", title: "mean wait (s)"},
			{measure: "mean_bounded_slowdown", title: "mean BSLD"},
		}
	}
	return []column{
		{measure: "mean_wait", title: "mean wait (s)"},
		{measure: "median_wait", title: "median wait (s)"},
		{measure: "mean_ef", title: "mean EF"},
		{measure: "median_ef", title: "median EF"},
		{measure: "mean_bounded_slowdown", title: "mean BSLD"},
	}
}

func (v View) columnTitles() []string {
	var titles []string
	for _, c := range v.columns() {
		titles = append(titles, c.title)
	}
	return titles
}

func (v View) cellTable() *table.Table {
	cells := v.Plan.Cells
	showBeta := cells[0].Beta > 0
	showDenied := v.deniesJobs()

	titles := []string{"policy"}
	if len(v.varies.keys) > 0 {
		titles = []string{"settings"}
	}
	if showBeta {
		titles = append(titles, "levels", "β", "x0 (s)")
	}
	titles = append(titles, v.columnTitles()...)
	if showDenied {
		titles = append(titles, "denied", "denied work")
	}
	t := &table.Table{Caption: v.basis(), Label: "tab:sweep", Columns: table.Columns(1, titles...)}

	groups := machineGroups(cells)
	for _, i := range byGroup(groups) {
		c := cells[i]
		if v.varies.machine && groups[i] == i {
			t.Heading(machineOf(c))
		}
		row := []table.Cell{table.Text(v.varies.rowLabel(c).String())}
		if showBeta {
			row = append(row, betaCells(c)...)
		}
		for _, column := range v.columns() {
			row = append(row, column.cell(v.Estimate(i, column.measure)))
		}
		if showDenied {
			row = append(row, table.Number(units.Percent(v.DeniedShare(i))))
			row = append(row, table.Number(units.Percent(v.Estimate(i, "denied_work").Mean)))
		}
		t.Row(row...)
	}
	return t
}

func betaCells(c sweep.Cell) []table.Cell {
	return []table.Cell{
		table.Number(units.Fixed(synth.Levels(synth.Alpha, c.Beta), 1)),
		table.Number(units.Significant(c.Beta, 3)),
		table.Number(units.Significant(c.X0, 3)),
	}
}

// pairTable puts each pair under the machine of its second cell.
func (v View) pairTable(pairs []sweep.Pair) *table.Table {
	titles := []string{"paired difference"}
	if v.hasVerdicts() {
		titles = append(titles, "wait is")
	}
	left := len(titles)
	titles = append(titles, v.columnTitles()...)
	t := &table.Table{
		Caption: "Paired differences, from workloads that share their random numbers.",
		Label:   "tab:sweep-paired",
		Columns: table.Columns(left, titles...),
	}

	cells := v.Plan.Cells
	groups := machineGroups(cells)
	slices.SortStableFunc(pairs, func(a, b sweep.Pair) int { return cmp.Compare(groups[a.To], groups[b.To]) })
	for i, p := range pairs {
		startsGroup := i == 0 || groups[p.To] != groups[pairs[i-1].To]
		if v.varies.machine && startsGroup {
			t.Heading(machineOf(cells[p.To]))
		}
		label := v.varies.pairLabel(p.Setting, cells[p.From], cells[p.To])
		row := []table.Cell{table.Text(label.String())}
		if v.hasVerdicts() {
			row = append(row, table.Text(verdictText(v.Verdict(p))))
		}
		for _, column := range v.columns() {
			row = append(row, column.cell(v.Difference(p, column.measure)))
		}
		t.Row(row...)
	}
	return t
}

// hasVerdicts reports whether differences can be held against the spread between phases.
func (v View) hasVerdicts() bool { return v.Plan.Phases && v.Plan.Repeats > 1 }

func verdictText(v sites.Verdict) string {
	if v == sites.Same {
		return "not clear"
	}
	return string(v)
}

// machineGroups returns, for each cell, the index of the first one with the same machineOf.
func machineGroups(cells []sweep.Cell) []int {
	groups := make([]int, len(cells))
	first := map[string]int{}
	for i, c := range cells {
		machine := machineOf(c)
		if _, seen := first[machine]; !seen {
			first[machine] = i
		}
		groups[i] = first[machine]
	}
	return groups
}

// byGroup returns the indexes of the cells, group by group.
func byGroup(groups []int) []int {
	order := make([]int, len(groups))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(groups[a], groups[b]) })
	return order
}
