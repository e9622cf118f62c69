package replay

import (
	"slices"

	"tracekit/job"
)

// preemption is absolute priority: at each decision the processors go, in order, to each
// unfinished job that fits, whether it runs or waits. A running job that gets none is interrupted.
//
// On 4 processors, with the order A (3, waiting), B (2, running), C (1, running): A starts,
// B is interrupted, and C goes on. A decision costs a pass over the running jobs, and about
// O(log n) in the queue's length for each job that starts.
type preemption struct {
	*engine
	cost     job.Time // of a restart
	active   []*task  // the running tasks
	sorted   bool     // whether they are in the order that holds now
	promises promiseKeeper

	// The outcome of choose. All other tasks go on as they are.
	starting, stopping []*task
}

func newPreemption(e *engine) *preemption {
	r := &preemption{engine: e, cost: e.schedule.Policy.RestartCost}
	r.promises.preemption = r
	return r
}

func (r *preemption) ended(t *task) {
	r.active = without(r.active, t)
	if t.promised() {
		r.promises.removeHolder(t)
	}
}

// without removes t, which must be there, and keeps the order of the others.
func without(tasks []*task, t *task) []*task {
	i := slices.Index(tasks, t)
	return append(tasks[:i], tasks[i+1:]...)
}

func (r *preemption) prepare() {
	r.sorted = false
	r.promises.prepare()
}

func (r *preemption) becameEligible(t *task) { r.queue.add(t) }

func (r *preemption) admit(t *task) bool {
	r.promises.upToDate = false
	if t.eligible <= r.now {
		r.queue.add(t)
	}

	admitted := !t.promised() || r.promises.admit(t)
	if !admitted && t.eligible <= r.now {
		r.queue.remove(t)
	}
	return admitted
}

func (r *preemption) decide() job.Time {
	r.promises.choose()

	for _, t := range r.stopping {
		r.interrupt(t)
	}
	for _, t := range r.starting {
		r.queue.remove(t)
		r.start(t)
		r.active = append(r.active, t)
	}
	return r.promises.nextSlot()
}

// remaining returns what is left of the request of a running task.
func (r *preemption) remaining(t *task) job.Time { return t.requestedEnd() - r.now }

// resumed returns a running task's shape as it would be after an interruption now.
// A restart that is itself cut short has to be done again, but only once.
func (r *preemption) resumed(t *task) shape {
	unfinished := max(0, t.started+t.restart-r.now)
	return shape{procs: t.procs, length: r.remaining(t) - unfinished + r.cost}
}

// interrupt stops a running task, and puts what remains of it back in the queue.
func (r *preemption) interrupt(t *task) {
	rest := r.resumed(t)
	ran := r.now - t.started

	r.schedule.Results[t.rank.index].Preemptions++
	t.interrupted = true
	r.stop(t)
	r.active = without(r.active, t)

	t.work += rest.length - t.length
	t.shape = rest
	t.restart = r.cost
	if t.promised() {
		t.deadline += ran // the time that it ran was no wait
	}

	r.rerank(t, t.length, t.request.Served)
	r.queue.add(t)
}

// rerank gives t the rank that it has after it has run for a while.
func (r *preemption) rerank(t *task, remaining, served job.Time) {
	if b, ok := t.order.(*builtinOrder); ok && b.constantKey {
		return
	}

	request := t.request
	request.Requested = remaining
	request.Served = served
	r.setRank(t, &request)
}

// sortActive brings the running tasks into the order that holds now. Usually little has changed,
// so it sorts by insertion. If that takes too many swaps, it ends with a general sort.
func (r *preemption) sortActive() {
	if r.sorted {
		return
	}
	r.sorted = true

	swapsLeft := 16 * len(r.active)
	for i, t := range r.active {
		r.rerank(t, r.remaining(t), t.request.Served+r.now-t.started)
		for ; i > 0 && swapsLeft > 0 && r.queue.before(&t.position, &r.active[i-1].position); i-- {
			r.active[i], r.active[i-1] = r.active[i-1], t
			swapsLeft--
		}
	}

	if swapsLeft == 0 {
		slices.SortFunc(r.active, func(a, b *task) int {
			if r.queue.before(&a.position, &b.position) {
				return -1
			}
			return 1
		})
	}
}

// choose sets starting and stopping, by a merge of the queue and the running tasks. The pinned
// tasks get processors first, and the others in order. If allow is not nil, it is asked about
// each of the others that fits, and may keep it from running.
func (r *preemption) choose(pinned []*task, allow func(*task) bool) {
	r.starting = r.starting[:0]
	r.stopping = r.stopping[:0]
	if r.queue.size == 0 && allow == nil {
		return
	}
	r.sortActive()

	left := r.schedule.Workload.procs
	for _, t := range pinned {
		t.pinned = true
		left -= t.procs
		if !t.running {
			r.starting = append(r.starting, t)
		}
	}

	// serveActive goes through the running tasks that come before next, or all if that is nil.
	active := r.active
	serveActive := func(next *task) {
		for ; len(active) > 0; active = active[1:] {
			t := active[0]
			switch {
			case next != nil && !r.queue.before(&t.position, &next.position):
				return
			case t.pinned:
			case t.procs <= left && (allow == nil || allow(t)):
				left -= t.procs
			default:
				r.stopping = append(r.stopping, t)
			}
		}
	}

	r.queue.scan(nil, r.excluded.setWiderThan(left), func(t *task) bool {
		serveActive(t)
		if !t.pinned && t.procs <= left && (allow == nil || allow(t)) {
			left -= t.procs
			r.starting = append(r.starting, t)
		}
		r.excluded.setWiderThan(left)
		return left > 0
	})
	if len(r.starting) > 0 || allow != nil { // or else all running tasks still fit
		serveActive(nil)
	}

	for _, t := range pinned {
		t.pinned = false
	}
}
