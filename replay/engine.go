package replay

import (
	"context"
	"fmt"

	"tracekit/job"
)

// This file has the event loop. The parts of the engine, in the order in which to read them:
//
//	task.go, arrival.go     a job while it is in the system, and how it gets there
//	queue.go, tree.go       the waiting jobs in order; pareto.go lets a scan skip those that cannot fit
//	releases.go, profile.go the free processors over time, going by requested times
//	easy.go                 the rules none, easy and easy-sjbf
//	conservative.go         a slot for every job: cohort.go, indexed_profile.go and room.go
//	replan.go               replan without promises: partial_plan.go, array.go and array_sweep.go
//	replan_promises.go      replan with promises, which needs a full plan
//	preempt.go              interruption; preempt_promises.go keeps promises under it
//
// Much of this code is only there for speed. literal_test.go has the same rules without it,
// and the property tests compare the two job by job. Run them after any change.

// Run schedules the workload under p. If progress is not nil, it is called now and
// then with the number of jobs that have ended or been denied since the last call.
func (w *Workload) Run(ctx context.Context, p Policy, progress func(jobs int)) (*Schedule, error) {
	const progressStep = 256 // jobs

	e, err := newEngine(ctx, w, p)
	if err != nil {
		return nil, err
	}

	reported := 0
	for more := true; more; {
		more = e.advance()
		if e.err != nil {
			return nil, e.err
		}
		if progress != nil && (e.finished-reported >= progressStep || !more) {
			progress(e.finished - reported)
			reported = e.finished
		}
	}

	e.schedule.sortStretches()
	return e.schedule, nil
}

// rule is the part of a policy that decides. At each instant the engine calls its
// methods in the order in which they stand here.
type rule interface {
	// ended tells of a task that has completed.
	ended(t *task)
	// prepare is called once, after the completions.
	prepare()
	// becameEligible tells of an admitted task whose minimum delay ends now.
	becameEligible(t *task)
	// admit takes an arrival, or reports false if its promise cannot be kept.
	admit(t *task) bool
	// decide starts tasks. It returns the next instant at which it must be called even if
	// nothing else happens, or never.
	decide() job.Time
}

// engine is the event loop, and the state of the machine.
type engine struct {
	ctx      context.Context
	schedule *Schedule
	rule     rule
	streams  []stream
	err      error

	keepsPromises    bool // whether the rule can admit a job with a maximum wait
	timeVaryingOrder bool // whether waiting jobs can change places, as under fair share

	now         job.Time
	nextArrival job.Time // or never
	nextWake    job.Time // what the rule's last decision asked for, or never
	finished    int      // jobs that have ended or been denied

	// The jobs that have yet to arrive.
	upcoming   []*task // the next of them; a part of batch
	batch      [64]*task
	prefetched int // jobs that have been read from the log

	// The jobs that wait.
	queue   queue
	delayed eventHeap // by the end of their minimum delay

	// The jobs that run.
	running  eventHeap // by their real end, which no rule may look at
	releases releases  // by their requested end, which is what rules plan with
	idle     int       // processors

	// Memory to use again.
	spare    []*task
	excluded paretoFront
}

// lastInstant is the latest time that a schedule may reach. It leaves room to add a limit.
const lastInstant = never / 4

var errOverflow = fmt.Errorf(
	"the schedule could run past %.0g s, where times overflow; check the log's run and requested times",
	lastInstant.Seconds(),
)

func newEngine(ctx context.Context, w *Workload, p Policy) (*engine, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	streams, err := newStreams(&p, w.jobs.Names())
	if err != nil {
		return nil, err
	}
	// At worst, a plan puts all jobs one after another.
	if w.serial+float64(w.Len())*float64(p.RestartCost) > float64(lastInstant) {
		return nil, errOverflow
	}

	e := &engine{
		ctx:      ctx,
		schedule: &Schedule{Workload: w, Policy: p, Results: make([]Result, w.Len())},
		streams:  streams,
		nextWake: never,
		idle:     w.procs,
	}
	for _, s := range streams {
		e.timeVaryingOrder = e.timeVaryingOrder || s.shares != nil
	}

	switch {
	case p.Preempt:
		e.rule = newPreemption(e)
		e.keepsPromises = true
	case p.Backfill == Conservative:
		e.rule = newConservative(e)
		e.keepsPromises = true
	case p.Backfill == Replan && p.mayPromise(w):
		e.rule = &promisingReplan{engine: e}
		e.keepsPromises = true
	case p.Backfill == Replan:
		e.rule = &replan{engine: e}
	default:
		e.rule = &easy{engine: e, backfill: p.Backfill}
	}

	e.prefetch()
	return e, nil
}

