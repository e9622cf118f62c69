package replay

// promising is the rule Replan where jobs hold promises. It needs whole plans, since
// any job may push a promised one past its deadline.
type promising struct {
	plan
	fresh   bool    // whether the adopted plan is the fresh one
	attempt profile // of a plan that is being tried
	bounds  bounds
}

func (r *promising) prepare() {
	// A fresh plan stays the fresh plan for as long as jobs run as they requested.
	if r.fresh && !r.early && !r.drifting {
		r.profile.advance(r.now)
	} else {
		r.replan(nil)
	}
}

func (r *promising) admit(t *task) (admitted bool) {
	r.queue.add(t)
	if r.fresh && r.queue.next(&t.position) == nil {
		admitted = r.append(t) // both plans would leave those before it where they are
	} else {
		admitted = r.replan(t)
	}
	if !admitted {
		r.queue.remove(t)
	}
	return admitted
}

// replan adopts the fresh plan or else the guarded one. If that would break the
// promise of the arrival, which may be nil, it changes nothing and reports false.
func (r *promising) replan(arrival *task) bool {
	tasks := r.inOrder()
	fresh := r.try(tasks, func(*task) bool { return false })
	if !fresh && !r.try(tasks, func(t *task) bool { return t.promised() && t != arrival }) {
		return false
	}
	r.fresh, r.due, r.profile, r.attempt = fresh, never, r.attempt, r.profile
	for _, t := range tasks {
		t.slot = t.trial
		r.due = min(r.due, t.trial)
	}
	return true
}

// try plans the tasks in order, around the slots of those that hold one, and
// reports whether that keeps every promise.
func (r *promising) try(tasks []*task, holds func(*task) bool) bool {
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
			t.trial = r.attempt.moveUp(t.shape, t.release, t.slot)
			if t.trial < t.slot {
				r.bounds.reset() // it has left a hole
			}
			continue
		}
		from := max(t.release, r.bounds.of(t.shape))
		t.trial = r.attempt.earliest(t.shape, from, min(t.deadline+1, never))
		if t.trial > t.deadline {
			return false
		}
		r.attempt.reserve(t.shape, t.trial)
		if t.release <= r.now {
			r.bounds.note(t.shape, t.trial)
		}
	}
	return true
}
