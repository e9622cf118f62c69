package site

import "tracekit/job"

// Reason is why a job waits. Each moment of its wait has the first reason that applies.
type Reason uint8

// The reasons.
const (
	NoWait     Reason = iota
	Held              // by a hold, or until the start that its user asked for
	Dependency        // on another job, or by the throttle of its array
	InOutage          // its nodes are out, or are being drained for that
	AtLimit
	NoRoom // too few processors, GPUs or memory are free on its nodes
	Behind // it would fit, but other jobs go first, or the next pass has not come
	reasons
)

// String returns a name such as "no-room".
func (r Reason) String() string {
	names := [...]string{"none", "held", "dependency", "outage", "limit", "no-room", "behind"}
	if r >= reasons {
		return "unknown"
	}
	return names[r]
}

// waitRecord sums the wait of one job by reason. A nil one records nothing.
type waitRecord struct {
	waited [reasons]job.Time
	reason Reason
	since  job.Time
	noted  job.Time // the last instant at which one of its tasks was looked at
}

func (e *engine) beginWaitRecord(tasks []*task) {
	if !e.options.Reasons {
		return
	}
	w := &waitRecord{noted: job.Unknown}
	for _, t := range tasks {
		t.waiting = w
	}
}

// noteDependency covers the time before t is eligible: first its hold, then what is left
// until its dependencies are met at ready.
func (w *waitRecord) noteDependency(t *task, ready job.Time) {
	if w == nil {
		return
	}
	w.waited[Held] = t.eligible - t.submit
	w.waited[Dependency] = max(ready-t.eligible, 0)
	w.reason = Behind
	w.since = max(t.eligible, ready)
}

func (w *waitRecord) change(reason Reason, now job.Time) {
	w.waited[w.reason] += now - w.since
	w.reason = reason
	w.since = now
}

// noteReasons finds why each job of the queue waits from now to the next instant. A job in
// several partitions goes by its first task.
func (e *engine) noteReasons() {
	for _, t := range e.queue {
		reason := e.reasonOf(t)
		if t.siblings == nil && reason == t.reason || t.waiting.noted == e.now {
			continue
		}
		t.reason = reason
		t.waiting.noted = e.now
		t.waiting.change(reason, e.now)
	}
}

func (e *engine) reasonOf(t *task) Reason {
	reached := t.limitReached(e.now)
	if reached != nil && reached.isDependency {
		return Dependency
	}
	if t.isShutOut(e.now) || !e.couldFitBesideOutages(t) {
		return InOutage
	}
	switch {
	case reached != nil:
		return AtLimit
	case !e.fitsNow(t, nil):
		return NoRoom
	}
	return Behind
}

func (e *engine) endWaitRecord(t *task) {
	w := t.waiting
	if w == nil {
		return
	}
	w.change(NoWait, e.now)
	longest := NoWait
	for reason, waited := range w.waited {
		if waited > 0 {
			e.replay.Waited[Reason(reason)] += waited.Seconds()
		}
		if waited > w.waited[longest] {
			longest = Reason(reason)
		}
	}
	e.replay.Reasons[t.index] = longest
}
