package replay

import "tracekit/job"

// replan is the rule Replan where no job holds a promise.
//
// The rule plans every waiting job at each decision, but only the jobs that start now have any
// effect. So this builds just as much of the plan as tells which they are:
//
//   - The candidate is the first job, of those not yet placed, that fits now. Placements only take
//     room away, so planning stops as soon as there is no candidate.
//   - After a budget of placements, it sets the plan's horizon, and leaves out the jobs that cannot
//     start before that. A job that would run across the horizon cannot be placed for sure, so the
//     horizon moves back to its start. If that is now, it is open whether the job starts, and
//     planning begins again with four times the budget.
//
// Say that 10,000 wide jobs wait, and behind them a narrow one of an hour that fits now. Only
// the wide jobs that start within about that hour are placed, and the queue's scan skips the rest.
// At worst a decision costs a full plan: O(n²) in the queue's length.
type replan struct {
	*engine
	partialPlan
	mayStart bool // whether an event since the last decision may let a job start

	// While the plan is extended:
	started          []*task // to take out of the queue after the scan
	candidate        *task
	candidateBlocked bool        // whether a placement has taken its room
	misfits          paretoFront // memory for findCandidate
	array            jobArray
	sweep            arraySweep
}

// firstBudget is the number of placements after which the first attempt sets its horizon.
const firstBudget = 6

func (r *replan) ended(t *task) {
	if r.valid() {
		maxFree := r.idle + r.releases.before(t.requestedEnd())
		r.freeUnused(t, r.now, maxFree)
	}
	t.startSerial = 0
	r.mayStart = true
}

func (r *replan) prepare() {
	if r.timeVaryingOrder || r.horizon <= r.now {
		r.discard()
	}
	if r.valid() {
		r.profile.advance(r.now)
	}
}

func (r *replan) becameEligible(*task) { r.discard() }

func (r *replan) admit(t *task) bool {
	// A job that goes first and fits needs no plan. The queue is not empty here, or the
	// engine would have started the job itself.
	if r.canStartOnArrival(t) && r.queue.before(&t.position, &r.queue.next(nil).position) {
		r.discard()
		r.start(t)
		return true
	}
	r.queue.add(t)

	// Take back the placements of the jobs that it passes.
	if r.valid() && r.queue.before(&t.position, &r.reached) {
		n := len(r.placements)
		for n > 0 && r.queue.before(&t.position, &r.placements[n-1].position) {
			n--
			r.mayStart = true
		}
		r.truncate(n)
	}

	if !r.mayStart && r.valid() {
		r.mayStart = r.profile.fitsNow(t.shape)
	}
	return true
}

func (r *replan) decide() job.Time {
	// Go on with the plan that there is.
	done := r.valid()
	if done && r.mayStart {
		done = r.extend(firstBudget)
	}

	// Or else make new ones, with later and later horizons.
	for budget := firstBudget; !done; budget *= 4 {
		r.discard()
		if !r.startHeads() {
			break
		}
		r.reset(r.now, r.idle, r.releases)
		done = r.extend(budget)
	}

	r.mayStart = false
	return never
}

// startHeads starts the jobs at the head of the queue that fit, which needs no plan. It reports
// whether a later job might start too. None can that EASY backfilling would refuse.
func (r *replan) startHeads() (needsPlan bool) {
	for r.idle > 0 && r.queue.size > 0 {
		head := r.queue.next(nil)
		switch {
		case head.eligible > r.now:
			return r.queue.has(r.tooWide())
		case head.procs <= r.idle:
			r.queue.remove(head)
			r.start(head)
		case !r.queue.has(r.tooWide()):
			return false
		default:
			shadow, extra := r.releases.shadow(r.idle, head.procs)
			return r.queue.has(r.delaying(shadow, extra))
		}
	}
	return false
}

// extend places jobs in order until there is no candidate, and starts those that are planned
// for now. It reports false if the horizon proved too near.
func (r *replan) extend(budget int) (done bool) {
	var from *position
	if r.valid() {
		reached := r.reached // a copy, since the scan moves it on
		from = &reached
	}
	if !r.findCandidate(from) {
		return true
	}

	r.started = r.started[:0]
	r.array = jobArray{}
	r.queue.scan(from, &r.beyondHorizon, func(t *task) bool {
		r.reached = t.position
		if !r.joinArray(t) {
			done = r.place(t)
			if !done {
				return false
			}
		}

		needsCandidate := t == r.candidate || r.candidateBlocked
		if needsCandidate && !r.findCandidate(&r.candidate.position) {
			return false
		}

		// A horizon before the candidate's end would leave it open whether that starts.
		if r.horizon == never && len(r.placements) >= budget && r.latestStart >= r.now+r.candidate.length {
			r.horizon = r.latestStart
		}
		return true
	})

	for _, t := range r.started {
		r.queue.remove(t)
	}
	return done
}

// findCandidate finds the first job after a position that fits now, and reports whether there is one.
func (r *replan) findCandidate(after *position) bool {
	r.candidate = nil
	r.candidateBlocked = false
	if r.idle == 0 {
		return false
	}

	r.misfits = r.profile.appendMisfits(r.misfits[:0], r.rising())
	r.queue.scan(after, &r.misfits, func(t *task) bool {
		if t.eligible <= r.now {
			r.candidate = t
		}
		return r.candidate == nil
	})
	return r.candidate != nil
}

// place gives t its earliest fit. It reports false if the horizon leaves it open whether t starts now.
func (r *replan) place(t *task) bool {
	r.flushArray()
	placed := 0 // jobs of the same shape, just before t
	if t.shape == r.array.shape {
		placed = r.array.placed
	}
	r.array = jobArray{}

	start, step := r.now, 0
	if t != r.candidate || r.candidateBlocked {
		start, step = r.earliest(t)
	}

	switch {
	case start >= r.horizon: // leave it out, and with it all larger shapes
		r.record(t, 0, start)
		if t.eligible <= r.now {
			r.beyondHorizon.add(t.shape)
		}

	case start+t.length > r.horizon: // the plan is exact only up to its start
		r.record(t, 0, start)
		r.horizon = start
		return start > r.now

	case start == r.now:
		r.reserve(t.shape, start, step)
		r.start(t)
		t.startSerial = r.serial
		r.started = append(r.started, t)

	default:
		blockedAt := r.record(t, 1, start)
		free := r.reserve(t.shape, start, step)
		if t.eligible <= r.now {
			r.array = jobArray{shape: t.shape, placed: placed + 1, start: start, blockedAt: blockedAt, free: free}
		}
		r.latestStart = max(r.latestStart, start)
	}
	return true
}

// reserve takes s from a start that lies in the given step, and notes whether that blocks the
// candidate. It returns the fewest processors that stay free beside s.
func (r *replan) reserve(s shape, start job.Time, step int) (free int) {
	free = r.profile.addAt(step, start, start+s.length, -s.procs)
	if r.mayBlockCandidate(start, free) && !r.candidateBlocked {
		end := r.now + r.candidate.length
		r.candidateBlocked = start+s.length <= end || r.profile.minFree(start, end) < r.candidate.procs
	}
	return free
}

// mayBlockCandidate reports whether a reservation from start, which leaves free processors at
// its tightest, may take the candidate's room.
func (r *replan) mayBlockCandidate(start job.Time, free int) bool {
	return free < r.candidate.procs && start < r.now+r.candidate.length
}
