package infer

import (
	"slices"

	"tracekit/job"
)

// mostLatency is more than any scheduler needs to notice an end, clean the nodes and start a job.
const mostLatency = 15 * job.Minute

// findLatency returns how long the scheduler may take to start a job that can start. It looks at
// the jobs that waited for room, and at how long after the room came they started.
func (h *history) findLatency() job.Time {
	var delays []job.Time
	for i := range h.jobs {
		j := &h.jobs[i]
		roomCame := h.busy.lastAbove(j.start-job.Millisecond, h.site.Procs-j.procs) + job.Millisecond
		if delay := j.start - roomCame; roomCame > j.ready && delay <= mostLatency {
			delays = append(delays, delay)
		}
	}
	if len(delays) == 0 {
		return job.Minute
	}
	slices.Sort(delays)
	return min(2*delays[len(delays)*3/4], mostLatency)
}
