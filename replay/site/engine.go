package site

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// The engine is the loop in instant. To follow a job, read admit.go (its shape, partition and
// limits), then a scheduler (backfill.go, or slurm_main.go and slurm_backfill.go), then placer.go.

// priority ranks the queue, by setting the keys of its tasks.
type priority interface {
	// advance brings the clock up to now, before anything else happens then. It reports
	// whether it has changed the keys of the queue.
	advance() bool
	// enqueued sets the keys of a task that joins the queue.
	enqueued(t *task)
	started(t *task)
	ended(t *task)
	// next returns when it will change the keys even if nothing else happens, or never.
	next() job.Time
}

// scheduler decides when to look at the queue, and which tasks to start.
type scheduler interface {
	// notice tells of an event at the present instant.
	notice(what event)
	// run makes each pass that is due.
	run()
	// next returns when a pass is due even if nothing else happens, or never.
	next() job.Time
}

// arrivals says when jobs are submitted. Jobs are indexes into the workload.
type arrivals interface {
	// next returns the next submit that is known so far, or never.
	next() job.Time
	// take removes the job that comes then.
	take() int
	// left tells of a job that has ended, or was denied.
	left(index int, now job.Time)
}

// event is something that may let a task start.
type event uint8

const (
	submitted event = iota
	submittedInteractively
	becameEligible // after its submit
	jobEnded
	jobEndedEarly // before its requested time was up
	capacityChanged
	prioritiesChanged
)

type engine struct {
	ctx      context.Context
	site     *Site
	workload *replay.Workload
	options  Options
	replay   *Replay
	err      error

	machine    *machine
	partitions []*partition
	outages    outages
	limits     []*limit
	tree       *accountTree
	placer     placer
	arrivals   arrivals
	priority   priority
	aging      *agingOrder // the priority, if it is one
	scheduler  scheduler

	names         *job.Names
	queueLabels   map[job.Name]string
	partitionsOf  map[job.Name][]string
	owners        map[ownerKey]*owner
	arrays        map[string]array
	singleton     *limit
	dependencies  dependencies
	holds         []job.Time // by job; nil if there are none
	mismatchIndex map[Mismatch]int

	now     job.Time
	arrived int          // jobs of the workload
	delayed timer[*task] // tasks that wait only for a moment, by that moment
	queue   []*task      // eligible tasks, in the order of compareTasks
	running []*task      // by planned end
	ending  timer[*task] // the running tasks by when they free their nodes, which no scheduler may look at
	longest job.Time     // of the requested times so far
	done    int          // jobs since the last report of progress

	corrections int // of estimates, so far

	anyStarted bool // since the queue was last swept
	scratch    nodeSet
	records    []record // for the checker
}

// newEngine draws from phase, for each timer, the share of its interval after which it first ticks.
func newEngine(ctx context.Context, w *replay.Workload, s *Site, o Options, phase func() float64) (*engine, error) {
	e := &engine{
		ctx:           ctx,
		site:          s,
		workload:      w,
		options:       o,
		replay:        newReplay(w, o),
		machine:       newMachine(s),
		tree:          newAccountTree(s.Accounts),
		names:         w.Table().Names(),
		queueLabels:   w.Table().Header.Labels("Queue"),
		partitionsOf:  map[job.Name][]string{},
		owners:        map[ownerKey]*owner{},
		arrays:        map[string]array{},
		singleton:     newThrottle(1),
		mismatchIndex: map[Mismatch]int{},
		now:           w.Job(0).Submit,
	}
	e.partitions = newPartitions(s, e.machine)
	e.scratch = e.machine.noNodes()

	var err error
	e.outages, err = newOutages(s, e.machine, w.Table())
	if err != nil {
		return nil, err
	}
	e.limits, err = newLimits(s, w.Table())
	if err != nil {
		return nil, err
	}
	e.outages.edges = slices.Sorted(slices.Values(append(e.outages.edges, limitEdges(e.limits)...)))
	if err := e.findHolds(); err != nil {
		return nil, err
	}
	if err := cmp.Or(e.chooseArrivals(), e.checkPredictor()); err != nil {
		return nil, err
	}
	return e, e.chooseParts(phase)
}

// newReplay marks every job as never started, until it starts or is denied.
func newReplay(w *replay.Workload, o Options) *Replay {
	waiting := replay.Result{Start: job.Unknown, End: job.Unknown, Wait: job.Unknown, Outcome: replay.NeverStarted}
	results := slices.Repeat([]replay.Result{waiting}, w.Len())
	r := &Replay{Schedule: &replay.Schedule{Workload: w, Results: results}}
	if o.Reasons {
		r.Waited = map[Reason]float64{}
		r.Reasons = make([]Reason, w.Len())
	}
	return r
}

