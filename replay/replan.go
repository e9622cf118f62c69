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

	// The last plan holds while nothing happens but arrivals behind the job that it
	// reached. Only they can start then, and planning goes on from that job.
	settled bool
	hopeful bool // whether such an arrival fits now

	// The state of the plan.
	reached   *task
	candidate *task // the first job, of those not yet placed, that still fits now
	slack     int   // at least so many more processors are free beside it
	horizon   job.Time
	furthest  job.Time // the latest start so far
	placed    int
	notNow    front // shapes that are known not to fit now
	notBefore front // shapes that are known not to start before the horizon
	bounds    bounds
	last      run
}

// run is a series of jobs of one shape that share a start. They are reserved together.
type run struct {
	shape
	start       job.Time
	count, room int // room is how many fit there
}

// firstBudget is the number of placements after which the first attempt sets its horizon.
const firstBudget = 3

func (r *replanning) ended(*task)    { r.settled = false }
func (r *replanning) released(*task) { r.settled = false }

func (r *replanning) prepare() {
	if r.settled = r.settled && !r.drifting; r.settled {
		r.profile.advance(r.now)
	}
}

func (r *replanning) admit(t *task) bool {
	r.queue.add(t)
	r.settled = r.settled && r.queue.before(r.reached, t)
	r.hopeful = r.hopeful || r.settled && r.profile.fitsNow(t.shape)
	return true
}

func (r *replanning) decide() job.Time {
	if r.settled && r.hopeful {
		r.settled = r.extend(firstBudget)
	}
	r.hopeful = false
	for budget := firstBudget; !r.settled && r.worthPlanning(); budget *= 4 {
		r.profile.reset(r.now, r.idle, r.releases)
		r.bounds.reset()
		r.reached, r.horizon, r.furthest, r.placed, r.last, r.notBefore = nil, never, r.now, 0, run{}, r.notBefore[:0]
		r.settled = r.extend(budget)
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
			return r.queue.has(func(s shape) bool { return r.spares(s, shadow, extra) })
		default:
			return false
		}
	}
	return false
}

// extend goes on with the plan, and starts jobs. It reports false if the horizon
// proved too near.
func (r *replanning) extend(budget int) bool {
	r.started, r.notNow, r.candidate = r.started[:0], r.notNow[:0], nil
	if r.horizon <= r.now {
		return false
	}
	sure := true
	r.queue.scan(r.reached, r.mayStartBeforeHorizon, func(t *task) bool {
		r.reached = t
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
	r.flush()
	for _, t := range r.started {
		r.queue.remove(t)
	}
	return sure
}

// place gives t its earliest fit, and reports false if t may or may not start now.
func (r *replanning) place(t *task) bool {
	r.flush()
	start := r.profile.earliest(t.shape, max(t.release, r.bounds.of(t.shape)), r.horizon)
	if t.release <= r.now {
		r.bounds.note(t.shape, start)
	}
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
	r.reserve(t.shape, start)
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
		r.reserve(shape{l.count * l.procs, l.length}, l.start)
	}
	r.last.count, r.last.room = 0, 0
}

// keepCandidate finds the first job after t that still fits now, and reports whether there is one.
func (r *replanning) keepCandidate(t *task) bool {
	if c := r.candidate; c != nil && c != t {
		if r.slack >= 0 || r.measureSlack() {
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
	return r.candidate != nil && r.measureSlack()
}

// measureSlack reports whether the candidate fits now.
func (r *replanning) measureSlack() bool {
	r.slack = r.profile.least(r.now, r.now+r.candidate.length) - r.candidate.procs
	return r.slack >= 0
}

func (r *replanning) reserve(s shape, start job.Time) {
	if r.profile.reserve(s, start); r.candidate != nil && start < r.now+r.candidate.length {
		r.slack -= s.procs
	}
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
