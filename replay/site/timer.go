package site

import "tracekit/job"

// timer holds values by an instant, and then by a rank. It is a binary heap; container/heap would
// take twice the time.
type timer[T any] []alarm[T]

type alarm[T any] struct {
	at    job.Time
	rank  int
	value T
}

func (t timer[T]) next() job.Time {
	if len(t) == 0 {
		return never
	}
	return t[0].at
}

func (a *alarm[T]) before(b *alarm[T]) bool { return a.at < b.at || a.at == b.at && a.rank < b.rank }

func (t *timer[T]) add(at job.Time, rank int, value T) {
	*t = append(*t, alarm[T]{at: at, rank: rank, value: value})
	heap := *t
	for i := len(heap) - 1; i > 0 && heap[i].before(&heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

// takeNext removes the first value.
func (t *timer[T]) takeNext() T {
	heap := *t
	first := heap[0].value
	last := len(heap) - 1
	heap[0] = heap[last]
	heap[last] = alarm[T]{}
	*t = heap[:last]

	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&heap[i]) {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	return first
}
