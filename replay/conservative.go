package replay

// conservative is the rule under which a job's slot only ever moves up.
type conservative struct {
	plan
}

func newConservative(e *engine) *conservative {
	r := &conservative{plan{engine: e, due: never}}
	r.profile.reset(0, e.idle, nil)
	return r
}

func (r *conservative) ended(t *task) {
	r.plan.ended(t)
	if t.started+t.length > r.now {
		r.profile.advance(r.now)
		r.profile.add(r.now, t.started+t.length, t.procs)
	}
}

func (r *conservative) prepare() {
	r.profile.advance(r.now)
	if !r.early {
		return
	}
	for i, t := range r.inOrder() {
		if i%1024 == 1023 && r.stopped() {
			return
		}
		t.slot = r.profile.moveUp(t.shape, t.release, t.slot)
		r.due = min(r.due, t.slot)
	}
}

func (r *conservative) admit(t *task) bool {
	admitted := r.append(t)
	if admitted {
		r.queue.add(t)
	}
	return admitted
}
