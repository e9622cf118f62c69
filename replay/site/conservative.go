package site

import (
	"cmp"
	"maps"
	"slices"

	"tracekit/job"
)

// conservative is conservative backfilling: a job gets a reservation when it joins the queue,
// and when a job ends early, the waiting jobs move up one at a time, in order.
//
// A site can break a reservation, by a limit, an outage or a job that overruns. So a job holds
// one only while the rules would let it start, and one that finds its nodes taken gets a new one.
// When a running job outlasts its estimate, all jobs reserve anew, in the order of their reservations.
type conservative struct {
	*engine
	passes clock
	due    job.Time
	plan   *plan
	slots  map[*task]slot

	moveUp  bool    // whether the plan may have gaps
	planned int     // the corrections of estimates that the reservations allow for
	joining []*task // scratch
}

func newConservative(e *engine, passes clock) *conservative {
	return &conservative{engine: e, passes: passes, due: never, plan: newPlan(e), slots: map[*task]slot{}}
}

func (c *conservative) next() job.Time { return c.due }

func (c *conservative) notice(what event) {
	c.due = min(c.due, c.passes.from(c.now))
	c.moveUp = c.moveUp || what == jobEndedEarly || what == capacityChanged
}

func (c *conservative) run() {
	if c.due > c.now {
		return
	}
	if c.planned < c.corrections {
		c.planned = c.corrections
		c.reserveAnew()
	}
	c.restorePlan()
	if c.moveUp {
		c.moveUp = false
		for _, t := range c.queue {
			if old, has := c.slots[t]; has && c.ctx.Err() == nil {
				c.plan.cancel(old, t.length)
				c.reserve(t)
			}
		}
	}
	slices.SortFunc(c.joining, func(a, b *task) int { return cmp.Compare(a.arrival, b.arrival) })
	for _, t := range c.joining {
		c.reserve(t)
	}
	c.startThoseDue()
}

func (c *conservative) reserveAnew() {
	c.plan.rebuild()
	holders := slices.SortedFunc(maps.Keys(c.slots), func(a, b *task) int {
		return cmp.Or(cmp.Compare(c.slots[a].start, c.slots[b].start), compareTasks(a, b))
	})
	for _, t := range holders {
		c.reserve(t)
	}
}

// restorePlan builds the plan with the reservations that still hold, and lists the tasks that
// need a new one.
func (c *conservative) restorePlan() {
	c.plan.rebuild()
	c.joining = c.joining[:0]
	for _, t := range c.queue {
		s, has := c.slots[t]
		switch {
		case !c.mayStart(t) || t.reservation != nil:
			delete(c.slots, t)
		case has && s.start >= c.now:
			c.plan.reserve(s.allocation, s.start, t.length)
		default:
			delete(c.slots, t)
			c.joining = append(c.joining, t)
		}
	}
}

func (c *conservative) reserve(t *task) {
	c.slots[t] = c.plan.reserveEarliest(t)
	if c.slots[t].allocation == nil {
		delete(c.slots, t)
	}
}

// startThoseDue starts a job on the very nodes of its reservation, since the others may be
// promised. The next reservation gets a pass at its very instant, or it would be missed.
func (c *conservative) startThoseDue() {
	c.due = never
	for _, t := range c.queue {
		s, has := c.slots[t]
		switch {
		case !c.mayStart(t):
		case t.reservation != nil:
			c.startIfFits(t, nil)
		case has && s.start == c.now && c.isFree(t, s.allocation):
			c.start(t, s.allocation)
		case has && s.start > c.now+job.Millisecond: // an earlier one waits for an end, which is an event
			c.due = min(c.due, s.start)
		}
	}
	for _, t := range c.queue {
		if c.hasStarted(t) {
			delete(c.slots, t)
		}
	}
	c.sweepQueue()
}

func (c *conservative) isFree(t *task, a allocation) bool {
	open := c.openNodes(t, nil)
	for _, s := range a {
		for node := int(s.first); node < int(s.end); node++ {
			if open == nil || !open.has(node) || !c.machine.free.at(node).covers(s.each) {
				return false
			}
		}
	}
	return true
}
