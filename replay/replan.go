package replay

import "tracekit/job"

// replanning is the rule Replan where no job holds a promise. Only the jobs that
// start now matter then, so it drafts as little of each plan as tells which they are:
//
//   - It stops as soon as no later job in the queue could start now.
//   - After some placements it sets the draft's horizon. A job that would reach across
//     that cannot be placed for sure, and pulls it in to where that job would start. If
//     this leaves it open whether a job starts now, it begins again with a later horizon.
type replanning struct {
	*engine
	draft
	hopeful  bool     // whether a job might start, were the draft extended
	furthest job.Time // the latest start in the draft

	// While the draft is extended:
	started   []*task
	candidate *task // the first job, of those not yet placed, that fitted now
	crowded   bool  // whether it has since lost its room
	notNow    front
	last      run
	series    series
}

// firstBudget is the number of placements after which the first attempt sets its horizon.
const firstBudget = 6

func (r *replanning) released(*task) { r.discard() }

func (r *replanning) ended(t *task) {
	if r.holds() {
		r.giveBack(t, r.now, r.idle+r.releases.before(t.started+t.length))
	}
	t.after, r.hopeful = 0, true
}

func (r *replanning) prepare() {
	if r.drifting || r.horizon <= r.now {
		r.discard()
	}
	if r.holds() {
		r.profile.advance(r.now)
	}
}

func (r *replanning) admit(t *task) bool {
	if r.startable(t) && r.queue.before(&t.position, &r.queue.next(nil).position) {
		r.discard()
		r.start(t)
		return true
	}
	r.queue.add(t)
	if r.holds() && r.queue.before(&t.position, &r.reached) {
		n := len(r.placements)
		for ; n > 0 && r.queue.before(&t.position, &r.placements[n-1].position); n-- {
			r.hopeful = true
		}
		r.keep(n)
	}
	r.hopeful = r.hopeful || r.holds() && r.profile.fitsNow(t.shape)
	return true
}

func (r *replanning) decide() job.Time {
	sure := r.holds() && (!r.hopeful || r.extend(firstBudget))
	for budget := firstBudget; !sure; budget *= 4 {
		r.discard()
		if !r.worthPlanning() {
			break
		}
		r.reset(r.now, r.idle, r.releases)
		r.furthest = r.now
		sure = r.extend(budget)
	}
	r.hopeful = false
	return never
}

// worthPlanning starts the jobs at the head of the queue that fit, which needs no
// plan, and reports whether a later one might start too.
func (r *replanning) worthPlanning() bool {
	for r.idle > 0 && r.queue.size > 0 {
		switch head := r.queue.next(nil); {
		case head.release > r.now:
			return r.queue.has(r.tooWide())
		case head.procs <= r.idle:
			r.queue.remove(head)
			r.start(head)
		default:
			return r.queue.has(r.tooWide()) && r.queue.has(r.delaying(r.releases.shadow(r.idle, head.procs)))
		}
	}
	return false
}

// extend goes on with the draft, and starts jobs. It reports false if the horizon
// proved too near.
func (r *replanning) extend(budget int) (sure bool) {
	var from *position
	if reached := r.reached; r.holds() {
		from = &reached
	}
	if !r.findCandidate(from) {
		return true
	}
	r.started, r.last = r.started[:0], run{}
	r.queue.scan(from, &r.notBefore, func(t *task) bool {
		r.reached = t.position
		if !r.join(t) {
			sure = r.place(t)
			if !sure {
				return false
			}
		}
		if (t == r.candidate || r.crowded) && !r.findCandidate(&r.candidate.position) {
			return false
		}
		if r.horizon == never && len(r.placements) >= budget && r.furthest >= r.now+r.candidate.length {
			r.horizon = r.furthest
		}
		return true
	})
	for _, t := range r.started {
		r.queue.remove(t)
	}
	return sure
}

// findCandidate finds the first job after a position that fits now, and reports whether there is one.
func (r *replanning) findCandidate(after *position) bool {
	r.candidate, r.crowded = nil, false
	if r.idle == 0 {
		return false
	}
	r.notNow = r.profile.appendMisfits(r.notNow[:0])
	r.queue.scan(after, &r.notNow, func(t *task) bool {
		if t.release <= r.now {
			r.candidate = t
		}
		return r.candidate == nil
	})
	return r.candidate != nil
}

// place gives t its earliest fit, and reports false if t may or may not start now.
func (r *replanning) place(t *task) bool {
	r.flush()
	start, step := r.now, 0
	if t != r.candidate || r.crowded {
		start, step = r.earliest(t)
	}
	twins := 0
	if t.shape == r.last.shape {
		twins = r.last.placed
	}
	r.last = run{}
	switch {
	case start >= r.horizon:
		r.note(t, 0, start)
		if t.release <= r.now {
			r.notBefore.add(t.shape)
		}
	case start+t.length > r.horizon:
		r.note(t, 0, start)
		r.horizon = start
		return start > r.now
	case start == r.now:
		r.reserve(t.shape, start, step)
		r.start(t)
		t.after, r.started = r.serial, append(r.started, t)
	default:
		block := r.note(t, 1, start)
		if free := r.reserve(t.shape, start, step); t.release <= r.now {
			r.last = run{shape: t.shape, placed: twins + 1, start: start, block: block, free: free}
		}
		r.furthest = max(r.furthest, start)
	}
	return true
}

// reserve takes s from a start in a step, and returns the fewest processors left beside it.
func (r *replanning) reserve(s shape, start job.Time, step int) (free int) {
	free = r.profile.addAt(step, start, start+s.length, -s.procs)
	if r.mayCrowd(start, free) {
		end := r.now + r.candidate.length
		r.crowded = r.crowded || start+s.length <= end || r.profile.least(start, end) < r.candidate.procs
	}
	return free
}

// mayCrowd reports whether a reservation that leaves so many processors free may take the candidate's room.
func (r *replanning) mayCrowd(start job.Time, free int) bool {
	return free < r.candidate.procs && start < r.now+r.candidate.length
}
