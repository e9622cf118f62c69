package replay

import (
	"cmp"
	"slices"

	"tracekit/job"
	"tracekit/replay/internal/shares"
)

// subqueue holds the waiting tasks of one stream or, under fair share, of one user in
// it. Their order among themselves never changes; that of the subqueues may.
type subqueue struct {
	tree
	stream  int
	account *shares.Account // nil unless the order is fair share
}

// queue holds the waiting tasks in the policy's order: by stream, then under fair share by
// the usage of their accounts, then by rank. Subqueues that tie are merged by rank.
//
// So when usage changes, only the subqueues have to be sorted again, not the tasks. That is
// done at the first scan of an instant. Without streams or fair share there is one subqueue.
type queue struct {
	now       job.Time
	subqueues []*subqueue // those that are not empty
	sorted    bool        // whether they are in the order that holds now
	size      int         // tasks
}

func (q *queue) advance(now job.Time) {
	q.now = now
	q.sorted = false
}

func (q *queue) add(t *task) {
	if t.subqueue.empty() {
		q.subqueues = append(q.subqueues, t.subqueue)
		q.sorted = false
	}
	t.subqueue.insert(t, t.rank)
	q.size++
}

func (q *queue) remove(t *task) {
	t.subqueue.remove(t.rank)
	if t.subqueue.empty() {
		i := slices.Index(q.subqueues, t.subqueue)
		q.subqueues = slices.Delete(q.subqueues, i, i+1)
	}
	q.size--
}

func (q *queue) compareSubqueues(a, b *subqueue) int {
	if a.stream != b.stream || a == b {
		return cmp.Compare(a.stream, b.stream)
	}
	return shares.Compare(a.account, b.account, q.now)
}

// before reports whether a goes before b. Neither has to be waiting.
func (q *queue) before(a, b *position) bool {
	if a.subqueue != b.subqueue {
		if c := q.compareSubqueues(a.subqueue, b.subqueue); c != 0 {
			return c < 0
		}
	}
	return a.rank.before(b.rank)
}

// has reports whether there is a waiting task that is not excluded.
func (q *queue) has(excluded *paretoFront) bool {
	for _, s := range q.subqueues {
		if s.has(*excluded) {
			return true
		}
	}
	return false
}

// next returns the task after another (the first, if that is nil), or nil.
func (q *queue) next(after *position) (found *task) {
	if after == nil && len(q.subqueues) == 1 {
		return q.subqueues[0].first()
	}
	q.scan(after, &paretoFront{}, func(t *task) bool {
		found = t
		return false
	})
	return found
}

// scan visits, in order, the tasks after a position (all, if that is nil) whose shapes are not
// excluded, until visit reports false. visit may exclude more, but must not change the queue.
func (q *queue) scan(after *position, excluded *paretoFront, visit func(*task) bool) {
	if len(q.subqueues) == 1 && after != nil && after.subqueue == q.subqueues[0] { // the usual case
		after.subqueue.scan(&after.rank, excluded, visit)
		return
	}

	if !q.sorted && len(q.subqueues) > 1 {
		slices.SortFunc(q.subqueues, q.compareSubqueues)
	}
	q.sorted = true

	for rest := q.subqueues; len(rest) > 0; {
		n := 1
		for n < len(rest) && q.compareSubqueues(rest[0], rest[n]) == 0 {
			n++
		}
		tied := rest[:n]
		rest = rest[n:]

		var from *rank
		if after != nil {
			c := q.compareSubqueues(tied[0], after.subqueue)
			if c < 0 {
				continue
			}
			if c == 0 {
				from = &after.rank
			}
		}
		if !scanTied(tied, from, excluded, visit) {
			return
		}
	}
}

// scanTied scans subqueues that tie as one, by rank. Each visit costs a search in all of them.
func scanTied(tied []*subqueue, after *rank, excluded *paretoFront, visit func(*task) bool) bool {
	if len(tied) == 1 {
		return tied[0].scan(after, excluded, visit)
	}

	for {
		var next *task
		for _, s := range tied {
			s.scan(after, excluded, func(t *task) bool {
				if next == nil || t.rank.before(next.rank) {
					next = t
				}
				return false
			})
		}

		if next == nil {
			return true
		}
		if !visit(next) {
			return false
		}
		after = &next.rank
	}
}

// appendAll appends the waiting tasks to list, in order.
func (q *queue) appendAll(list []*task) []*task {
	q.scan(nil, &paretoFront{}, func(t *task) bool {
		list = append(list, t)
		return true
	})
	return list
}
