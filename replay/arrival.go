package replay

import (
	"fmt"
	"math"

	"tracekit/job"
)

// prefetch sets nextArrival, and reads the next batch of jobs if the last is used up. The
// log's rows come from memory several times as fast when they are read one after another.
//
// It only copies. The caller's Match and Key must not see a job before it arrives.
func (e *engine) prefetch() {
	if len(e.upcoming) == 0 {
		unread := e.schedule.Workload.Len() - e.prefetched
		e.upcoming = e.batch[:min(len(e.batch), unread)]
		for i := range e.upcoming {
			e.upcoming[i] = e.newTask(e.prefetched + i)
		}
		e.prefetched += len(e.upcoming)
	}

	e.nextArrival = never
	if len(e.upcoming) > 0 {
		e.nextArrival = e.upcoming[0].request.Submit
	}
}

// newTask returns the task of job i, with all that the log itself says about it.
func (e *engine) newTask(i int) *task {
	var t *task
	if last := len(e.spare) - 1; last >= 0 {
		t = e.spare[last]
		e.spare = e.spare[:last]
	} else {
		t = new(task)
	}

	w := e.schedule.Workload
	w.readRequest(&t.request, i, e.schedule.Policy.Seed)
	t.shape = shape{procs: t.request.Procs, length: t.request.Requested}
	t.restart = 0
	t.interrupted = false

	source := w.jobs.At(i)
	t.work = runOf(source)
	if source.Run > t.work {
		e.schedule.Results[i].Outcome = Killed
	}
	return t
}

// arrive takes the next job, which is submitted now, and denies, starts or queues it.
func (e *engine) arrive() {
	t := e.upcoming[0]
	e.upcoming = e.upcoming[1:]
	e.prefetch()
	e.classify(t)

	switch {
	case t.promised() && !e.keepsPromises:
		e.err = ErrCannotPromise
	case t.procs > e.schedule.Workload.procs:
		e.deny(t, TooWide)
	case t.eligible > t.deadline:
		e.deny(t, EmptyWindow)
	case !e.keepsPromises && e.queue.size == 0 && e.canStartOnArrival(t):
		e.start(t) // only the rules that keep promises have to hear of every job
	case !e.rule.admit(t):
		e.deny(t, TooLate)
	case t.eligible > e.now:
		e.delayed.add(t.eligible, t)
	}
}

// classify gives an arrival what the policy decides: its stream, start window and rank.
func (e *engine) classify(t *task) {
	r := &t.request
	index := e.schedule.Policy.applyStreams(r)
	s := &e.streams[index]

	t.eligible = r.Submit + r.MinDelay
	t.deadline = never
	if r.MaxWait != job.Unknown {
		t.deadline = r.Submit + r.MaxWait
	}

	t.subqueue = s.subqueue
	if s.shares != nil {
		user := s.shares.AccountOf(r.Group, r.User)
		if s.byUser[user] == nil {
			s.byUser[user] = &subqueue{stream: index, account: user}
		}
		t.subqueue = s.byUser[user]
	}

	t.order = s.order
	e.setRank(t, r)
}

// setRank asks the task's order for the key of r. The task must not be in the queue.
func (e *engine) setRank(t *task, r *Request) {
	key := t.order.Key(*r)
	if math.IsNaN(key) {
		e.err = badKeyError(r.Index)
	}

	t.rank = rank{key: sortableBits(key), index: r.Index}
	if b, ok := t.order.(*builtinOrder); ok && b.tieBreak != nil {
		t.rank.tieBreak = sortableBits(b.tieBreak(*r))
	}
}

func badKeyError(index int) error {
	return fmt.Errorf("the order gives job %d a key that is NaN, or it wraps FairShare, which has no key; "+
		"use FairShare itself as the order, and streams to put some jobs first", index)
}

// canStartOnArrival reports whether t is the last arrival of its instant, and fits now.
func (e *engine) canStartOnArrival(t *task) bool {
	return e.nextArrival > e.now && t.eligible == e.now && t.procs <= e.idle
}

func (e *engine) deny(t *task, reason Denial) {
	e.schedule.Results[t.rank.index] = Result{
		Start:   job.Unknown,
		End:     job.Unknown,
		Wait:    job.Unknown,
		Outcome: Denied,
		Denial:  reason,
	}
	e.retire(t)
}
