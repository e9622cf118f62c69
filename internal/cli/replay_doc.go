package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/replay"
)

// This file writes replays for people.

func (r *replayResult) doc() *table.Doc {
	runs := r.ranked()
	d := new(table.Doc)
	d.Paragraph(r.headline(runs))
	d.Table(r.waits(runs))
	if rivals := r.rivals(runs); r.by != "" && len(rivals) > 0 {
		d.Table(r.losers(rivals))
	}
	d.Table(r.slowdowns(runs))
	d.Table(r.losses(runs))
	if len(r.streams.Names) > 0 {
		d.Table(
			r.parts(
				runs,
				"stream",
				r.streams.Names,
				indexes(len(r.streams.Names)),
				func(run policyRun) []tally { return run.streams },
			),
		)
	}
	if r.by != "" {
		r.addGroups(d, runs)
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

func (r *replayResult) headline(runs []policyRun) string {
	best, base := runs[0], r.base()
	switch {
	case best.Jobs == 0:
		return fmt.Sprintf("Under %s, no job runs.", best.name)
	case best.name == recordedPolicy:
		return fmt.Sprintf("As recorded, jobs waited %s on average.", units.Duration(best.Wait.Mean))
	}
	machine := ""
	if base.procs > 0 {
		machine = " on " + units.Plural(r.workload.Procs(), "processor")
	}
	text := fmt.Sprintf("Under %s%s, jobs would wait ", best.name, machine)
	if r.simulated() > 1 {
		verb := "has"
		if r.loss(runs[1].Measures) == r.loss(best.Measures) {
			verb = "ties for"
		}
		text = fmt.Sprintf(
			"Of %d policies%s, %s %s the lowest loss: jobs would wait ",
			r.simulated(),
			machine,
			best.name,
			verb,
		)
	}
	text += describeWaits(best.Measures)
	if best.label() != base.label() && base.Jobs > 0 {
		text += fmt.Sprintf(". Under %s, they would wait %s", base.label(), describeWaits(base.Measures))
	}
	return text + "."
}

func describeWaits(m replay.Measures) string {
	text := fmt.Sprintf("%s on average and %s at most", units.Duration(m.Wait.Mean), units.Duration(m.Wait.Max))
	if m.Denied > 0 {
		text += ", and " + units.Percent(float64(m.Denied)/float64(m.Jobs+m.Denied)) + " would be denied"
	}
	return text
}

// rivals returns the runs that are compared with the baseline.
func (r *replayResult) rivals(runs []policyRun) []policyRun {
	base := r.base().label()
	return slices.DeleteFunc(
		slices.Clone(runs),
		func(run policyRun) bool { return run.name == recordedPolicy || run.label() == base },
	)
}

func (r *replayResult) simulated() int {
	if slices.Contains(r.names, recordedPolicy) {
		return len(r.names) - 1
	}
	return len(r.names)
}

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
	switch {
	case len(r.rivals(r.runs)) == 0:
		return nil
	case run.label() == r.base().label():
		return []table.Cell{{}}
	case run.name == recordedPolicy:
		return []table.Cell{table.Text("see note")}
	}
	return []table.Cell{table.Number(units.Change(base, wait))}
}

func (r *replayResult) againstTitle() []string {
	if len(r.rivals(r.runs)) == 0 {
		return nil
	}
	return []string{"mean vs " + r.base().label()}
}

func (r *replayResult) caption(what string) string {
	return fmt.Sprintf("%s of %s on %s processors.", what, shortName(r.path), units.Count(r.workload.Procs()))
}

func (r *replayResult) waits(runs []policyRun) *table.Table {
	t := &table.Table{
		Caption: r.caption("Waits in a replay"),
		Columns: table.Columns(
			1,
			slices.Concat([]string{"wait (s)", "mean", "median", "95th pct", "max"}, r.againstTitle())...),
	}
	for _, run := range runs {
		t.Row(
			slices.Concat(
				[]table.Cell{table.Text(run.label())},
				spreadCells(run.Wait),
				r.against(run, run.Wait.Mean, r.base().Wait.Mean),
			)...)
	}
	return t
}

func (r *replayResult) slowdowns(runs []policyRun) *table.Table {
	t := &table.Table{
		Caption: r.caption("Expansion factor (EF) and bounded slowdown (BSLD) in a replay"),
		Columns: table.Columns(
			1,
			"slowdown",
			"EF mean",
			"median",
			"95th pct",
			"max",
			"BSLD mean",
			"median",
			"95th pct",
			"max",
		),
	}
	for _, run := range runs {
		t.Row(
			slices.Concat(
				[]table.Cell{table.Text(run.label())},
				spreadCells(run.ExpansionFactor),
				spreadCells(run.BoundedSlowdown),
			)...)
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
		row := []table.Cell{table.Text(run.label())}
		wait, idle, denied := run.Loss(r.weights)
		for _, term := range []float64{wait + idle + denied, wait, idle, denied} {
			row = append(row, table.Number(units.Fixed(term, 3)))
		}
		t.Row(append(row, table.Number(units.Percent(run.Utilization)), table.Number(units.Count(run.Denied)),
			table.Number(units.Count(run.Preemptions)))...)
	}
	return t
}

// basis says what was replayed, and what became of the jobs under one policy.
func (r *replayResult) basis(run policyRun) string {
	w := r.workload
	text := fmt.Sprintf(
		"%s: %s on %s",
		shortName(r.path),
		units.Plural(w.Len(), "job"),
		units.Plural(w.Procs(), "processor"),
	)
	if !math.IsInf(w.Load(), 1) {
		text += ", at an offered load of " + units.Percent(w.Load())
	}
	if first, end := r.request.trim.Range(w.Len()); end-first < w.Len() {
		text += fmt.Sprintf(
			"; the first %s and the last %s are not measured",
			units.Count(first),
			units.Count(w.Len()-end),
		)
	}
	sentences := []string{text}
	if skipped := describeSkipped(w.Skipped()); skipped != "" {
		sentences = append(sentences, skipped)
	}
	if run.Killed > 0 {
		sentences = append(sentences, units.Plural(run.Killed, "job")+" killed at the requested time")
	}
	if run.Denied > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"%s denied under %s: %s",
			units.Plural(run.Denied, "job"),
			run.name,
			countedReasons(
				run.Denials[replay.TooWide:],
				"wider than the machine",
				"with a minimum delay above the maximum wait",
				"for want of a start within the maximum wait",
			),
		))
	}
	return strings.Join(sentences, ". ") + "."
}
