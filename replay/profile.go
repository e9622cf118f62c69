package replay

import (
	"math"
	"slices"

	"tracekit/job"
)

// step is a number of processors at an instant.
type step struct {
	at    job.Time
	procs int
}

// earlier returns a mask of ones if a is before b, and else 0, for searches without branches.
func earlier(a, b job.Time) int { return int((a - b) >> 63) }

// profile holds how many processors are free from each step to the next. The first
// step is now, and the last, at never, only marks the end.
type profile []step

// reset makes p what the running jobs leave free.
func (p *profile) reset(now job.Time, idle int, running releases) {
	steps := slices.Grow((*p)[:0], len(running)+2)[:len(running)+2]
	steps[0] = step{at: now, procs: idle}
	for i := range running {
		r := running[len(running)-1-i]
		idle += r.procs
		steps[i+1] = step{at: r.at, procs: idle}
	}
	steps[len(steps)-1] = step{at: never, procs: idle}
	*p = steps
}

// find returns the step in which an instant lies, or the first if it is past.
func (p profile) find(at job.Time) int {
	if at < p[1].at {
		return 0
	}
	i := 0
	for size := len(p) - 1; size > 1; size -= size / 2 {
		i += size / 2 &^ earlier(at, p[i+size/2].at)
	}
	return i
}

// advance forgets what lies before now.
func (p *profile) advance(now job.Time) {
	if i := p.find(now); i > 0 {
		*p = append((*p)[:0], (*p)[i:]...)
	}
	(*p)[0].at = now
}

// earliest returns the first start, not before from, at which s fits. If there is
// none before limit, it returns a time from limit on before which there is none.
func (p profile) earliest(s shape, from, limit job.Time) job.Time {
	start, _ := p.search(s, from, limit, never)
	return start
}

// search is earliest, where all that lies beyond open counts as free. It also returns
// the step of the start.
func (p profile) search(s shape, from, limit, open job.Time) (start job.Time, first int) {
	start = max(from, p[0].at)
	for i := p.find(from); start < limit; start = p[i].at {
		first = i
		for end := min(start+s.length, open); p[i].procs >= s.procs; {
			i++
			if p[i].at >= end {
				return start, first
			}
		}
		for i++; p[i].procs < s.procs && p[i].at < limit; {
			i++
		}
	}
	return start, first
}

// fitsNow reports whether s could start at once.
func (p profile) fitsNow(s shape) bool {
	for i, end := 0, p[0].at+s.length; p[i].procs >= s.procs; {
		i++
		if p[i].at >= end {
			return true
		}
	}
	return false
}

// block returns the last instant before limit at which s, started at once, would lack
// room, or [job.Unknown].
func (p profile) block(s shape, limit job.Time) job.Time {
	limit = min(limit, p[0].at+s.length)
	for i := p.find(limit - 1); i >= 0; limit, i = p[i].at, i-1 {
		if p[i].procs < s.procs {
			return limit - 1
		}
	}
	return job.Unknown
}

// appendMisfits appends the smallest shapes that could not start at once.
func (p profile) appendMisfits(f front) front {
	least := math.MaxInt
	for _, s := range p {
		if s.procs < least {
			least = s.procs
			f = append(f, shape{procs: s.procs + 1, length: s.at - p[0].at + 1})
			if least == 0 {
				break
			}
		}
	}
	return f
}

// least returns the fewest processors that are free from start to end.
func (p profile) least(start, end job.Time) int {
	i := p.find(start)
	procs := p[i].procs
	for _, s := range p[i+1:] {
		if s.at >= end {
			break
		}
		procs = min(procs, s.procs)
	}
	return procs
}

// reserve takes s from start on, and free gives it back.
func (p *profile) reserve(s shape, start job.Time) { p.add(start, start+s.length, -s.procs) }
func (p *profile) free(s shape, start job.Time)    { p.add(start, start+s.length, s.procs) }

// add makes so many more processors free from start to end.
func (p *profile) add(start, end job.Time, procs int) { p.addAt(p.find(start), start, end, procs) }

// addAt is add, given the step of the start. It returns the fewest processors that it leaves free.
func (p *profile) addAt(first int, start, end job.Time, procs int) (least int) {
	steps := *p
	if steps[first].at < start {
		first++
		steps = insert(steps, first, step{at: start, procs: steps[first-1].procs})
	}
	i := first
	for least = math.MaxInt; steps[i].at < end; i++ {
		steps[i].procs += procs
		least = min(least, steps[i].procs)
	}
	// Steps that change nothing would pile up, and slow every search.
	if steps[i].at > end {
		steps = insert(steps, i, step{at: end, procs: steps[i-1].procs - procs})
	} else if steps[i].procs == steps[i-1].procs {
		steps = append(steps[:i], steps[i+1:]...)
	}
	if first > 0 && steps[first].procs == steps[first-1].procs {
		steps = append(steps[:first], steps[first+1:]...)
	}
	*p = steps
	return least
}

// insert is [slices.Insert] for one value, which it does in half the time.
func insert[S ~[]E, E step | entry](list S, i int, value E) S {
	list = append(list, value)
	if i < len(list)-1 {
		copy(list[i+1:], list[i:])
		list[i] = value
	}
	return list
}

// moveUp moves the reservation of s from slot to its earliest fit not before from,
// which it returns.
func (p *profile) moveUp(s shape, from, slot job.Time) job.Time {
	// From slot on, an earlier start runs on the job's own processors.
	start, first := p.search(s, from, slot, slot)
	if start >= slot {
		return slot
	}
	p.addAt(first, start, min(start+s.length, slot), -s.procs)
	p.add(max(start+s.length, slot), slot+s.length, s.procs)
	return start
}

// moveDown moves the reservation of s from slot to its latest fit not after limit,
// which it returns.
func (p *profile) moveDown(s shape, slot, limit job.Time) job.Time {
	p.free(s, slot)
	start := limit
	for i := p.find(start + s.length - 1); i >= 0 && (*p)[i+1].at > start; i-- {
		if (*p)[i].procs < s.procs && (*p)[i].at < start+s.length {
			start = (*p)[i].at - s.length // never before slot, where it fits
		}
	}
	p.reserve(s, start)
	return start
}
