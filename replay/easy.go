package replay

import "tracekit/job"

// easy is EASY backfilling, or with NoBackfill no backfilling at all.
//
// Jobs start in order until one does not fit: the head. Only the head gets a reservation, at its
// shadow time. A later job may start now if it ends by then, or needs only the extra processors.
// If the head can start at 11:00 and leaves 2 extra, a job of 2 processors may run for any time,
// but one of 3 has to end by 11:00.
//
// A decision costs about O(log n) in the queue's length, for each job that it starts.
type easy struct {
	*engine
	backfill   Backfill
	byLength   tree    // for EasySJBF: the queue again, shortest requested time first
	backfilled []*task // started during a scan, which must not change the queue
}

func (*easy) ended(*task) {}
func (*easy) prepare()    {}

func (r *easy) admit(t *task) bool {
	if t.eligible <= r.now {
		r.becameEligible(t)
	}
	return true
}

func (r *easy) becameEligible(t *task) {
	r.queue.add(t)
	if r.backfill == EasySJBF {
		r.byLength.insert(t, lengthRank(t))
	}
}

func lengthRank(t *task) rank { return rank{key: uint64(t.length), index: t.rank.index} }

func (r *easy) remove(t *task) {
	r.queue.remove(t)
	if r.backfill == EasySJBF {
		r.byLength.remove(lengthRank(t))
	}
}

func (r *easy) decide() job.Time {
	for r.idle > 0 && r.queue.size > 0 {
		head := r.queue.next(nil)
		if head.procs > r.idle {
			if r.backfill != NoBackfill && r.queue.has(r.tooWide()) {
				r.backfillAround(head)
			}
			break
		}
		r.remove(head)
		r.start(head)
	}
	return never
}

// backfillAround starts the jobs that cannot delay head.
func (r *easy) backfillAround(head *task) {
	shadow, extra := r.releases.shadow(r.idle, head.procs)
	excluded := r.delaying(shadow, extra)
	if !r.queue.has(excluded) {
		return
	}

	backfill := func(t *task) bool {
		if r.now+t.length > shadow {
			extra -= t.procs
		}
		r.start(t)
		r.backfilled = append(r.backfilled, t)
		excluded = r.delaying(shadow, extra) // in place, so the scan sees it
		return r.idle > 0
	}

	r.backfilled = r.backfilled[:0]
	if r.backfill == EasySJBF {
		r.byLength.scan(nil, excluded, backfill)
	} else {
		r.queue.scan(nil, excluded, backfill)
	}

	for _, t := range r.backfilled {
		r.remove(t)
	}
}
