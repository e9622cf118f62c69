package cli

import (
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/sweep"
	"tracekit/plots"
)

// This file writes a comparison of arrivals for people: as tables and as a figure.

// values returns a measure in each repeat of a policy with a kind of arrivals, or nil
// if that kind was not asked for.
func (r *arrivalsResult) values(policy int, kind arrivals.Kind, measure func(tally) float64) []sweep.Value {
	var values []sweep.Value
	if k := slices.Index(r.kinds, kind); k >= 0 {
		for _, t := range r.tallies[policy][k] {
			values = append(values, sweep.Value(measure(t)))
		}
	}
	return values
}

func (r *arrivalsResult) waits(policy int, kind arrivals.Kind) []sweep.Value {
	return r.values(policy, kind, func(t tally) float64 { return t.Wait.Mean })
}

func interval(e sweep.Estimate) [2]number {
	return [2]number{number(e.Mean - e.Margin), number(e.Mean + e.Margin)}
}

func estimateCell(e sweep.Estimate) table.Cell {
	return table.Number(units.PlusMinus(e.Mean, e.Margin))
}

func (r *arrivalsResult) split(policy int) (tail, order sweep.Estimate) {
	t, o := arrivals.Split(
		r.waits(policy, arrivals.Log),
		r.waits(policy, arrivals.Shuffled),
		r.waits(policy, arrivals.Poisson),
	)
	return sweep.Estimate(t), sweep.Estimate(o)
}

func describeEffect(e sweep.Estimate, cause string) string {
	switch {
	case math.IsNaN(e.Mean):
		return ""
	case math.Abs(e.Mean) <= e.Margin || e.Mean == 0:
		return " " + cause + " makes no difference that stands out from chance."
	case e.Mean < 0:
		return fmt.Sprintf(" %s saves %s.", cause, units.Duration(-e.Mean))
	}
	return fmt.Sprintf(" %s adds %s.", cause, units.Duration(e.Mean))
}

func (r *arrivalsResult) headline() string {
	base := slices.Index(r.e.names, r.replays.baseline)
	phrases := map[arrivals.Kind]string{
		arrivals.Log:      "with the gaps as logged",
		arrivals.Shuffled: "with the gaps shuffled",
		arrivals.Fitted:   "with fitted gaps",
		arrivals.Poisson:  "with Poisson arrivals",
	}
	if r.shuffleJobs {
		phrases[arrivals.Log], phrases[arrivals.Shuffled] = "as logged", "with gaps and jobs shuffled"
	}
	var parts []string
	for _, kind := range r.kinds {
		parts = append(parts, units.Duration(sweep.EstimateOf(r.waits(base, kind)).Mean)+" "+phrases[kind])
	}
	text := fmt.Sprintf("Under %s, the mean wait would be %s.", r.replays.baseline, enumerate(parts))
	if tail, order := r.split(base); r.repeats > 1 { // one draw cannot tell an effect from chance
		text += describeEffect(tail, "The spread of the gaps (their tail)") + describeEffect(
			order,
			"The order of the "+r.reordered()+" (correlation and cycles)",
		)
	}
	return text
}

// reordered names what shuffling takes out of order.
func (r *arrivalsResult) reordered() string {
	if r.shuffleJobs {
		return "gaps and jobs"
	}
	return "gaps"
}

func (r *arrivalsResult) doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(r.headline())
	d.Table(r.sideBySideTable())
	w := r.e.workload
	basis := fmt.Sprintf(
		"%s: the same %s on %s, at an offered load of %s. With other gaps, they come %s.",
		shortName(r.e.path),
		units.Plural(w.Len(), "job"),
		units.Plural(w.Procs(), "processor"),
		units.Percent(w.Load()),
		r.jobOrder(),
	)
	if slices.Contains(r.kinds, arrivals.Fitted) {
		basis += " Fitted gaps follow the " + spoken(r.fitted.Model) + "."
	}
	if r.repeats > 1 {
		basis += fmt.Sprintf(
			" Means are over %d repeats, ± a 95%% interval; lowest and highest are the mean waits of single repeats.",
			r.repeats,
		)
	}
	if slices.Contains(r.kinds, arrivals.Log) && slices.Contains(r.kinds, arrivals.Shuffled) &&
		slices.Contains(r.kinds, arrivals.Poisson) {
		d.Table(r.splitTable())
		if r.repeats > 1 {
			basis += " The ± of the order allows for the luck of the log's one order."
		}
	}
	d.Paragraph(basis)
	for _, note := range r.notes() {
		d.Paragraph(note)
	}
	return d
}

