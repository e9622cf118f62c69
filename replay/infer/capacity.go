package infer

import (
	"maps"
	"slices"

	"tracekit/job"
	"tracekit/replay/site"
)

// Capacity is what the machine, or one of its partitions, had in service in a period. Its evidence
// is the jobs that would have fitted the full machine, and started as soon as they fitted this.
//
// For the machine, the site has an outage of the other processors. For a partition it has a limit
// on all its jobs together, which grows with the machine.
type Capacity struct {
	Partition   string   // empty for the machine
	Start, End  job.Time // on the log's clock
	Procs, GPUs int      // one of them is 0
	Evidence    Evidence
}

const (
	capacityChangeCost  = 10.0
	partitionChangeCost = 30.0
	// A partition that has held more than this share of the machine's peak is taken to have all of it.
	mostPartitionShare = 0.95
)

// findCapacity returns the periods in which the machine was smaller than its full size.
func (h *history) findCapacity() []Capacity {
	s := series{meter: meter{scope: site.AllJobs, resource: site.Procs}}
	s.readings = h.read(s.meter)[0]

	var periods []Capacity
	var outages []site.Outage
	for _, c := range s.capacityCeilings(h.weighVotes(), capacityChangeCost) {
		period := h.capacityOf(c)
		period.Procs = c.most
		period.End = min(period.End, c.firstTooWide())
		if period.Procs >= h.site.Procs || period.End <= period.Start {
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

// findPartitionSizes returns the sizes of the partitions that have only a part of the machine, and
// of those whose jobs wait for GPUs.
func (h *history) findPartitionSizes() []Capacity {
	var meters []meter
	if h.hasGPUs {
		meters = append(meters, meter{scope: site.AllJobs, resource: site.GPUs})
	}
	if h.varies(byPartition) {
		for i := range meters {
			meters[i].class = byPartition
		}
		meters = append(meters, meter{class: byPartition, scope: site.AllJobs, resource: site.Procs})
	}

	var periods []Capacity
	for _, m := range meters {
		weights := h.weighVotes()
		classes := h.read(m)
		for _, name := range slices.Sorted(maps.Keys(classes)) {
			s := series{meter: m, name: name, readings: classes[name]}
			if m.resource == site.Procs && float64(peak(s.readings)) > mostPartitionShare*float64(h.busy.peak()) {
				continue
			}
			for _, c := range s.capacityCeilings(weights, partitionChangeCost) {
				periods = append(periods, h.acceptPartitionSize(s, c))
			}
		}
	}
	return periods
}

func (h *history) acceptPartitionSize(s series, c ceiling) Capacity {
	l := h.limitOf(s, c)
	l.ForProcs = h.site.Procs
	h.addLimits([]site.Limit{l})

	period := h.capacityOf(c)
	if s.class == byPartition {
		period.Partition = h.text(s.name)
	}
	if s.resource == site.GPUs {
		period.GPUs = c.most
	} else {
		period.Procs = c.most
	}
	return period
}

// capacityCeilings takes no doubtful votes, since a reservation looks just like a smaller machine.
func (s *series) capacityCeilings(weights []float64, changeCost float64) []ceiling {
	for i := range s.readings {
		if r := &s.readings[i]; weights[r.index] > doubtfulWeight {
			r.weight = weights[r.index]
		}
	}
	return slices.DeleteFunc(findCeilings(s.readings, changeCost), func(c ceiling) bool {
		return evidenceOf(c.voters()).Users < leastVoters
	})
}

func (h *history) capacityOf(c ceiling) Capacity {
	return Capacity{
		Start:    max(c.from, h.byReady[0].ready),
		End:      min(c.to, h.jobs[len(h.jobs)-1].start),
		Evidence: evidenceOf(c.voters()),
	}
}

// firstTooWide returns when the first job came that ran though it is wider than the ceiling, or never.
// The smaller machine must end there, or a replay would keep that job waiting for the whole period.
func (c *ceiling) firstTooWide() job.Time {
	first := never
	for i := range c.readings {
		if r := &c.readings[i]; r.procs > c.most {
			first = min(first, r.ready)
		}
	}
	return first
}
