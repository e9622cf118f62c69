package fit

// Result is the outcome of [Fit]. A number that does not exist is NaN.
type Result struct {
	N       int // values fitted
	Zeros   int // zeros in the sample, whether fitted or dropped
	Dropped int // values left out by DropZeros, Min and Max

	// Models are those that cover all values, so not the power law.
	Models []Model
	// Best names the model with the lowest AIC. It is empty if there is none, or if
	// a model with no finite fit beats all others in its limit.
	Best string
	// Verdict tests Best against the next model by AIC. It is nil without either.
	Verdict *Comparison
	// Tail is the power law, if it was asked for.
	Tail *Tail

	Blocks   Blocks
	Warnings []Warning
	// Replicates is the size of the bootstrap, or 0 without one.
	Replicates int
}

// Model returns the model of that name, the power law included, or nil, as it also does if r is nil.
func (r *Result) Model(name string) *Model {
	switch {
	case r == nil || name == PowerLaw && r.Tail == nil:
		return nil
	case name == PowerLaw:
		return &r.Tail.Model
	}
	for i := range r.Models {
		if r.Models[i].Name == name {
			return &r.Models[i]
		}
	}
	return nil
}

// Model is one fitted law.
type Model struct {
	Name string
	// Params is nil when there is no finite fit. NoFit then says why, and LogLik and
	// AIC are those of the limit toward which the likelihood keeps rising.
	Params []Param
	NoFit  string

	LogLik float64
	AIC    float64 // NaN for the power law, which covers only a tail
	KS     float64 // the largest distance between the empirical and the fitted CDF

	// Goodness is nil without a bootstrap or a finite fit.
	Goodness *Goodness
	// Bootstrapped says that the intervals come from resampled blocks. They do not when
	// over 2.5% of those have no finite fit.
	Bootstrapped bool

	law conditionedLaw // nil without a finite fit
}

// Goodness is a test of whether the values could be independent draws from a model.
// Samples are simulated from it, recorded as the data were, and fitted again.
type Goodness struct {
	// P is the share of samples with a KS distance as large as the data's, the data
	// included. So it is never below 1/(Samples + 1).
	P float64
	// ChanceKS is the distance that 95% of the samples stay within.
	ChanceKS float64
	// Samples counts those with a finite fit. The rest are left out.
	Samples int
}

// Param returns the parameter of that name, or nil, as it also does if m is nil.
func (m *Model) Param(name string) *Param {
	if m == nil {
		return nil
	}
	for i := range m.Params {
		if m.Params[i].Name == name {
			return &m.Params[i]
		}
	}
	return nil
}

// Param is an estimate with its uncertainty.
type Param struct {
	Name  string
	Value float64
	// Low and High bound the 95% interval. Without a bootstrap it is symmetric: on the
	// log scale for a positive parameter, and in the log-odds for a weight. That of an
	// endless power law's alpha stops at 1. A parameter of the mixture that is held at a
	// bound has no interval and no errors.
	Low, High float64
	// SE is the standard error behind that interval, which allows for dependence.
	// IndependentSE is the usual one, which holds only for independent values.
	SE, IndependentSE float64
}

// Tail is a power law, fitted to the values from Xmin up. Its one parameter is
// alpha, whose interval takes Xmin as given unless it is bootstrapped. LogLik and KS cover the tail alone.
type Tail struct {
	Model
	Xmin float64
	N    int // values in the tail
	// Rivals test the power law against each other model, refitted on the same tail.
	Rivals []Comparison
}

// Comparison is a test of which of two models is closer to the data.
type Comparison struct {
	Model, Rival string
	// Z is positive where Model is closer. It allows for dependence, as does the
	// two-sided P. IndependentZ does not. The test is Vuong's, except that the
	// stretched exponential and the gamma are tested against the exponential by Wald's,
	// for a beta or shape of 1. Between the mixture and the lognormal, P errs on the high side.
	// If the two likelihoods are equal up to rounding, Z is 0 and P is 1.
	Z, P, IndependentZ float64
	// Winner is Model or Rival, or empty when P > 0.1 or SameLimit is set.
	Winner string
	// SameLimit is set when the rival of a power law has itself become that power law.
	SameLimit bool
}

// Blocks says within which groups values may depend on each other.
type Blocks struct {
	// Kind is "week", "day", "run" (of consecutive values), or "value" when each
	// value is taken as independent.
	Kind  string
	Count int
}

// Warning is a reason to doubt a result.
type Warning struct {
	// Kind is one of the constants that start with Warn. Later versions may add more.
	Kind string
	Text string
}

// The kinds of [Warning].
const (
	WarnFewValues        = "few-values"        // there are fewer than 50 values
	WarnFewBlocks        = "few-blocks"        // the intervals rest on runs of values, for lack of days or weeks
	WarnSorted           = "sorted"            // the values are sorted, which hides any dependence
	WarnRounded          = "rounded"           // some values are not multiples of the resolution
	WarnCoarse           = "coarse"            // the values seem recorded at a coarser resolution
	WarnManyZeros        = "many-zeros"        // over a fifth of the values are 0
	WarnExcessZeros      = "excess-zeros"      // there are far more zeros than the best model expects
	WarnNarrowComponent  = "narrow-component"  // a component of the mixture is held at its least width
	WarnFewReplicates    = "few-replicates"    // the bootstrap has fewer than 200 replicates
	WarnFailedReplicates = "failed-replicates" // a model has no finite fit in too many resamples
)
