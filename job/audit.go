package job

import (
	"cmp"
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
// jobs that were kept, such as a run above its request.
func (t *Table) Audit() Problems {
	found := slices.Clone(t.Problems)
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
		count(overRequest, j.RequestedTime > 0 && j.Run > j.RequestedTime)
		count(cancelledRan, j.Status == Cancelled && j.Run > 0)
		count(tooWide, machine != Unknown && j.Width() > machine)
		previous = j.Submit
	}
	t.findDuplicates(&found)
	if machine != Unknown {
		t.walkRecorded(func(j *Job, busy int) {
			if busy > machine {
				found.Add(overCapacity, int(j.Line))
			}
		})
	}
	return found
}

func (t *Table) findDuplicates(found *Problems) {
	keys := make([]uint64, 0, t.size) // the ID above the index
	for i, j := range t.All() {
		if j.ID != Unknown {
			keys = append(keys, uint64(uint32(j.ID))<<32|uint64(i))
		}
	}
	slices.Sort(keys)
	for k := 1; k < len(keys); k++ {
		if keys[k]>>32 == keys[k-1]>>32 {
			found.Add(duplicateID, int(t.At(int(uint32(keys[k]))).Line))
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
	type event struct {
		at           Time
		index, width int32
	}
	starts, ends := make([]event, 0, t.size), make([]event, 0, t.size)
	for i, j := range t.All() {
		if j.Wait != Unknown && j.Run > 0 && j.Width() != Unknown {
			starts = append(starts, event{j.Start(), int32(i), int32(j.Width())})
			ends = append(ends, event{j.Start() + j.Run, int32(i), int32(j.Width())})
		}
	}
	byTime := func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.index, b.index)) }
	slices.SortFunc(starts, byTime)
	slices.SortFunc(ends, byTime)
	busy := 0
	for _, start := range starts {
		for ; ends[0].at <= start.at; ends = ends[1:] { // stops at this job's own end
			busy -= int(ends[0].width)
		}
		busy += int(start.width)
		visit(t.At(int(start.index)), busy)
	}
}
