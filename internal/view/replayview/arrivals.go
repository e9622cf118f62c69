package replayview

import (
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/estimate"
	"tracekit/internal/view"
	"tracekit/internal/view/fitview"
)

// Arrivals is the view.Result of a comparison of arrivals on the log at Path.
type Arrivals struct {
	Path   string
	Result compare.ArrivalsResult
}

// Notes returns what a reader of the results should know.
func (v Arrivals) Notes() []string { return Warnings(v.Result.Notes) }

// Doc returns the result for people.
func (v Arrivals) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.Headline())
	d.Table(v.waitTable())
	if v.hasSplit() {
		d.Table(v.splitTable())
	}
	d.Paragraph(v.basis())
	for _, note := range v.Notes() {
		d.Paragraph(note)
	}
	return d
}

// Headline gives the baseline's mean wait with each kind of arrivals, and what it is due to.
func (v Arrivals) Headline() string {
	baseline := v.Result.Baseline()
	var waits []string
	for _, draws := range baseline.ByKind {
		waits = append(waits, units.Duration(draws.MeanWait().Mean)+" "+v.describeKind(draws.Kind))
	}

	text := fmt.Sprintf("Under %s, the mean wait would be %s.", baseline.Name, words.Enumerate(waits))
	if v.repeated() { // one draw cannot tell an effect from chance
		text += describeEffect("The spread of the gaps (their tail)", baseline.Tail)
		text += describeEffect("The order of the "+v.shuffled()+" (correlation and cycles)", baseline.Order)
	}
	return text
}

func (v Arrivals) describeKind(kind arrivals.Kind) string {
	shuffleJobs := v.Result.Arrivals.ShuffleJobs
	switch {
	case kind == arrivals.Log && shuffleJobs:
		return "as logged"
	case kind == arrivals.Log:
		return "with the gaps as logged"
	case kind == arrivals.Shuffled && shuffleJobs:
		return "with gaps and jobs shuffled"
	case kind == arrivals.Shuffled:
		return "with the gaps shuffled"
	case kind == arrivals.Fitted:
		return "with fitted gaps"
	}
	return "with Poisson arrivals"
}

// describeEffect returns a sentence with a space before it, or nothing if the effect is unknown.
func describeEffect(cause string, effect estimate.Estimate) string {
	switch {
	case math.IsNaN(effect.Mean):
		return ""
	case math.Abs(effect.Mean) <= effect.Margin || effect.Mean == 0:
		return " " + cause + " makes no difference that stands out from chance."
	case effect.Mean < 0:
		return fmt.Sprintf(" %s saves %s.", cause, units.Duration(-effect.Mean))
	}
	return fmt.Sprintf(" %s adds %s.", cause, units.Duration(effect.Mean))
}

// shuffled names what is put in a random order.
func (v Arrivals) shuffled() string {
	if v.Result.Arrivals.ShuffleJobs {
		return "gaps and jobs"
	}
	return "gaps"
}

func (v Arrivals) repeated() bool { return v.Result.Arrivals.Repeats > 1 }

func (v Arrivals) has(kind arrivals.Kind) bool { return slices.Contains(v.Result.Arrivals.Kinds, kind) }

// hasSplit reports whether all parts of the mean wait are known.
func (v Arrivals) hasSplit() bool {
	return v.has(arrivals.Log) && v.has(arrivals.Shuffled) && v.has(arrivals.Poisson)
}

func (v Arrivals) waitTable() *table.Table {
	anyDenied := v.Result.AnyJobDenied()
	titles := []string{"wait (s)", "mean", "lowest", "highest", "95th pct", "BSLD mean"}
	if anyDenied {
		titles = append(titles, "denied")
	}

	t := newTable(v.Path, v.Result.Experiment.Workload, "Waits by kind of arrivals", titles)
	for _, policy := range v.Result.Policies {
		if len(v.Result.Policies) > 1 {
			t.Heading(policy.Name)
		}
		for _, draws := range policy.ByKind {
			t.Row(drawCells(draws, anyDenied)...)
		}
	}
	return t
}

func drawCells(draws compare.Draws, withDenied bool) []table.Cell {
	var lowest, highest table.Cell
	if len(draws.Repeats) > 1 {
		low, high := draws.MeanWaitRange()
		lowest = view.SecondsCell(low)
		highest = view.SecondsCell(high)
	}
	row := []table.Cell{
		table.Text(string(draws.Kind)),
		view.EstimatedSecondsCell(draws.MeanWait()),
		lowest,
		highest,
		view.EstimatedSecondsCell(draws.Estimate(func(t breakdown.Tally) float64 { return t.Wait.P95 })),
		view.EstimateCell(draws.Estimate(func(t breakdown.Tally) float64 { return t.BoundedSlowdown.Mean })),
	}
	if withDenied {
		denied := draws.Estimate(func(t breakdown.Tally) float64 { return float64(t.Denied) })
		row = append(row, view.EstimateCell(denied))
	}
	return row
}

func (v Arrivals) splitTable() *table.Table {
	titles := []string{"mean wait (s)", "as logged", "= Poisson", "+ spread of gaps", "+ order of " + v.shuffled()}
	t := newTable(v.Path, v.Result.Experiment.Workload, "What the mean wait is due to", titles)
	for _, policy := range v.Result.Policies {
		t.Row(
			table.Text(policy.Name),
			view.SecondsCell(policy.With(arrivals.Log).MeanWait().Mean),
			view.EstimatedSecondsCell(policy.With(arrivals.Poisson).MeanWait()),
			view.EstimatedSecondsCell(policy.Tail),
			view.EstimatedSecondsCell(policy.Order),
		)
	}
	return t
}

// basis says what was replayed, and how to read the tables.
func (v Arrivals) basis() string {
	r := v.Result
	w := r.Experiment.Workload
	text := fmt.Sprintf("%s: the same %s, at an offered load of %s. With other gaps, they come %s.",
		view.ShortName(v.Path), jobsOnMachine(w), units.Percent(w.Load()), jobOrder(r.Arrivals.ShuffleJobs))
	if v.has(arrivals.Fitted) {
		text += " Fitted gaps follow the " + fitview.Spoken(r.GapModel.Model) + "."
	}
	if v.repeated() {
		text += fmt.Sprintf(" Means are over %d repeats, ± a 95%% interval; "+
			"lowest and highest are the mean waits of single repeats.", r.Arrivals.Repeats)
	}
	if v.repeated() && v.hasSplit() {
		text += " The ± of the order allows for chance in the log's one order."
	}
	return text
}
