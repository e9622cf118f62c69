package replay

import "tracekit/job"

// replanning is the rule Replan where no job holds a promise. Only the jobs that
// start now matter then, so it builds as little of each plan as tells which they are:
//
//   - It stops as soon as no later job in the queue could start now.
//   - After some placements it sets a horizon, and places only the jobs that could
//     start before it. What the others take lies beyond the horizon, so the plan up
//     to there stays exact. A job that would reach across the horizon cannot be
//     placed for sure, and pulls it in to where that job would start. If this leaves
//     it open whether a job starts now, planning begins again with a later horizon.
type replanning struct {
	*engine
	draft
	hopeful bool // whether a job might start, were the draft extended

	// While the draft is extended:
	started   []*task
	candidate *task    // the first job, of those not yet placed, that still fits now
	crowded   bool     // whether it has lost its room
	furthest  job.Time // the latest start so far
	notNow    front    // shapes that are known not to fit now
	last      run
}

// run is a series of jobs of one shape that share a start. They are reserved together.
type run struct {
	shape
	start       job.Time
	count, room int   // room is how many fit there
	task        *task // the last of them
}

// firstBudget is the number of placements after which the first attempt sets its horizon.
const firstBudget = 3

func (r *replanning) released(*task) { r.discard() }

func (r *replanning) ended(t *task) {
	if r.holds() {
		r.draft.ended(t, r.now, r.idle+r.releases.before(t.started+t.length))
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
	if r.queue.add(t); r.holds() && r.queue.before(&t.position, &r.reached) {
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
		if r.discard(); !r.worthPlanning() {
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
		case r.queue.has(r.tooWide()):
			shadow, extra := r.releases.shadow(r.idle, head.procs)
			return r.queue.has(r.delaying(shadow, extra))
		default:
			return false
		}
	}
	return false
}

// extend goes on with the plan, and starts jobs. It reports false if the horizon
// proved too near.
func (r *replanning) extend(budget int) bool {
	r.started, r.last = r.started[:0], run{}
	var from *position
	if r.holds() {
		reached := r.reached
		from = &reached
	}
	if !r.findCandidate(from) {
		return true
	}
	sure := true
	r.queue.scan(from, &r.notBefore, func(t *task) bool {
		r.reached = t.position
		if t.shape == r.last.shape && t.release <= r.now && r.last.count < r.last.room && r.last.start > r.now {
			r.last.count, r.last.task = r.last.count+1, t
			if t != r.candidate {
				return true
			}
		} else if sure = r.place(t); !sure {
			return false
		}
		if r.last.count == r.last.room || t == r.candidate {
			r.flush()
		}
		if !r.keepCandidate(t) {
			return false
		}
		if len(r.placements) >= budget && r.horizon == never && r.furthest >= r.now+r.candidate.length {
			r.horizon = r.furthest
		}
		return true
	})
	r.flush()
	for _, t := range r.started {
		r.queue.remove(t)
	}
	return sure
}

// place gives t its earliest fit, and reports false if t may or may not start now.
func (r *replanning) place(t *task) bool {
	r.flush()
	from, long := t.release, len(r.profile) > 32
	if long {
		from = max(from, r.bounds.of(t.shape))
	}
	start, step := r.profile.search(t.shape, from, r.horizon, never)
	if long && t.release <= r.now {
		r.bounds.note(t.shape, start)
	}
	switch {
	case start >= r.horizon:
		r.note(t, 0, start)
		if t.release <= r.now {
			r.notBefore.add(t.shape)
		}
		return true
	case start+t.length > r.horizon:
		r.note(t, 0, start)
		r.horizon, r.last = start, run{}
		return start > r.now
	}
	r.furthest = max(r.furthest, start)
	least := r.reserve(t.shape, start, step)
	if start == r.now {
		r.start(t)
		t.after, r.started = r.serial, append(r.started, t)
	} else {
		r.note(t, 1, start)
	}
	if twin := t.shape == r.last.shape; t.release <= r.now {
		if r.last = (run{shape: t.shape, start: start}); twin && start > r.now {
			r.last.room = least / t.procs
		}
	}
	return true
}

// flush reserves the jobs of the last run that are not yet in the profile.
func (r *replanning) flush() {
	if l := &r.last; l.count > 0 {
		r.reserve(shape{l.count * l.procs, l.length}, l.start, r.profile.find(l.start))
		r.note(l.task, l.count, l.start)
	}
	r.last.count, r.last.room = 0, 0
}

// keepCandidate reports whether a job after t still fits now.
func (r *replanning) keepCandidate(t *task) bool {
	return r.candidate != t && !r.crowded || r.findCandidate(&r.candidate.position)
}

// findCandidate finds the first job after a position that fits now, and reports whether there is one.
func (r *replanning) findCandidate(after *position) bool {
	r.candidate, r.crowded = nil, false
	if r.idle > 0 {
		r.notNow = r.profile.appendMisfits(r.notNow[:0])
		r.queue.scan(after, &r.notNow, func(c *task) bool {
			if c.release <= r.now {
				r.candidate = c
			}
			return r.candidate == nil
		})
	}
	return r.candidate != nil
}

// reserve takes s from a start in a step, and returns the fewest processors left beside it.
func (r *replanning) reserve(s shape, start job.Time, step int) (least int) {
	least = r.profile.addAt(step, start, start+s.length, -s.procs)
	if c := r.candidate; c != nil && least < c.procs && start < r.now+c.length {
		r.crowded = r.crowded || start+s.length <= r.now+c.length || r.profile.least(start, r.now+c.length) < c.procs
	}
	return least
}
