package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/table"
	"tracekit/internal/units"
	"tracekit/replay"
)

// This file writes replays for people.

// maxGroups is the most users, queues and the like that a table shows.
const maxGroups = 20

func (r *replayResult) doc() *table.Doc {
	runs := r.ranked()
	d := new(table.Doc)
	d.Paragraph(r.headline(runs))
	d.Table(r.waits(runs))
	d.Table(r.slowdowns(runs))
	d.Table(r.losses(runs))
	if len(r.streams.Names) > 0 {
		d.Table(r.parts(runs, "stream", r.streams.Names, indexes(len(r.streams.Names)), func(run policyRun) []tally { return run.streams }))
	}
	if r.by != "" {
		shown := r.shownGroups()
		d.Table(r.parts(runs, r.by, r.groups.Names, shown, func(run policyRun) []tally { return run.groups }))
		if len(shown) < len(r.groups.Names) {
			d.Paragraph(fmt.Sprintf("These are the %d of %s with the longest mean waits; --format csv has all.",
				len(shown), units.Plural(len(r.groups.Names), r.by)))
		}
	}
	d.Paragraph(r.basis(runs[0]))
	for _, note := range r.notes {
		d.Paragraph(note)
	}
	return d
}

func indexes(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func (r *replayResult) base() policyRun {
	return r.runs[max(0, slices.Index(r.names, r.baseline))]
}

func (r *replayResult) headline(runs []policyRun) string {
	best, base := runs[0], r.base()
	switch {
	case best.Jobs == 0:
		return fmt.Sprintf("Under %s, no job runs.", best.name)
	case best.name == recordedPolicy:
		return fmt.Sprintf("As recorded, jobs waited %s on average.", units.Duration(best.Wait.Mean))
	}
	text := fmt.Sprintf("Under %s, jobs would wait %s on average", best.name, units.Duration(best.Wait.Mean))
	if r.simulated() > 1 {
		text = fmt.Sprintf("Of %d policies, %s has the lowest loss: jobs would wait %s on average", r.simulated(), best.name, units.Duration(best.Wait.Mean))
		if r.loss(runs[1].Measures) == r.loss(best.Measures) {
			text = strings.Replace(text, " has the", " ties for the", 1)
		}
	}
	if best.name != base.name {
		text += fmt.Sprintf(" (%s under %s)", units.Duration(base.Wait.Mean), base.name)
	}
	text += " and " + units.Duration(best.Wait.Max) + " at most"
	if best.Denied > 0 {
		text += ", and " + units.Percent(deniedShare(best.Measures)) + " would be denied"
	}
	return text + "."
}

func (r *replayResult) simulated() int {
	if slices.Contains(r.names, recordedPolicy) {
		return len(r.names) - 1
	}
	return len(r.names)
}

func deniedShare(m replay.Measures) float64 { return float64(m.Denied) / float64(m.Jobs+m.Denied) }

func spreadCells(s replay.Spread) []table.Cell {
	var cells []table.Cell
	for _, v := range []float64{s.Mean, s.Median, s.P95, s.Max} {
		cells = append(cells, table.Number(units.Short(v)))
	}
	return cells
}

// against compares a run's mean wait with the baseline's, in a column that is there
// only if there is something to compare.
func (r *replayResult) against(run policyRun, wait, base float64) []table.Cell {
	change := wait/base - 1
	switch {
	case r.simulated() < 2:
		return nil
	case run.name == r.baseline:
		return []table.Cell{{}}
	case run.name == recordedPolicy:
		return []table.Cell{table.Text("see note")}
	case math.IsNaN(change) || math.IsInf(change, 0):
		return []table.Cell{table.Number(units.Missing)}
	case change >= 0.0005:
		return []table.Cell{table.Number("+" + units.Fixed(100*change, 1) + "%")}
	}
	return []table.Cell{table.Number(units.Fixed(100*change, 1) + "%")}
}

func (r *replayResult) againstTitle() []string {
	if r.simulated() < 2 {
		return nil
	}
	return []string{"mean vs " + r.baseline}
}

func (r *replayResult) caption(what string) string {
	return fmt.Sprintf("%s of %s on %s processors.", what, shortName(r.path), units.Count(r.workload.Procs()))
}

func (r *replayResult) waits(runs []policyRun) *table.Table {
	t := &table.Table{
		Caption: r.caption("Waits in a replay"),
		Columns: table.Columns(1, slices.Concat([]string{"wait (s)", "mean", "median", "95th pct", "max"}, r.againstTitle())...),
	}
	for _, run := range runs {
		t.Row(slices.Concat([]table.Cell{table.Text(run.name)}, spreadCells(run.Wait), r.against(run, run.Wait.Mean, r.base().Wait.Mean))...)
	}
	return t
}

func (r *replayResult) slowdowns(runs []policyRun) *table.Table {
	t := &table.Table{
		Caption: r.caption("Expansion factor (EF) and bounded slowdown (BSLD) in a replay"),
		Columns: table.Columns(1, "slowdown", "EF mean", "median", "95th pct", "max", "BSLD mean", "median", "95th pct", "max"),
	}
	for _, run := range runs {
		t.Row(slices.Concat([]table.Cell{table.Text(run.name)}, spreadCells(run.ExpansionFactor), spreadCells(run.BoundedSlowdown))...)
	}
	return t
}

func (r *replayResult) losses(runs []policyRun) *table.Table {
	titles := []string{"loss", "total", "= waiting", "+ idle", "+ denial", "utilization", "denied"}
	if r.request.settings.Preempt {
		titles = append(titles, "interruptions")
	}
	t := &table.Table{Caption: r.caption("Loss and utilization in a replay"), Columns: table.Columns(1, titles...)}
	for _, run := range runs {
		row := []table.Cell{table.Text(run.name)}
		wait, idle, denied := run.Loss(r.weights)
		for _, term := range []float64{wait + idle + denied, wait, idle, denied} {
			row = append(row, table.Number(units.Fixed(term, 3)))
		}
		t.Row(append(row, table.Number(units.Percent(run.Utilization)), table.Number(units.Count(run.Denied)),
			table.Number(units.Count(run.Preemptions)))...)
	}
	return t
}

// shownGroups returns the groups for the table: all, or those that wait longest.
func (r *replayResult) shownGroups() []int {
	shown := indexes(len(r.groups.Names))
	if len(shown) <= maxGroups || r.by == "width" {
		return shown
	}
	worst := make([]float64, len(shown))
	for _, run := range r.runs {
		for g, t := range run.groups {
			if t.Wait.Mean > worst[g] && (run.name != recordedPolicy || len(r.runs) == 1) {
				worst[g] = t.Wait.Mean
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(worst[b], worst[a]) })
	return shown[:maxGroups]
}

// parts is the table of streams or groups, with the policies side by side in each.
func (r *replayResult) parts(runs []policyRun, kind string, names []string, shown []int, of func(policyRun) []tally) *table.Table {
	t := &table.Table{
		Caption: r.caption("Waits by " + kind + " in a replay"),
		Columns: table.Columns(1, slices.Concat(
			[]string{"by " + kind, "jobs", "denied", "mean wait", "median", "95th pct", "max", "BSLD mean"}, r.againstTitle())...),
	}
	for _, g := range shown {
		if len(runs) > 1 {
			t.Heading(kind + " " + names[g])
		}
		for _, run := range runs {
			label, m := run.name, of(run)[g]
			if len(runs) == 1 {
				label = names[g]
			}
			t.Row(slices.Concat([]table.Cell{table.Text(label), table.Number(units.Count(m.Jobs)), table.Number(units.Count(m.Denied))},
				spreadCells(m.Wait), spreadCells(m.BoundedSlowdown)[:1], r.against(run, m.Wait.Mean, of(r.base())[g].Wait.Mean))...)
		}
	}
	return t
}

// basis says what was replayed, and what became of the jobs under one policy.
func (r *replayResult) basis(run policyRun) string {
	w := r.workload
	text := fmt.Sprintf("%s: %s on %s", shortName(r.path), units.Plural(w.Len(), "job"), units.Plural(w.Procs(), "processor"))
	if !math.IsInf(w.Load(), 1) {
		text += ", at an offered load of " + units.Percent(w.Load())
	}
	if first, end := r.request.trim.Range(w.Len()); end-first < w.Len() {
		text += fmt.Sprintf("; the first %s and the last %s are not measured", units.Count(first), units.Count(w.Len()-end))
	}
	sentences := []string{text}
	if skipped := describeSkipped(w.Skipped()); skipped != "" {
		sentences = append(sentences, skipped)
	}
	if run.Killed > 0 {
		sentences = append(sentences, units.Plural(run.Killed, "job")+" killed at the requested time")
	}
	if run.Denied > 0 {
		sentences = append(sentences, fmt.Sprintf("%s denied under %s: %s", units.Plural(run.Denied, "job"), run.name,
			countedReasons(run.Denials[replay.TooWide:], "wider than the machine", "with a minimum delay above the maximum wait",
				"for want of a start within the maximum wait")))
	}
	return strings.Join(sentences, ". ") + "."
}
