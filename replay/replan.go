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
	profile profile
	started []*task

	// The last plan is no tighter than the whole one would be. While only jobs
	// arrive that go to the back of the queue, it can show that they cannot start.
	settled bool
	hopeful bool // whether such an arrival may be able to

	// The state of one attempt.
	candidate *task // the first job, of those not yet placed, that still fits now
	horizon   job.Time
	furthest  job.Time // the latest start so far
	placed    int
	notNow    front // shapes that are known not to fit now
	notBefore front // shapes that are known not to start before the horizon
	last      run
}

// run is a series of jobs of one shape that share a start. They are reserved together.
type run struct {
	shape
	start       job.Time
	count, room int // room is how many fit there
}

// firstBudget is the number of placements after which the first attempt sets its horizon.
const firstBudget = 12

func (r *replanning) ended(*task)    { r.settled = false }
func (r *replanning) released(*task) { r.settled = false }

func (r *replanning) prepare() {
	if r.settled = r.settled && !r.drifting; r.settled {
		r.profile.advance(r.now)
	}
}

func (r *replanning) admit(t *task) bool {
	r.queue.add(t)
	r.settled = r.settled && r.queue.next(t) == nil
	r.hopeful = r.hopeful || r.settled && r.profile.fitsNow(t.shape)
	return true
}

func (r *replanning) decide() job.Time {
	if r.settled && !r.hopeful {
		return never
	}
	r.settled, r.hopeful = false, false
	for budget := firstBudget; r.worthPlanning(); budget *= 4 {
		r.started = r.started[:0]
		r.settled = r.attempt(budget)
		for _, t := range r.started {
			r.queue.remove(t)
		}
		if r.settled {
			break
		}
	}
	return never
}

// worthPlanning starts the jobs at the head of the queue that fit, which needs no
// plan, and reports whether a later one might start too.
func (r *replanning) worthPlanning() bool {
	for r.idle > 0 && r.queue.size > 0 {
		switch head := r.queue.next(nil); {
		case head.release > r.now:
			return r.queue.has(r.fitsIdle)
		case head.procs <= r.idle:
			r.queue.remove(head)
			r.start(head)
		case r.queue.has(r.fitsIdle):
			shadow, extra := r.releases.shadow(r.idle, head.procs)
			return r.queue.has(func(s shape) bool { return s.procs <= r.idle && (r.now+s.length <= shadow || s.procs <= extra) })
		default:
			return false
		}
	}
	return false
}

// attempt plans, and starts jobs. It reports false if its horizon proved too near.
func (r *replanning) attempt(budget int) bool {
	r.profile.reset(r.now, r.idle, r.releases)
	r.horizon, r.furthest, r.placed, r.last = never, r.now, 0, run{}
	r.notNow, r.notBefore, r.candidate = r.notNow[:0], r.notBefore[:0], nil
	sure := true
	r.queue.scan(nil, r.mayStartBeforeHorizon, func(t *task) bool {
		if t.shape == r.last.shape && t.release <= r.now && r.last.count < r.last.room && r.last.start > r.now {
			r.last.count++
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
		if r.placed >= budget && r.horizon == never && r.furthest >= r.now+r.candidate.length {
			r.horizon = r.furthest
		}
		return true
	})
	return sure
}

// place gives t its earliest fit, and reports false if t may or may not start now.
func (r *replanning) place(t *task) bool {
	r.flush()
	from := t.release
	if r.last.covers(t.shape) {
		from = max(from, r.last.start) // it cannot start before a smaller job did
	}
	start := r.profile.earliest(t.shape, from, r.horizon)
	switch {
	case start == r.horizon:
		if t.release <= r.now {
			r.notBefore.add(t.shape)
		}
		return true
	case start+t.length > r.horizon:
		r.horizon, r.last = start, run{}
		return start > r.now
	}
	r.placed++
	r.furthest = max(r.furthest, start)
	r.profile.reserve(t.shape, start)
	if start == r.now {
		r.start(t)
		r.started = append(r.started, t)
	}
	if twin := t.shape == r.last.shape; t.release <= r.now {
		if r.last = (run{shape: t.shape, start: start}); twin && start > r.now {
			r.last.room = r.profile.least(start, start+t.length) / t.procs
		}
	}
	return true
}

// flush reserves the jobs of the last run that are not yet in the profile.
func (r *replanning) flush() {
	if l := &r.last; l.count > 0 {
		r.profile.reserve(shape{l.count * l.procs, l.length}, l.start)
	}
	r.last.count, r.last.room = 0, 0
}

// keepCandidate finds the first job after t that still fits now, and reports whether there is one.
func (r *replanning) keepCandidate(t *task) bool {
	if c := r.candidate; c != nil && c != t {
		if r.profile.fitsNow(c.shape) {
			return true
		}
		t = c
	}
	r.candidate = nil
	if r.idle > 0 && r.queue.has(r.fitsNow) {
		r.queue.scan(t, r.fitsNow, func(c *task) bool {
			if c.release <= r.now {
				r.candidate = c
			}
			return r.candidate == nil
		})
	}
	return r.candidate != nil
}

func (r *replanning) fitsNow(s shape) bool {
	if s.procs > r.idle || r.notNow.covers(s) {
		return false
	}
	fits := r.profile.fitsNow(s)
	if !fits {
		r.notNow.add(s)
	}
	return fits
}

func (r *replanning) mayStartBeforeHorizon(s shape) bool { return !r.notBefore.covers(s) }
