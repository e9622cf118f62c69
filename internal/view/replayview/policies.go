package replayview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
	"tracekit/replay"
)

// Policies is the view.Result of a comparison of policies on the log at Path.
type Policies struct {
	Path string
	compare.Result
}

// Notes returns what a reader of the results should know.
func (v Policies) Notes() []string {
	notes := Warnings(v.Experiment.Notes)
	if len(v.Unfinished) > 0 {
		notes = append(notes, "The replay was interrupted before the end of "+words.Enumerate(v.Unfinished)+".")
	}
	return notes
}

// Doc returns the result for people.
func (v Policies) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.headline("loss"))
	d.Table(v.waitTable())
	if v.IsResampled() {
		AddResampled(d, v.Path, v.Result)
	}
	if v.By != "" && len(v.Rivals()) > 0 {
		d.Table(v.changeTable())
	}
	AddFeedbackAndPrediction(d, v.Path, v.Experiment, v.Ranked())
	d.Table(v.slowdownTable())
	d.Table(v.lossTable())
	if len(v.Streams.Names) > 0 {
		d.Table(v.streamTable())
	}
	if v.By != "" {
		v.addGroups(d)
	}
	d.Paragraph(v.basis())
	if line := v.agreementLine(); line != "" {
		d.Paragraph(line)
	}
	for _, note := range v.Notes() {
		d.Paragraph(note)
	}
	return d
}

func (v Policies) waitTable() *table.Table {
	baseline := v.Baseline()
	hasRivals := len(v.Rivals()) > 0
	titles := []string{"wait (s)", "mean", "median", "95th pct", "max"}
	if hasRivals {
		titles = append(titles, "mean vs "+baseline.Label())
	}

	t := v.newTable("Waits", titles...)
	for _, run := range v.Ranked() {
		row := append([]table.Cell{table.Text(run.Label())}, waitCells(run.Wait)...)
		if hasRivals {
			row = append(row, v.changeCell(run, baseline.Wait.Mean, run.Wait.Mean))
		}
		t.Row(row...)
	}
	return t
}

// changeCell compares a mean wait in a run with that in the baseline.
func (v Policies) changeCell(run compare.Run, baselineWait, wait float64) table.Cell {
	switch {
	case run.Rank == v.Baseline().Rank:
		return table.Cell{}
	case run.IsRecorded():
		return table.Text("not comparable")
	}
	return table.Number(units.Change(baselineWait, wait))
}

func (v Policies) slowdownTable() *table.Table {
	t := v.newTable("Expansion factor (EF) and bounded slowdown (BSLD)",
		"slowdown", "EF mean", "median", "95th pct", "max", "BSLD mean", "median", "95th pct", "max")
	for _, run := range v.Ranked() {
		label := []table.Cell{table.Text(run.Label())}
		t.Row(slices.Concat(label, spreadCells(run.ExpansionFactor), spreadCells(run.BoundedSlowdown))...)
	}
	return t
}

func (v Policies) lossTable() *table.Table {
	preempt := v.Experiment.Setup.Settings.Preempt
	titles := []string{"loss", "total", "= waiting", "+ idle", "+ denial", "utilization", "denied"}
	anyDenied := slices.ContainsFunc(v.Runs, func(run compare.Run) bool { return run.Denied > 0 })
	if anyDenied {
		titles = append(titles, "denied work")
	}
	if preempt {
		titles = append(titles, "preemptions")
	}

	t := v.newTable("Loss and utilization", titles...)
	for _, run := range v.Ranked() {
		row := []table.Cell{table.Text(run.Label())}
		wait, idle, denied := run.Loss(v.Weights)
		for _, term := range []float64{run.TotalLoss, wait, idle, denied} {
			row = append(row, table.Number(units.Fixed(term, 3)))
		}
		row = append(row, table.Number(units.Percent(run.Utilization)), countCell(run.Denied))
		if anyDenied {
			row = append(row, table.Number(units.Percent(run.DeniedWork)))
		}
		if preempt {
			row = append(row, countCell(run.Preemptions))
		}
		t.Row(row...)
	}
	return t
}

// Replayed says which jobs of the log at path were replayed, in sentences without their full stops.
func Replayed(path string, e compare.Experiment) []string { return replayed(view.ShortName(path), e) }

func replayed(name string, e compare.Experiment) []string {
	w := e.Workload
	replayed := name + ": " + jobsOnMachine(w)
	if !math.IsInf(w.Load(), 1) {
		replayed += ", at an offered load of " + units.Percent(w.Load())
	}
	if first, end := e.Setup.Trim.Range(w.Len()); end-first < w.Len() {
		replayed += fmt.Sprintf("; the first %s and the last %s are not measured",
			units.Count(first), units.Count(w.Len()-end))
	}

	sentences := []string{replayed}
	if skipped := Skipped(w.Skipped()); skipped != "" {
		sentences = append(sentences, skipped)
	}
	return sentences
}

// basis says what was replayed, and what became of the jobs in the best run.
func (v Policies) basis() string {
	sentences := Replayed(v.Path, v.Experiment)
	best := v.Ranked()[0]
	if killed := best.Killed - best.WithinGrace; killed > 0 {
		sentences = append(sentences, units.Plural(killed, "job")+" killed at the requested time")
	}
	if best.WithinGrace > 0 {
		sentences = append(sentences, "The replay leaves out the scheduler's grace, "+
			"up to 2 min past the requested time, of "+units.Plural(best.WithinGrace, "job"))
	}
	if best.Denied > 0 {
		sentences = append(sentences, describeDenials(best))
	}
	return strings.Join(sentences, ". ") + "."
}

func describeDenials(run compare.Run) string {
	reasons := listReasons([]reason{
		{jobs: run.Denials[replay.TooWide], text: "larger than the machine"},
		{jobs: run.Denials[replay.EmptyWindow], text: "with a minimum delay above the maximum wait"},
		{jobs: run.Denials[replay.TooLate], text: "for lack of a start within the maximum wait"},
		{jobs: run.Denials[replay.NoNode], text: "that no nodes of their partition can hold"},
		{jobs: run.Denials[replay.OverLimit], text: "over a limit"},
		{jobs: run.Denials[replay.UnmetDependency], text: "with a dependency that is never met"},
	})
	return fmt.Sprintf("%s denied under %s: %s", units.Plural(run.Denied, "job"), run.Name, reasons)
}

func (v Policies) newTable(subject string, titles ...string) *table.Table {
	return newTable(v.Path, v.Experiment.Workload, subject, titles)
}
