// Package survey runs, on one log, all the studies that a report shows.
package survey

import (
	"context"
	"errors"
	"slices"

	"tracekit/internal/study"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/fitting"
	"tracekit/internal/study/loginfo"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/usage"
	"tracekit/logstat"
	"tracekit/replay"
)

// RepeatsByLogSize leaves the number of repeats to the survey.
const RepeatsByLogSize = -1

// Request says how the log is replayed.
type Request struct {
	Setup   compare.Setup
	Repeats int // of each kind of arrivals; 0 for no other arrivals

	// Site, if not nil, replaces the policies and the arrivals with a replay at a site.
	Site   *sites.Request
	Phases int // as in sites.Options

	// GivenProcs is the recorded machine's size, if the log does not state it and something else does.
	GivenProcs int
}

// Survey holds the findings on a log. A study that the log does not allow has an error
// of its own, and does not stop the others.
type Survey struct {
	Request Request
	Log     selection.Log
	Info    loginfo.Info

	Use     Use
	Causes  Causes
	WhatIfs WhatIfs

	Gaps     Gaps
	Policies Policies
	Arrivals Arrivals
	Site     *sites.Result // with its schedules; nil unless it is asked for
}

// Warnings returns those of the replays about the input.
func (s Survey) Warnings() []compare.Warning {
	if s.Site != nil {
		return s.Site.Experiment.Warnings
	}
	return s.Policies.Warnings
}

// Gaps is the fit of the gaps between submits.
type Gaps struct {
	Request fitting.Request
	Sample  logstat.Sample
	Fit     fitting.Fit
	Err     error // not set for a sample without values
}

// Policies is the comparison of policies, with its schedules.
type Policies struct {
	Result   compare.Result
	Warnings []compare.Warning // about the input
	Err      error
}

// Arrivals is the baseline policy under each kind of arrivals.
type Arrivals struct {
	Result    compare.ArrivalsResult
	FittedErr error // why fitted arrivals are left out
	Err       error
}

// The reasons for which no other arrivals are tried.
var (
	ErrFewJobs   = errors.New("too few jobs")
	ErrNoRepeats = errors.New("no repeats are asked for")
	ErrAtSite    = errors.New("the log is replayed at a site")
	ErrNoReplay  = errors.New("no policy is simulated")
	ErrNoQueue   = errors.New("no job waits in a replay")
)

// Run surveys a log. It fails only for a fault in the request or its site, or when ctx is done.
func Run(ctx context.Context, log selection.Log, r Request, progress study.Progress) (Survey, error) {
	s := Survey{Request: r, Log: log, Info: loginfo.Of(log)}
	options := compare.Options{
		Weights:       replay.Weights{Wait: 1, Idle: 1, Denied: 1},
		KeepSchedules: true,
		Progress:      progress,
	}
	if err := s.replay(ctx, options); err != nil {
		return s, err
	}
	s.Arrivals = s.tryArrivals(ctx, options)
	s.Gaps = fitGaps(ctx, log, progress)

	s.Use = measureUse(ctx, log)
	s.Causes = s.findCauses(ctx, progress)
	atSite := sites.Options{Weights: options.Weights, Phases: r.Phases, NoReasons: true, Progress: progress}
	s.WhatIfs = s.tryWhatIfs(ctx, atSite)
	return s, ctx.Err()
}

func (s *Survey) replay(ctx context.Context, o compare.Options) (err error) {
	if s.Request.Site != nil {
		s.Site, err = replayAtSite(ctx, s.Log, s.Request, o)
		return err
	}
	s.Policies = comparePolicies(ctx, s.Log, s.Request.Setup, o)
	if promise, ok := errors.AsType[*compare.PromiseError](s.Policies.Err); ok && promise.FromSettings {
		return promise
	}
	return nil
}

func (s *Survey) tryArrivals(ctx context.Context, o compare.Options) Arrivals {
	policies := s.Policies.Result
	switch {
	case s.Site != nil:
		return Arrivals{Err: ErrAtSite}
	case s.Policies.Err != nil || policies.Experiment.Baseline == "":
		return Arrivals{Err: ErrNoReplay}
	case s.Request.Repeats == 0:
		return Arrivals{Err: ErrNoRepeats}
	case !policies.AnyJobWaits():
		return Arrivals{Err: ErrNoQueue}
	}
	return compareArrivals(ctx, policies.Experiment.BaselineOnly(), s.Request.Repeats, o)
}

func fitGaps(ctx context.Context, log selection.Log, progress study.Progress) Gaps {
	g := Gaps{Request: fitting.Request{Of: logstat.Gap}, Sample: logstat.SampleOf(log.Table, logstat.Gap)}
	if len(g.Sample.Values) > 0 {
		g.Fit, g.Err = g.Request.Fit(ctx, g.Sample, progress)
	}
	return g
}

func comparePolicies(ctx context.Context, log selection.Log, setup compare.Setup, o compare.Options) Policies {
	setup.Survey = true
	setup.Usage = usage.Of(log)
	e, err := compare.NewExperiment(log.Table, setup)
	if err != nil {
		return Policies{Warnings: e.Warnings, Err: err}
	}
	result, err := e.Compare(ctx, o)
	return Policies{Result: result, Warnings: slices.Concat(e.Warnings, result.Warnings), Err: err}
}

func replayAtSite(ctx context.Context, log selection.Log, r Request, o compare.Options) (*sites.Result, error) {
	request := *r.Site
	request.Setup.Survey = true
	request.Setup.Usage = usage.Of(log)
	e, err := sites.NewExperiment(ctx, log.Table, request, o.Progress)
	if err != nil {
		return nil, err
	}
	options := sites.Options{Weights: o.Weights, Phases: r.Phases, KeepSchedules: true, Progress: o.Progress}
	result, err := e.Compare(ctx, options)
	return &result, err
}

// compareArrivals shuffles the jobs too, so that Poisson arrivals stand for a workload
// without any correlation.
func compareArrivals(ctx context.Context, e compare.Experiment, repeats int, o compare.Options) Arrivals {
	const (
		jobsPerKind   = 2_000_000
		fewestRepeats = 5
	)
	if e.Workload.Len() < burst.MinJobs {
		return Arrivals{Err: ErrFewJobs}
	}
	if repeats == RepeatsByLogSize {
		repeats = min(max(jobsPerKind/e.Workload.Len(), fewestRepeats), compare.DefaultRepeats)
	}
	request := compare.Arrivals{Kinds: arrivals.Kinds(), Repeats: repeats, ShuffleJobs: true}

	var a Arrivals
	a.Result, a.Err = e.CompareArrivals(ctx, request, o)
	if errors.Is(a.Err, compare.ErrNoGapModel) {
		a.FittedErr = a.Err
		request.Kinds = slices.DeleteFunc(request.Kinds, func(k arrivals.Kind) bool { return k == arrivals.Fitted })
		a.Result, a.Err = e.CompareArrivals(ctx, request, o)
	}
	return a
}
