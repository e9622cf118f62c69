package intake

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// withoutRepeats keeps one record of each job: the most complete. Records are of one job if they
// agree on its ID, user and submit time, and do not give it different starts, as the runs of a
// requeued job do. It takes one sort, and 8 bytes a job.
func withoutRepeats(t *job.Table) *job.Table {
	keys := make([]idKey, 0, t.Len())
	for i, j := range t.All() {
		if j.ID != job.Unknown {
			keys = append(keys, idKey(uint32(j.ID))<<32|idKey(i))
		}
	}
	slices.Sort(keys)

	repeated := make([]bool, t.Len())
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n].id() == keys[0].id() {
			n++
		}
		if n > 1 {
			markRepeats(t, keys[:n], repeated)
		}
		keys = keys[n:]
	}
	if !slices.Contains(repeated, true) {
		return t
	}

	i := -1
	return t.Filter(func(*job.Job) bool {
		i++
		return !repeated[i]
	})
}

// idKey holds a record's ID in its high half and its index in its low half, so that sorting
// puts the records of one ID side by side.
type idKey uint64

func (k idKey) id() uint32 { return uint32(k >> 32) }

func (k idKey) index() int { return int(uint32(k)) }

// markRepeats marks and counts the repeats among records that have the same ID.
func markRepeats(t *job.Table, sameID []idKey, repeated []bool) {
	// The most complete record of a job comes first, since Unknown is below every known value.
	slices.SortFunc(sameID, func(x, y idKey) int {
		a := t.At(x.index())
		b := t.At(y.index())
		return cmp.Or(
			cmp.Compare(a.Submit, b.Submit),
			cmp.Compare(a.User, b.User),
			cmp.Compare(b.Wait, a.Wait),
			cmp.Compare(b.Run, a.Run),
			cmp.Compare(b.Status, a.Status),
			cmp.Compare(x, y),
		)
	})

	for k := 1; k < len(sameID); k++ {
		a := t.At(sameID[k-1].index())
		b := t.At(sameID[k].index())
		if a.Submit == b.Submit && a.User == b.User && (a.Wait == b.Wait || b.Wait == job.Unknown) {
			repeated[sameID[k].index()] = true
			t.Problems.Add(job.Repeated, int(max(a.Line, b.Line)))
		}
	}
}
