package infer

import (
	"slices"

	"tracekit/job"
	"tracekit/replay/site"
)

// Outage is a time in which no job started, though jobs of several users could have. Its evidence
// is those jobs.
type Outage struct {
	Start, End job.Time // on the log's clock
	Drain      bool     // whether jobs were kept from running into it
	Evidence   Evidence
}

const (
	leastOutage = job.Hour
	// An outage below shortOutage takes one more user, since a few holds can look like it.
	shortOutage = 3 * job.Hour
	// leastBusyOutage holds if jobs run on most of the machine. Then a few idle processors are weak
	// evidence, since they may be kept for other work.
	leastBusyOutage = 6 * job.Hour
	// leastStall is how long a job must have been able to start, to count as evidence.
	leastStall = 30 * job.Minute
)

// lull is the time between two starts.
type lull struct {
	from, to job.Time
	waiting  []*record // at any time in it
}

func (h *history) findOutages() []Outage {
	var outages []Outage
	room := waitingRoom{coming: h.byReady}
	var plannedEnd job.Time // the latest of the jobs that have started
	for i := 1; i < len(h.jobs); i++ {
		previous := &h.jobs[i-1]
		plannedEnd = max(plannedEnd, min(previous.start+previous.length, previous.end+previous.length))
		l := lull{from: previous.start + job.Second, to: h.jobs[i].start}
		isHalfIdle := 2*h.busy.valueAt(l.to-job.Millisecond) <= h.site.Procs
		if l.to-l.from < leastOutage || l.to-l.from < leastBusyOutage && !isHalfIdle {
			continue
		}
		l.waiting = room.between(l.to, l.to-leastStall)
		if o, found := h.outageIn(l); found {
			outages = append(outages, h.withDraining(o, l, plannedEnd)...)
		}
	}

	var described []site.Outage
	for _, o := range outages {
		described = append(described, site.Outage{Start: h.moment(o.Start), End: h.moment(o.End), Drain: o.Drain})
	}
	h.addOutages(described)
	return outages
}

// outageIn tells an outage from a quiet night, from holds, and from draining for a wide job.
//
// Either jobs of several users missed their first chance in the lull. Draining leaves none: a job
// that ends before the wide one starts is backfilled. Or jobs of several users start together at
// its end, and all had room long before. Draining ends when the room comes.
func (h *history) outageIn(l lull) (Outage, bool) {
	restarted := h.restarted(l)
	stalled := slices.Clone(restarted)
	for _, j := range l.waiting {
		if _, missed := h.lastChance(j, l.from, l.to, leastStall); !missed || slices.Contains(restarted, j) {
			continue
		}
		if _, missedBefore := h.lastChance(j, j.ready, l.from, leastStall); !missedBefore {
			stalled = append(stalled, j)
		}
	}
	evidence := evidenceOf(stalled)
	if evidence.Users < leastVoters && evidenceOf(restarted).Users < 2 {
		return Outage{}, false
	}

	first := l.to
	for _, j := range stalled {
		first = min(first, j.ready)
	}
	// It began after the last start, and before the first of these jobs came.
	start := max(l.from, (first-(l.to-first)/2)/job.Second*job.Second)
	isSure := l.to-start >= shortOutage || l.to-start >= leastOutage && evidence.Users > leastVoters
	return Outage{Start: start, End: l.to, Evidence: evidence}, isSure
}

// restarted returns the jobs that start at the end of a lull, if all could have done so earlier.
func (h *history) restarted(l lull) []*record {
	earlier := l.to - leastStall
	idle := h.site.Procs - h.busy.valueAt(earlier)
	var jobs []*record
	for _, j := range l.waiting {
		if j.start > l.to+h.latency {
			continue
		}
		idle -= j.procs
		if j.isAllowed(earlier) {
			jobs = append(jobs, j)
		}
	}
	if idle < 0 {
		return nil
	}
	return jobs
}

// withDraining returns the outage as one that was known in advance, if no job was planned to run
// to its end, and jobs that would have done so were left waiting before it.
func (h *history) withDraining(o Outage, l lull, plannedEnd job.Time) []Outage {
	if plannedEnd+leastOutage > o.End {
		return []Outage{o}
	}
	var drained, stalled []*record
	for _, j := range l.waiting {
		if _, missed := h.lastChance(j, plannedEnd-j.length, l.from, h.leastChance()); missed {
			drained = append(drained, j)
		}
		if _, missed := h.lastChance(j, l.from, plannedEnd-j.length+leastStall, leastStall); missed {
			stalled = append(stalled, j)
		}
	}
	if evidenceOf(drained).Users < 2 {
		return []Outage{o}
	}

	known := Outage{Start: max(plannedEnd, o.Start), End: o.End, Drain: true, Evidence: o.Evidence}
	if len(stalled) == 0 || known.Start == o.Start {
		return []Outage{known}
	}
	return []Outage{{Start: o.Start, End: known.Start, Evidence: evidenceOf(stalled)}, known}
}
