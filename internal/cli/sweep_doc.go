package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
	"tracekit/plots"
	"tracekit/synth"
)

// This file writes a sweep for people: as tables and as a figure.

// cellNaming says in what the cells of a sweep differ.
type cellNaming struct{ beta, machine, policy bool }

func (r *sweepResult) naming() (n cellNaming) {
	first := r.Plan.Cells[0]
	for _, c := range r.Plan.Cells {
		n = cellNaming{
			beta:    n.beta || c.Beta != first.Beta,
			machine: n.machine || machineOf(c) != machineOf(first),
			policy:  n.policy || c.Policy != first.Policy,
		}
	}
	return n
}

func machineOf(c sweep.Cell) string {
	if c.Load == 0 {
		return units.Plural(c.Procs, "processor")
	}
	return units.Plural(c.Procs, "processor") + ", load " + units.Percent(c.Load)
}

// label names a cell by what tells it from the others on its machine, and with
// machine from all others.
func (n cellNaming) label(c sweep.Cell, machine bool) string {
	var parts []string
	if n.beta {
		parts = append(parts, "β = "+units.Short(c.Beta))
	}
	if machine && n.machine {
		parts = append(parts, machineOf(c))
	}
	if n.policy || len(parts) == 0 {
		parts = append(parts, c.Policy)
	}
	return strings.Join(parts, ", ")
}

func (n cellNaming) pairLabel(setting string, from, to sweep.Cell) string {
	label := n.label(to, false)
	switch setting {
	case "beta":
		return strings.Replace(label, "β = ", "β "+units.Short(from.Beta)+" → ", 1)
	case "procs":
		return label + ", procs " + units.Count(from.Procs) + " → " + units.Count(to.Procs)
	case "load":
		return label + ", load " + units.Short(from.Load) + " → " + units.Short(to.Load)
	}
	return strings.TrimSuffix(label, to.Policy) + from.Policy + " → " + to.Policy
}

// shown returns the measures for tables, and their titles. Without intervals there is
// room for the longest waits.
func (r *sweepResult) shown() (measures, titles []string) {
	if r.Plan.Repeats == 1 {
		return []string{
				"mean_wait", "median_wait", "p95_wait", "max_wait", "mean_ef",
			}, []string{
				"mean wait (s)", "median", "95th pct", "max", "mean EF",
			}
	}
	return []string{
			"mean_wait", "median_wait", "mean_ef", "median_ef",
		}, []string{
			"mean wait (s)", "median wait (s)", "mean EF", "median EF",
		}
}

func (r *sweepResult) doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(r.headline())
	d.Table(r.cellTable())
	if pairs := r.Plan.Pairs(); len(pairs) > 0 {
		d.Table(r.pairTable(pairs))
	}
	d.Paragraph(r.basis())
	if r.denies() {
		d.Paragraph("Some jobs are denied, and their waits are not counted.")
	}
	return d
}

func (r *sweepResult) denies() bool {
	return slices.ContainsFunc(indexes(len(r.outcomes)), func(i int) bool { return r.estimate(i, "denied").Mean > 0 })
}

func (r *sweepResult) cellTable() *table.Table {
	cells := r.Plan.Cells
	byMachine := r.naming().machine
	denies := r.denies()
	measures, titles := r.shown()
	settings := []string{"policy"}
	if cells[0].Beta > 0 {
		settings = append(settings, "levels", "β", "x0 (s)")
	}
	if denies {
		titles = append(titles, "denied")
	}
	t := &table.Table{
		Caption: r.basis(),
		Label:   "tab:sweep",
		Columns: table.Columns(1, slices.Concat(settings, titles)...),
	}
	for i, c := range cells {
		if byMachine && (i == 0 || machineOf(c) != machineOf(cells[i-1])) {
			t.Heading(machineOf(c))
		}
		row := []table.Cell{table.Text(c.Policy), table.Number(units.Fixed(synth.Levels(synth.Alpha, c.Beta), 1)),
			table.Number(units.Significant(c.Beta, 3)), table.Number(units.Significant(c.X0, 3))}[:len(settings)]
		for _, measure := range measures {
			row = append(row, estimateCell(r.estimate(i, measure)))
		}
		denied := r.estimate(i, "denied").Mean
		t.Row(append(row, table.Number(units.Percent(denied/(denied+r.estimate(i, "jobs").Mean))))...)
	}
	return t
}

