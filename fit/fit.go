// Package fit finds which law a sample of non-negative numbers follows, by
// maximum likelihood, and says how sure that is.
//
// Values that were recorded at a resolution r stand for intervals: k means
// [max(0, k − r/2), k + r/2). So zeros and ties are ordinary data. Intervals and
// tests allow for dependence between values that lie close in time.
//
// The methods are set out in docs/methods/fit.md.
package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The names of the models.
const (
	StretchedExponential = "stretched-exponential" // S(x) = exp(−(x/x0)^beta); also called Weibull
	Lognormal            = "lognormal"             // ln x is normal, with mean mu and deviation sigma
	Exponential          = "exponential"           // S(x) = exp(−x/mean)
	PowerLaw             = "power-law"             // p(x) ∝ x^−alpha, from xmin up
	Gamma                = "gamma"                 // p(x) ∝ x^(shape − 1)·exp(−x/scale)
	LognormalMixture     = "lognormal-mixture"     // a share weight has mu1 and sigma1, the rest mu2 ≥ mu1 and sigma2
)

// family is a model that covers the whole sample.
type family struct {
	name string
	fit  func(context.Context, *histogram) estimate
}

var families = []family{
	{name: StretchedExponential, fit: fitStretched},
	{name: Lognormal, fit: fitLognormal},
	{name: Exponential, fit: fitExponential},
	{name: Gamma, fit: fitGamma},
	{name: LognormalMixture, fit: fitMixture},
}

// Models returns the names of all models. Later versions may add more at the end.
func Models() []string {
	return []string{StretchedExponential, Lognormal, Exponential, PowerLaw, Gamma, LognormalMixture}
}

// Sample is the data to fit.
type Sample struct {
	// Values are 0, or between 1e-100 and 1e100, in the order of their occurrence.
	Values []float64
	// Times, if not nil, give the moment of each value in seconds. Dependence is
	// then allowed for within weeks or days, else within runs of consecutive values.
	Times []float64
	// Gaps says that the values are the differences of successive timestamps, which were
	// floored to the resolution. A bootstrap then simulates such timestamps.
	Gaps bool
}

// Options say how to fit. The zero value fits exact, positive values.
type Options struct {
	// Resolution is the step at which values were recorded, such as 1 for whole
	// seconds. Values are rounded to its multiples. At 0 they count as exact.
	Resolution float64
	// Floored takes each value for the difference of two timestamps that were floored to
	// the resolution, which must be above 0, and uses the exact law of that.
	Floored bool
	// DropZeros leaves out zeros, and conditions the models on a positive value.
	DropZeros bool
	// Min and Max leave out values outside the range, and condition the models on
	// it. Both ends are included. A Max of 0 sets no bound.
	Min, Max float64
	// Models names the models to fit. If empty, they are the stretched exponential,
	// the lognormal, the exponential and the power law.
	Models []string

	// Bootstrap, if not 0, is a number of replicates, from [MinBootstrap] to
	// [MaxBootstrap]. They give the intervals, and each model's [Goodness].
	Bootstrap int
	// Seed fixes the bootstrap's random numbers, on any number of cores.
	Seed uint64
	// Progress, if not nil, is called after each replicate, from several goroutines at once.
	Progress func()
}

// Errors that [Fit] wraps when the sample allows no fit at all.
var (
	ErrTooFew     = errors.New("a fit needs at least two different values")
	ErrExactZeros = errors.New("an exact 0 has no likelihood under these models")
)

// Fit fits the models to s. It changes neither argument, and the same arguments
// always give the same result. A model that has no finite maximum is no error:
// see [Model.NoFit].
func Fit(ctx context.Context, s Sample, o Options) (*Result, error) {
	if err := errors.Join(o.check(), s.check()); err != nil {
		return nil, err
	}
	if len(o.Models) == 0 {
		o.Models = []string{StretchedExponential, Lognormal, Exponential, PowerLaw}
	}

	data, err := bin(ctx, s, o)
	if err != nil {
		return nil, err
	}
	blocks := newBlocks(s, data, 0)
	result := &Result{N: int(data.n), Zeros: data.zeros, Dropped: len(s.Values) - int(data.n), Blocks: blocks.Blocks}

	var rivals []family
	var estimates []estimate
	for _, f := range families {
		if slices.Contains(o.Models, f.name) {
			e := f.fit(ctx, data.histogram)
			rivals = append(rivals, f)
			estimates = append(estimates, e)
			result.Models = append(result.Models, e.model(f.name, data.histogram, blocks))
		}
	}

	result.rank(estimates, data.histogram, blocks)
	if slices.Contains(o.Models, PowerLaw) {
		result.Tail = fitTail(ctx, s, data, rivals)
	}

	result.warn(s, data, estimates)
	if o.Bootstrap > 0 {
		result.bootstrap(ctx, s, o, data.histogram, blocks, rivals, estimates)
	}

	if err := ctx.Err(); err != nil { // the searches stop early then
		return nil, err
	}
	return result, nil
}

// The range of positive values, within which squares and ratios cannot overflow.
const smallest, largest = 1e-100, 1e100

func inRange(v float64) bool { return v == 0 || v >= smallest && v <= largest }

func (o Options) check() error {
	if !inRange(o.Resolution) || !inRange(o.Min) || !inRange(o.Max) {
		return fmt.Errorf("resolution, minimum and maximum must be 0, or between %g and %g", smallest, largest)
	}
	if o.Max != 0 && o.Min > o.Max {
		return fmt.Errorf("the minimum, %g, is above the maximum, %g", o.Min, o.Max)
	}
	if o.Floored && o.Resolution == 0 {
		return errors.New("the floored likelihood needs a resolution above 0")
	}
	if o.Bootstrap != 0 && (o.Bootstrap < MinBootstrap || o.Bootstrap > MaxBootstrap) {
		return fmt.Errorf("a bootstrap takes %d to %d replicates, not %d", MinBootstrap, MaxBootstrap, o.Bootstrap)
	}
	for _, name := range o.Models {
		if !slices.Contains(Models(), name) {
			return fmt.Errorf("unknown model %q; the models are %s", name, strings.Join(Models(), ", "))
		}
	}
	return nil
}

func (s Sample) check() error {
	if s.Times != nil && len(s.Times) != len(s.Values) {
		return fmt.Errorf("there are %d values but %d times", len(s.Values), len(s.Times))
	}
	for i, v := range s.Values {
		if !inRange(v) {
			const outOfRange = "value %d, %g, is out of range: values must be 0, or between %g and %g"
			return fmt.Errorf(outOfRange, i+1, v, smallest, largest)
		}
	}
	for i, t := range s.Times {
		if !(math.Abs(t) <= largest) {
			return fmt.Errorf("time %d, %g, is out of range", i+1, t)
		}
	}
	return nil
}
