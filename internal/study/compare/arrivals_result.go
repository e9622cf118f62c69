package compare

import (
	"slices"

	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/estimate"
	"tracekit/replay"
	"tracekit/synth"
)

// ArrivalsResult is a comparison of kinds of arrivals, under some policies.
type ArrivalsResult struct {
	Experiment Experiment
	Arrivals   Arrivals
	Weights    replay.Weights
	GapModel   synth.Gaps // of fitted gaps, scaled to the log's mean; the zero value without them
	Policies   []PolicyDraws
	Notes      []Warning // those of the Experiment, and more
}

// Baseline returns the draws of the experiment's baseline.
func (r ArrivalsResult) Baseline() PolicyDraws {
	return r.Policies[slices.Index(r.Experiment.Names(), r.Experiment.Baseline)]
}

// AnyJobDenied reports whether a job is denied in any replay.
func (r ArrivalsResult) AnyJobDenied() bool {
	denies := func(t breakdown.Tally) bool { return t.Denied > 0 }
	for _, p := range r.Policies {
		for _, draws := range p.ByKind {
			if slices.ContainsFunc(draws.Repeats, denies) {
				return true
			}
		}
	}
	return false
}

// PolicyDraws holds all replays under one policy.
type PolicyDraws struct {
	Name   string
	ByKind []Draws
	// Tail and Order are the parts of the mean wait, in seconds, as arrivals.Split gives them.
	Tail, Order estimate.Estimate
}

// With returns the draws of a kind. They have no repeats if it was not asked for.
func (p PolicyDraws) With(kind arrivals.Kind) Draws {
	for _, draws := range p.ByKind {
		if draws.Kind == kind {
			return draws
		}
	}
	return Draws{Kind: kind}
}

// Draws holds the measures of each repeat of one kind of arrivals. The log's own has one repeat.
type Draws struct {
	Kind    arrivals.Kind
	Repeats []breakdown.Tally
}

// MeanWaits returns the mean wait in each repeat.
func (d Draws) MeanWaits() []float64 {
	return d.values(func(t breakdown.Tally) float64 { return t.Wait.Mean })
}

// MeanWait estimates the mean wait over the repeats.
func (d Draws) MeanWait() estimate.Estimate { return estimate.Of(d.MeanWaits()).NotNegative() }

// MeanWaitRange returns the lowest and the highest mean wait of a single repeat.
func (d Draws) MeanWaitRange() (lowest, highest float64) {
	waits := d.MeanWaits()
	return slices.Min(waits), slices.Max(waits)
}

// Estimate estimates the mean of any measure over the repeats.
func (d Draws) Estimate(measure func(breakdown.Tally) float64) estimate.Estimate {
	return estimate.Of(d.values(measure)).NotNegative()
}

func (d Draws) values(measure func(breakdown.Tally) float64) []float64 {
	values := make([]float64, len(d.Repeats))
	for i, t := range d.Repeats {
		values[i] = measure(t)
	}
	return values
}
