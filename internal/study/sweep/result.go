package sweep

import (
	"cmp"
	"math"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/estimate"
	"tracekit/internal/study/sites"
)

// Result is a finished sweep.
type Result struct {
	Manifest
	Outcomes []Outcome // of each cell
}

// Estimate returns the mean of a measure over the repeats of a cell. It has no interval if they
// are all the same replay: one of no width would claim a certainty that nothing has tested.
func (r *Result) Estimate(cell int, measure string) estimate.Estimate {
	e := r.summarize(r.Outcomes[cell].Measures[measure])
	if measure != string(compare.MeanLateness) { // users can get ahead of the log
		e = e.NotNegative()
	}
	if !r.RepeatsDiffer(cell) {
		return estimate.Around(e.Mean, math.NaN())
	}
	return e
}

// Difference returns the mean change of a measure within a pair, repeat by repeat.
func (r *Result) Difference(p Pair, measure string) estimate.Estimate {
	const roundingError = 1e-12
	e := r.summarize(estimate.Differences(r.Outcomes[p.From].Measures[measure], r.Outcomes[p.To].Measures[measure]))
	switch {
	case !r.RepeatsDiffer(p.From) && !r.RepeatsDiffer(p.To):
		return estimate.Around(e.Mean, math.NaN())
	case e.Margin < roundingError*math.Abs(e.Mean):
		return estimate.Around(e.Mean, 0)
	}
	return e
}

// summarize gives draws of one log their spread. More of them do not make that log say more.
func (r *Result) summarize(values []Value) estimate.Estimate {
	if r.Plan.Resampled {
		return estimate.Spread(values)
	}
	return estimate.Of(values)
}

// ClearlyShorter reports whether the first cell's mean wait is shorter than the second's, as far
// as chance has any part in them.
func (r *Result) ClearlyShorter(first, second int) bool {
	p := Pair{From: first, To: second}
	e := r.Difference(p, "mean_wait")
	switch {
	case r.Plan.Phases && r.Plan.Repeats > 1:
		return r.Verdict(p) == sites.Longer
	case r.Plan.Resampled && r.Plan.Repeats < estimate.FewestToDecide:
		return false
	case !math.IsNaN(e.Low):
		return e.Low > 0
	}
	return e.Mean > 0 && r.Plan.Logged() && !compare.IsRandom(r.Plan.Cells[first].Policy)
}

// Verdict says whether the mean waits of a pair differ by more than single runs do from phase to
// phase. That spread does not shrink with more repeats, as an interval does.
func (r *Result) Verdict(p Pair) sites.Verdict {
	wait := func(cell int) sites.Wait {
		var means []float64
		for _, v := range r.Outcomes[cell].Measures["mean_wait"] {
			means = append(means, float64(v))
		}
		return sites.OverPhases(means)
	}
	return sites.Differ(wait(p.From), wait(p.To)).Verdict
}

// RepeatsDiffer reports whether any measure of a cell changes from repeat to repeat.
func (r *Result) RepeatsDiffer(cell int) bool {
	for _, values := range r.Outcomes[cell].Measures {
		for _, v := range values {
			if cmp.Compare(v, values[0]) != 0 { // this takes NaN as equal to itself
				return true
			}
		}
	}
	return false
}

// BurstierWaitsLonger counts the pairs that differ in β, and those of them in which the
// smaller β has a mean wait that is longer by more than the margin.
func (r *Result) BurstierWaitsLonger() (longer, pairs int) {
	for _, p := range r.Plan.Pairs() {
		if p.Setting != Beta {
			continue
		}
		pairs++
		change := r.Difference(p, "mean_wait")
		if r.Plan.Cells[p.To].Beta > r.Plan.Cells[p.From].Beta {
			change.Mean = -change.Mean
		}
		if change.Mean > change.Margin {
			longer++
		}
	}
	return longer, pairs
}

// DeniedShare returns the share of a cell's jobs that are denied.
func (r *Result) DeniedShare(cell int) float64 {
	denied := r.Estimate(cell, "denied").Mean
	return denied / (denied + r.Estimate(cell, "jobs").Mean)
}
