package site

import (
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// This file follows a job from its arrival to its end.

func (e *engine) arrive() {
	r := e.requestOf(e.arrivals.take())
	arrival := e.arrived
	e.arrived++
	if r.Source.MaxWait != job.Unknown {
		e.err = ErrUnsupportedPolicy
		return
	}
	tasks, denial := e.admit(&r)
	if tasks == nil {
		result := &e.replay.Results[r.index]
		result.Outcome = replay.Denied
		result.Denial = denial
		e.done++
		e.announce(r.index, starts, ends, fails)
		e.arrivals.left(r.index, e.now)
		return
	}

	asked := max(r.details.Begin, 0)
	if request, _ := e.replay.Policy.Request(e.workload, r.index); request.MinDelay > asked {
		asked = request.MinDelay
	}
	held := max(e.copiedHold(&r), asked)
	e.replay.Copied += (held - asked).Seconds()
	for _, t := range tasks {
		t.arrival = arrival
		t.eligible = t.submit + held
		e.longest = max(e.longest, t.requested)
	}
	e.predict(tasks)
	e.beginWaitRecord(tasks)

	switch d := e.dependencies.dependents[r.index]; {
	case d == nil:
		e.delay(tasks, e.now)
	case d.clauses > 0:
		d.tasks = tasks
	default:
		e.delay(tasks, d.readyAt)
	}
}

// copiedHold returns how long after its submit the job is held by a time from the log.
func (e *engine) copiedHold(r *request) job.Time {
	var held job.Time
	if e.holds != nil {
		held = e.holds[r.index]
	}
	d := r.details
	explained := d.Dependency != job.Unknown || d.Begin != job.Unknown || d.ArrayLimit > 0
	if e.site.Holds == EligibleHolds && !explained {
		held = max(held, d.Eligible)
	}
	return held
}

// delay makes tasks eligible at ready, or at the end of their hold if that is later.
func (e *engine) delay(tasks []*task, ready job.Time) {
	tasks[0].waiting.noteDependency(tasks[0], ready)
	for _, t := range tasks {
		t.eligible = max(t.eligible, ready)
		e.delayed.add(t.eligible, t.arrival, t)
	}
}

func (e *engine) enqueue(t *task) {
	e.priority.enqueued(t)
	place, _ := slices.BinarySearchFunc(e.queue, t, compareTasks)
	e.queue = slices.Insert(e.queue, place, t)

	switch {
	case t.submit < e.now:
		e.scheduler.notice(becameEligible)
	case t.interactive:
		e.scheduler.notice(submittedInteractively)
	default:
		e.scheduler.notice(submitted)
	}
}

// hasStarted reports whether t, or another task of its job, has started.
func (e *engine) hasStarted(t *task) bool {
	return t.allocation != nil || t.siblings != nil && e.replay.Results[t.index].Ran()
}

// resultOf returns what becomes of a job that starts.
func resultOf(j replay.Job, submit, start job.Time) replay.Result {
	result := replay.Result{Start: start, End: start + j.Run, Wait: start - submit}
	if j.Source.Run > j.Run {
		result.Outcome = replay.Killed
	}
	return result
}

// start runs t. It stays in the queue until sweepQueue, so that a pass can go on through it.
func (e *engine) start(t *task, a allocation) {
	j := e.workload.Job(t.index)
	result := resultOf(j, t.submit, e.now)
	overrun := j.Source.Run - j.Run
	e.replay.Results[t.index] = result
	release := result.End + min(overrun, e.site.Scheduler.Grace) + e.site.Scheduler.Cleanup

	t.allocation = a
	t.start = e.now
	e.machine.take(a)
	t.useQuotas(1)
	place, _ := slices.BinarySearchFunc(e.running, t, comparePlannedEnds)
	e.running = slices.Insert(e.running, place, t)
	e.ending.add(release, t.arrival, t)
	e.anyStarted = true

	held := a.totals()
	e.replay.GPUSeconds += held.gpus * j.Run.Seconds()
	e.replay.MemorySeconds += held.memory * j.Run.Seconds()
	if e.options.Check {
		e.records = append(e.records, record{task: new(*t), release: release}) // a copy: its length may change
	}
	e.priority.started(t)
	e.endWaitRecord(t)
	e.announce(t.index, starts)
}

// sweepQueue drops the tasks of the jobs that have started.
func (e *engine) sweepQueue() {
	if e.anyStarted {
		e.queue = slices.DeleteFunc(e.queue, e.hasStarted)
		e.anyStarted = false
	}
}

func (e *engine) finish(t *task) {
	e.machine.release(t.allocation)
	t.useQuotas(-1)
	place, _ := slices.BinarySearchFunc(e.running, t, comparePlannedEnds)
	e.running = slices.Delete(e.running, place, place+1)
	e.done++

	e.priority.ended(t)
	e.learnFrom(t)
	e.arrivals.left(t.index, e.now)
	e.announce(t.index, ends, outcomeOf(e.workload.Job(t.index)))
	if e.now < t.plannedEnd() {
		e.scheduler.notice(jobEndedEarly)
	} else {
		e.scheduler.notice(jobEnded)
	}
}

// expectedEnd is when a scheduler expects a running task to free its nodes. One that is past
// its requested time is expected to at any moment.
func (e *engine) expectedEnd(t *task) job.Time { return max(t.plannedEnd(), e.now+job.Millisecond) }

// explainNeverStarted says why each job is left that still waits when nothing more can happen.
func (e *engine) explainNeverStarted() {
	for i := range e.replay.Results {
		if result := &e.replay.Results[i]; result.Outcome == replay.NeverStarted {
			result.Denial = replay.UnmetDependency
			e.done++
		}
	}
	for _, t := range e.queue {
		result := &e.replay.Results[t.index]
		result.Denial = replay.NoNode
		if t.limitReached(e.now) != nil {
			result.Denial = replay.OverLimit
		}
	}
}
