package replay

import "tracekit/job"

// jobArray is the jobs of one shape that replan has just placed one after another. They are most
// often the tasks of a job array, of which there may be 100,000.
//
// Such a job cannot start before the last one did, and starts with it if there is room. So those
// that share a start need no search, and get one reservation: 250 jobs of 4 processors are
// reserved as one of 1,000. Until flushArray, the plan's profile lacks the pending jobs.
type jobArray struct {
	shape
	placed    int      // how many were placed by a search of their own
	start     job.Time // of the latest jobs
	blockedAt job.Time // as in their placement
	count     int      // of jobs at start that are pending: not yet reserved
	free      int      // the processors that they leave free
	task      *task    // the last of them
	sweeping  bool     // whether reservations go into the arraySweep, and not into the profile
}

// sweepFrom is the number of searches for one array after which an arraySweep takes over.
const sweepFrom = 12

// joinArray places t as one more job of the array, and reports whether it could.
func (r *replan) joinArray(t *task) bool {
	a := &r.array
	if t.shape != a.shape || t.eligible > r.now || a.start+a.length > r.horizon {
		return false
	}

	if a.free < a.procs { // the current start is full, so find the next
		if a.placed < sweepFrom {
			return false
		}
		r.reserveArray()
		if !a.sweeping {
			r.sweep.begin(r.profile, a.shape)
			a.sweeping = true
		}

		a.start, a.free = r.sweep.next()
		if a.start+a.length > r.horizon {
			return false
		}
		r.latestStart = max(r.latestStart, a.start)
		if a.start <= r.now+a.length {
			a.blockedAt = a.start - 1
		}
	}

	a.count++
	a.free -= a.procs
	a.task = t

	// Only an up-to-date profile can tell whether the candidate still fits.
	if r.mayBlockCandidate(a.start, a.free) && (a.sweeping || a.free < a.procs) {
		r.flushArray()
	}
	return true
}

// reserveArray makes one placement of the array's pending jobs.
func (r *replan) reserveArray() {
	a := &r.array
	if a.count == 0 {
		return
	}

	r.appendPlacement(a.task, a.count, a.start, a.blockedAt)
	if a.sweeping {
		r.sweep.take(a.count)
	} else {
		r.reserve(a.times(a.count), a.start, r.profile.find(a.start))
	}
	a.count = 0
}

// flushArray brings the profile up to date with the array.
func (r *replan) flushArray() {
	r.reserveArray()
	if !r.array.sweeping {
		return
	}

	r.profile = r.sweep.finish(r.profile)
	r.array = jobArray{}
	r.candidateBlocked = r.candidateBlocked || !r.profile.fitsNow(r.candidate.shape)
}
