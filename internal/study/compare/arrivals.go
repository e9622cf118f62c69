package compare

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/study"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/gapmodel"
	"tracekit/replay"
)

// The usual and the highest number of repeats of each kind of arrivals.
const (
	DefaultRepeats = 10
	MaxRepeats     = 10000
)

// ErrNoGapModel is returned if fitted arrivals are asked for, and the fit fails.
var ErrNoGapModel = errors.New("there can be no fitted arrivals, as no model can be fitted to the gaps")

// Arrivals says with which gaps between them the jobs are replayed.
type Arrivals struct {
	Kinds       []arrivals.Kind
	Repeats     int    // of each kind but the log's own
	GapModel    string // of fitted gaps; empty for the one that fits best
	ShuffleJobs bool   // whether other gaps also put the jobs in a random order
}

// Several reports whether more than one workload is asked for.
func (a Arrivals) Several() bool { return len(a.Kinds) > 1 || a.Repeats > 1 }

func (a Arrivals) repeatsOf(kind arrivals.Kind) int {
	if kind == arrivals.Log {
		return 1
	}
	return a.Repeats
}

// WithArrivals returns the experiment with one draw of the first kind of arrivals. That
// has no recorded schedule.
func (e Experiment) WithArrivals(ctx context.Context, a Arrivals, progress study.Progress) (Experiment, error) {
	source, _, err := e.newSource(ctx, a, progress)
	if err != nil {
		return e, err
	}
	w, err := e.draw(ctx, source, a.Kinds[0], 0)
	if err != nil {
		return e, err
	}

	e = e.withoutRecorded()
	e.Workload = w
	e.hasWaits = false
	e.Notes = append(e.Notes, OneDraw{Kind: a.Kinds[0], Model: source.Law.Model, JobsShuffled: a.ShuffleJobs})
	return e, nil
}

// CompareArrivals runs each simulated candidate on each repeat of each kind of arrivals.
// All candidates get the same draws.
func (e Experiment) CompareArrivals(ctx context.Context, a Arrivals, o Options) (ArrivalsResult, error) {
	e = e.withoutRecorded()
	source, modelNotes, err := e.newSource(ctx, a, o.Progress)
	if err != nil {
		return ArrivalsResult{}, err
	}
	r := ArrivalsResult{Experiment: e, Arrivals: a, Weights: o.Weights, GapModel: source.Law}
	r.Policies, err = e.runDraws(ctx, source, a, o)
	if err != nil {
		return ArrivalsResult{}, err
	}

	for i := range r.Policies {
		p := &r.Policies[i]
		logged := p.With(arrivals.Log).MeanWaits()
		shuffled := p.With(arrivals.Shuffled).MeanWaits()
		poisson := p.With(arrivals.Poisson).MeanWaits()
		p.Tail, p.Order = arrivals.Split(logged, shuffled, poisson)
	}

	r.Notes = slices.Concat(e.Notes, modelNotes)
	order := r.Baseline().Order
	withinChance := -order.Mean <= order.Margin // false for one repeat, whose margin is NaN
	if order.Mean < 0 && !withinChance {
		r.Notes = append(r.Notes, LogOrderSavesWaiting{JobsShuffled: a.ShuffleJobs})
	}
	return r, nil
}

// newSource fits a model to the gaps if a asks for one, and returns the notes on that model.
func (e Experiment) newSource(
	ctx context.Context,
	a Arrivals,
	progress study.Progress,
) (*arrivals.Source, []Warning, error) {
	source, err := arrivals.NewSource(e.Workload.Table())
	if err != nil {
		return nil, nil, err
	}
	source.ShuffleJobs = a.ShuffleJobs
	if !slices.Contains(a.Kinds, arrivals.Fitted) {
		return source, nil, nil
	}

	tracker := progress.Start("fitting", 0)
	defer tracker.Finish()
	fitted, err := gapmodel.Fit(ctx, e.Workload.Table(), a.GapModel)
	if err == nil {
		source.Law, err = fitted.WithMean(fitted.LogMeanGap)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoGapModel, err)
	}

	const far = 1.5
	var notes []Warning
	if ratio := fitted.Mean() / fitted.LogMeanGap; ratio > far || ratio < 1/far {
		notes = append(notes, FittedMeanDiffers{Model: source.Law.Model, Ratio: ratio})
	}
	return source, notes, nil
}

func (e Experiment) draw(
	ctx context.Context,
	source *arrivals.Source,
	kind arrivals.Kind,
	repeat int,
) (*replay.Workload, error) {
	t, err := source.Draw(ctx, kind, e.Setup.Settings.Seed, repeat)
	if err != nil {
		return nil, err
	}
	return replay.NewWorkload(t, e.Setup.workloadOptions(e.Setup.Procs))
}

// runDraws works on the draws in parallel, and on the candidates of one draw in turn. So
// each workload is drawn once, and only as many are in memory as there are cores.
func (e Experiment) runDraws(
	ctx context.Context,
	source *arrivals.Source,
	a Arrivals,
	o Options,
) ([]PolicyDraws, error) {
	policies := make([]PolicyDraws, len(e.Candidates))
	var runs int64
	for p, c := range e.Candidates {
		policies[p].Name = c.Name
		for _, kind := range a.Kinds {
			draws := Draws{Kind: kind, Repeats: make([]breakdown.Tally, a.repeatsOf(kind))}
			policies[p].ByKind = append(policies[p].ByKind, draws)
			runs += int64(len(draws.Repeats))
		}
	}
	tracker := o.Progress.Start("replaying", runs*int64(e.Workload.Len()))
	defer tracker.Finish()

	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	runDraw := func(k, repeat int) error {
		w, err := e.draw(running, source, a.Kinds[k], repeat)
		if err != nil {
			return err
		}
		for p, c := range e.Candidates {
			s, err := c.Schedule(running, w, tracker.Add)
			if err == nil && o.Check {
				err = check(c.Name, s)
			}
			if err != nil {
				return err
			}
			policies[p].ByKind[k].Repeats[repeat] = breakdown.Measure(s, e.Setup.Trim)
		}
		return nil
	}
	for k, kind := range a.Kinds {
		for repeat := 0; repeat < a.repeatsOf(kind) && running.Err() == nil; repeat++ {
			group.Go(func() error { return runDraw(k, repeat) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return policies, ctx.Err() // an interrupt between two draws stops the loop, but fails no draw
}
