package replay

import (
	"fmt"
	"math"

	"tracekit/job"
)

// lookAhead finds the next arrival. It makes tasks in batches, since the log's rows
// come from memory several times as fast when they are read one after another.
func (e *engine) lookAhead() {
	if len(e.coming) == 0 {
		e.coming = e.batch[:min(len(e.batch), e.schedule.Workload.Len()-e.made)]
		for i := range e.coming {
			e.coming[i] = e.newTask(e.made + i)
		}
		e.made += len(e.coming)
	}
	e.arrival = never
	if len(e.coming) > 0 {
		e.arrival = e.coming[0].request.Submit
	}
}

func (e *engine) arrive() {
	w, t := e.schedule.Workload, e.coming[0]
	e.coming = e.coming[1:]
	e.lookAhead()
	var denial Denial
	switch {
	case t.procs > w.procs:
		denial = TooWide
	case t.release > t.deadline:
		denial = EmptyWindow
	case e.simple && e.queue.size == 0 && e.startable(t):
		e.start(t)
		return
	case !e.rule.admit(t):
		denial = TooLate
	default:
		if t.release > e.now {
			e.delayed.add(t.release, t)
		}
		return
	}
	e.schedule.Results[t.rank.index] = Result{
		Start:   job.Unknown,
		End:     job.Unknown,
		Wait:    job.Unknown,
		Outcome: Denied,
		Denial:  denial,
	}
	e.retire(t)
}

// startable reports whether an arrival is the last of its instant, and fits now.
func (e *engine) startable(t *task) bool {
	return e.arrival > e.now && t.release == e.now && t.procs <= e.idle
}

func (e *engine) newTask(i int) *task {
	var t *task
	if n := len(e.spare) - 1; n >= 0 {
		t, e.spare = e.spare[n], e.spare[:n]
	} else {
		t = new(task)
	}
	r, w := &t.request, e.schedule.Workload
	index := e.schedule.Policy.fill(r, w, i)
	s := &e.streams[index]
	source := w.jobs.At(i)
	t.shape = shape{procs: r.Procs, length: r.Requested}
	t.work = runOf(source)
	t.restart = 0
	t.interrupted = false
	if source.Run > t.work {
		e.schedule.Results[i].Outcome = Killed
	}
	t.order = s.order
	t.lane = s.lane
	t.release = r.Submit + r.MinDelay
	t.deadline = never
	if r.MaxWait != job.Unknown {
		t.deadline = r.Submit + r.MaxWait
	}
	if s.ledger != nil {
		a := s.ledger.accountOf(r)
		if s.lanes[a] == nil {
			s.lanes[a] = &lane{stream: index, account: a}
		}
		t.lane = s.lanes[a]
	}
	e.setRank(t, r)
	return t
}

func (e *engine) setRank(t *task, r *Request) {
	key := t.order.Key(*r)
	if math.IsNaN(key) {
		e.err = fmt.Errorf("the order gives job %d a key that is NaN", r.Index)
	}
	t.rank = rank{key: ordinal(key), index: r.Index}
	if b, ok := t.order.(*builtin); ok && b.second != nil {
		t.rank.second = ordinal(b.second(*r))
	}
}
