package replay

import "tracekit/job"

// partialPlan is the beginning of the plan that the rule Replan would build.
//
// It covers the queue from its head up to the position reached, and time up to the horizon.
// Within both, its profile equals that of the full plan. A job that cannot start before the
// horizon is left out, since all that it takes lies beyond.
//
// The plan is kept from one event to the next. A placement depends only on the running jobs and
// on the placements before it. So an event takes back the placements from the first that it could
// change, and most events change none. An arrival at the end of the queue changes none, for
// example, and one in the middle only those after it.
type partialPlan struct {
	profile profile // what the running jobs and the placements leave free
	horizon job.Time
	reached position // of the last job that is accounted for

	// latestStart is not before any start in the plan. From there on, processors are only given back.
	latestStart job.Time

	placements    []placement // in the order of the queue
	serial        int         // the last serial number that was given out
	beyondHorizon paretoFront // shapes that cannot start before the horizon
	bounds        startBounds
}

// placement is what the plan has found for a job that does not start now, or for several
// neighbours of one shape that start together.
type placement struct {
	position
	shape
	count   int      // of jobs that it reserves for: 0 if the job is left out
	start   job.Time // if the job is left out, a time before which it cannot start
	horizon job.Time // as it was before this placement

	// blockedAt is an instant without room for the job, which every start up to then would need.
	// So room that is freed only before it cannot move the job. It may be job.Unknown.
	blockedAt job.Time
	// serial dates the placement. A job with a startSerial of at least this was started around
	// the placement, so its end cannot move it.
	serial int
}

func (p *partialPlan) reset(now job.Time, idle int, running releases) {
	p.profile.reset(now, idle, running)
	p.horizon = never
	p.latestStart = now
	p.placements = p.placements[:0]
	p.beyondHorizon = p.beyondHorizon[:0]
	p.bounds.reset()
}

// valid reports whether there is a plan to go on with. If not, it needs a reset.
func (p *partialPlan) valid() bool { return len(p.placements) > 0 }

func (p *partialPlan) discard() { p.placements = p.placements[:0] }

// rising returns an instant from which the profile only rises. A job that has room up to
// there has it for ever, so the steps beyond, which are often most, need no look.
func (p *partialPlan) rising() job.Time { return p.latestStart + 1 }

// earliest returns the earliest fit of t and the index of its step, or a time from the horizon on.
func (p *partialPlan) earliest(t *task) (start job.Time, step int) {
	const shortProfile = 32 // steps; up to here, bounds cost more than they save

	if len(p.profile) <= shortProfile || t.eligible > p.profile[0].at {
		return p.profile.search(t.shape, t.eligible, p.horizon, p.rising())
	}

	start, step = p.profile.search(t.shape, p.bounds.lowerBound(t.shape), p.horizon, p.rising())
	p.bounds.record(t.shape, start)
	return start, step
}

// record appends a placement, and returns its blockedAt. The caller then reserves its processors.
func (p *partialPlan) record(t *task, count int, start job.Time) (blockedAt job.Time) {
	now := p.profile[0].at
	if t.eligible < start && start <= now+t.length {
		blockedAt = start - 1 // with room at that instant, it would have started then
	} else {
		blockedAt = p.profile.lastBlocked(t.shape, start)
	}

	p.appendPlacement(t, count, start, blockedAt)
	return blockedAt
}

func (p *partialPlan) appendPlacement(t *task, count int, start, blockedAt job.Time) {
	p.serial++
	p.placements = append(p.placements, placement{
		position:  t.position,
		shape:     t.shape,
		count:     count,
		start:     start,
		horizon:   p.horizon,
		blockedAt: blockedAt,
		serial:    p.serial,
	})
}

// truncate takes back all but the first n placements, or discards the plan if a new one is cheaper.
func (p *partialPlan) truncate(n int) {
	if len(p.placements)-n >= min(2*n, 256) {
		p.discard()
		return
	}

	if n < len(p.placements) {
		for _, undone := range p.placements[n:] {
			if undone.count > 0 {
				p.profile.free(undone.times(undone.count), undone.start)
			} else {
				p.beyondHorizon = p.beyondHorizon[:0]
			}
		}
		p.horizon = p.placements[n].horizon
		p.placements = p.placements[:n]
		p.bounds.reset()
	}
	p.reached = p.placements[n-1].position
}

// freeUnused frees the rest of the requested time of t, which has ended now. It takes back the
// placements from the first that could move into that time, in which the running jobs leave
// at most maxFree processors. It costs a pass over the placements.
//
// A placement cannot move if t was started around it, if it is blocked at or after the
// requested end of t, or if it needs more than maxFree processors.
func (p *partialPlan) freeUnused(t *task, now job.Time, maxFree int) {
	end := t.requestedEnd()
	for i := range p.placements {
		placed := &p.placements[i]
		if placed.serial <= t.startSerial || end <= placed.blockedAt {
			continue
		}
		if placed.procs <= maxFree {
			p.truncate(i)
			break
		}

		// It stays only because of maxFree, which counts all running jobs, even those that
		// were started around it. So the end of any of them may move it: it needs a new serial.
		p.serial++
		placed.serial = p.serial
	}

	if p.valid() && end > now {
		p.profile.advance(now)
		p.profile.add(now, end, t.procs)
	}
}
