package replay

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// promiseKeeper keeps promises under interruption.
//
// The invariant: each holder of a promise has a slot, no later than its deadline, from which it
// could run to its end beside the other holders' slots. So the slots prove that all promises can be
// kept. Jobs without a promise need none, since they can be interrupted at any time.
//
// A decision follows the order whenever such slots can be found for its outcome. Otherwise it
// keeps to the old slots, and a job whose slot has come must run. Slots lie as late as they can,
// which leaves the order the most freedom.
//
// On one processor, A may wait for 5 s and starts at 0. At 2, B arrives and goes first. A can be
// given the slot 7, so it is interrupted. At 7 it has no later slot, so it interrupts B.
//
// A decision costs a plan of the holders, and another each time that more of them are pinned.
type promiseKeeper struct {
	*preemption
	holders  []*task // the promised tasks that are unfinished
	upToDate bool    // whether starting and stopping are the choice for which the slots were found

	// Memory to use again.
	profile profile
	ends    releases
	waiting []*task // the holders that a choice leaves waiting
	pinned  []*task // the holders that must run now
}

func (k *promiseKeeper) removeHolder(t *task) { k.holders = without(k.holders, t) }

// prepare begins an instant. The slot of a running holder is now: it can go on.
func (k *promiseKeeper) prepare() {
	k.upToDate = false
	for _, t := range k.holders {
		if t.running {
			t.slot = k.now
		}
	}
}

// shapeAt returns what t takes if its slot is at the given time. For a running task, any slot
// after now means an interruption and a restart.
func (k *promiseKeeper) shapeAt(t *task, slot job.Time) shape {
	switch {
	case !t.running:
		return t.shape
	case slot == k.now:
		return shape{procs: t.procs, length: k.remaining(t)}
	}
	return k.resumed(t)
}

// latestSlot returns the latest slot that keeps the promise of t.
func (k *promiseKeeper) latestSlot(t *task) job.Time {
	if t.running {
		return t.deadline + k.now - t.started
	}
	return t.deadline
}

// admit reports whether an arrival can be promised a start in time, without passing
// the jobs that come before it.
func (k *promiseKeeper) admit(t *task) bool {
	// Look for new slots for all holders, with t among them.
	t.slot = never
	k.holders = append(k.holders, t)
	if k.chooseByOrder() && (t.slot == k.now || k.fitsInOrder(t)) {
		return true
	}
	k.removeHolder(t)
	if k.upToDate { // there are slots, but t would have to pass a job; the others' hold without it too
		k.upToDate = false
		return false
	}

	// Or else fit t around the old slots.
	k.profileFromSlots()
	t.slot = k.profile.earliest(t.shape, t.eligible, t.deadline+1)
	if t.slot > t.deadline || !k.fitsInOrder(t) {
		return false
	}
	k.profile.reserve(t.shape, t.slot)
	t.slot = k.profile.moveLater(t.shape, t.slot, t.deadline)
	k.holders = append(k.holders, t)
	return true
}

// fitsInOrder reports whether t fits in time beside the running jobs that come before it.
func (k *promiseKeeper) fitsInOrder(t *task) bool {
	k.sortActive()
	k.ends = k.ends[:0]
	free := k.schedule.Workload.procs
	for _, other := range k.active {
		if k.queue.before(&other.position, &t.position) {
			k.ends.add(other.requestedEnd(), other.procs)
			free -= other.procs
		}
	}

	if free >= t.procs {
		return true
	}
	start, _ := k.ends.shadow(free, t.procs)
	return start <= t.deadline
}

// profileFromSlots makes the profile what the slots leave free.
func (k *promiseKeeper) profileFromSlots() {
	k.profile.reset(k.now, k.schedule.Workload.procs, nil)
	for _, t := range k.holders {
		k.profile.reserve(k.shapeAt(t, t.slot), t.slot)
	}
}

