package compare

import (
	"cmp"
	"math"
	"slices"

	"tracekit/internal/study/estimate"
)

// IsResampled reports whether the simulated runs have draws.
func (r Result) IsResampled() bool { return r.Resampling.Draws > 0 }

// HasFeedback reports whether users react to their waits.
func (r Result) HasFeedback() bool { return r.Experiment.Setup.Settings.Feedback != nil }

// Measures returns those that are worth an interval.
func (r Result) Measures() []Measure {
	if r.HasFeedback() {
		return append(Measures(), MeanLateness, Throughput)
	}
	return Measures()
}

// Value returns a run's measure on the log itself.
func (r Result) Value(run Run, m Measure) float64 { return m.Of(run.Measures, r.Weights) }

func (r Result) inDraws(run Run, m Measure) []float64 {
	values := make([]float64, len(run.Draws))
	for i, measures := range run.Draws {
		values[i] = m.Of(measures, r.Weights)
	}
	return values
}

// Resampled returns the mean and the spread of a run's measure over the draws.
func (r Result) Resampled(run Run, m Measure) estimate.Estimate {
	return estimate.Spread(r.inDraws(run, m))
}

// Difference is Resampled for to − from, draw by draw.
func (r Result) Difference(from, to Run, m Measure) estimate.Estimate {
	return estimate.Spread(estimate.Differences(r.inDraws(from, m), r.inDraws(to, m)))
}

// Ratio is Resampled for to / from, draw by draw. It is NaN if some draw has no ratio.
func (r Result) Ratio(from, to Run, m Measure) estimate.Estimate {
	ratios := r.inDraws(to, m)
	for i, base := range r.inDraws(from, m)[:len(ratios)] {
		switch base {
		case ratios[i]:
			ratios[i] = 1
		case 0:
			ratios[i] = math.NaN()
		default:
			ratios[i] /= base
		}
	}
	return estimate.Spread(ratios)
}

// Leaders returns the run with the lowest measure on the log, and then those that no lower one
// clearly beats. So there is a winner only if it returns one run. It returns none if the lowest
// value comes of a single draw of random ranks, which another seed would change.
func (r Result) Leaders(m Measure) []Run {
	isOut := func(run Run) bool { return !run.Competes() || run.Jobs == 0 }
	runs := slices.DeleteFunc(slices.Clone(r.Runs), isOut)
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(r.Value(a, m), r.Value(b, m)) })
	if len(runs) < 2 {
		return runs
	}

	var leaders []Run
	for i, run := range runs {
		if !slices.ContainsFunc(runs[:i], func(lower Run) bool { return r.beats(lower, run, m) }) {
			leaders = append(leaders, run)
		}
	}
	if !r.IsResampled() && !slices.ContainsFunc(leaders, func(run Run) bool { return !run.Random }) {
		return nil
	}
	return leaders
}

// beats reports whether a run has the lower value or, with draws, whether the interval of the paired
// difference shows that.
func (r Result) beats(lower, higher Run, m Measure) bool {
	if !r.IsResampled() {
		return r.Value(lower, m) < r.Value(higher, m)
	}
	return r.Resampling.Draws >= estimate.FewestToDecide && r.Difference(lower, higher, m).Low > 0
}

// ChanceNotes says what chance, and the way of resampling, may have done to the results.
func (r Result) ChanceNotes() []Warning {
	var random, outside []string
	for _, run := range r.Runs {
		if run.Random && !r.IsResampled() {
			random = append(random, run.Label())
		}
		if waits := r.Resampled(run, MeanWait); run.Wait.Mean < waits.Low || run.Wait.Mean > waits.High {
			outside = append(outside, run.Label())
		}
	}

	var notes []Warning
	if len(random) > 0 && len(r.Runs) > 1 {
		notes = append(notes, OneSeed{Policies: random})
	}
	// With fewer draws, the log often lies outside by chance.
	const likely = 0.9
	if len(outside) > 0 && estimate.Coverage(r.Resampling.Draws) >= likely {
		notes = append(notes, OutsideDraws{Policies: outside})
	}
	return notes
}
