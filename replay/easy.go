package replay

import "tracekit/job"

// easy is the rule that reserves for the first waiting job alone, or, without
// backfilling, lets nothing pass it.
type easy struct {
	*engine
	backfill Backfill
	byLength tree // the queue again, shortest first, for EasySJBF
	passing  []*task
}

func (*easy) ended(*task) {}
func (*easy) prepare()    {}

func (r *easy) admit(t *task) bool {
	if t.release <= r.now {
		r.released(t)
	}
	return true
}

func (r *easy) released(t *task) {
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
				r.fillAround(head)
			}
			break
		}
		r.remove(head)
		r.start(head)
	}
	return never
}

// fillAround starts the jobs that cannot delay head.
func (r *easy) fillAround(head *task) {
	shadow, extra := r.releases.shadow(r.idle, head.procs)
	barred := r.delaying(shadow, extra)
	if !r.queue.has(barred) {
		return
	}
	pass := func(t *task) bool {
		if r.now+t.length > shadow {
			extra -= t.procs
		}
		r.start(t)
		r.passing = append(r.passing, t)
		r.delaying(shadow, extra)
		return r.idle > 0
	}
	r.passing = r.passing[:0]
	if r.backfill == EasySJBF {
		r.byLength.scan(nil, barred, pass)
	} else {
		r.queue.scan(nil, barred, pass)
	}
	for _, t := range r.passing {
		r.remove(t)
	}
}
