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
	holds := []site.Hold{}
	ends := map[job.Name][]*record{} // by user, in order
	for _, j := range h.byEnd {
		ends[j.names[byUser]] = append(ends[j.names[byUser]], j)
	}
	delete(ends, job.Unknown)

	for i := range h.jobs {
		j := &h.jobs[i]
		details := h.table.Details(j.source)
		isExplained := details.Dependency != job.Unknown || details.Begin != job.Unknown ||
			details.ArrayLimit > 0 || j.source.Preceding != job.Unknown
		if isExplained {
			continue
		}
		if details.Eligible == job.Unknown {
			until, isHeld := h.heldUntil(j)
			if !isHeld {
				continue
			}
			j.ready = until
		}

		if parent := h.parentOf(j, ends[j.names[byUser]]); parent != nil {
			holds = append(holds, site.Hold{Job: j.index, Chained: true, After: parent.index})
			j.ready = parent.end
		} else if delay := j.ready - j.source.Submit; delay > max(j.source.MinDelay, 0) {
			holds = append(holds, site.Hold{Job: j.index, Delay: delay})
		}
	}
	slices.SortFunc(holds, func(a, b site.Hold) int { return a.Job - b.Job })
	return holds
}

// heldUntil returns the end of the last chance that j missed.
func (h *history) heldUntil(j *record) (job.Time, bool) {
	before := h.justBefore(j)
	if h.couldStart(j, before) && h.lastEnd(j.start) <= before { // nothing let it start but its own release
		return j.start, true
	}
	return h.lastChance(j, j.ready, j.start, h.latency+job.Millisecond)
}

// lastEnd returns the last end of a job up to t.
func (h *history) lastEnd(t job.Time) job.Time {
	after := sort.Search(len(h.byEnd), func(i int) bool { return h.byEnd[i].end > t })
	if after == 0 {
		return -never
	}
	return h.byEnd[after-1].end
}

// parentOf returns the job that the held job j was waiting for, or nil. That is an earlier job of
// its user, which ended just before j started. A chain has no delay, so it copies no time.
func (h *history) parentOf(j *record, own []*record) *record {
	before := h.justBefore(j)
	if j.ready == j.source.Submit || !j.isAllowed(before) {
		return nil
	}
	after := sort.Search(len(own), func(i int) bool { return own[i].end > j.start })
	for _, parent := range slices.Backward(own[:after]) {
		if parent.end <= max(before, j.source.Submit) {
			break
		}
		if parent.index < j.index {
			return parent
		}
	}
	return nil
}
