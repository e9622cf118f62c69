// Package logstat turns a table of jobs into numbers: an overview of the log, its usage and waits,
// the sample of a quantity such as the gaps between submits, and the fit of that sample.
//
// [Summarize] gives what "tracekit info" prints first, and [Fit] what "tracekit fit" does.
// [MeasureUsage] and [ExpectWaits] give the answers of "tracekit usage". Nothing here changes the table.
package logstat

import (
	"context"
	"fmt"
	"slices"

	"tracekit/fit"
	"tracekit/job"
)

// Fit fits models to a quantity of the jobs of t. The zero options give the defaults of
// the command line.
//
// A Resolution of 0 stands for the step at which the log recorded the values. To fit them
// as exact, or to learn how many jobs lack the quantity, call [SampleOf] and [fit.Fit].
//
// If the jobs have fewer than two different values, the error wraps [fit.ErrTooFew].
func Fit(ctx context.Context, t *job.Table, q Quantity, options fit.Options) (*fit.Result, error) {
	if !slices.Contains(Quantities(), q) {
		return nil, fmt.Errorf("unknown quantity %q; the quantities are %q", q, Quantities())
	}
	sample := SampleOf(t, q)
	if len(sample.Values) == 0 {
		return nil, fmt.Errorf("these jobs give no value of %q: %w", q, fit.ErrTooFew)
	}

	if options.Resolution == 0 {
		options.Resolution = sample.Resolution
	}
	return fit.Fit(ctx, sample.Sample, options)
}
