package replay

import "tracekit/job"

// promisingReplan is the rule Replan where jobs hold promises. It needs full plans, since any
// job may push a promised one past its deadline.
//
// It adopts the fresh plan, in which each job in order takes its earliest fit, if that keeps every
// promise. Otherwise it adopts the guarded plan: promised jobs hold their slots and can only move
// earlier, and the others fit around them. Only an arrival's own promise can fail in that one.
//
// Say that A is promised 10:00, and B arrives with a better rank. If B would push A to 10:30,
// A holds its slot and B goes around it. A plan costs O(n²) in the queue's length at worst.
type promisingReplan struct {
	*engine
	profile    profile  // what the running jobs and all slots leave free; it is nowhere negative
	nextSlot   job.Time // the earliest slot, or never
	endedEarly bool     // whether a job has ended at this instant, before its requested end
	list       []*task  // memory for inOrder

	fresh   bool    // whether the adopted plan is the fresh one
	attempt profile // of a plan that is being tried
	bounds  startBounds
}

func (r *promisingReplan) ended(t *task) {
	if t.requestedEnd() > r.now {
		r.endedEarly = true
	}
}

func (*promisingReplan) becameEligible(*task) {}

func (r *promisingReplan) prepare() {
	// A fresh plan stays the fresh plan for as long as jobs run as they requested.
	if r.fresh && !r.endedEarly && !r.timeVaryingOrder {
		r.profile.advance(r.now)
	} else {
		r.adoptPlan(nil)
	}
}

func (r *promisingReplan) admit(t *task) (admitted bool) {
	r.queue.add(t)
	if r.fresh && r.queue.next(&t.position) == nil {
		admitted = r.reserveEarliest(t) // both plans would leave those before it where they are
	} else {
		admitted = r.adoptPlan(t)
	}

	if !admitted {
		r.queue.remove(t)
	}
	return admitted
}

// adoptPlan adopts the fresh plan or else the guarded one. If that would break the
// promise of the arrival, which may be nil, it changes nothing and reports false.
func (r *promisingReplan) adoptPlan(arrival *task) bool {
	noHolder := func(*task) bool { return false }
	holdsSlot := func(t *task) bool { return t.promised() && t != arrival }

	tasks := r.inOrder()
	fresh := r.tryPlan(tasks, noHolder)
	if !fresh && !r.tryPlan(tasks, holdsSlot) {
		return false
	}

	r.fresh = fresh
	r.profile, r.attempt = r.attempt, r.profile
	r.nextSlot = never
	for _, t := range tasks {
		t.slot = t.trialSlot
		r.nextSlot = min(r.nextSlot, t.slot)
	}
	return true
}

// tryPlan sets each task's trialSlot, in order, around the slots of those that hold one.
// It reports whether that keeps every promise.
func (r *promisingReplan) tryPlan(tasks []*task, holds func(*task) bool) bool {
	r.attempt.reset(r.now, r.idle, r.releases)
	for _, t := range tasks {
		if holds(t) {
			r.attempt.reserve(t.shape, t.slot)
		}
	}

	r.bounds.reset()
	for i, t := range tasks {
		if i%1024 == 1023 && r.stopped() {
			return false
		}
		if holds(t) {
			t.trialSlot = r.attempt.moveEarlier(t.shape, t.eligible, t.slot)
			if t.trialSlot < t.slot {
				r.bounds.reset() // it has left a hole
			}
			continue
		}

		from := max(t.eligible, r.bounds.lowerBound(t.shape))
		t.trialSlot = r.attempt.earliest(t.shape, from, min(t.deadline+1, never))
		if t.trialSlot > t.deadline {
			return false
		}
		r.attempt.reserve(t.shape, t.trialSlot)
		if t.eligible <= r.now {
			r.bounds.record(t.shape, t.trialSlot)
		}
	}
	return true
}

// inOrder returns the waiting tasks, in a list that the next call overwrites.
func (r *promisingReplan) inOrder() []*task {
	r.list = r.queue.appendAll(r.list[:0])
	return r.list
}

// reserveEarliest gives t its earliest fit around all slots, unless that breaks its promise.
func (r *promisingReplan) reserveEarliest(t *task) bool {
	t.slot = r.profile.earliest(t.shape, t.eligible, never)
	if t.slot > t.deadline {
		return false
	}

	r.profile.reserve(t.shape, t.slot)
	r.nextSlot = min(r.nextSlot, t.slot)
	return true
}

// decide starts the jobs whose slot has come.
func (r *promisingReplan) decide() job.Time {
	r.endedEarly = false
	if r.nextSlot > r.now {
		return r.nextSlot
	}

	r.nextSlot = never
	for _, t := range r.inOrder() {
		if t.slot == r.now {
			r.queue.remove(t)
			r.start(t)
		} else {
			r.nextSlot = min(r.nextSlot, t.slot)
		}
	}
	return r.nextSlot
}
