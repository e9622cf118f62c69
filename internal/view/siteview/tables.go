package siteview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/estimate"
	"tracekit/internal/study/sites"
	"tracekit/internal/view"
	"tracekit/replay/site"
)

// column is a column of a table that has a row for each run.
type column struct {
	title string
	cell  func(sites.Run) table.Cell
}

func (v Answer) newTable(subject string, left int, titles ...string) *table.Table {
	caption := fmt.Sprintf("%s in a replay of %s under %s.", subject, view.ShortName(v.Path), v.Rules())
	return &table.Table{Caption: caption, Columns: table.Columns(left, titles...)}
}

func (v Answer) runTable(subject, corner string, runs []sites.Run, columns []column) *table.Table {
	titles := []string{corner}
	for _, c := range columns {
		titles = append(titles, c.title)
	}
	t := v.newTable(subject, 1, titles...)
	for _, run := range runs {
		row := []table.Cell{table.Text(run.Name)}
		for _, c := range columns {
			row = append(row, c.cell(run))
		}
		t.Row(row...)
	}
	return t
}

func (v Answer) waitTable() *table.Table {
	var columns []column
	add := func(when bool, title string, cell func(sites.Run) table.Cell) {
		if when {
			columns = append(columns, column{title: title, cell: cell})
		}
	}
	hasGPUs := slices.ContainsFunc(v.Runs, func(r sites.Run) bool { return !math.IsNaN(r.GPUUse) })
	hasMemory := slices.ContainsFunc(v.Runs, func(r sites.Run) bool { return !math.IsNaN(r.MemoryUse) })
	anyDenied := slices.ContainsFunc(v.Runs, func(r sites.Run) bool { return r.Denied > 0 })

	add(true, "mean", func(r sites.Run) table.Cell { return WaitCell(r.MeanWait) })
	add(len(v.Rivals()) > 0, "change", func(r sites.Run) table.Cell {
		if r.IsRecorded() || r.Name == v.Experiment.Baseline {
			return table.Cell{}
		}
		return table.Number(ChangeText(v.Baseline().MeanWait, r.MeanWait))
	})
	add(true, "median", func(r sites.Run) table.Cell { return view.SecondsCell(r.Wait.Median) })
	add(true, "95th pct", func(r sites.Run) table.Cell { return view.SecondsCell(r.Wait.P95) })
	add(true, "max", func(r sites.Run) table.Cell { return view.SecondsCell(r.Wait.Max) })
	add(anyDenied, "denied", func(r sites.Run) table.Cell { return table.Number(units.Count(r.Denied)) })
	add(true, "utilization", func(r sites.Run) table.Cell { return table.Number(units.Percent(r.Utilization)) })
	add(hasGPUs, "GPUs", func(r sites.Run) table.Cell { return table.Number(units.Percent(r.GPUUse)) })
	add(hasMemory, "memory", func(r sites.Run) table.Cell { return table.Number(units.Percent(r.MemoryUse)) })
	return v.runTable("Waits, and the use of the machine,", "wait (s)", v.Runs, columns)
}

// WaitCell has a mean wait and its spread.
func WaitCell(w sites.Wait) table.Cell {
	const least = 0.001 // below which a spread is only rounding
	if w.Spread < least {
		return view.SecondsCell(w.Mean)
	}
	return view.EstimatedSecondsCell(estimate.Around(w.Mean, w.Spread).NotNegative())
}

const otherJobsRun = "other jobs run"

// ChangeText gives no figure for a difference that chance, or denials, can explain.
func ChangeText(before, after sites.Wait) string {
	switch d := sites.Differ(before, after); {
	case d.Verdict == sites.OtherJobs:
		return otherJobsRun
	case d.Verdict == sites.Same && d.Spread > 0:
		return "not clear"
	}
	return units.Change(before.Mean, after.Mean)
}

// addShifts says who wins and who loses, or that nobody does.
func (v Answer) addShifts(d *table.Doc) {
	var names []string
	for f, field := range v.Fields {
		count := v.Shift(v.Featured(), f).Count
		if count[sites.Shorter]+count[sites.Longer]+count[sites.OtherJobs] > 0 {
			d.Table(v.shiftTable())
			return
		}
		names = append(names, field.Name)
	}
	d.Paragraph("By " + words.Enumerate(names) + ", no mean wait changes clearly.")
}

