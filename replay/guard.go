package replay

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// guard keeps promises under interruption.
//
// It holds a proof that they can be kept: a slot for each promised job, no later
// than its deadline, in which it could run to its end beside the other slots. Jobs
// without a promise are left out, since they can be interrupted at any time. The
// order gets its way whenever there is such a proof for the outcome. Slots are kept
// as late as they can be, and a job whose slot has come must run.
type guard struct {
	*preemption
	holders []*task // the promised tasks that are unfinished
	current bool    // whether starting and stopping are what the slots were last proved for

	profile profile
	ends    releases
	held    []*task // the holders that a choice leaves waiting
	pins    []*task
}

func (g *guard) forget(t *task) { g.holders = without(g.holders, t) }

func (g *guard) prepare() {
	g.current = false
	for _, t := range g.holders {
		if t.running {
			t.slot = g.now
		}
	}
}

// need returns what t takes if it has its slot at the given time.
func (g *guard) need(t *task, slot job.Time) shape {
	switch {
	case !t.running:
		return t.shape
	case slot == g.now:
		return shape{procs: t.procs, length: g.remaining(t)}
	}
	return g.resumed(t)
}

// limit returns the latest slot that keeps the promise of t.
func (g *guard) limit(t *task) job.Time {
	if t.running {
		return t.deadline + g.now - t.started
	}
	return t.deadline
}

// admit reports whether an arrival can be promised a start in time, without passing
// the jobs that come before it.
func (g *guard) admit(t *task) bool {
	t.slot = never
	g.holders = append(g.holders, t)
	if g.prove() && (t.slot == g.now || g.inTurn(t)) {
		return true
	}
	g.forget(t)
	if g.current { // the others' slots hold without it too
		g.current = false
		return false
	}
	g.drawSlots()
	t.slot = g.profile.earliest(t.shape, t.release, t.deadline+1)
	if t.slot > t.deadline || !g.inTurn(t) {
		return false
	}
	g.profile.reserve(t.shape, t.slot)
	t.slot = g.profile.moveDown(t.shape, t.slot, t.deadline)
	g.holders = append(g.holders, t)
	return true
}

// inTurn reports whether t fits in time beside the running jobs that come before it.
func (g *guard) inTurn(t *task) bool {
	g.sortActive()
	g.ends = g.ends[:0]
	free := g.schedule.Workload.procs
	for _, other := range g.active {
		if g.queue.before(&other.position, &t.position) {
			g.ends.add(other.started+other.length, other.procs)
			free -= other.procs
		}
	}
	if free >= t.procs {
		return true
	}
	start, _ := g.ends.shadow(free, t.procs)
	return start <= t.deadline
}

// drawSlots makes the profile what the slots leave free.
func (g *guard) drawSlots() {
	g.profile.reset(g.now, g.schedule.Workload.procs, nil)
	for _, t := range g.holders {
		g.profile.reserve(g.need(t, t.slot), t.slot)
	}
}

// choose sets starting and stopping for good.
func (g *guard) choose() {
	if g.current || g.prove() {
		return
	}
	// Keep to the slots. A promised job may still start early where that disturbs none.
	g.drawSlots()
	g.pins = g.pins[:0]
	for _, t := range g.holders {
		if t.slot == g.now {
			g.pins = append(g.pins, t)
		}
	}
	g.preemption.choose(g.pins, func(t *task) bool {
		if !t.promised() {
			return true
		}
		g.profile.free(g.need(t, t.slot), t.slot)
		if g.profile.fitsNow(g.need(t, g.now)) {
			t.slot = g.now
		}
		g.profile.reserve(g.need(t, t.slot), t.slot)
		return t.slot == g.now
	})
}

// prove looks for a choice by the order alone for which all promises can be kept.
// A job that could not be promised a later slot is pinned, if it holds one now, and
// the choice is made again. If prove reports false, the slots are as they were.
func (g *guard) prove() bool {
	g.pins = g.pins[:0]
	for _, t := range g.holders {
		if t.slot == g.now && g.limit(t) == g.now {
			g.pins = append(g.pins, t)
		}
	}
	for pinned := -1; len(g.pins) > pinned; {
		pinned = len(g.pins)
		g.preemption.choose(g.pins, nil)
		g.current = g.trySlots()
		if g.current {
			for _, t := range g.holders {
				t.slot = t.trial
			}
			return true
		}
	}
	return false
}

// trySlots sets each holder's trial for the last choice, and reports whether all are
// in time. It pins those that are not, if it can.
func (g *guard) trySlots() bool {
	for _, t := range g.holders {
		t.trial = never
		if t.running {
			t.trial = g.now
		}
	}
	for _, t := range g.starting {
		t.trial = g.now
	}
	for _, t := range g.stopping {
		t.trial = never
	}
	g.held = g.held[:0]
	for _, t := range g.holders {
		if t.trial == never {
			g.held = append(g.held, t)
		}
	}
	if len(g.held) == 0 {
		return true
	}
	g.drawChoice()

	slices.SortFunc(g.held, func(a, b *task) int {
		return cmp.Or(cmp.Compare(g.limit(a), g.limit(b)), cmp.Compare(a.rank.index, b.rank.index))
	})
	inTime := true
	for _, t := range g.held {
		s := g.need(t, never)
		t.trial = g.profile.earliest(s, max(t.release, g.now+1), g.limit(t)+1)
		if t.trial <= g.limit(t) {
			g.profile.reserve(s, t.trial)
		} else if inTime = false; t.slot == g.now {
			g.pins = append(g.pins, t)
		}
	}
	for i := len(g.held) - 1; i >= 0 && inTime; i-- {
		t := g.held[i]
		t.trial = g.profile.moveDown(g.need(t, never), t.trial, g.limit(t))
	}
	return inTime
}

// drawChoice makes the profile what the holders that are chosen to run leave free.
func (g *guard) drawChoice() {
	g.ends = append(g.ends[:0], g.releases...)
	free := g.idle
	for _, t := range g.active {
		if !t.promised() || t.trial != g.now {
			g.ends.add(t.started+t.length, -t.procs)
			free += t.procs
		}
	}
	for _, t := range g.starting {
		if t.promised() {
			g.ends.add(g.now+t.length, t.procs)
			free -= t.procs
		}
	}
	g.profile.reset(g.now, free, g.ends)
}

// due returns the earliest slot of a waiting holder, or never.
func (g *guard) due() job.Time {
	due := never
	for _, t := range g.holders {
		if !t.running {
			due = min(due, t.slot)
		}
	}
	return due
}
