package replay

import "tracekit/job"

// releases holds when the running jobs give their processors back, going by their requested
// times. It has one step for each such instant. The latest comes first, because the earliest
// steps change most often, and a slice is cheap to change at its end.
type releases []step

// add adds procs, which may be negative, to the processors released at an instant. It costs
// a binary search, and a move of the earlier steps.
func (r *releases) add(at job.Time, procs int) {
	steps := *r
	i := 0 // becomes the first step that is not after the instant
	for size := len(steps); size > 0; size /= 2 {
		i += (size - size/2) & beforeMask(at, steps[i+size/2].at)
	}

	if i == len(steps) || steps[i].at != at {
		*r = insert(steps, i, step{at: at, procs: procs})
		return
	}
	steps[i].procs += procs
	if steps[i].procs == 0 {
		*r = append((*r)[:i], steps[i+1:]...)
	}
}

// before returns how many processors are given back before an instant.
func (r releases) before(at job.Time) (procs int) {
	for i := len(r) - 1; i >= 0 && r[i].at < at; i-- {
		procs += r[i].procs
	}
	return procs
}

// shadow returns the shadow time of a job that needs more than the idle processors, which is
// when it can start, and the extra processors, which it leaves over then. With 1 idle, and
// releases of 2 at 10:00 and 4 at 11:00, a job that needs 5 gets 11:00 and 2 extra.
func (r releases) shadow(idle, need int) (at job.Time, extra int) {
	i := len(r)
	for idle < need {
		i--
		idle += r[i].procs
	}
	return r[i].at, idle - need
}
