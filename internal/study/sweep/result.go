package sweep

import (
	"cmp"
	"math"

	"tracekit/internal/study/estimate"
	"tracekit/internal/study/sites"
)

// Result is a finished sweep.
type Result struct {
	Manifest
	Outcomes []Outcome // of each cell
}

// Estimate returns the mean of a measure over the repeats of a cell. It has no margin if they
// are all the same replay: one of 0 would claim a certainty that nothing has tested.
func (r *Result) Estimate(cell int, measure string) estimate.Estimate {
	e := estimate.Of(r.Outcomes[cell].Measures[measure])
	if !r.RepeatsDiffer(cell) {
		e.Margin = math.NaN()
	}
	return e
}

// Difference returns the mean change of a measure within a pair, repeat by repeat.
func (r *Result) Difference(p Pair, measure string) estimate.Estimate {
	e := estimate.Difference(r.Outcomes[p.From].Measures[measure], r.Outcomes[p.To].Measures[measure])
	const roundingError = 1e-12
	if e.Margin < roundingError*math.Abs(e.Mean) {
		e.Margin = 0
	}
	if !r.RepeatsDiffer(p.From) && !r.RepeatsDiffer(p.To) {
		e.Margin = math.NaN()
	}
	return e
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
