package replay

import (
	"slices"

	"tracekit/job"
)

// preemption is absolute priority: at each decision the processors go, in order, to
// each unfinished job that fits. A [guard] sees to it that promises hold.
type preemption struct {
	*engine
	cost   job.Time
	active []*task // the running tasks; in order once sorted is set
	sorted bool
	guard  guard

	// The outcome of choose. Those not named go on as they are.
	starting, stopping []*task
}

func newPreemption(e *engine) *preemption {
	r := &preemption{engine: e, cost: e.schedule.Policy.RestartCost}
	r.guard.preemption = r
	return r
}

func (r *preemption) ended(t *task) {
	r.active = without(r.active, t)
	if t.promised() {
		r.guard.forget(t)
	}
}

func without(tasks []*task, t *task) []*task {
	i := slices.Index(tasks, t)
	return append(tasks[:i], tasks[i+1:]...)
}

func (r *preemption) prepare() {
	r.sorted = false
	r.guard.prepare()
}

func (r *preemption) released(t *task) { r.queue.add(t) }

func (r *preemption) admit(t *task) bool {
	r.guard.current = false
	if t.release <= r.now {
		r.queue.add(t)
	}
	admitted := !t.promised() || r.guard.admit(t)
	if !admitted && t.release <= r.now {
		r.queue.remove(t)
	}
	return admitted
}

func (r *preemption) decide() job.Time {
	r.guard.choose()
	for _, t := range r.stopping {
		r.interrupt(t)
	}
	for _, t := range r.starting {
		r.queue.remove(t)
		r.start(t)
		r.active = append(r.active, t)
	}
	return r.guard.due()
}

// remaining returns what is left of the request of a running task.
func (r *preemption) remaining(t *task) job.Time { return t.started + t.length - r.now }

// resumed returns a running task's shape as it would be after an interruption now.
// A restart that is itself cut short has to be done again, but only once.
func (r *preemption) resumed(t *task) shape {
	unfinished := max(0, t.started+t.restart-r.now)
	return shape{procs: t.procs, length: r.remaining(t) - unfinished + r.cost}
}

func (r *preemption) interrupt(t *task) {
	r.schedule.Results[t.rank.index].Preemptions++
	t.interrupted = true
	next, ran := r.resumed(t), r.now-t.started
	r.stop(t)
	r.active = without(r.active, t)
	t.work = t.work + next.length - t.length
	t.shape = next
	t.restart = r.cost
	if t.promised() {
		t.deadline += ran
	}
	r.rerank(t, t.length, t.request.Served)
	r.queue.add(t)
}

func (r *preemption) rerank(t *task, remaining, served job.Time) {
	if b, ok := t.order.(*builtin); !ok || !b.steady {
		request := t.request
		request.Requested, request.Served = remaining, served
		r.setRank(t, &request)
	}
}

// sortActive brings the running tasks into the order that holds now. Little has
// changed since the last time, so insertion does best.
func (r *preemption) sortActive() {
	if r.sorted {
		return
	}
	r.sorted = true
	disorder := 0
	for i, t := range r.active {
		r.rerank(t, r.remaining(t), t.request.Served+r.now-t.started)
		for ; i > 0 && disorder < 16*len(r.active) && r.queue.before(&t.position, &r.active[i-1].position); i-- {
			r.active[i], r.active[i-1] = r.active[i-1], t
			disorder++
		}
	}
	if disorder == 16*len(r.active) {
		slices.SortFunc(r.active, func(a, b *task) int {
			if r.queue.before(&a.position, &b.position) {
				return -1
			}
			return 1
		})
	}
}

// choose sets starting and stopping. The pinned tasks get processors first, and the
// others in order. If allow is not nil, it may keep one of those from running.
func (r *preemption) choose(pinned []*task, allow func(*task) bool) {
	r.starting, r.stopping = r.starting[:0], r.stopping[:0]
	if r.queue.size == 0 && allow == nil {
		return
	}
	r.sortActive()
	left := r.schedule.Workload.procs
	for _, t := range pinned {
		left, t.pinned = left-t.procs, true
		if !t.running {
			r.starting = append(r.starting, t)
		}
	}
	active := r.active
	// serve goes through the running tasks that come before next, or all that remain.
	serve := func(next *task) {
		for ; len(active) > 0 && (next == nil || r.queue.before(&active[0].position, &next.position)); active = active[1:] {
			switch t := active[0]; {
			case t.pinned:
			case t.procs <= left && (allow == nil || allow(t)):
				left -= t.procs
			default:
				r.stopping = append(r.stopping, t)
			}
		}
	}
	r.queue.scan(nil, r.barred.widerThan(left), func(t *task) bool {
		serve(t)
		if !t.pinned && t.procs <= left && (allow == nil || allow(t)) {
			left -= t.procs
			r.starting = append(r.starting, t)
		}
		r.barred.widerThan(left)
		return left > 0
	})
	if len(r.starting) > 0 || allow != nil {
		serve(nil)
	}
	for _, t := range pinned {
		t.pinned = false
	}
}
