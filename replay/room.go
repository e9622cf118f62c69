package replay

import "tracekit/job"

// room is a time in which at least procs processors are free.
type room struct {
	start, end job.Time
	procs      int
	step       int // in which it starts
}

// nextRoom returns the first room that is wide enough for s, not before from, which lies in step i.
// It looks no further than limit, or than s would run. If there is none, the room is empty and lies
// at limit.
func (p profile) nextRoom(s shape, from, limit job.Time, i int) room {
	for p[i].procs < s.procs {
		i++
		if p[i].at >= limit {
			return room{start: limit, end: limit}
		}
	}

	r := room{start: max(from, p[i].at), procs: p[i].procs, step: i}
	limit = min(limit, r.start+s.length)
	for ; p[i].at < limit && p[i].procs >= s.procs; i++ {
		r.procs = min(r.procs, p[i].procs)
	}
	r.end = min(p[i].at, limit)
	return r
}

// roomSince returns since when procs processors have been free without a break, at an instant.
// The moment before that instant lies in step i.
func (p profile) roomSince(procs int, at job.Time, i int) job.Time {
	for ; i >= 0 && p[i].procs >= procs; i-- {
		at = p[i].at
	}
	return at
}

// longestRoom returns the longest that a job of procs processors could run, if it started
// at from or later, but before limit.
func (p profile) longestRoom(procs int, from, limit job.Time) (longest job.Time) {
	for i := p.find(from); p[i].at < limit; {
		if p[i].procs < procs {
			i++
			continue
		}

		start := max(from, p[i].at)
		for p[i].procs >= procs && p[i].at < never {
			i++
		}
		longest = max(longest, p[i].at-start)
	}
	return longest
}
