package infer

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// choice is a moment at which the scheduler started some jobs and left others. Any of them would
// have started, had it been the first among them. So the first is one of those that started.
type choice struct {
	at      job.Time
	options []*record // by ready
	started []bool
}

const (
	mostMoments = 30_000 // that are looked at, spread evenly over the log
	mostChoices = 3000
	mostOptions = 40
)

// findChoices returns, in order, the moments that show who passed whom.
func (h *history) findChoices() []choice {
	var firsts []int // jobs with which a batch of starts begins
	for i := range h.jobs {
		if i == 0 || h.jobs[i].start > h.jobs[firsts[len(firsts)-1]].start+h.latency {
			firsts = append(firsts, i)
		}
	}

	var choices []choice
	var running []*record
	room := waitingRoom{coming: h.sortedBy(func(j *record) job.Time { return j.ready })}
	next := 0
	for _, first := range spread(firsts, mostMoments) {
		now := h.jobs[first].start
		for ; next < first; next++ {
			running = append(running, &h.jobs[next])
		}
		running = slices.DeleteFunc(running, func(j *record) bool { return j.end <= now })

		idle := h.site.Procs - h.busy.valueAt(now)
		for i := first; i < len(h.jobs) && h.jobs[i].start == now; i++ {
			idle += h.jobs[i].procs
		}
		c := h.choiceAt(now, idle, room.between(now, now-h.latency), running)
		if slices.Contains(c.started, true) && slices.Contains(c.started, false) {
			choices = append(choices, c)
		}
	}
	return spread(choices, mostChoices)
}

// spread returns at most so many of the items, at even steps.
func spread[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	taken := make([]T, most)
	for i := range taken {
		taken[i] = items[i*len(items)/most]
	}
	return taken
}

// choiceAt leaves out each job that a reservation might have stopped, whether it started or not.
// Otherwise backfilling would look like a priority for short and narrow jobs.
func (h *history) choiceAt(now job.Time, idle int, waiting, running []*record) choice {
	c := choice{at: now}
	starts := func(j *record) bool { return j.start <= now+h.latency }
	if !slices.ContainsFunc(waiting, func(j *record) bool { return j.procs <= idle && !starts(j) }) {
		return c
	}

	earlier := now - h.latency - job.Millisecond
	idleEarlier := h.site.Procs - h.busy.valueAt(earlier)
	var fitting []*record
	narrowest := h.site.Procs + 1 // of the jobs that do not fit
	for _, j := range waiting {
		switch {
		case j.procs > idle:
			narrowest = min(narrowest, j.procs)
		case j.isHeld: // something else stops it
		case j.ready <= earlier && j.procs <= idleEarlier && j.isAllowed(earlier): // likewise
		case j.isAllowed(now):
			fitting = append(fitting, j)
		}
	}
	reserved := never
	if narrowest <= h.site.Procs {
		reserved = whenFreed(running, narrowest-idle)
	}

	// Of a user's jobs of one shape, the oldest stands for all.
	places := map[shape]int{}
	for _, j := range fitting {
		if now+j.length > reserved {
			continue
		}
		key := shapeOf(j)
		if place, seen := places[key]; seen {
			c.started[place] = c.started[place] || starts(j)
			continue
		}
		if len(c.options) == mostOptions {
			return choice{}
		}
		places[key] = len(c.options)
		c.options = append(c.options, j)
		c.started = append(c.started, starts(j))
	}

	// A job that is no option may have taken the room of the first option.
	for _, j := range waiting {
		if _, isOption := places[shapeOf(j)]; starts(j) && !isOption {
			return choice{}
		}
	}
	return c
}

// shape is what a priority can tell jobs apart by, beside their age.
type shape struct {
	names  [labels]job.Name
	procs  int
	length job.Time
}

func shapeOf(j *record) shape { return shape{names: j.names, procs: j.procs, length: j.length} }

// whenFreed returns when the running jobs will have given back so many processors, by their
// requested times.
func whenFreed(running []*record, procs int) job.Time {
	slices.SortFunc(running, func(a, b *record) int { return cmp.Compare(a.start+a.length, b.start+b.length) })
	for _, j := range running {
		procs -= j.procs
		if procs <= 0 {
			return j.start + j.length
		}
	}
	return never
}
