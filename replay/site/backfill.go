package site

import (
	"cmp"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// backfiller is the scheduler of the backfill rules of package replay, on any machine.
//
// A pass goes through the queue in order, and passes over jobs that a limit or an outage of
// their own stops. It starts a job that fits now beside the reservations made so far. For one
// that does not fit, no backfilling closes its nodes; EASY reserves for the first such job of
// each partition; and replan reserves for all.
type backfiller struct {
	*engine
	rule   replay.Backfill
	passes clock
	depth  int
	due    job.Time // of the next pass

	plan    *plan
	planned bool    // whether plan has been built in this pass
	blocked []*task // that are owed a reservation, which is made only if a later job might start
	hasHead []bool  // by partition
	closed  nodeSet
	later   []*task // the candidates of EASY with shortest job first
	refused []size  // for which the plan has had no room anywhere
}

// size is what a job takes of a plan.
type size struct {
	procs  int32
	length job.Time
}

func newBackfiller(e *engine, rule replay.Backfill, passes clock, depth int) *backfiller {
	return &backfiller{
		engine:  e,
		rule:    rule,
		passes:  passes,
		depth:   depth,
		due:     never,
		plan:    newPlan(e),
		hasHead: make([]bool, len(e.partitions)),
		closed:  e.machine.noNodes(),
	}
}

func (b *backfiller) notice(event)   { b.due = b.passes.from(b.now) }
func (b *backfiller) next() job.Time { return b.due }

func (b *backfiller) run() {
	if b.due > b.now {
		return
	}
	b.due = never
	b.planned = false
	b.blocked = b.blocked[:0]
	b.later = b.later[:0]
	b.refused = b.refused[:0]
	clear(b.hasHead)
	clear(b.closed)

	looked := 0
	for _, t := range b.queue {
		if b.machine.idleProcs == 0 || b.depth > 0 && looked == b.depth {
			break
		}
		if !b.canSkip(t) && b.mayStart(t) {
			looked++
			b.consider(t)
		}
	}
	slices.SortFunc(b.later, func(x, y *task) int {
		return cmp.Or(cmp.Compare(x.length, y.length), cmp.Compare(x.arrival, y.arrival))
	})
	for _, t := range b.later {
		if b.mayStart(t) {
			b.tryStart(t)
		}
	}

	if b.anyStarted && b.depth > 0 { // further jobs have come within the depth
		b.due = b.passes.from(b.now + job.Millisecond)
	}
	b.sweepQueue()
}

// canSkip tells, at little cost, of most tasks in a long queue that they can neither start nor
// bear on others. Within a pass the room only shrinks, so a task is refused if a smaller one was.
func (b *backfiller) canSkip(t *task) bool {
	if b.depth > 0 || b.rule == replay.Replan || !b.hasHead[t.partition.index] {
		return false
	}
	if b.rule == replay.NoBackfill || int(t.procs) > b.machine.idleProcs {
		return true
	}
	isSmaller := func(s size) bool { return s.procs <= t.procs && s.length <= t.length }
	return t.anywhere && slices.ContainsFunc(b.refused, isSmaller)
}

func (b *backfiller) consider(t *task) {
	hasHead := &b.hasHead[t.partition.index]
	switch {
	case *hasHead && b.rule == replay.NoBackfill:
		return
	case *hasHead && b.rule == replay.EasySJBF:
		if int(t.procs) <= b.machine.idleProcs {
			b.later = append(b.later, t)
		}
		return
	case b.tryStart(t) || t.reservation != nil:
		return
	}

	if b.rule == replay.NoBackfill {
		b.closed.addAll(t.allowed)
	} else if !*hasHead || b.rule == replay.Replan {
		b.blocked = append(b.blocked, t)
	}
	*hasHead = true
}

// tryStart reports whether it has started t.
func (b *backfiller) tryStart(t *task) bool {
	if int(t.procs) > b.machine.idleProcs {
		return false
	}
	if !b.planned && len(b.blocked) == 0 {
		return b.startIfFits(t, b.closed)
	}
	if !b.fitsNow(t, nil) {
		return false
	}

	if !b.planned {
		b.plan.rebuild()
		b.planned = true
	}
	for _, earlier := range b.blocked {
		b.plan.reserveEarliest(earlier)
	}
	b.blocked = b.blocked[:0]

	a := b.plan.placeNow(t)
	if a != nil {
		b.plan.reserve(a, b.now, t.length)
		b.start(t, a)
	} else if t.anywhere {
		b.refused = append(b.refused, size{procs: t.procs, length: t.length})
	}
	return a != nil
}
