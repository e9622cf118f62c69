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

// beforeMask returns a mask of all ones if a is before b, and else 0. A binary search that
// adds "half & mask" has no branch to mispredict.
func beforeMask(a, b job.Time) int { return int((a - b) >> 63) }

// profile is the availability profile: how many processors are free from each step to the next.
//
//	{0, 2} {10, 0} {30, 8} {never, 8}    2 are free until 10, none until 30, then all 8
//
// Times rise strictly. The first step is now. The last, at never, only marks the end, so that
// loops need no test of the index. The step before it has the whole machine free, so every
// search ends. With n steps, find costs O(log n), and a search or a change O(n).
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

// find returns the index of the step in which an instant lies, or 0 if it is in the past.
func (p profile) find(at job.Time) int {
	if at < p[1].at {
		return 0
	}

	i := 0
	for size := len(p) - 1; size > 1; size -= size / 2 {
		i += size / 2 &^ beforeMask(at, p[i+size/2].at)
	}
	return i
}

// findNear is find, given the index of a step that is probably near.
func (p profile) findNear(i int, at job.Time) int {
	const reach = 8 // steps

	if i >= len(p)-1 || at < p[max(i-reach, 0)].at || at >= p[min(i+reach, len(p)-1)].at {
		return p.find(at)
	}
	for p[i].at > at {
		i--
	}
	for p[i+1].at <= at {
		i++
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

// search is earliest, where all time from open on counts as free. It also returns the index of
// the step in which the start lies. It passes each step once.
func (p profile) search(s shape, from, limit, open job.Time) (start job.Time, first int) {
	start = max(from, p[0].at)
	for i := p.find(from); start < limit; start = p[i].at {
		// Go on while there is room, until the job would end.
		first = i
		end := min(start+s.length, open)
		for p[i].procs >= s.procs {
			i++
			if p[i].at >= end {
				return start, first
			}
		}

		// Step i lacks room, so the next start to try is the next step that has it.
		i++
		for p[i].procs < s.procs && p[i].at < limit {
			i++
		}
	}
	return start, first
}

// fitsNow reports whether s could start at once.
func (p profile) fitsNow(s shape) bool {
	end := p[0].at + s.length
	for i := 0; p[i].procs >= s.procs; {
		i++
		if p[i].at >= end {
			return true
		}
	}
	return false
}

// lastBlocked returns the last instant before limit at which s, started at once, would lack
// room, or [job.Unknown].
func (p profile) lastBlocked(s shape, limit job.Time) job.Time {
	limit = min(limit, p[0].at+s.length)
	for i := p.find(limit - 1); i >= 0; i-- {
		if p[i].procs < s.procs {
			return limit - 1
		}
		limit = p[i].at
	}
	return job.Unknown
}

// appendMisfits appends the minimal shapes that could not start at once: one for each new low
// of the profile. For {0, 2} {10, 0} they are 3 processors × 1, and 1 processor × 11. The
// profile must not fall at or after limit.
func (p profile) appendMisfits(f paretoFront, limit job.Time) paretoFront {
	least := math.MaxInt
	for _, s := range p {
		if least == 0 || s.at >= limit && least < math.MaxInt {
			break
		}
		if s.procs < least {
			least = s.procs
			f = append(f, shape{procs: s.procs + 1, length: s.at - p[0].at + 1})
		}
	}
	return f
}

// minFree returns the fewest processors that are free from start to end.
func (p profile) minFree(start, end job.Time) int {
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

// add frees procs processors from start to end, or takes them if procs is negative.
func (p *profile) add(start, end job.Time, procs int) { p.addAt(p.find(start), start, end, procs) }

// addAt is add, given the index of the step in which start lies. It returns the fewest
// processors that are then free from start to end.
func (p *profile) addAt(first int, start, end job.Time, procs int) (minFree int) {
	steps := *p
	after, minFree := steps.shift(first, end, procs)

	// At each end a step has to be split, or may now equal its neighbour. Equal neighbours are
	// merged, since they would pile up and slow every search.
	splitStart := steps[first].at < start
	mergeStart := !splitStart && first > 0 && steps[first].procs == steps[first-1].procs
	splitEnd := steps[after].at > end
	mergeEnd := !splitEnd && steps[after].procs == steps[after-1].procs
	rest := step{at: end, procs: steps[after-1].procs - procs}

	// A split and a merge together leave all later steps in their places.
	switch {
	case splitStart && mergeEnd:
		copy(steps[first+1:after+1], steps[first:after])
	case mergeStart && splitEnd:
		copy(steps[first:after], steps[first+1:after])
		steps[after-1] = rest
		return minFree
	case splitEnd:
		steps = insert(steps, after, rest)
	case mergeEnd:
		steps = append(steps[:after], steps[after+1:]...)
	}

	if mergeStart {
		steps = append(steps[:first], steps[first+1:]...)
	}
	if splitStart {
		if !mergeEnd {
			steps = insert(steps, first, steps[first])
		}
		steps[first].procs -= procs
		steps[first+1].at = start
	}

	*p = steps
	return minFree
}

// shift adds procs to the steps from i on that begin before end. It returns the index of the next
// step, and the least result. Four steps at a time save a third, and there may be thousands.
func (p profile) shift(i int, end job.Time, procs int) (after, least int) {
	least = math.MaxInt
	for ; i+4 < len(p) && p[i+3].at < end; i += 4 {
		four := (*[4]step)(p[i:])
		four[0].procs += procs
		four[1].procs += procs
		four[2].procs += procs
		four[3].procs += procs
		least = min(least, min(min(four[0].procs, four[1].procs), min(four[2].procs, four[3].procs)))
	}
	for ; p[i].at < end; i++ {
		p[i].procs += procs
		least = min(least, p[i].procs)
	}
	return i, least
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

// moveEarlier moves the reservation of s from slot to its earliest fit not before from,
// which it returns.
func (p *profile) moveEarlier(s shape, from, slot job.Time) job.Time {
	// From slot on, an earlier start can run on the job's own processors.
	start, first := p.search(s, from, slot, slot)
	if start >= slot {
		return slot
	}

	// Where the old and the new reservation overlap, nothing changes.
	p.addAt(first, start, min(start+s.length, slot), -s.procs)
	p.add(max(start+s.length, slot), slot+s.length, s.procs)
	return start
}

// moveLater moves the reservation of s from slot to its latest fit not after limit, which it
// returns. It goes backward from limit, and makes the job end before each step that lacks room.
func (p *profile) moveLater(s shape, slot, limit job.Time) job.Time {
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
