package replay

import "tracekit/job"

// draft is the plan for the first jobs of the queue, exact up to a horizon. Jobs that
// cannot start before the horizon are left out, since what they take lies beyond it.
//
// A draft outlives the events that follow. Each takes back the placements from the first
// that it could change, and most change none.
type draft struct {
	profile profile // what the running jobs and the placements leave free
	horizon job.Time
	reached position // of the last job that is accounted for

	placements []placement // in the order of the queue
	serial     int         // the last that was given out
	notBefore  front       // shapes that cannot start before the horizon
	bounds     bounds
}

// placement is what a draft has found for a job that does not start now.
type placement struct {
	position
	shape
	count   int      // of jobs that it reserves for: 0 if the job is left out
	start   job.Time // if the job is left out, a time before which it cannot start
	block   job.Time // an instant without room for the job, which any start up to then would need
	horizon job.Time // as it was before
	serial  int      // the placement owes nothing to jobs that were started after this
}

func (d *draft) reset(now job.Time, idle int, running releases) {
	d.profile.reset(now, idle, running)
	d.horizon = never
	d.placements = d.placements[:0]
	d.notBefore = d.notBefore[:0]
	d.bounds.reset()
}

// holds reports whether there is a draft to go on with.
func (d *draft) holds() bool { return len(d.placements) > 0 }

func (d *draft) discard() { d.placements = d.placements[:0] }

// earliest returns the earliest fit of t and its step, or a time from the horizon on.
func (d *draft) earliest(t *task) (start job.Time, step int) {
	if len(d.profile) <= 32 || t.release > d.profile[0].at { // bounds would cost more than they save
		return d.profile.search(t.shape, t.release, d.horizon, never)
	}
	start, step = d.profile.search(t.shape, d.bounds.of(t.shape), d.horizon, never)
	d.bounds.note(t.shape, start)
	return start, step
}

// note records a placement, and returns its block. The caller takes its processors out of the profile.
func (d *draft) note(t *task, count int, start job.Time) (block job.Time) {
	if now := d.profile[0].at; t.release < start && start <= now+t.length {
		block = start - 1 // or it would have started then
	} else {
		block = d.profile.block(t.shape, start)
	}
	d.noteBlocked(t, count, start, block)
	return block
}

func (d *draft) noteBlocked(t *task, count int, start, block job.Time) {
	d.serial++
	d.placements = append(
		d.placements,
		placement{
			position: t.position,
			shape:    t.shape,
			count:    count,
			start:    start,
			block:    block,
			horizon:  d.horizon,
			serial:   d.serial,
		},
	)
}

// keep takes back all but the first n placements, or all if starting afresh is cheaper.
func (d *draft) keep(n int) {
	if len(d.placements)-n >= min(2*n, 256) {
		d.discard()
		return
	}
	if n < len(d.placements) {
		for _, p := range d.placements[n:] {
			if p.count > 0 {
				d.profile.free(shape{procs: p.count * p.procs, length: p.length}, p.start)
			} else {
				d.notBefore = d.notBefore[:0]
			}
		}
		d.horizon = d.placements[n].horizon
		d.placements = d.placements[:n]
		d.bounds.reset()
	}
	d.reached = d.placements[n-1].position
}

// giveBack frees what t had requested and no longer needs, and keeps the placements up to
// the first that might move into it. The running jobs leave at most so much room there.
func (d *draft) giveBack(t *task, now job.Time, room int) {
	end := t.started + t.length
	for i := range d.placements {
		p := &d.placements[i]
		if p.serial <= t.after || end <= p.block {
			continue
		}
		if p.procs <= room {
			d.keep(i)
			break
		}
		d.serial++ // it is too wide, but may owe that to any job that runs now
		p.serial = d.serial
	}
	if d.holds() && end > now {
		d.profile.advance(now)
		d.profile.add(now, end, t.procs)
	}
}
