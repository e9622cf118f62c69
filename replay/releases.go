package replay

import "tracekit/job"

// releases holds when the running jobs give their processors back, going by their
// requested times. The latest comes first, since the other end changes most.
type releases []step

// add notes so many more processors for an instant, or fewer if procs is negative.
func (r *releases) add(at job.Time, procs int) {
	steps := *r
	lo := 0
	for size := len(steps); size > 0; size /= 2 {
		lo += (size - size/2) & earlier(at, steps[lo+size/2].at)
	}
	if lo == len(steps) || steps[lo].at != at {
		*r = insert(steps, lo, step{at: at, procs: procs})
	} else if steps[lo].procs += procs; steps[lo].procs == 0 {
		*r = append((*r)[:lo], steps[lo+1:]...)
	}
}

// before returns how many processors are given back before an instant.
func (r releases) before(at job.Time) (procs int) {
	for i := len(r) - 1; i >= 0 && r[i].at < at; i-- {
		procs += r[i].procs
	}
	return procs
}

// shadow returns when a job that needs more than the idle processors can start, and
// how many are left over then.
func (r releases) shadow(idle, need int) (at job.Time, extra int) {
	i := len(r)
	for ; idle < need; idle += r[i].procs {
		i--
	}
	return r[i].at, idle - need
}
