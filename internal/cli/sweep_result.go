package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/sweep"
	"tracekit/internal/table"
	"tracekit/internal/units"
	"tracekit/plots"
	"tracekit/replay"
	"tracekit/synth"
)

type sweepResult struct {
	sweep.Manifest
	outcomes []sweep.Outcome // of each cell
}

func (r *sweepResult) estimate(cell int, measure string) sweep.Estimate {
	return sweep.EstimateOf(r.outcomes[cell].Measures[measure])
}

func (r *sweepResult) difference(p sweep.Pair, measure string) sweep.Estimate {
	return sweep.Difference(r.outcomes[p.From].Measures[measure], r.outcomes[p.To].Measures[measure])
}

// measureNames lists what is measured in each repeat.
func measureNames() []string { return fieldNames(measureFields(replay.Measures{}, replay.Weights{})) }

func (r *sweepResult) cellFields(c sweep.Cell) []field {
	given := func(v float64) float64 { return cmp.Or(v, math.NaN()) }
	return []field{
		{"beta", given(c.Beta)}, {"levels", math.Round(1e9*synth.Levels(synth.Alpha, given(c.Beta))) / 1e9}, {"x0", given(c.X0)},
		{"mean_gap", given(c.MeanGap)}, {"load", given(c.Load)}, {"procs", float64(c.Procs)}, {"repeats", float64(r.Plan.Repeats)},
	}
}

// addEstimates adds each measure, and under "ci" the intervals of all.
func addEstimates(o *object, of func(measure string) sweep.Estimate) {
	intervals := map[string][2]number{}
	for _, name := range measureNames() {
		e := of(name)
		add(o, name, number(e.Mean))
		intervals[name] = interval(e)
	}
	add(o, "ci", intervals)
}

func (r *sweepResult) writeJSON(e *json.Encoder, p provenance) error {
	cells, paired := make([]object, len(r.Plan.Cells)), []object{}
	for i, c := range r.Plan.Cells {
		add(&cells[i], "policy", c.Policy)
		cells[i].addFields(r.cellFields(c))
		addEstimates(&cells[i], func(measure string) sweep.Estimate { return r.estimate(i, measure) })
	}
	for _, pair := range r.Plan.Pairs() {
		var o object
		add(&o, "setting", pair.Setting)
		o.addFields([]field{{"from", float64(pair.From)}, {"to", float64(pair.To)}})
		addEstimates(&o, func(measure string) sweep.Estimate { return r.difference(pair, measure) })
		paired = append(paired, o)
	}
	// However a sweep was run or merged, it is described by the flags that began it.
	return e.Encode(struct {
		About   string          `json:"about"`
		Cells   []object        `json:"cells"`
		Paired  []object        `json:"paired"`
		Version string          `json:"version"`
		Command string          `json:"command"`
		Seed    uint64          `json:"seed"`
		Options json.RawMessage `json:"options"`
	}{r.About, cells, paired, p.Version, p.Command, r.Plan.Seed, r.Options})
}

