package replay

import "tracekit/job"

// draft is the plan for the first jobs of the queue, exact up to a horizon. Jobs that
// cannot start before the horizon are left out, since what they take lies beyond it.
//
// A draft outlives the events that follow. Each takes back only the placements from the
// first that it could change, and most change none.
type draft struct {
	profile profile // what the running jobs and the placements leave free
	horizon job.Time
	reached position // of the last job that is accounted for

	placements []placement // in the order of the queue
	serial     int         // of the last placement that was ever made
	notBefore  front       // shapes that cannot start before the horizon
	bounds     bounds
}

// placement is what a draft has found for a job that does not start now.
type placement struct {
	position
	shape
	count   int      // of jobs that it reserves for: 0 if the job is left out
	start   job.Time // or, if it is left out, a time before which it cannot start
	block   job.Time // an instant without room for the job, which any start up to then would need
	horizon job.Time // as it was before
	serial  int
}

func (d *draft) reset(now job.Time, idle int, running releases) {
	d.profile.reset(now, idle, running)
	d.horizon, d.placements, d.notBefore = never, d.placements[:0], d.notBefore[:0]
	d.bounds.reset()
}

// holds reports whether there is a draft to go on with.
func (d *draft) holds() bool { return len(d.placements) > 0 }

func (d *draft) discard() { d.placements = d.placements[:0] }

// note records a placement. The caller takes its processors out of the profile.
func (d *draft) note(t *task, count int, start job.Time) {
	d.serial++
	d.placements = append(d.placements, placement{t.position, t.shape, count, start, d.profile.block(t.shape, start), d.horizon, d.serial})
}

// keep takes back all but the first n placements.
func (d *draft) keep(n int) {
	if 3*n <= len(d.placements) { // starting afresh is cheaper
		d.discard()
		return
	}
	if n < len(d.placements) {
		for _, p := range d.placements[n:] {
			if p.count > 0 {
				d.profile.free(shape{p.count * p.procs, p.length}, p.start)
			} else {
				d.notBefore = d.notBefore[:0]
			}
		}
		d.horizon, d.placements = d.placements[n].horizon, d.placements[:n]
		d.bounds.reset()
	}
	d.reached = d.placements[n-1].position
}

// ended gives the processors of t back, and keeps the placements up to the first that
// could now start earlier. The running jobs leave at most so much room in what was
// left of t's time.
func (d *draft) ended(t *task, now job.Time, room int) {
	end := t.started + t.length
	for i := range d.placements {
		p := &d.placements[i]
		if p.serial <= t.after { // t had to fit around it
			continue
		}
		if end <= p.block { // any earlier start meets a block that stays
			continue
		}
		if p.procs <= room || p.start == now {
			d.keep(i)
			break
		}
		d.serial++ // it is too wide, but that may be due to any job that runs now
		p.serial = d.serial
	}
	if d.holds() && end > now {
		d.profile.advance(now)
		d.profile.add(now, end, t.procs)
	}
}
