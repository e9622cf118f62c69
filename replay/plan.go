package replay

import "tracekit/job"

// plan is what the rules share that give every waiting job a slot.
type plan struct {
	*engine
	profile profile  // what the running jobs and the slots leave free
	due     job.Time // the earliest slot, or never
	early   bool     // whether a job has ended early at this instant
	list    []*task
}

func (p *plan) ended(t *task) { p.early = p.early || t.started+t.length > p.now }
func (*plan) released(*task)  {}

// inOrder returns the waiting tasks, in a list that the next call overwrites.
func (p *plan) inOrder() []*task {
	p.list = p.queue.appendAll(p.list[:0])
	return p.list
}

// append gives t its earliest fit around all slots, unless that breaks its promise.
func (p *plan) append(t *task) bool {
	t.slot = p.profile.earliest(t.shape, t.release, never)
	if t.slot > t.deadline {
		return false
	}
	p.profile.reserve(t.shape, t.slot)
	p.due = min(p.due, t.slot)
	return true
}

func (p *plan) decide() job.Time {
	p.early = false
	if p.due > p.now {
		return p.due
	}
	p.due = never
	for _, t := range p.inOrder() {
		if t.slot == p.now {
			p.queue.remove(t)
			p.start(t)
		} else {
			p.due = min(p.due, t.slot)
		}
	}
	return p.due
}
