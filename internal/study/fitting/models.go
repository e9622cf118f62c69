package fitting

import (
	"math"
	"slices"

	"tracekit/fit"
	"tracekit/logstat"
	"tracekit/synth"
)

// Significance is the p-value up to which a test counts as clear.
const Significance = 0.05

// ClosestModel returns the model with the lowest AIC. That is the best one, or else one
// that wins only in its limit and has no finite fit. The result must have a ranked model.
func ClosestModel(r *fit.Result) fit.Model {
	closest := r.Models[0]
	for _, m := range r.Models {
		if m.AIC < closest.AIC {
			closest = m
		}
	}
	return closest
}

// DeltaAIC returns how far the AIC of m lies above the lowest. It is NaN for the power law.
func (f Fit) DeltaAIC(m fit.Model) float64 {
	lowest := math.Inf(1)
	for _, other := range f.Models {
		lowest = min(lowest, other.AIC)
	}
	return m.AIC - lowest
}

// TooCloseToCall reports whether the best model's lead over the next could be chance.
func (f Fit) TooCloseToCall() bool { return f.Verdict != nil && f.Verdict.Winner != f.Best }

// IsFarOff reports whether m misses the data by more than the true model would in 1 sample
// of 100, with one percentage point to spare.
func (f Fit) IsFarOff(m fit.Model) bool { return m.KS > 1.63/math.Sqrt(float64(f.N))+0.01 }

// Beta returns the stretched exponential's β, or nil without a finite fit.
func (f Fit) Beta() *fit.Param { return f.Model(fit.StretchedExponential).Param("beta") }

// Levels is a number of levels of the hierarchy model, with its 95% interval.
type Levels struct{ Value, Low, High float64 }

// Levels reads β as the hierarchy model does. That model is one of gaps between submits,
// with a β of at most 1; for anything else, ok is false and the numbers are NaN.
func (f Fit) Levels(of logstat.Quantity) (levels Levels, ok bool) {
	beta := f.Beta()
	if beta == nil || of != logstat.Gap || beta.Value > 1 {
		return Levels{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}, false
	}
	at := func(beta float64) float64 { return synth.Levels(synth.Alpha, min(beta, 1)) }
	return Levels{Value: at(beta.Value), Low: at(beta.High), High: at(beta.Low)}, true // they fall as β rises
}

// Outcome is what a bootstrap's test says of a model.
type Outcome int

// The outcomes.
const (
	NotRejected Outcome = iota
	Rejected
	TooFewSamples // for any p to be as low as Significance
)

// Judge returns the outcome of a test.
func Judge(g *fit.Goodness) Outcome {
	switch {
	case g.P <= Significance:
		return Rejected
	case 1/float64(g.Samples+1) > Significance:
		return TooFewSamples
	}
	return NotRejected
}

// Wins is the number of samples that a model clearly fits best.
type Wins struct {
	Model   string
	Samples int
}

// Tally returns the models that win any sample, those with the most wins first, and the
// number of samples that have no clear winner.
func Tally(fits []Fit) (wins []Wins, undecided int) {
	counts := map[string]int{}
	for _, f := range fits {
		if f.Best == "" || f.TooCloseToCall() {
			undecided++
		} else {
			counts[f.Best]++
		}
	}
	for _, model := range fit.Models() {
		if counts[model] > 0 {
			wins = append(wins, Wins{Model: model, Samples: counts[model]})
		}
	}
	slices.SortStableFunc(wins, func(a, b Wins) int { return b.Samples - a.Samples })
	return wins, undecided
}
