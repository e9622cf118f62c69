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
	taken   shape    // with no processors, if the job is left out
	start   job.Time // or, if it is left out, a time before which it cannot start
	blocked bool     // whether there is no room for the job just before start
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
func (d *draft) note(t *task, procs int, start job.Time) {
	d.serial++
	d.placements = append(d.placements, placement{t.position, shape{procs, t.length}, start, t.release < start, d.horizon, d.serial})
}

// keep takes back all but the first n placements.
func (d *draft) keep(n int) {
	if n == 0 {
		d.discard()
		return
	}
	if n < len(d.placements) {
		for _, p := range d.placements[n:] {
			if p.taken.procs > 0 {
				d.profile.free(p.taken, p.start)
			} else {
				d.notBefore = d.notBefore[:0]
			}
		}
		d.horizon, d.placements = d.placements[n].horizon, d.placements[:n]
		d.bounds.reset()
	}
	d.reached = d.placements[n-1].position
}

// ended gives the processors of t back from now on. A placement stays if it is older than
// t's start, which had to fit around it. It also stays if every earlier start would need
// an instant that is blocked, and that lies beyond what t gives back.
func (d *draft) ended(t *task, now job.Time) {
	end := t.started + t.length
	for i := range d.placements {
		p := &d.placements[i]
		if p.serial > t.after && (!p.blocked || p.start <= end || p.start > now+p.taken.length) {
			d.keep(i)
			break
		}
	}
	if d.holds() && end > now {
		d.profile.advance(now)
		d.profile.add(now, end, t.procs)
	}
}
