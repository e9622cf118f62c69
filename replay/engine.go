package replay

import (
	"context"
	"fmt"

	"tracekit/job"
)

// Run schedules the workload under p. If progress is not nil, it is called now and
// then with the number of jobs that have ended or been denied since the last call.
func (w *Workload) Run(ctx context.Context, p Policy, progress func(jobs int)) (*Schedule, error) {
	e, err := newEngine(ctx, w, p)
	if err != nil {
		return nil, err
	}
	for reported := 0; ; {
		more := e.instant()
		if e.err != nil {
			return nil, e.err
		}
		if progress != nil && (e.settled-reported >= 256 || !more) {
			progress(e.settled - reported)
			reported = e.settled
		}
		if !more {
			e.schedule.sortStretches()
			return e.schedule, nil
		}
	}
}

// rule is the part of a policy that decides. At each instant it hears of all
// completions, then of each arrival, and is then asked to start jobs.
type rule interface {
	// ended tells of a task that no longer runs.
	ended(t *task)
	// prepare comes between the completions and the arrivals.
	prepare()
	// admit takes an arrival, unless its promise cannot be kept.
	admit(t *task) bool
	// released tells of an admitted task whose minimum delay ends now.
	released(t *task)
	// decide starts tasks. It returns the next instant at which it wants to, even if
	// nothing else happens, or never.
	decide() job.Time
}

// engine is the event loop, and the machine.
type engine struct {
	ctx      context.Context
	schedule *Schedule
	rule     rule
	streams  []stream
	err      error

	now      job.Time
	coming   []*task  // the next jobs to arrive
	made     int      // how many jobs have become tasks
	arrival  job.Time // the submit time of the first of them, or never
	wake     job.Time // what the rule asked for
	settled  int
	queue    queue
	delayed  timer // admitted tasks, by the end of their minimum delay
	running  timer // by their real end, which no rule may look at
	idle     int
	releases releases
	simple   bool // whether a lone job that fits may start without the rule hearing of it
	drifting bool // whether the order of the queue changes with time
	spare    []*task
	batch    [64]*task // holds coming
	barred   front
}

// stream is what the tasks of one stream share.
type stream struct {
	order  Order
	lane   *lane // or else, under fair share:
	ledger *ledger
	lanes  map[*account]*lane
}

func newEngine(ctx context.Context, w *Workload, p Policy) (*engine, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	e := &engine{
		ctx: ctx, schedule: &Schedule{Workload: w, Policy: p, Results: make([]Result, w.Len())},
		wake: never, idle: w.procs,
	}
	if err := e.setStreams(); err != nil {
		return nil, err
	}
	if w.serial+float64(w.Len())*float64(p.RestartCost) > float64(latest) { // a plan may put them all in a row
		return nil, errOverflow
	}
	promises, _ := p.Limits(w)
	switch {
	case p.Preempt:
		e.rule = newPreemption(e)
	case p.Backfill == Conservative:
		e.rule = newConservative(e)
	case p.Backfill == Replan && promises:
		e.rule = &promising{plan: plan{engine: e}}
	case p.Backfill == Replan:
		e.rule, e.simple = &replanning{engine: e}, true
	case promises:
		return nil, ErrCannotPromise
	default:
		e.rule = &easy{engine: e, backfill: p.Backfill}
		e.simple = true
	}
	e.lookAhead()
	return e, nil
}

func (e *engine) setStreams() error {
	p := &e.schedule.Policy
	e.streams = make([]stream, len(p.Streams)+1)
	for i := range e.streams {
		s := &e.streams[i]
		s.order = p.Order
		if i < len(p.Streams) && p.Streams[i].Order != nil {
			s.order = p.Streams[i].Order
		}
		if shares, ok := s.order.(*FairShare); ok {
			s.order = *shares
		}
		switch order := s.order.(type) {
		case FairShare:
			var err error
			s.ledger, err = newLedger(order, e.schedule.Workload.jobs.Names())
			if err != nil {
				return err
			}
			s.lanes, e.drifting = map[*account]*lane{}, true
		case nil:
			s.order = orders[0]
		}
		s.lane = &lane{stream: i}
	}
	return nil
}

// latest is the last instant that a schedule may reach. It leaves room for a limit.
const latest = never / 4

var errOverflow = fmt.Errorf(
	"the schedule could run past %.0g s, where times overflow; check the log's run and requested times",
	latest.Seconds(),
)

// instant handles the next instant, and reports whether there was one.
func (e *engine) instant() bool {
	e.now = min(e.arrival, e.running.next(), e.delayed.next(), e.wake)
	if e.now == never || e.stopped() {
		return false
	}
	if e.now > latest {
		e.err = errOverflow
		return false
	}
	e.queue.advance(e.now)
	for e.running.next() == e.now {
		e.complete(e.running[0].task)
	}
	e.rule.prepare()
	for e.delayed.next() == e.now {
		e.rule.released(e.delayed.remove(0))
	}
	for n := 1; e.arrival == e.now && (n%16 != 0 || !e.stopped()); n++ {
		e.arrive()
	}
	e.wake = e.rule.decide()
	return true
}

// stopped reports whether the run has failed or been cancelled.
func (e *engine) stopped() bool {
	if e.err == nil {
		e.err = e.ctx.Err()
	}
	return e.err != nil
}

func (e *engine) retire(t *task) {
	e.spare = append(e.spare, t)
	e.settled++
}

// start runs a task. The rule takes it out of the queue.
func (e *engine) start(t *task) {
	if !t.interrupted {
		e.schedule.Results[t.rank.index].Start = e.now
	}
	t.running, t.started = true, e.now
	e.running.add(e.now+t.work, t)
	e.hold(t, t.procs)
}

// hold gives a task so many more processors.
func (e *engine) hold(t *task, procs int) {
	e.idle -= procs
	e.releases.add(t.started+t.length, procs)
	if !e.drifting {
		return
	}
	for i := range e.streams { // a user is charged for the jobs of every stream
		if l := e.streams[i].ledger; l != nil {
			l.accountOf(&t.request).charge(e.now, procs)
		}
	}
}

// stop takes a task's processors away.
func (e *engine) stop(t *task) {
	e.running.remove(t.place)
	e.hold(t, -t.procs)
	t.running = false
	t.request.Served += e.now - t.started
	if t.interrupted {
		e.schedule.stretches = append(e.schedule.stretches, stretch{job: t.rank.index, start: t.started, end: e.now})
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

// tooWide returns the shapes that the idle processors could not take. Like delaying, it
// overwrites what either returned before.
func (e *engine) tooWide() *front { return e.barred.widerThan(e.idle) }

// delaying returns the shapes that could not start now without delaying the first waiting
// job, which starts at its shadow time and leaves so many extra processors then.
func (e *engine) delaying(shadow job.Time, extra int) *front {
	e.barred = append(*e.tooWide(), shape{procs: extra + 1, length: shadow - e.now + 1})
	return &e.barred
}
