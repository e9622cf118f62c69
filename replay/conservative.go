package replay

import (
	"slices"

	"tracekit/job"
)

// conservative is conservative backfilling. An arrival takes its earliest fit around all slots,
// and its slot never moves later. When a job ends early, each waiting job in order moves to its
// earliest fit around the others.
//
// That pass goes by cohorts, so a job array costs little more than one job, and the index of
// holes spares each cohort a search of the whole profile.
type conservative struct {
	*engine
	plan       indexedProfile // what the running jobs and all slots leave free
	nextSlot   job.Time       // the earliest slot, or never
	endedEarly bool           // whether a job has ended at this instant, before its requested end

	cohorts []cohort // the waiting jobs, which are not in the engine's queue
	sorted  bool     // whether the cohorts are in the order of the queue
}

func newConservative(e *engine) *conservative {
	r := &conservative{engine: e, nextSlot: never}
	r.plan.reset(0, e.idle, nil)
	return r
}

func (r *conservative) ended(t *task) {
	if t.requestedEnd() > r.now {
		r.endedEarly = true
		r.plan.advance(r.now)
		r.plan.release(0, r.now, t.requestedEnd(), t.procs)
	}
}

func (r *conservative) prepare() {
	r.plan.advance(r.now)
	if !r.endedEarly {
		return
	}
	r.endedEarly = false

	r.sort()
	for i := range r.cohorts {
		if i%1024 == 1023 && r.stopped() {
			return
		}
		c := &r.cohorts[i]
		c.moveEarlier(&r.plan)
		r.nextSlot = min(r.nextSlot, c.slots[0])
	}
}

// sort puts the cohorts in the order that holds now.
func (r *conservative) sort() {
	if r.sorted && !r.timeVaryingOrder {
		return
	}
	slices.SortFunc(r.cohorts, func(a, b cohort) int {
		if r.queue.before(&a.tasks[0].position, &b.tasks[0].position) {
			return -1
		}
		return 1
	})
	r.sorted = true
}

func (*conservative) becameEligible(*task) {}

func (r *conservative) admit(t *task) bool {
	slot := r.plan.firstHole(t.shape, t.eligible, never)
	if slot > t.deadline {
		return false
	}
	r.plan.reserve(t.shape, slot)
	if slot == r.now {
		r.start(t)
		return true
	}

	if n := len(r.cohorts); n > 0 && r.queue.before(&t.position, &r.cohorts[n-1].lastTask().position) {
		r.sorted = false
	}
	alone := newCohort(t, slot)
	r.push(&alone)
	return true
}

// decide starts the jobs whose slot has come. On its way it joins cohorts that have become neighbours.
func (r *conservative) decide() job.Time {
	if r.nextSlot > r.now {
		return r.nextSlot
	}

	r.sort()
	r.nextSlot = never
	all := r.cohorts
	r.cohorts = r.cohorts[:0]
	for i := range all {
		c := &all[i]
		for len(c.slots) > 0 && c.slots[0] == r.now {
			r.start(c.takeFirst())
		}
		if len(c.slots) > 0 {
			r.push(c)
		}
	}
	return r.nextSlot
}

// push appends a cohort, or joins it to the last.
func (r *conservative) push(c *cohort) {
	r.nextSlot = min(r.nextSlot, c.slots[0])
	if last := len(r.cohorts) - 1; last >= 0 && r.cohorts[last].shape == c.shape && r.canJoin(&r.cohorts[last], c) {
		r.cohorts[last].join(c)
	} else {
		r.cohorts = append(r.cohorts, *c)
	}
}

// canJoin reports whether the last cohort and the next, of one shape, may become one.
//
// No job may ever come between them. An arrival cannot if they differ only in when they arrived.
// Under fair share another user's job can, unless none arrived in between.
func (r *conservative) canJoin(front, back *cohort) bool {
	a, b := front.lastTask(), back.tasks[0]
	return r.sorted && a.subqueue == b.subqueue &&
		a.rank.key == b.rank.key && a.rank.tieBreak == b.rank.tieBreak &&
		(!r.timeVaryingOrder || a.rank.index+1 == b.rank.index) &&
		max(front.eligible, back.eligible) <= r.now &&
		front.lastSlot() <= back.slots[0]
}
