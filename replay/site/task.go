package site

import (
	"cmp"
	"math"

	"tracekit/job"
	"tracekit/replay"
)

// never is later than any instant of a schedule, and leaves room to add times to it.
const never = job.Time(math.MaxInt64 / 4)

// task is a job from its arrival to its end. A job that lists several partitions has a task
// for each, until one of them starts.
type task struct {
	shape
	index     int // in the workload
	arrival   int // the jobs that came before it; that is index, unless users react
	partition *partition
	allowed   nodeSet  // the nodes that it may use
	anywhere  bool     // whether any idle processor of the machine will do
	reason    Reason   // for which it waits; a copy, which spares a look at its waitRecord
	length    job.Time // what a scheduler plans with: the requested time, or a prediction
	requested job.Time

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

	waiting *waitRecord     // nil unless reasons are asked for
	seen    *replay.Request // what an [AgingOrder] sees of it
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
	return cmp.Or(cmp.Compare(a.arrival, b.arrival), cmp.Compare(a.partition.index, b.partition.index))
}

func comparePlannedEnds(a, b *task) int {
	return cmp.Or(cmp.Compare(a.plannedEnd(), b.plannedEnd()), cmp.Compare(a.arrival, b.arrival))
}
