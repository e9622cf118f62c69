package sweep

// Result is a finished sweep.
type Result struct {
	Manifest
	Outcomes []Outcome // of each cell
}

// Estimate returns the mean of a measure over the repeats of a cell.
func (r *Result) Estimate(cell int, measure string) Estimate {
	return EstimateOf(r.Outcomes[cell].Measures[measure])
}

// Difference returns the mean change of a measure within a pair, repeat by repeat.
func (r *Result) Difference(p Pair, measure string) Estimate {
	return Difference(r.Outcomes[p.From].Measures[measure], r.Outcomes[p.To].Measures[measure])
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
