package replay

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// lane holds the waiting tasks of one stream or, under fair share, of one user in
// it. Their order among themselves never changes; that of the lanes may.
type lane struct {
	tree
	stream  int
	account *account // nil unless the order is fair share
}

// queue holds the waiting tasks in the policy's order.
type queue struct {
	now      job.Time
	lanes    []*lane // those that are not empty
	arranged bool    // whether they are in the order that holds now
	size     int
}

func (q *queue) advance(now job.Time) { q.now, q.arranged = now, false }

func (q *queue) add(t *task) {
	if t.lane.empty() {
		q.lanes = append(q.lanes, t.lane)
		q.arranged = false
	}
	t.lane.insert(t, t.rank)
	q.size++
}

func (q *queue) remove(t *task) {
	t.lane.remove(t.rank)
	if t.lane.empty() {
		i := slices.Index(q.lanes, t.lane)
		q.lanes = slices.Delete(q.lanes, i, i+1)
	}
	q.size--
}

func (q *queue) compareLanes(a, b *lane) int {
	if a.stream != b.stream || a == b {
		return cmp.Compare(a.stream, b.stream)
	}
	return compareAccounts(a.account, b.account, q.now)
}

// before reports whether a goes before b. Neither has to be waiting.
func (q *queue) before(a, b *position) bool {
	if a.lane != b.lane {
		if c := q.compareLanes(a.lane, b.lane); c != 0 {
			return c < 0
		}
	}
	return a.rank.before(b.rank)
}

// has reports whether a waiting task is not barred.
func (q *queue) has(barred *front) bool {
	for _, l := range q.lanes {
		if l.has(*barred) {
			return true
		}
	}
	return false
}

// next returns the task after another (the first, if that is nil), or nil.
func (q *queue) next(after *position) (found *task) {
	if after == nil && len(q.lanes) == 1 {
		return q.lanes[0].first()
	}
	q.scan(after, &front{}, func(t *task) bool {
		found = t
		return false
	})
	return found
}

// scan visits, in order, the tasks after another (all, if that is nil) whose shapes
// are not barred, until visit reports false. Visit may bar more, but not change the queue.
func (q *queue) scan(after *position, barred *front, visit func(*task) bool) {
	if len(q.lanes) == 1 && after != nil && after.lane == q.lanes[0] { // the usual case
		after.lane.scan(&after.rank, barred, visit)
		return
	}
	if !q.arranged && len(q.lanes) > 1 {
		slices.SortFunc(q.lanes, q.compareLanes)
	}
	q.arranged = true
	for rest := q.lanes; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && q.compareLanes(rest[0], rest[tied]) == 0 {
			tied++
		}
		lanes := rest[:tied]
		rest = rest[tied:]
		var from *rank
		if after != nil {
			if c := q.compareLanes(lanes[0], after.lane); c < 0 {
				continue
			} else if c == 0 {
				from = &after.rank
			}
		}
		if !scanTied(lanes, from, barred, visit) {
			return
		}
	}
}

// scanTied scans lanes of equal standing as one.
func scanTied(lanes []*lane, after *rank, barred *front, visit func(*task) bool) bool {
	if len(lanes) == 1 {
		return lanes[0].scan(after, barred, visit)
	}
	for {
		var next *task
		for _, l := range lanes {
			l.scan(after, barred, func(t *task) bool {
				if next == nil || t.rank.before(next.rank) {
					next = t
				}
				return false
			})
		}
		if next == nil || !visit(next) {
			return next == nil
		}
		after = &next.rank
	}
}

// appendAll appends the waiting tasks to list, in order.
func (q *queue) appendAll(list []*task) []*task {
	q.scan(nil, &front{}, func(t *task) bool {
		list = append(list, t)
		return true
	})
	return list
}