// choose makes the final choice of starting and stopping for this instant.
func (k *promiseKeeper) choose() {
	if k.upToDate || k.chooseByOrder() {
		return
	}

	// Keep to the slots. A promised job may still start early where that disturbs none.
	k.profileFromSlots()
	k.pinned = k.pinned[:0]
	for _, t := range k.holders {
		if t.slot == k.now {
			k.pinned = append(k.pinned, t)
		}
	}

	k.preemption.choose(k.pinned, func(t *task) bool {
		if !t.promised() {
			return true
		}
		k.profile.free(k.shapeAt(t, t.slot), t.slot)
		if k.profile.fitsNow(k.shapeAt(t, k.now)) {
			t.slot = k.now
		}
		k.profile.reserve(k.shapeAt(t, t.slot), t.slot)
		return t.slot == k.now
	})
}

// chooseByOrder looks for a choice by the order for which all promises can be kept, and adopts its
// slots. If a holder whose slot is now can get no later one, it is pinned, and the choice is made
// again. If chooseByOrder reports false, the slots are as they were.
func (k *promiseKeeper) chooseByOrder() bool {
	k.pinned = k.pinned[:0]
	for _, t := range k.holders {
		if t.slot == k.now && k.latestSlot(t) == k.now {
			k.pinned = append(k.pinned, t)
		}
	}

	for {
		pinnedBefore := len(k.pinned)
		k.preemption.choose(k.pinned, nil)
		k.upToDate = k.trySlots()
		if k.upToDate {
			break
		}
		if len(k.pinned) == pinnedBefore {
			return false
		}
	}

	for _, t := range k.holders {
		t.slot = t.trialSlot
	}
	return true
}

// trySlots sets each holder's trialSlot for the last choice, and reports whether all are in time.
// It pins those that are not, if their slot is now.
func (k *promiseKeeper) trySlots() bool {
	k.findWaiting()
	if len(k.waiting) == 0 {
		return true
	}
	k.profileFromChoice()

	// Give each its earliest fit after now, the earliest deadline first.
	slices.SortFunc(k.waiting, func(a, b *task) int {
		return cmp.Or(cmp.Compare(k.latestSlot(a), k.latestSlot(b)), cmp.Compare(a.rank.index, b.rank.index))
	})
	inTime := true
	for _, t := range k.waiting {
		s := k.shapeAt(t, never)
		t.trialSlot = k.profile.earliest(s, max(t.eligible, k.now+1), k.latestSlot(t)+1)
		if t.trialSlot <= k.latestSlot(t) {
			k.profile.reserve(s, t.trialSlot)
			continue
		}
		inTime = false
		if t.slot == k.now {
			k.pinned = append(k.pinned, t)
		}
	}
	if !inTime {
		return false
	}

	// Then move each as late as it can go, the latest deadline first.
	for _, t := range slices.Backward(k.waiting) {
		t.trialSlot = k.profile.moveLater(k.shapeAt(t, never), t.trialSlot, k.latestSlot(t))
	}
	return true
}

// findWaiting lists the holders that the last choice leaves waiting. The others get a trialSlot of now.
func (k *promiseKeeper) findWaiting() {
	for _, t := range k.holders {
		t.trialSlot = never
		if t.running {
			t.trialSlot = k.now
		}
	}
	for _, t := range k.starting {
		t.trialSlot = k.now
	}
	for _, t := range k.stopping {
		t.trialSlot = never
	}

	k.waiting = k.waiting[:0]
	for _, t := range k.holders {
		if t.trialSlot == never {
			k.waiting = append(k.waiting, t)
		}
	}
}

// profileFromChoice makes the profile what the holders that are chosen to run leave free.
func (k *promiseKeeper) profileFromChoice() {
	k.ends = append(k.ends[:0], k.releases...)
	free := k.idle
	for _, t := range k.active {
		if !t.promised() || t.trialSlot != k.now {
			k.ends.add(t.requestedEnd(), -t.procs)
			free += t.procs
		}
	}
	for _, t := range k.starting {
		if t.promised() {
			k.ends.add(k.now+t.length, t.procs)
			free -= t.procs
		}
	}

	k.profile.reset(k.now, free, k.ends)
}

// nextSlot returns the earliest slot of a waiting holder, or never.
func (k *promiseKeeper) nextSlot() job.Time {
	due := never
	for _, t := range k.holders {
		if !t.running {
			due = min(due, t.slot)
		}
	}
	return due
}
