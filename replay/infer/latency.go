package infer

import (
	"slices"

	"tracekit/job"
)

// mostLatency is more than any scheduler needs to notice an end, clean the nodes and start a job.
const mostLatency = 15 * job.Minute

// findLatency returns how long the scheduler may take to start a job that can start. It looks at
// the jobs to which the last end before their start gave room, and takes the delay that nine in
// ten keep within.
func (h *history) findLatency() job.Time {
	var delays []job.Time
	for i := range h.jobs {
		j := &h.jobs[i]
		roomCame := h.busy.lastAbove(j.start-job.Millisecond, h.site.Procs-j.procs) + job.Millisecond
		if roomCame > j.ready && j.start-roomCame <= mostLatency && roomCame == h.lastEnd(j.start) {
			delays = append(delays, j.start-roomCame)
		}
	}
	if len(delays) == 0 {
		return job.Minute
	}
	slices.Sort(delays)
	return delays[len(delays)*9/10]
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
