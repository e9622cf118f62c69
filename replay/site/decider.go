package site

import (
	"context"
	"fmt"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// Decider is a whole scheduler of your own. It sees estimates, and never run times.
type Decider interface {
	// Decide is called once for each instant at which anything happens while a job is queued.
	// At a site it is called again if a rule has stopped one of its starts.
	Decide(ctx context.Context, instant Instant) (Decision, error)
}

// Instant is what a [Decider] is told.
type Instant struct {
	Now    job.Time
	Idle   int     // processors
	Events []Event // since the last call; in the order in which to apply them
}

// Event is something that has happened to a job. The job goes by its Request.Index, and
// Request.Requested is its present estimate.
type Event struct {
	Kind    EventKind
	Time    job.Time
	Request replay.Request
}

// EventKind says what has happened.
type EventKind string

// The kinds of event.
const (
	Queued    EventKind = "queued"    // the job may be started from now on
	Ended     EventKind = "ended"     // it has freed its processors
	Corrected EventKind = "corrected" // it has outlasted its estimate, and has a new one
	// Withdrawn says that a rule of the site stops the job: a limit, an outage or the lack of suitable
	// nodes. It does not run, even if the last decision named it, and may be Queued again.
	Withdrawn EventKind = "withdrawn"
)

// Decision is the answer of a [Decider].
type Decision struct {
	Start []int    // queued jobs that fit the idle processors together
	Wake  job.Time // if above 0, a later instant at which to decide even if nothing happens before it
}

// DecisionError reports an instant at which a [Decider] failed, or asked for the impossible.
type DecisionError struct {
	Instant Instant
	Err     error
}

func (e *DecisionError) Error() string {
	return fmt.Sprintf("at %.3f s, the scheduler %v", e.Instant.Now.Seconds(), e.Err)
}

func (e *DecisionError) Unwrap() error { return e.Err }

// maxIdleWakes bounds the decisions in a row that start nothing when only a start can change anything.
const maxIdleWakes = 10_000

// outside is the scheduler that asks a [Decider]. It is also the priority, to learn of the ends.
// The queue stays in arrival order.
type outside struct {
	fixedOrder
	due       job.Time
	events    []Event
	offered   map[int][]*task    // the tasks of each job that the decider has as queued, by arrival
	estimates map[*task]job.Time // of the running tasks, as the decider knows them
	told      int                // corrections
	idleWakes int
}

func (e *engine) useDecider() error {
	if p := e.options.Policy; p != nil {
		if !supports(*p) {
			return ErrUnsupportedPolicy
		}
		e.replay.Policy = *p
	}
	o := &outside{
		fixedOrder: fixedOrder{engine: e},
		due:        never,
		offered:    map[int][]*task{},
		estimates:  map[*task]job.Time{},
	}
	e.priority = o
	e.scheduler = outsidePasses{outside: o}
	return nil
}

// outsidePasses has the next of a scheduler, where outside has that of a priority.
type outsidePasses struct{ *outside }

func (o outsidePasses) next() job.Time { return o.due }

func (o *outside) notice(event)    { o.due = o.now }
func (o *outside) started(t *task) { o.estimates[t] = t.length }

func (o *outside) ended(t *task) {
	delete(o.estimates, t)
	o.tell(Ended, t)
}

func (o *outside) tell(kind EventKind, t *task) {
	o.events = append(o.events, Event{Kind: kind, Time: o.now, Request: o.seenUnder(&o.replay.Policy, t)})
}

func (o *outside) run() {
	for o.due <= o.now && o.err == nil {
		o.due = never
		o.offerQueue()
		if len(o.offered) == 0 {
			return
		}
		o.tellCorrections()

		instant := Instant{Now: o.now, Idle: o.machine.idleProcs, Events: o.events}
		o.events = nil
		decision, err := o.options.Decider.Decide(o.ctx, instant)
		if err == nil {
			err = o.carryOut(decision)
		}
		if err != nil {
			o.err = &DecisionError{Instant: instant, Err: err}
		}
	}
}

// offerQueue tells of the jobs that the site's rules newly let start, or newly stop. So a decider
// needs to count only processors.
func (o *outside) offerQueue() {
	for _, t := range o.queue {
		tasks, offered := o.offered[t.arrival]
		if !offered {
			tasks = t.allOfJob()
		}
		switch allowed := slices.ContainsFunc(tasks, o.isAllowed); {
		case allowed && !offered:
			o.offered[t.arrival] = tasks
			o.tell(Queued, t)
		case offered && !allowed:
			delete(o.offered, t.arrival)
			o.tell(Withdrawn, t)
		}
	}
}

func (t *task) allOfJob() []*task {
	if t.siblings != nil {
		return t.siblings
	}
	return []*task{t}
}

// isAllowed reports whether t could start now, or lacks nothing but idle processors.
func (o *outside) isAllowed(t *task) bool {
	if o.options.plainJobs {
		return true
	}
	return o.mayStart(t) && (int(t.procs) > o.machine.idleProcs || o.fitsNow(t, nil))
}

func (o *outside) tellCorrections() {
	if o.told == o.corrections {
		return
	}
	o.told = o.corrections
	for _, t := range o.running {
		if o.estimates[t] != t.length {
			o.estimates[t] = t.length
			o.tell(Corrected, t)
		}
	}
}

// carryOut starts the jobs. If one start makes the site's rules stop another, that job is withdrawn,
// and a further decision is due at once.
func (o *outside) carryOut(d Decision) error {
	idle := o.machine.idleProcs
	for _, number := range d.Start {
		tasks, offered := o.offered[number]
		if !offered {
			return fmt.Errorf("starts job %d, which is not queued", number)
		}
		procs := int(tasks[0].procs)
		if procs > idle {
			return fmt.Errorf("starts job %d, which needs %d processors where %d are idle", number, procs, idle)
		}

		delete(o.offered, number)
		if slices.ContainsFunc(tasks, func(t *task) bool { return o.mayStart(t) && o.startIfFits(t, nil) }) {
			idle -= procs
			continue
		}
		o.tell(Withdrawn, tasks[0])
		o.due = o.now
	}
	o.sweepQueue()
	return o.planWake(d)
}

func (o *outside) planWake(d Decision) error {
	if d.Wake > 0 && d.Wake <= o.now {
		return fmt.Errorf("asks to be woken at %.3f s, which is not later", d.Wake.Seconds())
	}
	if len(o.offered) == 0 {
		return nil
	}
	if d.Wake > 0 {
		o.due = min(o.due, d.Wake)
	}

	if o.nextEvent() < never {
		o.idleWakes = 0
		return nil
	}
	o.idleWakes++
	if o.due == never || o.idleWakes > maxIdleWakes {
		first := slices.IndexFunc(o.queue, func(t *task) bool { return o.offered[t.arrival] != nil })
		return fmt.Errorf("leaves job %d queued on an idle machine, with no job yet to come", o.queue[first].arrival)
	}
	return nil
}
