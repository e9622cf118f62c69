package replay

// conservative is conservative backfilling. An arrival takes its earliest fit around all slots,
// and its slot never moves later.
//
// When a job ends early, each waiting job in order moves to its earliest fit around the others.
// That costs a search of the profile for each: O(n²) in the queue's length.
type conservative struct {
	fullPlan
}

func newConservative(e *engine) *conservative {
	r := &conservative{fullPlan: fullPlan{engine: e, nextSlot: never}}
	r.profile.reset(0, e.idle, nil)
	return r
}

func (r *conservative) ended(t *task) {
	r.fullPlan.ended(t)
	if t.requestedEnd() > r.now {
		r.profile.advance(r.now)
		r.profile.add(r.now, t.requestedEnd(), t.procs)
	}
}

func (r *conservative) prepare() {
	r.profile.advance(r.now)
	if !r.endedEarly {
		return
	}

	for i, t := range r.inOrder() {
		if i%1024 == 1023 && r.stopped() {
			return
		}
		t.slot = r.profile.moveEarlier(t.shape, t.eligible, t.slot)
		r.nextSlot = min(r.nextSlot, t.slot)
	}
}

func (r *conservative) admit(t *task) bool {
	admitted := r.reserveEarliest(t)
	if admitted {
		r.queue.add(t)
	}
	return admitted
}