func (v Answer) shiftTable() *table.Table {
	rival := v.Featured()
	otherJobs := false
	for f := range v.Fields {
		otherJobs = otherJobs || v.Shift(rival, f).Count[sites.OtherJobs] > 0
	}
	neither := "not clear"
	if sites.Differ(v.Baseline().MeanWait, rival.MeanWait).Spread == 0 {
		neither = "the same"
	}
	titles := []string{rival.Name + " vs " + v.Experiment.Baseline, "wait less", "longer", neither}
	if otherJobs {
		titles = append(titles, otherJobsRun)
	}

	t := v.newTable("Changes in mean waits", 1, append(titles, "gains most", "loses most")...)
	for f, field := range v.Fields {
		shift := v.Shift(rival, f)
		extreme := func(g int) table.Cell {
			if g < 0 {
				return table.Cell{}
			}
			return table.Text(field.Names[g] + ": " + units.Duration(math.Abs(shift.Differences[g].Rise)))
		}
		row := []table.Cell{
			table.Text("by " + field.Name),
			table.Number(units.Count(shift.Count[sites.Shorter])),
			table.Number(units.Count(shift.Count[sites.Longer])),
			table.Number(units.Count(shift.Count[sites.Same] + shift.Count[sites.Unknown])),
		}
		if otherJobs {
			row = append(row, table.Number(units.Count(shift.Count[sites.OtherJobs])))
		}
		t.Row(append(row, extreme(shift.Winner), extreme(shift.Loser))...)
	}
	return t
}

var reasonTitles = map[site.Reason]string{
	site.Held:       "a hold",
	site.Dependency: "a dependency",
	site.InOutage:   "an outage",
	site.AtLimit:    "a limit",
	site.NoRoom:     "room",
	site.Behind:     "their turn",
}

func hasReasons(run sites.Run) bool { return run.Waited != nil && run.Wait.Max > 0 }

// reasonTable has the share of the waiting that each reason has, and leaves out those that have none.
func (v Answer) reasonTable() *table.Table {
	runs := slices.DeleteFunc(slices.Clone(v.Runs), func(run sites.Run) bool { return !hasReasons(run) })
	var columns []column
	for _, reason := range sites.Reasons() {
		if slices.ContainsFunc(runs, func(run sites.Run) bool { return run.Waited[reason] > 0 }) {
			share := func(run sites.Run) table.Cell { return table.Number(units.Percent(run.Waited[reason])) }
			columns = append(columns, column{title: reasonTitles[reason], cell: share})
		}
	}
	return v.runTable("Shares of the waiting by reason,", "jobs wait for", runs, columns)
}

// addGroups shows all groups of the field that was asked for, or else those that matter most.
func (v Answer) addGroups(d *table.Doc) {
	const most = 20
	field := v.Fields[0]
	shown := make([]int, len(field.Names))
	for g := range shown {
		shown[g] = g
	}
	if len(shown) <= most || v.By == "size" {
		d.Table(v.groupTable(shown))
		return
	}

	which := "with the longest mean waits"
	weight := func(g int) float64 { return v.Baseline().Groups[g].Wait.Mean }
	if len(v.Rivals()) > 0 {
		which = "whose mean waits change most"
		differences := v.Shift(v.Featured(), 0).Differences
		weight = func(g int) float64 { return math.Abs(differences[g].Rise) }
	}
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(weight(b), weight(a)) })
	d.Table(v.groupTable(shown[:most]))
	all := units.Plural(len(shown), v.By)
	d.Paragraph(fmt.Sprintf("These are the %d of %s %s; --format csv has all.", most, all, which))
}

// groupTable has the mean waits of the baseline, the featured rival and the log.
func (v Answer) groupTable(groups []int) *table.Table {
	baseline := v.Baseline()
	runs := []sites.Run{baseline}
	compared := len(v.Rivals()) > 0
	if compared {
		runs = append(runs, v.Featured())
	}
	titles := []string{"mean wait (s) by " + v.By, "jobs"}
	for _, run := range runs {
		titles = append(titles, run.Name)
	}
	if compared {
		titles = append(titles, "change")
	}
	last := v.Runs[len(v.Runs)-1]
	if last.IsRecorded() {
		titles = append(titles, last.Name)
	}

	t := v.newTable("Mean waits by "+v.By, 1, titles...)
	for _, g := range groups {
		jobs := baseline.Groups[g].Jobs + baseline.Groups[g].Denied
		row := []table.Cell{table.Text(v.Fields[0].Names[g]), table.Number(units.Count(jobs))}
		for _, run := range runs {
			row = append(row, WaitCell(run.GroupWaits[0][g]))
		}
		if compared {
			row = append(row, table.Number(ChangeText(baseline.GroupWaits[0][g], runs[1].GroupWaits[0][g])))
		}
		if last.IsRecorded() {
			row = append(row, view.SecondsCell(last.Groups[g].Wait.Mean))
		}
		t.Row(row...)
	}
	return t
}
