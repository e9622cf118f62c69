package infer

import (
	"slices"
	"sort"

	"tracekit/job"
	"tracekit/replay/site"
)

// findHolds returns a chain or a hold for each job whose wait the rules do not explain, in the
// order of the workload. It moves each such job's ready to when it is let go.
func (h *history) findHolds() []site.Hold {
	var held []*record
	for i := range h.jobs {
		j := &h.jobs[i]
		details := h.table.Details(j.source)
		isExplained := details.Dependency != job.Unknown || details.Begin != job.Unknown || details.ArrayLimit > 0
		if isExplained {
			continue
		}
		if details.Eligible == job.Unknown {
			j.ready, j.isHeld = h.heldUntil(j)
		}
		if j.ready > j.source.Submit+max(j.source.MinDelay, 0) {
			held = append(held, j)
		}
	}
	slices.SortFunc(held, func(a, b *record) int { return a.index - b.index })

	holds := []site.Hold{}
	for i, parent := range h.findParents(held) {
		j := held[i]
		if parent == nil {
			holds = append(holds, site.Hold{Job: j.index, Delay: j.ready - j.source.Submit})
			continue
		}
		holds = append(holds, site.Hold{Job: j.index, Chained: true, After: parent.index})
		j.ready = parent.end
	}
	return holds
}

// heldUntil returns the end of the last chance that j missed, or else when it was ready.
func (h *history) heldUntil(j *record) (until job.Time, isHeld bool) {
	before := h.justBefore(j)
	if before < j.ready && j.start > j.ready+h.response && h.hasChance(j, j.ready) {
		return j.start, true
	}
	if h.couldStart(j, before) && h.lastEnd(j.start) <= before { // nothing let it start but its own release
		return j.start, true
	}
	if end, missed := h.lastChance(j, j.ready, j.start, h.leastChance()); missed {
		return end, true
	}
	return j.ready, false
}

// lastEnd returns the last end of a job up to t.
func (h *history) lastEnd(t job.Time) job.Time {
	if after := endingAfter(h.byEnd, t); after > 0 {
		return h.byEnd[after-1].end
	}
	return -never
}

// endingAfter returns the place of the first job that ends after t.
func endingAfter(byEnd []*record, t job.Time) int {
	return sort.Search(len(byEnd), func(i int) bool { return byEnd[i].end > t })
}
