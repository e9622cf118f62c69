package infer

import "tracekit/job"

// A job has a chance at an instant if the recorded schedule leaves enough processors idle for its
// whole requested time, and no known limit or outage is in its way. Starting it then would have
// delayed no job, so neither the order nor a reservation explains why it did not start.

// gate lets a job start while some amount stays at or below a bound.
type gate struct {
	amount *steps
	bound  int
	whole  bool // whether it must stay so for all the requested time
	isRoom bool // whether it stands for the size of the machine, or of a partition
}

// room is the gate of the machine's processors.
func (h *history) room(j *record) gate {
	return gate{amount: h.busy, bound: h.site.Procs - j.procs, whole: true, isRoom: true}
}

// retreat returns t if the gate is open to j from t for as long as lasting. Otherwise it returns an
// earlier instant, after which there is no such opening up to t.
func (g gate) retreat(j *record, t, lasting job.Time) job.Time {
	if g.whole {
		lasting = max(lasting, j.length)
	}
	closes := g.amount.firstAbove(t, g.bound)
	if closes >= t+lasting {
		return t
	}
	return max(g.amount.lastAtMost(closes, g.bound)+job.Millisecond-lasting, -never)
}

// lastChance returns the end of the last chance of j between from and to that lasted so long.
func (h *history) lastChance(j *record, from, to, lasting job.Time) (end job.Time, found bool) {
	from = max(from, j.ready)
	for t := min(to, j.start) - lasting; t >= from; {
		earlier := h.room(j).retreat(j, t, lasting)
		for _, g := range j.gates {
			if earlier >= from {
				earlier = g.retreat(j, earlier, lasting)
			}
		}
		if earlier == t {
			return t + lasting, true
		}
		t = earlier
	}
	return 0, false
}

// hasChance reports whether j has a chance at t, however short.
func (h *history) hasChance(j *record, t job.Time) bool {
	_, found := h.lastChance(j, t, t+job.Millisecond, job.Millisecond)
	return found
}

// isAllowed reports whether no known limit or outage is in the way of j at t.
func (j *record) isAllowed(t job.Time) bool {
	for _, g := range j.gates {
		if g.isRoom && g.amount.valueAt(t) > g.bound || !g.isRoom && g.retreat(j, t, job.Millisecond) != t {
			return false
		}
	}
	return true
}

// couldStart reports whether j waited at t, was allowed to start, and found enough processors
// idle. That is less than a chance: they may have been reserved for another job.
func (h *history) couldStart(j *record, t job.Time) bool {
	return j.ready <= t && h.busy.valueAt(t)+j.procs <= h.site.Procs && j.isAllowed(t)
}

// leastChance is how long a chance must last for the scheduler to be sure to see it.
func (h *history) leastChance() job.Time { return h.latency + job.Second }

// justBefore returns the last instant before whatever it was that let j start.
func (h *history) justBefore(j *record) job.Time { return j.start - h.latency - job.Millisecond }
