package intake

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// withoutRepeats keeps one record of each job: the one that knows most. Records
// are of one job if they agree on its ID, user and submit time, and do not give it
// different starts, as the runs of a requeued job do.
func withoutRepeats(t *job.Table) *job.Table {
	keys := make([]uint64, 0, t.Len()) // the ID above the index
	for i, j := range t.All() {
		if j.ID != job.Unknown {
			keys = append(keys, uint64(uint32(j.ID))<<32|uint64(i))
		}
	}
	slices.Sort(keys)
	of := func(key uint64) *job.Job { return t.At(int(uint32(key))) }
	var repeated []bool
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n]>>32 == keys[0]>>32 {
			n++
		}
		same := keys[:n]
		keys = keys[n:]
		if n == 1 {
			continue
		}
		slices.SortFunc(same, func(x, y uint64) int {
			a, b := of(x), of(y)
			return cmp.Or(
				cmp.Compare(a.Submit, b.Submit),
				cmp.Compare(a.User, b.User),
				cmp.Compare(b.Wait, a.Wait),
				cmp.Compare(b.Run, a.Run),
				cmp.Compare(b.Status, a.Status),
				cmp.Compare(x, y),
			)
		})
		for k := 1; k < n; k++ {
			a, b := of(same[k-1]), of(same[k])
			if a.Submit == b.Submit && a.User == b.User && (a.Wait == b.Wait || b.Wait == job.Unknown) {
				if repeated == nil {
					repeated = make([]bool, t.Len())
				}
				repeated[uint32(same[k])] = true
				t.Problems.Add(job.Repeated, int(max(a.Line, b.Line)))
			}
		}
	}
	if repeated == nil {
		return t
	}
	i := -1
	return t.Filter(func(*job.Job) bool {
		i++
		return !repeated[i]
	})
}
