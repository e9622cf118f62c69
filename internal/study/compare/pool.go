package compare

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tracekit/internal/study"
)

// task is one replay, with all that is made of its schedule.
type task struct {
	jobs int
	run  func(ctx context.Context, progress func(jobs int)) error
	// onSlow, if not nil, is told the share of the jobs that are done when the replay proves slow.
	onSlow func(done float64)
}

// A replay is slow once it finishes fewer than slowJobs in one slowPeriod. That is a hundredth
// of the usual speed.
const (
	slowPeriod = 3 * time.Second
	slowJobs   = 60_000
)

// spareJobs bounds the jobs of all slow replays that have made way for others, and so their memory.
const spareJobs = 5_000_000

// pool runs tasks in their order, one on each core. So only as many schedules are in memory.
// A slow task gives up its place and runs on beside the rest, which would otherwise never start.
type pool struct {
	places, spare *semaphore.Weighted
	tracker       study.Tracker
}

func newPool(tracker study.Tracker) pool {
	return pool{
		places:  semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		spare:   semaphore.NewWeighted(spareJobs),
		tracker: tracker,
	}
}

// runAll stops at the first error.
func (p pool) runAll(ctx context.Context, tasks iter.Seq[task]) error {
	group, running := errgroup.WithContext(ctx)
	for t := range tasks {
		if p.places.Acquire(running, 1) != nil {
			break
		}
		group.Go(func() error { return p.run(running, t) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (p pool) run(ctx context.Context, t task) error {
	release := sync.OnceFunc(func() { p.places.Release(1) })
	defer release()

	var done atomic.Int64
	if t.onSlow != nil {
		finished := make(chan struct{})
		var watching sync.WaitGroup
		defer watching.Wait()
		defer close(finished)
		watching.Go(func() {
			if !provesSlow(&done, t.jobs, finished) {
				return
			}
			t.onSlow(float64(done.Load()) / float64(t.jobs))
			if p.spare.TryAcquire(int64(t.jobs)) {
				release()
				<-finished
				p.spare.Release(int64(t.jobs))
			}
		})
	}
	return t.run(ctx, func(jobs int) {
		done.Add(int64(jobs))
		p.tracker.Add(jobs)
	})
}

// provesSlow waits until a replay is slow or finished, and reports which.
func provesSlow(done *atomic.Int64, jobs int, finished <-chan struct{}) bool {
	for {
		before := done.Load()
		select {
		case <-finished:
			return false
		case <-time.After(slowPeriod):
		}
		isNearlyDone := float64(done.Load()) > 0.99*float64(jobs)
		if done.Load()-before < slowJobs && !isNearlyDone {
			return true
		}
	}
}
