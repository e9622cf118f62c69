package infer

import (
	"tracekit/job"
	"tracekit/replay/site"
)

// Capacity is a period in which the machine had fewer processors than its full size. The site has
// an outage of the others. Its evidence is the jobs that would have fitted the full machine, and
// started as soon as they fitted the smaller one.
type Capacity struct {
	Start, End job.Time // on the log's clock
	Procs      int      // that were in service
	Evidence   Evidence
}

const capacityChangeCost = 6.0

func (h *history) findCapacity() []Capacity {
	weights := h.weighVotes()
	readings := h.read(meter{scope: site.AllJobs, resource: site.Procs})[0]
	for i := range readings {
		if r := &readings[i]; weights[r.index] > doubtfulWeight {
			r.weight = weights[r.index]
		}
	}

	var periods []Capacity
	var outages []site.Outage
	for _, c := range findCeilings(readings, capacityChangeCost) {
		period := Capacity{
			Start:    max(c.from, h.byReady[0].ready),
			End:      min(c.to, h.jobs[len(h.jobs)-1].start),
			Procs:    c.most,
			Evidence: evidenceOf(c.voters()),
		}
		if period.Procs >= h.site.Procs || period.Evidence.Users < leastVoters || period.End <= period.Start {
			continue
		}
		periods = append(periods, period)
		outages = append(outages, site.Outage{
			Start: h.moment(period.Start),
			End:   h.moment(period.End),
			Procs: h.site.Procs - period.Procs,
		})
	}
	h.addOutages(outages)
	return periods
}
