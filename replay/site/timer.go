package site

import (
	"container/heap"

	"tracekit/job"
)

// timer holds values by an instant, and then by a rank.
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

func (t *timer[T]) add(at job.Time, rank int, value T) {
	*t = append(*t, alarm[T]{at: at, rank: rank, value: value})
	heap.Fix(t, len(*t)-1)
}

// takeNext removes the first value.
func (t *timer[T]) takeNext() T {
	first := (*t)[0].value
	heap.Pop(t)
	return first
}

func (t timer[T]) Len() int      { return len(t) }
func (t timer[T]) Swap(i, j int) { t[i], t[j] = t[j], t[i] }

func (t timer[T]) Less(i, j int) bool {
	return t[i].at < t[j].at || t[i].at == t[j].at && t[i].rank < t[j].rank
}

// Push and Pop complete heap.Interface. The methods above pass no values through them.
func (t *timer[T]) Push(any) {}

func (t *timer[T]) Pop() any {
	last := len(*t) - 1
	(*t)[last] = alarm[T]{}
	*t = (*t)[:last]
	return nil
}
