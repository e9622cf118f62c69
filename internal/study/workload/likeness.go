package workload

import (
	"context"
	"errors"
	"math"

	"golang.org/x/sync/errgroup"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/synth"
)

// Likeness sets a synthetic log beside the real one that it imitates.
type Likeness struct {
	Real, Synthetic Traits
}

// Traits are what is compared of a log. Times are seconds.
type Traits struct {
	Jobs    int
	MeanGap float64
	Load    float64 // NaN without the machine's size
	// MeanWait is that under EASY. It is NaN without a load below 1, and for jobs with maximum waits.
	MeanWait float64
}

// Likeness replays the origin's log, and the first jobs of a recipe: at most as many as the log has.
func (o *Origin) Likeness(ctx context.Context, r Recipe, seed uint64) (Likeness, error) {
	var l Likeness
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		l.Real, err = traitsOf(ctx, o.Log, r.Procs)
		return err
	})
	group.Go(func() error {
		spec := r.Spec
		spec.Jobs = min(spec.Jobs, o.Log.Len())
		spec.Seed = seed
		spec.MaxWait = nil
		spec.MinDelay = nil
		jobs := o.Log.Empty()
		err := synth.Generate(ctx, spec, jobs.Add)
		if err == nil {
			l.Synthetic, err = traitsOf(ctx, jobs, r.Procs)
		}
		return err
	})
	err := group.Wait()
	return l, err
}

func traitsOf(ctx context.Context, t *job.Table, procs int) (Traits, error) {
	first, last := t.Span()
	traits := Traits{
		Jobs:     t.Len(),
		MeanGap:  (last - first).Seconds() / float64(t.Len()-1),
		Load:     math.NaN(),
		MeanWait: math.NaN(),
	}
	w, err := replay.NewWorkload(t, replay.Options{Procs: procs})
	if err != nil {
		return traits, nil //nolint:nilerr // without a machine that any job fits, only the gaps compare
	}
	traits.Load = w.Load()
	if traits.Load >= 1 { // the waits would only show the log's length, and the replay would be slow
		return traits, nil
	}

	s, err := w.Run(ctx, replay.Policy{Backfill: replay.Easy}, nil)
	if errors.Is(err, replay.ErrCannotPromise) {
		return traits, nil
	}
	if err == nil {
		traits.MeanWait = s.Measure(replay.Trim{}).Wait.Mean
	}
	return traits, err
}