func (r *arrivalsResult) notes() []string {
	notes := slices.Clone(r.e.notes)
	if note := r.lawNote(); note != "" {
		notes = append(notes, note)
	}
	switch _, order := r.split(slices.Index(r.e.names, r.replays.baseline)); {
	case !(order.Mean < 0) || -order.Mean <= order.Margin:
	case r.shuffleJobs:
		notes = append(
			notes,
			"A log's own order can save waiting, as its users hold back while the machine is full. In a random order, none does.",
		)
	default:
		notes = append(
			notes,
			"A log's gaps can be tied to its jobs, as when small jobs come quickly and large ones slowly. With other gaps, "+
				"a run of large jobs then comes at the mean rate, and overloads the machine. --shuffle-jobs breaks up such runs too.",
		)
	}
	return notes
}

func (r *arrivalsResult) sideBySideTable() *table.Table {
	titles := []string{"wait (s)", "mean", "lowest", "highest", "95th pct", "BSLD mean"}
	denied := func(t tally) float64 { return float64(t.Denied) }
	for p := range r.e.names {
		if slices.ContainsFunc(
			r.kinds,
			func(kind arrivals.Kind) bool { return slices.Max(r.values(p, kind, denied)) > 0 },
		) {
			titles = append(titles, "denied")
			break
		}
	}
	t := &table.Table{
		Caption: r.replays.caption("Waits by kind of arrivals in a replay"),
		Columns: table.Columns(1, titles...),
	}
	for p, name := range r.e.names {
		if len(r.e.names) > 1 {
			t.Heading(name)
		}
		for _, kind := range r.kinds {
			mean := func(measure func(tally) float64) table.Cell {
				return estimateCell(sweep.EstimateOf(r.values(p, kind, measure)))
			}
			var lowest, highest table.Cell
			if waits := r.waits(p, kind); len(waits) > 1 {
				lowest = table.Number(units.Short(float64(slices.Min(waits))))
				highest = table.Number(units.Short(float64(slices.Max(waits))))
			}
			t.Row(
				table.Text(string(kind)),
				mean(func(t tally) float64 { return t.Wait.Mean }),
				lowest,
				highest,
				mean(
					func(t tally) float64 { return t.Wait.P95 },
				),
				mean(func(t tally) float64 { return t.BoundedSlowdown.Mean }),
				mean(denied),
			)
		}
	}
	return t
}

func (r *arrivalsResult) splitTable() *table.Table {
	t := &table.Table{
		Caption: r.replays.caption("What the mean wait is due to in a replay"),
		Columns: table.Columns(
			1,
			"mean wait (s)",
			"as logged",
			"= Poisson",
			"+ spread of gaps",
			"+ order of "+r.reordered(),
		),
	}
	for p, name := range r.e.names {
		tail, order := r.split(p)
		t.Row(table.Text(name), table.Number(units.Short(float64(r.waits(p, arrivals.Log)[0]))),
			estimateCell(sweep.EstimateOf(r.waits(p, arrivals.Poisson))), estimateCell(tail), estimateCell(order))
	}
	return t
}

// figure has each policy's mean wait by kind of arrivals, with bars over the single repeats.
func (r *arrivalsResult) figure() plots.Figure {
	const width = 0.4 // over which the policies of one kind are spread
	panel := plots.Panel{Y: plots.Axis{Label: "Mean wait", Unit: "s", Ticks: plots.Seconds, Min: new(0.0)}}
	for p, name := range r.e.names {
		s := plots.Series{Name: name, Mark: plots.Points}
		for k, kind := range r.kinds {
			waits := r.waits(p, kind)
			s.X = append(s.X, float64(k)+width*((float64(p)+0.5)/float64(len(r.e.names))-0.5))
			s.Y = append(s.Y, sweep.EstimateOf(waits).Mean)
			s.Low = append(s.Low, float64(slices.Min(waits)))
			s.High = append(s.High, float64(slices.Max(waits)))
		}
		panel.Series = append(panel.Series, s)
	}
	f := plots.Figure{X: plots.Axis{Label: "Arrivals", Categories: texts(r.kinds)}, Panels: []plots.Panel{panel}}
	if r.shuffleJobs {
		f.X.Unit = "jobs shuffled in all but log"
	}
	if r.repeats > 1 {
		f.Notes = []string{fmt.Sprintf("Bars span %d repeats", r.repeats)}
	}
	return f
}