func (r *sweepResult) csv() *table.Table {
	titles := append([]string{"policy"}, fieldNames(r.cellFields(sweep.Cell{}))...)
	for _, name := range measureNames() {
		titles = append(titles, name, name+"_low", name+"_high")
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for i, c := range r.Plan.Cells {
		row := append([]table.Cell{table.Text(c.Policy)}, fieldCells(r.cellFields(c))...)
		for _, name := range measureNames() {
			e := r.estimate(i, name)
			row = append(row, table.Float(e.Mean), table.Float(e.Mean-e.Margin), table.Float(e.Mean+e.Margin))
		}
		t.Row(row...)
	}
	return t
}

// varies reports whether the cells differ in something.
func varies[T comparable](r *sweepResult, of func(sweep.Cell) T) bool {
	return slices.ContainsFunc(r.Plan.Cells, func(c sweep.Cell) bool { return of(c) != of(r.Plan.Cells[0]) })
}

func machineOf(c sweep.Cell) string {
	if c.Load == 0 {
		return units.Plural(c.Procs, "processor")
	}
	return units.Plural(c.Procs, "processor") + ", load " + units.Percent(c.Load)
}

// label names a cell by what tells it from the others on its machine, and with
// machine from all others.
func (r *sweepResult) label(c sweep.Cell, machine bool) string {
	var parts []string
	if varies(r, func(c sweep.Cell) float64 { return c.Beta }) {
		parts = append(parts, "β = "+units.Short(c.Beta))
	}
	if machine && varies(r, machineOf) {
		parts = append(parts, machineOf(c))
	}
	if varies(r, func(c sweep.Cell) string { return c.Policy }) || len(parts) == 0 {
		parts = append(parts, c.Policy)
	}
	return strings.Join(parts, ", ")
}

var shownMeasures = []string{"mean_wait", "median_wait", "mean_ef", "median_ef"}

// estimates returns a table whose rows end in the shown measures.
func (r *sweepResult) estimates(caption string, left int, titles ...string) (*table.Table, func(sweep.Cell, func(string) sweep.Estimate, ...table.Cell)) {
	t := &table.Table{Caption: caption, Columns: table.Columns(left, append(titles, "mean wait (s)", "median wait (s)", "mean EF", "median EF")...)}
	several, heading := varies(r, machineOf), ""
	return t, func(c sweep.Cell, of func(measure string) sweep.Estimate, row ...table.Cell) {
		if several && machineOf(c) != heading {
			heading = machineOf(c)
			t.Heading(heading)
		}
		for _, measure := range shownMeasures {
			row = append(row, table.Number(units.PlusMinus(of(measure).Mean, of(measure).Margin)))
		}
		t.Row(row...)
	}
}

func (r *sweepResult) doc() *table.Doc {
	d, cells := new(table.Doc), r.Plan.Cells
	d.Paragraph(r.headline())
	titles := []string{"policy"}
	if cells[0].Beta > 0 {
		titles = append(titles, "levels", "β", "x0 (s)")
	}
	t, addRow := r.estimates(r.basis(), 1, titles...)
	for i, c := range cells {
		row := []table.Cell{table.Text(c.Policy), table.Number(units.Fixed(synth.Levels(synth.Alpha, c.Beta), 1)),
			table.Number(units.Significant(c.Beta, 3)), table.Number(units.Significant(c.X0, 3))}
		addRow(c, func(measure string) sweep.Estimate { return r.estimate(i, measure) }, row[:len(titles)]...)
	}
	d.Table(t)

	if pairs := r.Plan.Pairs(); len(pairs) > 0 {
		t, addRow = r.estimates("Paired differences, from workloads that share their random numbers.", 1, "paired difference")
		for _, p := range pairs {
			addRow(cells[p.To], func(measure string) sweep.Estimate { return r.difference(p, measure) }, table.Text(r.pairLabel(p)))
		}
		d.Table(t)
	}
	d.Paragraph(r.basis())
	for i := range cells {
		if denied := r.estimate(i, "denied").Mean; denied > 0 {
			d.Paragraph(fmt.Sprintf("Some jobs are denied, and their waits not counted: %s a repeat for %s. --format csv has all counts.",
				units.Short(denied), r.label(cells[i], true)))
			break
		}
	}
	return d
}

func (r *sweepResult) pairLabel(p sweep.Pair) string {
	from, to := r.Plan.Cells[p.From], r.Plan.Cells[p.To]
	if p.Setting == "beta" {
		return strings.Replace(r.label(to, false), "β = ", "β "+units.Short(from.Beta)+" → ", 1)
	}
	return strings.TrimSuffix(r.label(to, false), to.Policy) + from.Policy + " → " + to.Policy
}

func (r *sweepResult) basis() string {
	text := "Replays of " + r.About
	if !varies(r, machineOf) {
		text += ", on " + machineOf(r.Plan.Cells[0])
	}
	if r.Plan.Repeats == 1 {
		return text + ". With one repeat there are no intervals."
	}
	return fmt.Sprintf("%s. Means of %s, ± their 95%% intervals.", text, units.Plural(r.Plan.Repeats, "repeat"))
}

func (r *sweepResult) headline() string {
	cells := r.Plan.Cells
	wait := func(i int) float64 { return r.estimate(i, "mean_wait").Mean }
	ran := slices.DeleteFunc(indexes(len(cells)), func(i int) bool { return math.IsNaN(wait(i)) })
	if len(ran) == 0 {
		return "No job runs."
	}
	byWait := func(a, b int) int { return cmp.Compare(wait(a), wait(b)) }
	least, most := slices.MinFunc(ran, byWait), slices.MaxFunc(ran, byWait)
	if least == most {
		return fmt.Sprintf("The mean wait is %s.", units.Duration(wait(least)))
	}
	text := fmt.Sprintf("The mean wait goes from %s (%s) to %s (%s).", units.Duration(wait(least)), r.label(cells[least], true),
		units.Duration(wait(most)), r.label(cells[most], true))
	var steps, longer int
	for _, p := range r.Plan.Pairs() {
		if p.Setting != "beta" {
			continue
		}
		e := r.difference(p, "mean_wait")
		if steps++; e.Mean*math.Copysign(1, cells[p.From].Beta-cells[p.To].Beta) > e.Margin {
			longer++
		}
	}
	if steps > 0 && r.Plan.Repeats > 1 {
		text += fmt.Sprintf(" In %d of %s, burstier arrivals (a smaller β) wait significantly longer at the same load.", longer, units.Plural(steps, "paired step"))
	}
	return text
}

func (c *console) drawSweep(ctx context.Context, r *sweepResult, request figureRequest) error {
	share := func(label string) plots.Axis { return plots.Axis{Label: label, Min: new(0.0), Max: new(1.0)} }
	panels := []plots.Panel{{Y: share("P(wait in s ≤ 𝑥)")}, {Y: share("P(expansion factor ≤ 𝑥)")}}
	for i, cell := range r.Plan.Cells {
		for k, h := range []sweep.Histogram{r.outcomes[i].Waits, r.outcomes[i].Expansion} {
			s := plots.Series{Name: r.label(cell, true)}
			s.X, s.Y = h.CDF()
			panels[k].Series = append(panels[k].Series, s)
		}
	}
	return c.writeFigure(ctx, plots.Figure{X: plots.Axis{Label: "𝑥", Log: true}, Panels: panels}, request)
}
