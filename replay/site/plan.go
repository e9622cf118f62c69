package site

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// plan is a profile for each node: the running jobs, the known outages, and the reservations
// that one pass has made. Building it costs a step for each node of each running job, so a pass
// does that only when it must.
type plan struct {
	*engine
	profiles []profile // by node

	free   *vacancy // scratch
	offers []offer
}

// offer is the earliest start that one node could give a part of a job.
type offer struct {
	start job.Time
	node  int
	procs int32
}

// slot is a reservation.
type slot struct {
	start      job.Time
	allocation allocation
}

func newPlan(e *engine) *plan {
	return &plan{engine: e, profiles: make([]profile, len(e.machine.classOf)), free: newVacancy(e.machine)}
}

// rebuild starts from the running jobs and the outages. It looks two of the longest requests
// ahead: a later outage can move a reservation only where that does not bear on a start now.
func (p *plan) rebuild() {
	for node := range p.profiles {
		p.profiles[node] = append(p.profiles[node][:0], step{at: p.now, free: p.machine.free.at(node)})
	}
	for _, t := range p.running {
		end := p.expectedEnd(t)
		for _, s := range t.allocation {
			for node := s.first; node < s.end; node++ {
				p.profiles[node].releaseAt(end, s.each)
			}
		}
	}

	for _, w := range p.outages.upTo(p.now + 2*p.longest) {
		if !w.Drain && w.start > p.now { // no scheduler knows of it yet
			continue
		}
		for node := range w.nodes.all() {
			out := p.machine.classOf[node].capacity
			if w.Procs > 0 {
				out = resources{procs: int32(min(w.Procs, int(out.procs)))}
			}
			p.profiles[node].reserve(w.start, w.end, out)
		}
	}
}

// placeNow returns an allocation for t that leaves every reservation whole, or nil.
func (p *plan) placeNow(t *task) allocation {
	for node := range t.allowed.all() {
		p.free.set(node, p.profiles[node].leastUntil(p.now+t.length))
	}
	return p.placer.place(t, t.allowed, p.free)
}

func (p *plan) reserve(a allocation, start, length job.Time) {
	for _, s := range a {
		for node := s.first; node < s.end; node++ {
			p.profiles[node].reserve(start, start+length, s.each)
		}
	}
}

// cancel takes back the reservation of a job of the given length.
func (p *plan) cancel(s slot, length job.Time) {
	for _, share := range s.allocation {
		for node := share.first; node < share.end; node++ {
			p.profiles[node].reserve(s.start, s.start+length, share.each.negated())
		}
	}
}

// reserveEarliest reserves the earliest start at which t fits, and returns it with the
// nodes. Without nodes, there is none.
//
// Each node offers its earliest start from some instant on. If the best offers that make the
// job whole all have that very instant, the job fits then. Otherwise it cannot fit before the
// last of them, and the search goes on from there.
func (p *plan) reserveEarliest(t *task) slot {
	for from := p.now; ; {
		p.collectOffers(t, from)
		var a allocation
		lacking := t.wanted()
		last := never
		for _, o := range p.offers {
			if lacking <= 0 {
				break
			}
			a = a.with(o.node, 1, t.need(p.machine.classOf[o.node], min(o.procs, int32(lacking))))
			lacking -= int(o.procs)
			last = o.start
		}

		if lacking > 0 || last == never {
			return slot{}
		}
		if last == p.offers[0].start {
			p.reserve(a, last, t.length)
			return slot{start: last, allocation: a}
		}
		from = last
	}
}

// collectOffers sorts the offers by start, and then by weight. A job without a node count is
// planned on as few nodes as will hold it.
func (p *plan) collectOffers(t *task, from job.Time) {
	p.offers = p.offers[:0]
	for node := range t.allowed.all() {
		c := p.machine.classOf[node]
		procs := min(t.room(c, c.capacity), t.procs)
		if procs > 0 {
			start := p.profiles[node].earliest(from, t.length, t.need(c, procs))
			p.offers = append(p.offers, offer{start: start, node: node, procs: procs})
		}
	}
	slices.SortFunc(p.offers, func(a, b offer) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		weights := cmp.Compare(p.machine.classOf[a.node].Weight, p.machine.classOf[b.node].Weight)
		return cmp.Or(weights, cmp.Compare(a.node, b.node))
	})
}
