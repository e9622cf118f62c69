package replay

import "tracekit/job"

// run is the latest jobs of one shape. Those that share a start are reserved together.
type run struct {
	shape
	placed      int // how many were placed one by one, later than now
	start       job.Time
	block       job.Time
	count, free int   // the jobs at start that are not yet reserved, and what they leave free
	task        *task // the last of them
	sweeping    bool  // whether they go into the series, and not into the profile
}

// sweepFrom is the number of jobs of a run that are placed before a series takes over.
const sweepFrom = 12

// join adds t to the last run, and reports whether it could.
func (r *replanning) join(t *task) bool {
	l := &r.last
	if t.shape != l.shape || t.release > r.now || l.start+l.length > r.horizon {
		return false
	}
	if l.free < l.procs {
		if l.placed < sweepFrom {
			return false
		}
		r.reserveRun()
		if !l.sweeping {
			r.series.begin(r.profile, l.shape)
			l.sweeping = true
		}
		l.start, l.free = r.series.next()
		if l.start+l.length > r.horizon {
			return false
		}
		r.furthest = max(r.furthest, l.start)
		if l.start <= r.now+l.length {
			l.block = l.start - 1
		}
	}
	l.count, l.free, l.task = l.count+1, l.free-l.procs, t
	if r.mayCrowd(l.start, l.free) && (l.sweeping || l.free < l.procs) {
		r.flush()
	}
	return true
}

// reserveRun reserves the jobs that have joined the last run at its latest start.
func (r *replanning) reserveRun() {
	l := &r.last
	if l.count == 0 {
		return
	}
	r.noteBlocked(l.task, l.count, l.start, l.block)
	if l.sweeping {
		r.series.take(l.count)
	} else {
		r.reserve(shape{procs: l.count * l.procs, length: l.length}, l.start, r.profile.find(l.start))
	}
	l.count = 0
}

// flush brings the profile up to date with the last run.
func (r *replanning) flush() {
	r.reserveRun()
	if r.last.sweeping {
		r.profile = r.series.finish(r.profile)
		r.last, r.crowded = run{}, r.crowded || !r.profile.fitsNow(r.candidate.shape)
	}
}