func (e *engine) findHolds() error {
	if e.site.Holds == InferredHolds && e.options.Holds == nil {
		return errors.New("the site's holds are to be inferred from the log, but none are given")
	}
	if err := e.findDependencies(e.options.Holds); err != nil {
		return err
	}
	for _, h := range e.options.Holds {
		if h.Chained {
			continue
		}
		if e.holds == nil {
			e.holds = make([]job.Time, e.workload.Len())
		}
		e.holds[h.Job] = max(e.holds[h.Job], h.Delay)
	}
	return nil
}

// chooseParts sets the priority and the scheduler.
func (e *engine) chooseParts(phase func() float64) error {
	firstTick := func(interval job.Time) job.Time {
		seconds := phase() * interval.Seconds()
		return e.now + job.Time(seconds)*job.Second
	}

	if e.options.Decider != nil {
		return e.useDecider()
	}
	if e.options.Policy != nil {
		e.replay.Policy = *e.options.Policy
		return e.usePolicy(*e.options.Policy, clock{}, 0)
	}
	settings := e.site.Scheduler
	policy, err := settings.policy()
	if err != nil {
		return err
	}
	policy.Seed = e.options.Phase
	passes := clock{first: firstTick(settings.Interval), interval: settings.Interval}
	if err := e.usePolicy(policy, passes, settings.Depth); err != nil {
		return err
	}

	if m := e.site.Multifactor; m != nil {
		e.priority = newMultifactor(e, m, firstTick(m.Period))
	}
	if s := e.site.Score; s != nil {
		e.priority = newScore(e, s)
	}
	if s := settings.Slurm; s != nil {
		e.scheduler = newSlurm(e, s, firstTick(s.Interval), firstTick(s.BackfillInterval))
		e.placer.packSerial = s.PackSerialAtEnd
	}
	return nil
}

// clock ticks at first, and at each interval after it. With an interval of 0 it ticks always.
type clock struct{ first, interval job.Time }

// from returns the first tick at or after t.
func (c clock) from(t job.Time) job.Time {
	if c.interval == 0 {
		return t
	}
	ticks := (max(t-c.first, 0) + c.interval - 1) / c.interval
	return c.first + ticks*c.interval
}

func (e *engine) run() error {
	for e.err == nil && e.advanceClock() {
		e.instant()
		e.reportProgress(256)
	}
	if e.err != nil {
		return e.err
	}
	e.explainNeverStarted()
	e.reportProgress(1)
	return nil
}

// nextEvent returns when a job next arrives, becomes eligible or ends, or an outage begins or ends.
func (e *engine) nextEvent() job.Time {
	next := min(e.arrivals.next(), e.ending.next(), e.delayed.next())
	if len(e.queue) > 0 {
		next = min(next, e.outages.nextEdge())
	}
	return next
}

var errOverflow = errors.New("the schedule runs so long that times overflow; check the log's run and requested times")

// advanceClock moves on to the next instant at which anything can happen, if there is one.
// After the last event, new priorities count for nothing: they cannot start a job that an idle
// machine has not started, and would keep the clock running for ever.
func (e *engine) advanceClock() bool {
	next := min(e.nextEvent(), e.scheduler.next())
	if len(e.queue) > 0 && next < never {
		next = min(next, e.priority.next())
	}
	if next >= never {
		return false
	}
	if next > never/2 {
		e.err = errOverflow
		return false
	}
	e.now = next
	e.err = e.ctx.Err()
	return e.err == nil
}

func (e *engine) instant() {
	// 1. The priority's clock.
	if e.priority.advance() && len(e.queue) > 0 {
		slices.SortFunc(e.queue, compareTasks)
		if e.nextEvent() < never {
			e.scheduler.notice(prioritiesChanged)
		}
	}
	// 2. Ends.
	for e.ending.next() <= e.now {
		e.finish(e.ending.takeNext())
	}
	// 3. Estimates that have run out.
	e.correctEstimates()
	// 4. Outages and limits that begin or end.
	if e.outages.advance(e.now) {
		e.scheduler.notice(capacityChanged)
	}
	// 5. Arrivals.
	for e.err == nil && e.arrivals.next() <= e.now {
		e.arrive()
	}
	// 6. Eligibility.
	for e.err == nil && e.delayed.next() <= e.now {
		e.enqueue(e.delayed.takeNext())
	}
	// 7. Each pass that is due.
	if e.aging != nil && e.err == nil {
		e.aging.rankForPass()
	}
	if e.err == nil {
		e.scheduler.run()
	}
	if e.options.Reasons {
		e.noteReasons()
	}
}

func (e *engine) reportProgress(least int) {
	if e.options.Progress != nil && e.done >= least {
		e.options.Progress(e.done)
		e.done = 0
	}
}
