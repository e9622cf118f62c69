package site

import (
	"cmp"
	"container/heap"
	"math"

	"tracekit/job"
)

// never is later than any instant of a schedule, and leaves room to add times to it.
const never = job.Time(math.MaxInt64 / 4)

// task is a job from its arrival to its end. A job that lists several partitions has a task
// for each, until one of them starts.
type task struct {
	shape
	index     int // in the workload
	partition *partition
	allowed   nodeSet  // the nodes that it may use
	length    job.Time // the requested time, which is all that a scheduler knows

	key, tieKey float64 // the queue is sorted by these, smallest first
	quotas      []quota
	pastOutages int // those of its owner that were over at its submit
	reservation *window
	siblings    []*task // the job's tasks, this one included; nil for a single one

	*owner
	size        totals // as limits and the priority count it
	array       int    // the same number above 0 for all tasks of an array
	interactive bool
	nice        float64
	submit      job.Time
	eligible    job.Time
	agingSince  job.Time // unknown while its age does not count

	allocation allocation
	start      job.Time
	charged    job.Time // up to which fair share has counted its usage
	billing    float64

	waiting *waitRecord // nil unless reasons are asked for
}

func (t *task) plannedEnd() job.Time { return t.start + t.length }

// compareTasks gives the order of the queue.
func compareTasks(a, b *task) int {
	if (a.reservation == nil) != (b.reservation == nil) {
		if a.reservation != nil {
			return -1
		}
		return 1
	}
	switch {
	case a.partition.Tier != b.partition.Tier:
		return cmp.Compare(b.partition.Tier, a.partition.Tier)
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	case a.tieKey != b.tieKey:
		return cmp.Compare(a.tieKey, b.tieKey)
	}
	return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.partition.index, b.partition.index))
}

func comparePlannedEnds(a, b *task) int {
	return cmp.Or(cmp.Compare(a.plannedEnd(), b.plannedEnd()), cmp.Compare(a.index, b.index))
}

// timer holds tasks by an instant, and then by arrival.
type timer []alarm

type alarm struct {
	at   job.Time
	task *task
}

func (t timer) next() job.Time {
	if len(t) == 0 {
		return never
	}
	return t[0].at
}

func (t *timer) add(at job.Time, task *task) {
	*t = append(*t, alarm{at: at, task: task})
	heap.Fix(t, len(*t)-1)
}

// takeNext removes the first task.
func (t *timer) takeNext() *task {
	first := (*t)[0].task
	heap.Pop(t)
	return first
}

func (t timer) Len() int      { return len(t) }
func (t timer) Swap(i, j int) { t[i], t[j] = t[j], t[i] }

func (t timer) Less(i, j int) bool {
	return t[i].at < t[j].at || t[i].at == t[j].at && t[i].task.index < t[j].task.index
}

// Push and Pop complete heap.Interface. The methods above pass no values through them.
func (t *timer) Push(any) {}

func (t *timer) Pop() any {
	last := len(*t) - 1
	(*t)[last] = alarm{}
	*t = (*t)[:last]
	return nil
}