func (r *sweepResult) pairTable(pairs []sweep.Pair) *table.Table {
	cells, names := r.Plan.Cells, r.naming()
	measures, titles := r.shown()
	t := &table.Table{
		Caption: "Paired differences, from workloads that share their random numbers.", Label: "tab:sweep-paired",
		Columns: table.Columns(1, slices.Concat([]string{"paired difference"}, titles)...),
	}
	machines := make([]int, len(cells)) // the first cell on each one's machine
	for i := 1; i < len(cells); i++ {
		machines[i] = i
		if machineOf(cells[i]) == machineOf(cells[i-1]) {
			machines[i] = machines[i-1]
		}
	}
	slices.SortStableFunc(pairs, func(a, b sweep.Pair) int { return cmp.Compare(machines[a.To], machines[b.To]) })
	for i, p := range pairs {
		if names.machine && (i == 0 || machines[p.To] != machines[pairs[i-1].To]) {
			t.Heading(machineOf(cells[p.To]))
		}
		row := []table.Cell{table.Text(names.pairLabel(p.Setting, cells[p.From], cells[p.To]))}
		for _, measure := range measures {
			row = append(row, estimateCell(r.difference(p, measure)))
		}
		t.Row(row...)
	}
	return t
}

func (r *sweepResult) basis() string {
	text := "Replays of " + r.About
	if !r.naming().machine {
		text += ", on " + machineOf(r.Plan.Cells[0])
	}
	if r.Plan.Repeats == 1 {
		return text + ". With one repeat there are no intervals."
	}
	return fmt.Sprintf("%s. Means of %s, ± their 95%% intervals.", text, units.Plural(r.Plan.Repeats, "repeat"))
}

func (r *sweepResult) headline() string {
	cells, names := r.Plan.Cells, r.naming()
	wait := func(i int) float64 { return r.estimate(i, "mean_wait").Mean }
	ran := slices.DeleteFunc(indexes(len(cells)), func(i int) bool { return math.IsNaN(wait(i)) })
	if len(ran) == 0 {
		return "No job runs."
	}
	byWait := func(a, b int) int { return cmp.Compare(wait(a), wait(b)) }
	least := slices.MinFunc(ran, byWait)
	most := slices.MaxFunc(ran, byWait)
	if least == most {
		return fmt.Sprintf("The mean wait is %s.", units.Duration(wait(least)))
	}
	text := fmt.Sprintf(
		"The mean wait goes from %s (%s) to %s (%s).",
		units.Duration(wait(least)),
		names.label(cells[least], true),
		units.Duration(wait(most)),
		names.label(cells[most], true),
	)
	var steps, longer int
	var resized []string
	for _, p := range r.Plan.Pairs() {
		from, to := cells[p.From], cells[p.To]
		switch e := r.difference(p, "mean_wait"); {
		case p.Setting == "beta":
			steps++
			if e.Mean*math.Copysign(1, from.Beta-to.Beta) > e.Margin {
				longer++
			}
		case p.Setting == "procs" && p.From == 0 && wait(0) > 0 && !math.IsNaN(e.Mean) && len(resized) < 3:
			change := units.Change(wait(0), wait(p.To))
			if e.Margin > 0 {
				change = units.PlusMinus(e.Mean, e.Margin) + " s"
			}
			resized = append(resized, change+" on "+units.Count(to.Procs))
		}
	}
	if len(resized) > 0 {
		text += fmt.Sprintf(
			" Against %s (%s), it changes by %s.",
			units.Plural(cells[0].Procs, "processor"),
			names.label(cells[0], false),
			enumerate(resized),
		)
	}
	if steps > 0 && r.Plan.Repeats > 1 {
		text += fmt.Sprintf(
			" In %d of %s, burstier arrivals (a smaller β) wait significantly longer at the same load.",
			longer,
			units.Plural(steps, "paired step"),
		)
	}
	return text
}

func (c *console) drawSweep(ctx context.Context, r *sweepResult, request figureRequest) error {
	share := func(label string) plots.Axis { return plots.Axis{Label: label, Min: new(0.0), Max: new(1.0)} }
	panels := []plots.Panel{{Y: share("P(wait in s ≤ 𝑥)")}, {Y: share("P(expansion factor ≤ 𝑥)")}}
	names := r.naming()
	for i, cell := range r.Plan.Cells {
		for k, h := range []sweep.Histogram{r.outcomes[i].Waits, r.outcomes[i].Expansion} {
			s := plots.Series{Name: names.label(cell, true)}
			s.X, s.Y = h.CDF()
			panels[k].Series = append(panels[k].Series, s)
		}
	}
	return c.writeFigure(ctx, plots.Figure{X: plots.Axis{Label: "𝑥", Log: true}, Panels: panels}, request)
}
