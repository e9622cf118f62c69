package replay

import "tracekit/job"

// fullPlan is the common part of the rules that give every waiting job a slot: a planned start.
//
// The profile is what the running jobs and all slots leave free, and is nowhere negative.
// So a job can always start when its slot comes, and a decision is only to start those jobs.
type fullPlan struct {
	*engine
	profile    profile
	nextSlot   job.Time // the earliest slot, or never
	endedEarly bool     // whether a job has ended at this instant, before its requested end
	list       []*task  // memory for inOrder
}

func (p *fullPlan) ended(t *task) {
	if t.requestedEnd() > p.now {
		p.endedEarly = true
	}
}
func (*fullPlan) becameEligible(*task) {}

// inOrder returns the waiting tasks, in a list that the next call overwrites.
func (p *fullPlan) inOrder() []*task {
	p.list = p.queue.appendAll(p.list[:0])
	return p.list
}

// reserveEarliest gives t its earliest fit around all slots, unless that breaks its promise.
func (p *fullPlan) reserveEarliest(t *task) bool {
	t.slot = p.profile.earliest(t.shape, t.eligible, never)
	if t.slot > t.deadline {
		return false
	}

	p.profile.reserve(t.shape, t.slot)
	p.nextSlot = min(p.nextSlot, t.slot)
	return true
}

func (p *fullPlan) decide() job.Time {
	p.endedEarly = false
	if p.nextSlot > p.now {
		return p.nextSlot
	}

	p.nextSlot = never
	for _, t := range p.inOrder() {
		if t.slot == p.now {
			p.queue.remove(t)
			p.start(t)
		} else {
			p.nextSlot = min(p.nextSlot, t.slot)
		}
	}
	return p.nextSlot
}
