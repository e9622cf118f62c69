// Package gapmodel fits a model to the gaps of a log, so that new gaps can be drawn from it.
// Synthetic workloads and fitted arrivals both get their model here.
package gapmodel

import (
	"context"
	"slices"

	"tracekit/fit"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/fitting"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/synth"
)

// Model is a model of a log's gaps, as it was fitted. Its mean may be far from the log's,
// since a model that fits most gaps can still miss the few long ones that make the mean.
type Model struct {
	synth.Gaps
	// Resolution is the step of the log's clock. Drawn submit times are to be floored to it.
	Resolution job.Time
	// CoarseClock reports that the log has too few different gaps to show that step by
	// themselves, and that it was found from the jobs that share a submit time.
	CoarseClock bool
	LogMeanGap  float64 // in seconds
}

// Fit fits the named model to the gaps of t. With no name it takes the best, by AIC, of
// the stretched exponential, the lognormal and the exponential.
//
// It uses the default likelihood, and so agrees with a plain fit, unless that warns of
// many gaps of 0. Then it uses the floored likelihood: drawn times are floored too, so the
// bias of the default one would go into the new gaps.
func Fit(ctx context.Context, t *job.Table, model string) (Model, error) {
	if t.Len() == 0 {
		return Model{}, job.ErrNoJobs
	}
	sample := logstat.SampleOf(t, logstat.Gap).Sample
	arrivals := burst.ArrivalsOf(t)
	options := fit.Options{Resolution: arrivals.Resolution.Seconds(), Models: []string{model}}
	if model == "" {
		options.Models = []string{fit.StretchedExponential, fit.Lognormal, fit.Exponential}
	}

	result, err := fit.Fit(ctx, sample, options)
	if err == nil && hasManyZeros(result) {
		options.Floored = true
		result, err = fit.Fit(ctx, sample, options)
	}
	if err != nil {
		return Model{}, err
	}

	if model == "" {
		model = fitting.ClosestModel(result).Name
	}
	gaps, err := synth.Fitted(result, model)
	if err != nil {
		return Model{}, err
	}
	return Model{
		Gaps:        gaps,
		Resolution:  arrivals.Resolution,
		CoarseClock: options.Resolution > logstat.Gap.Resolution(sample.Values),
		LogMeanGap:  arrivals.Span().Seconds() / float64(len(sample.Values)),
	}, nil
}

func hasManyZeros(r *fit.Result) bool {
	return slices.ContainsFunc(r.Warnings, func(w fit.Warning) bool { return w.Kind == fit.WarnManyZeros })
}
