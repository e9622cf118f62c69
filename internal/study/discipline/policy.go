package discipline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/outside"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Policy is a way to schedule any workload, on a pool or at a site. It may serve several runs at
// once. This file is the one place that chooses between the two engines.
type Policy struct {
	replay.Policy

	ownRules   bool             // whether a site's own priority and scheduler decide
	expression *Expression      // in place of the Order
	program    *outside.Program // in place of the Order and the Backfill

	estimates  Estimates
	correction site.Correction
	feedback   *site.Feedback
}

// IsOwnRules reports whether p is that of [Settings.OwnRules].
func (p Policy) IsOwnRules() bool { return p.ownRules }

// Predicts reports whether p plans with predicted run times.
func (p Policy) Predicts() bool { return predictors[p.estimates] != nil }

// beyondFastEngine names what p has that only the general engine can do. It is empty if there is nothing.
func (p Policy) beyondFastEngine() string {
	_, ages := p.Order.(site.AgingOrder)
	switch {
	case p.program != nil:
		return "an outside scheduler"
	case ages || p.expression != nil && p.expression.ages():
		return "an order that changes while jobs wait"
	case p.Predicts():
		return "predicted run times"
	case p.feedback != nil:
		return "feedback"
	}
	return ""
}

// ConflictError reports a policy that would need both engines at once.
type ConflictError struct{ Feature string }

func (e *ConflictError) Error() string {
	return e.Feature + " cannot go with preemption, streams or maximum waits"
}

// Check returns a *ConflictError if no engine can run p. promises says whether any job has a maximum wait.
func (p Policy) Check(promises bool) error {
	if feature := p.beyondFastEngine(); feature != "" && (promises || p.Preempt || len(p.Streams) > 0) {
		return &ConflictError{Feature: feature}
	}
	return nil
}

// Run schedules w on one pool of processors. progress may be nil.
func (p Policy) Run(ctx context.Context, w *replay.Workload, progress func(jobs int)) (*replay.Schedule, error) {
	if p.beyondFastEngine() == "" {
		return p.runFast(ctx, w, progress)
	}
	replayed, err := p.RunAt(ctx, w, nil, site.Options{Progress: progress})
	if err != nil {
		return nil, err
	}
	return replayed.Schedule, nil
}

func (p Policy) runFast(ctx context.Context, w *replay.Workload, progress func(int)) (*replay.Schedule, error) {
	if p.expression == nil {
		return w.Run(ctx, p.Policy, progress)
	}

	var failure error // the engine stops at a NaN, but cannot tell why
	order := p.expression.order(w.Table().Names())
	p.Order = replay.OrderFunc(func(r replay.Request) float64 {
		key, err := order(r, 0)
		if err == nil && !math.IsNaN(key) {
			return key
		}
		failure = cmp.Or(failure, keyError(w, &site.OrderError{Job: r.Index, Err: cmp.Or(err, site.ErrNotANumber)}))
		return math.NaN()
	})
	s, err := w.Run(ctx, p.Policy, progress)
	return s, cmp.Or(failure, err)
}

// RunAt schedules w with the general engine: at a site, or on one pool if that is nil. It sets
// those of the options that make the policy.
func (p Policy) RunAt(ctx context.Context, w *replay.Workload, at *site.Site, o site.Options) (*site.Replay, error) {
	if p.expression != nil {
		p.Order = p.expression.order(w.Table().Names())
	}
	if !p.ownRules {
		o.Policy = &p.Policy
	}
	if p.Predicts() {
		o.Predictor = predictors[p.estimates]()
	}
	o.Correction = p.correction
	o.Feedback = p.feedback

	run := func(decider site.Decider) (*site.Replay, error) {
		o.Decider = decider
		if at == nil {
			return site.RunOnPool(ctx, w, o)
		}
		return site.Run(ctx, w, at, o)
	}
	if p.program != nil {
		return p.program.Run(ctx, w, run)
	}
	replayed, err := run(nil)
	if failed, ok := errors.AsType[*site.OrderError](err); ok {
		return nil, keyError(w, failed)
	}
	return replayed, err
}

// keyError names the job as the log does, with what the order saw of it.
func keyError(w *replay.Workload, failed *site.OrderError) error {
	j := w.Job(failed.Job)
	var name string
	switch {
	case j.Source.ID != job.Unknown:
		name = "job " + w.Table().Names().Text(j.Source.ID)
	case j.Source.Line > 0:
		name = fmt.Sprintf("the job in line %d", j.Source.Line)
	default:
		name = fmt.Sprintf("job %d in arrival order", failed.Job+1)
	}
	facts := []string{
		units.Plural(j.Procs, "processor"),
		units.Exact(j.Requested.Seconds()) + " s requested",
		"a wait of " + units.Exact(failed.Wait.Seconds()) + " s",
	}
	return fmt.Errorf("the order fails for %s (%s): %w", name, strings.Join(facts, ", "), failed.Err)
}
