package site

import (
	"slices"
	"sort"

	"tracekit/job"
)

// profile is what one node is expected to have free over time. Each step holds from its instant
// to the next step. The first is at the present, and the last holds for ever.
//
// A node of 16 processors with a job of 12 until 100 s, and 8 reserved from 100 to 300 s, has
// the steps (now, 4), (100, 8), (300, 16).
type profile []step

type step struct {
	at   job.Time
	free resources
}

// splitAt makes a step begin at t, and returns its index.
func (p *profile) splitAt(t job.Time) int {
	steps := *p
	i := sort.Search(len(steps), func(i int) bool { return steps[i].at > t })
	if i == 0 || steps[i-1].at == t {
		return max(i-1, 0)
	}
	*p = slices.Insert(steps, i, step{at: t, free: steps[i-1].free})
	return i
}

// reserve takes an amount from start until end.
func (p *profile) reserve(start, end job.Time, amount resources) {
	first := p.splitAt(start)
	last := p.splitAt(end)
	for i := first; i < last; i++ {
		(*p)[i].free = (*p)[i].free.plus(amount.negated())
	}
}

// releaseAt gives an amount back from t on, which must not be before the last step.
func (p *profile) releaseAt(t job.Time, amount resources) {
	last := &(*p)[len(*p)-1]
	if last.at == t {
		last.free = last.free.plus(amount)
		return
	}
	*p = append(*p, step{at: t, free: last.free.plus(amount)})
}

// leastUntil returns what is free all the time from the present until end.
func (p profile) leastUntil(end job.Time) resources {
	least := p[0].free
	for _, s := range p[1:] {
		if s.at >= end {
			break
		}
		least = least.atMost(s.free)
	}
	return least
}

// earliest returns the first start, from the given one on, at which need is free for the whole
// length. It returns never if there is none.
func (p profile) earliest(from, length job.Time, need resources) job.Time {
	start := from
	for i, s := range p {
		if s.at >= start+length {
			break
		}
		if s.free.covers(need) {
			continue
		}
		if i+1 == len(p) {
			return never
		}
		start = max(start, p[i+1].at)
	}
	return start
}
