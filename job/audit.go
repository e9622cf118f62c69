package job

import (
	"cmp"
	"container/heap"
	"slices"
)

// Problems that leave a job as it is.
const (
	unsorted     ProblemKind = "unsorted"
	duplicateID  ProblemKind = "duplicate-id"
	noWait       ProblemKind = "no-wait"
	noRun        ProblemKind = "no-run"
	zeroRun      ProblemKind = "zero-run"
	noProcs      ProblemKind = "no-procs"
	overRequest  ProblemKind = "run-over-request"
	cancelledRan ProblemKind = "cancelled-but-ran"
	tooWide      ProblemKind = "wider-than-machine"
	overCapacity ProblemKind = "over-capacity"
)

// Audit returns t.Problems, followed by what is missing or implausible in the
// jobs that were kept, such as a run above its request. As that takes a walk through
// the recorded schedule, it also returns [Table.PeakProcs].
func (t *Table) Audit() (found Problems, peakProcs int) {
	found = slices.Clone(t.Problems)
	peakProcs = Unknown
	machine := t.Header.Procs()
	var previous Time
	for _, j := range t.All() {
		count := func(kind ProblemKind, faulty bool) {
			if faulty {
				found.Add(kind, int(j.Line))
			}
		}
		count(unsorted, j.Submit < previous)
		count(noWait, j.Wait == Unknown)
		count(noRun, j.Run == Unknown)
		count(zeroRun, j.Run == 0)
		count(noProcs, j.Width() == Unknown)
		count(overRequest, j.RequestedTime > 0 && j.Run > j.RequestedTime && !j.WithinGrace())
		count(cancelledRan, j.Status == Cancelled && j.Run > 0)
		count(tooWide, machine != Unknown && j.Width() > machine)
		previous = j.Submit
	}
	t.findDuplicates(&found)
	t.walkRecorded(func(j *Job, busy int) {
		peakProcs = max(peakProcs, busy)
		if machine != Unknown && busy > machine {
			found.Add(overCapacity, int(j.Line))
		}
	})
	return found, peakProcs
}

// findDuplicates counts each job that has the ID of an earlier one. A key holds the ID in its
// high half and the job's index in its low half, so sorting puts equal IDs side by side, in file
// order. That takes 8 bytes a job, far less than a map.
func (t *Table) findDuplicates(found *Problems) {
	keys := make([]uint64, 0, t.size)
	for i, j := range t.All() {
		if j.ID != Unknown {
			keys = append(keys, uint64(uint32(j.ID))<<32|uint64(i))
		}
	}
	slices.Sort(keys)

	for k := 1; k < len(keys); k++ {
		if keys[k]>>32 == keys[k-1]>>32 {
			index := int(uint32(keys[k]))
			found.Add(duplicateID, int(t.At(index).Line))
		}
	}
}

// PeakProcs returns the most processors that the recorded schedule keeps busy
// at once, or [Unknown] if the log records no schedule.
func (t *Table) PeakProcs() int {
	peak := Unknown
	t.walkRecorded(func(_ *Job, busy int) { peak = max(peak, busy) })
	return peak
}

// walkRecorded visits the jobs that ran in order of their recorded start, each
// with the processors that are busy once it has started.
func (t *Table) walkRecorded(visit func(j *Job, busy int)) {
	starts := make([]event, 0, t.size)
	for i, j := range t.All() {
		if j.Wait != Unknown && j.Run > 0 && j.Width() != Unknown {
			starts = append(starts, event{at: j.Start(), index: int32(i), width: int32(j.Width())})
		}
	}
	slices.SortFunc(starts, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.index, b.index))
	})

	// After k starts at most k jobs run, so the heap of their ends fits in the part of
	// starts that has been visited.
	ends := endHeap(starts[:0])
	busy := 0
	for _, start := range starts {
		for len(ends) > 0 && ends[0].at <= start.at {
			busy -= int(ends[0].width)
			ends[0] = ends[len(ends)-1]
			ends = ends[:len(ends)-1]
			heap.Fix(&ends, 0)
		}
		j := t.At(int(start.index))
		ends = append(ends, event{at: start.at + j.Run, index: start.index, width: start.width})
		heap.Fix(&ends, len(ends)-1)
		busy += int(start.width)
		visit(j, busy)
	}
}

// event is a job's start or end.
type event struct {
	at           Time
	index, width int32
}

// endHeap has the earliest event first. It is kept by [heap.Fix] alone, since Push and
// Pop would allocate for each event.
type endHeap []event

func (h *endHeap) Len() int           { return len(*h) }
func (h *endHeap) Less(i, j int) bool { return (*h)[i].at < (*h)[j].at }
func (h *endHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *endHeap) Push(e any)         { *h = append(*h, e.(event)) }

func (h *endHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
