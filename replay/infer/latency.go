package infer

import (
	"slices"

	"tracekit/job"
)

// mostLatency is more than any scheduler needs to notice an end, clean the nodes and start a job.
const mostLatency = 15 * job.Minute

// leastDelays is how many it takes to tell a time for cleanup from a few slow starts.
const leastDelays = 30

// findLatency looks at the jobs to which the last end before their start gave room. The delay that
// nine in ten keep within is how long the scheduler may take to start a job that can start. The
// delay that nine in ten have at least is the time for which nodes are cleaned between jobs.
func (h *history) findLatency() (latency, cleanup job.Time) {
	var delays []job.Time
	for i := range h.jobs {
		j := &h.jobs[i]
		roomCame := h.busy.lastAbove(j.start-job.Millisecond, h.site.Procs-j.procs) + job.Millisecond
		if roomCame > j.ready && j.start-roomCame <= mostLatency && roomCame == h.lastEnd(j.start) {
			delays = append(delays, j.start-roomCame)
		}
	}
	if len(delays) == 0 {
		return job.Minute, 0
	}
	slices.Sort(delays)
	if len(delays) >= leastDelays {
		cleanup = delays[len(delays)/10] / job.Second * job.Second
	}
	return delays[len(delays)*9/10], cleanup
}

// findResponse returns how long the scheduler may take to start a job that comes and finds room.
// It is twice the median, which is the whole cycle of a scheduler that has one.
func (h *history) findResponse() job.Time {
	var waits []job.Time
	for _, j := range spread(h.byReady, mostMoments) {
		if wait := j.start - j.ready; wait == 0 || wait <= mostLatency && h.couldStart(j, j.ready) {
			waits = append(waits, wait)
		}
	}
	if len(waits) == 0 {
		return h.latency
	}
	slices.Sort(waits)
	return max(2*waits[len(waits)/2], 10*job.Second)
}
