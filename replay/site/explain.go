package site

import (
	"cmp"
	"context"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// Cause is why a job waited in the schedule that a log records. Each moment of its wait has the
// first cause that applies.
type Cause string

// The causes, in that order.
const (
	CauseNotEligible Cause = "not-eligible" // the log says so
	CauseOutage      Cause = "outage"       // its nodes were out, or were being drained for that
	CauseLimit       Cause = "limit"
	CauseNoRoom      Cause = "no-room"     // too few processors, GPUs or memory were idle
	CauseReserved    Cause = "reserved"    // enough were idle, but not for its requested time
	CauseUnexplained Cause = "unexplained" // it would have fitted
)

// Causes returns all causes, in the order in which they apply.
func Causes() []Cause {
	return []Cause{CauseNotEligible, CauseOutage, CauseLimit, CauseNoRoom, CauseReserved, CauseUnexplained}
}

// Spell is a part of one job's recorded wait that has one cause.
type Spell struct {
	Job        int // in the workload
	Start, End job.Time
	Cause      Cause
	Resource   Resource // what was lacking, or at its limit; empty for other causes
	Limit      int      // of [CauseLimit], its index in [Site.Limits]; else −1
}

// Explain splits each recorded wait into spells, given the machine, outages and limits of the
// site. It simulates nothing. It calls each for the jobs in arrival order, but for the spells of
// one job in no order of time. Those spells add up to the job's wait. It returns, for each of
// the site's limits, how many of the jobs that ran it applies to.
//
// A log does not say which node was idle. So what is idle on a job's nodes is added up, and a job
// that waited because that was scattered over nodes counts as reserved or unexplained. A job that
// waited at a limit which stands for a partition's size had no room.
func Explain(ctx context.Context, w *replay.Workload, s *Site, each func(Spell)) (covered []int, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	recorded, err := w.Recorded()
	if err != nil {
		return nil, err
	}
	rules := *s
	rules.Holds = NoHolds
	e, err := newEngine(ctx, w, &rules, Options{}, func() float64 { return 0 })
	if err != nil {
		return nil, err
	}

	x := explainer{history: newHistory(e), each: each}
	for i, result := range recorded.Results {
		if result.Ran() {
			x.add(recorded.Job(i), x.recordedTask(i))
		}
	}
	x.finish()
	for i, result := range recorded.Results {
		if result.Ran() && result.Wait > 0 {
			x.explain(x.recordedTask(i), recorded.Job(i))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return x.covered, nil
}

// span is the time from start until end.
type span struct{ start, end job.Time }

// explainer takes the causes out of a job's wait, one after the other.
type explainer struct {
	*history
	each func(Spell)

	job         int
	left, spare []span // what has no cause yet, in order
	found       []span // scratch
	full        []span // in which the job lacked room
}

func (x *explainer) explain(t *task, j replay.Job) {
	wait := span{start: j.Submit, end: j.Source.Start()}
	x.job = t.index
	x.left = append(x.left[:0], wait)

	details := x.workload.Table().Details(j.Source)
	held := max(details.Eligible, details.Begin, j.Source.MinDelay)
	x.assign(CauseNotEligible, "", span{start: wait.start, end: wait.start + held})
	x.assignLimits(t, wait, true)
	x.assign(CauseOutage, "", x.outagesOf(t, wait)...)
	x.assignLimits(t, wait, false)
	if len(x.left) == 0 {
		return
	}

	x.full = x.full[:0]
	wait.start = x.left[0].start
	for _, b := range x.boundsOf(t) {
		if need := amountHeld(b.resource, t, j); need > 0 {
			first := len(x.full)
			x.full = b.use.above(b.capacity-need, wait, x.full)
			x.assign(CauseNoRoom, b.resource, x.full[first:]...)
		}
	}
	for _, q := range t.quotas {
		if q.binds && q.limit.ForProcs > 0 { // the size of a partition
			first := len(x.full)
			x.full = x.atLimit(q, wait, x.full)
			x.assign(CauseNoRoom, q.limit.Resource, x.full[first:]...)
		}
	}

	// From its start on, the scheduler had made room for the job. So only an earlier lack of room counts.
	slices.SortFunc(x.full, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for i, full := range x.full {
		x.full[i] = span{start: full.start - t.length, end: full.start}
	}
	x.assign(CauseReserved, "", x.full...)
	x.assign(CauseUnexplained, "", wait)
}

// assignLimits does either the throttles of arrays, which make a task not eligible, or the other limits.
func (x *explainer) assignLimits(t *task, wait span, throttles bool) {
	for _, q := range t.quotas {
		l := q.limit
		if !q.binds || l.isDependency != throttles || l.ForProcs > 0 || len(x.left) == 0 {
			continue
		}
		x.found = x.atLimit(q, wait, x.found[:0])
		if throttles {
			x.assign(CauseNotEligible, "", x.found...)
		} else {
			x.assignAs(Spell{Cause: CauseLimit, Resource: l.Resource, Limit: x.limitIndex[l]}, x.found)
		}
	}
}

// atLimit appends the parts of a wait in which a limit left too little for the job.
func (x *explainer) atLimit(q quota, wait span, found []span) []span {
	l := q.limit
	most := l.Max - q.amount // that others may have in use
	if !l.Strict && l.Max > 0 {
		most = max(most, 0)
	}
	within := span{start: max(wait.start, l.from), end: min(wait.end, l.to)}
	if within.start >= within.end {
		return found
	}
	return x.underLimits[q.inUse].above(most, within, found)
}

func (x *explainer) assign(cause Cause, resource Resource, spans ...span) {
	x.assignAs(Spell{Cause: cause, Resource: resource, Limit: -1}, spans)
}

// assignAs gives the cause of a spell to what is left of the wait within some spans, which are in
// order of their starts and may overlap.
func (x *explainer) assignAs(spell Spell, spans []span) {
	spell.Job = x.job
	if len(spans) == 0 {
		return
	}
	rest := x.spare[:0]
	for _, piece := range x.left {
		for len(spans) > 0 && spans[0].start < piece.end && piece.start < piece.end {
			start := max(spans[0].start, piece.start)
			end := min(spans[0].end, piece.end)
			if start < end {
				spell.Start, spell.End = start, end
				x.each(spell)
				if piece.start < start {
					rest = append(rest, span{start: piece.start, end: start})
				}
				piece.start = end
			}
			if spans[0].end <= piece.end {
				spans = spans[1:]
			}
		}
		if piece.start < piece.end {
			rest = append(rest, piece)
		}
	}
	x.left, x.spare = rest, x.left
}

// outagesOf returns the parts of a wait in which outages alone would have kept the job from starting.
func (x *explainer) outagesOf(t *task, wait span) []span {
	windows := x.windowsMeeting(t, span{start: wait.start, end: wait.end + t.length})
	if len(windows) == 0 && t.reservation == nil {
		return nil
	}
	edges := []job.Time{wait.start, wait.end}
	for _, w := range windows {
		edges = append(edges, w.start-t.length, w.start, w.end)
	}
	if r := t.reservation; r != nil {
		edges = append(edges, r.start)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	x.found = x.found[:0]
	for i, end := range edges[1:] {
		if edges[i] >= wait.start && end <= wait.end && x.isOut(t, windows, end-job.Millisecond) {
			x.found = append(x.found, span{start: edges[i], end: end})
		}
	}
	return x.found
}

func (x *explainer) isOut(t *task, windows []*window, now job.Time) bool {
	if t.reservation != nil && now < t.reservation.start {
		return true
	}
	copy(x.scratch, t.allowed)
	procsOut := 0
	stopped := false
	for _, w := range windows {
		if !w.stops(now, t.length) {
			continue
		}
		stopped = true
		switch {
		case w.Jobs != nil:
			return true
		case w.Procs > 0:
			procsOut += w.Procs
		default:
			x.scratch.removeAll(w.nodes)
		}
	}
	return stopped && t.roomWhenIdle(x.scratch.countRange)-procsOut < t.wanted()
}