// advance handles the next instant at which anything happens, and reports whether there was one.
func (e *engine) advance() bool {
	e.now = min(e.nextArrival, e.running.next(), e.delayed.next(), e.nextWake)
	if e.now == never || e.stopped() {
		return false
	}
	if e.now > lastInstant {
		e.err = errOverflow
		return false
	}
	e.queue.advance(e.now)

	// 1. Completions.
	for e.running.next() == e.now {
		e.complete(e.running[0].task)
	}
	e.rule.prepare()

	// 2. Ends of minimum delays.
	for e.delayed.next() == e.now {
		e.rule.becameEligible(e.delayed.remove(0))
	}

	// 3. Arrivals. Each may cost a whole plan, so a long run of them can be cancelled.
	for n := 1; e.nextArrival == e.now; n++ {
		if n%16 == 0 && e.stopped() {
			return false
		}
		e.arrive()
	}

	// 4. One decision for all of these events.
	e.nextWake = e.rule.decide()
	return true
}

// stopped reports whether the run has failed or been cancelled.
func (e *engine) stopped() bool {
	if e.err == nil {
		e.err = e.ctx.Err()
	}
	return e.err != nil
}

// start runs a task. The rule has to take it out of the queue.
func (e *engine) start(t *task) {
	if !t.interrupted {
		e.schedule.Results[t.rank.index].Start = e.now
	}
	t.running = true
	t.started = e.now
	e.running.add(e.now+t.work, t)
	e.allocate(t, t.procs)
}

// stop takes a task's processors away, at its end or at an interruption.
func (e *engine) stop(t *task) {
	e.running.remove(t.heapIndex)
	e.allocate(t, -t.procs)
	t.running = false
	t.request.Served += e.now - t.started

	if t.interrupted {
		ran := stretch{job: t.rank.index, start: t.started, end: e.now}
		e.schedule.stretches = append(e.schedule.stretches, ran)
	}
}

// allocate gives processors to a task, or takes them back if procs is negative.
func (e *engine) allocate(t *task, procs int) {
	e.idle -= procs
	e.releases.add(t.requestedEnd(), procs)
	if !e.timeVaryingOrder {
		return
	}

	for i := range e.streams { // a user is charged for the jobs of every stream
		if accounts := e.streams[i].shares; accounts != nil {
			accounts.AccountOf(t.request.Group, t.request.User).Charge(e.now, procs)
		}
	}
}

func (e *engine) complete(t *task) {
	e.stop(t)

	r := &e.schedule.Results[t.rank.index]
	r.End = e.now
	r.Wait = e.now - t.request.Submit - t.request.Served

	e.rule.ended(t)
	e.retire(t)
}

// retire counts a job as finished, and keeps its task for a later job.
func (e *engine) retire(t *task) {
	e.spare = append(e.spare, t)
	e.finished++
}

// tooWide returns the shapes that need more than the idle processors. The next call
// of tooWide or delaying overwrites the result.
func (e *engine) tooWide() *paretoFront { return e.excluded.setWiderThan(e.idle) }

// delaying returns the shapes that EASY backfilling may not start now: those that are too
// wide, and those that both need more than the extra processors and run past the shadow time.
// The next call of tooWide or delaying overwrites the result.
func (e *engine) delaying(shadow job.Time, extra int) *paretoFront {
	e.excluded = append(*e.tooWide(), shape{procs: extra + 1, length: shadow - e.now + 1})
	return &e.excluded
}
