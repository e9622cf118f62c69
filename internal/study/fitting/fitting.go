// Package fitting fits models to a log, to each group of its jobs, or to plain numbers,
// and draws conclusions from the fits.
package fitting

import (
	"context"
	"errors"
	"math"
	"slices"

	"tracekit/fit"
	"tracekit/internal/study"
	"tracekit/job"
	"tracekit/logstat"
)

// Request says what to fit, and how.
type Request struct {
	Of      logstat.Quantity // empty for plain numbers
	Options fit.Options
	// HasResolution says that Options.Resolution holds, even if it is 0. Otherwise the data tell.
	HasResolution bool
	By            string // set by GroupedBy
}

// Plain reports whether the request is for plain numbers, rather than for a log.
func (r Request) Plain() bool { return r.Of == "" }

// Why a log gives no sample.
var (
	ErrNotRecorded = errors.New("the jobs do not record the quantity")
	ErrOneJob      = errors.New("one job has no gaps")
)

// SampleOf measures the jobs of t. Its errors are ErrNotRecorded and ErrOneJob.
func (r Request) SampleOf(t *job.Table) (logstat.Sample, error) {
	s := logstat.SampleOf(t, r.Of)
	if r.HasResolution {
		s.Resolution = r.Options.Resolution
	}
	switch {
	case s.Lacking == t.Len():
		return s, ErrNotRecorded
	case len(s.Values) == 0:
		return s, ErrOneJob
	}
	return s, nil
}

// SampleOfValues makes a sample of plain numbers. Unless the request has a resolution,
// they count as exact if any has a fraction, and else as recorded at a step, as gaps are.
func (r Request) SampleOfValues(values []float64) logstat.Sample {
	s := logstat.Sample{
		Sample:     fit.Sample{Values: values, Gaps: r.Options.Floored},
		Resolution: r.Options.Resolution,
	}
	hasFraction := func(v float64) bool { return v != math.Trunc(v) }
	if !r.HasResolution && !slices.ContainsFunc(values, hasFraction) {
		s.Resolution = logstat.Gap.Resolution(values)
	}
	return s
}

// OptionsAt returns the options for a sample of that resolution.
func (r Request) OptionsAt(resolution float64) fit.Options {
	options := r.Options
	options.Resolution = resolution
	return options
}

// Fit is the models of one sample. It does not keep the values, which may be many.
type Fit struct {
	*fit.Result
	Resolution float64
	Lacking    int // jobs that have no value
}

// Fit fits the models to s. Its errors are those of fit.Fit.
func (r Request) Fit(ctx context.Context, s logstat.Sample, progress study.Progress) (Fit, error) {
	tracker := progress.Start("fitting", int64(r.Options.Bootstrap))
	defer tracker.Finish()

	options := r.OptionsAt(s.Resolution)
	options.Progress = func() { tracker.Add(1) }
	result, err := fit.Fit(ctx, s.Sample, options)
	return Fit{Result: result, Resolution: s.Resolution, Lacking: s.Lacking}, err
}
