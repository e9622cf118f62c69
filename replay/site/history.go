package site

import (
	"cmp"
	"slices"
	"sort"

	"tracekit/job"
	"tracekit/replay"
)

// history is what was in use over time in a recorded schedule.
type history struct {
	*engine
	underLimits map[*float64]*series   // by the engine's counter for a limit and a subject
	bounds      map[*partition][]bound // those that cover the nodes of each partition
	windows     []*window              // by start
	latestEnd   []job.Time             // of the windows up to each

	limitIndex map[*limit]int // in the site's limits, which lack the throttles
	covered    []int          // the jobs that each of those applies to
}

// bound is the capacity of some nodes in one resource, and the use of it by the jobs that could
// run nowhere else.
type bound struct {
	resource Resource
	nodes    nodeSet
	capacity float64
	use      *series
}

// newHistory makes bounds for the whole machine and for each partition. Where partitions overlap,
// the log does not say on which side a job ran, so the bounds can only overstate the room.
func newHistory(e *engine) *history {
	h := &history{engine: e, underLimits: map[*float64]*series{}, bounds: map[*partition][]bound{}}
	h.limitIndex = map[*limit]int{}
	for i, l := range e.limits {
		h.limitIndex[l] = i
	}
	h.covered = make([]int, len(e.limits))

	h.windows = slices.Concat(e.outages.ofMachine, e.outages.ofJobs)
	slices.SortStableFunc(h.windows, func(a, b *window) int { return cmp.Compare(a.start, b.start) })
	var latest job.Time
	for _, w := range h.windows {
		latest = max(latest, w.end)
		h.latestEnd = append(h.latestEnd, latest)
	}

	bounded := []nodeSet{e.machine.allNodes()}
	h.addBounds(bounded[0], e.machine.total)
	for _, p := range e.partitions {
		nodes := e.machine.nodesOf(p.classes)
		if !slices.ContainsFunc(bounded, func(other nodeSet) bool { return slices.Equal(other, nodes) }) {
			bounded = append(bounded, nodes)
			h.addBounds(nodes, p.total)
		}
	}
	return h
}

func (h *history) addBounds(nodes nodeSet, total totals) {
	for _, resource := range []Resource{GPUs, Procs, Memory} { // a job that lacked GPUs and more is said to lack GPUs
		b := bound{resource: resource, nodes: nodes, capacity: total.of(resource), use: new(series)}
		if b.capacity == 0 {
			continue
		}
		h.addOutages(b)
		for _, p := range h.partitions {
			outside := h.machine.nodesOf(p.classes)
			outside.removeAll(nodes)
			if !outside.meets(outside) {
				h.bounds[p] = append(h.bounds[p], b)
			}
		}
	}
}

// addOutages counts a part of the machine that is out as in use. A reservation in which jobs
// run is left out, since those jobs would count twice.
func (h *history) addOutages(b bound) {
	for _, w := range h.outages.ofMachine {
		var out totals
		switch {
		case w.Procs > 0:
			out.procs = float64(w.Procs)
		case len(w.Nodes) > 0 && !h.hasJobsIn(w):
			for _, c := range h.machine.classes {
				out.add(b.nodes.countShared(w.nodes, c.first, c.end()), c.capacity)
			}
		}
		b.use.add(w.start, w.end, out.of(b.resource))
	}
}

func (h *history) hasJobsIn(w *window) bool {
	_, isNamedByAJob := h.names.Lookup(w.Name)
	return w.Name != "" && isNamedByAJob
}

// recordedTask makes a task of a job that ran. If the site would not have let it, it may use any
// node and is under no limit.
func (h *history) recordedTask(index int) *task {
	r := h.requestOf(index)
	if t, _ := h.newTask(&r, h.partitionNames(&r)[0]); t != nil {
		return t
	}
	p := h.partitionNamed("")
	return &task{
		shape:     shape{procs: int32(min(r.Procs, int(p.total.procs)))},
		index:     index,
		partition: p,
		allowed:   p.choice(h.machine, "").nodes,
		length:    r.Requested,
		owner:     h.ownerOf(ownerKey{user: r.Source.User, group: r.Source.Group, queue: r.Source.Queue}),
	}
}

// amountHeld takes the processors from the log, which may have given a job more than it asked for.
func amountHeld(resource Resource, t *task, j replay.Job) float64 {
	if resource == Procs {
		return float64(j.Procs)
	}
	return t.size.of(resource)
}

func (h *history) add(j replay.Job, t *task) {
	start := j.Source.Start()
	for _, b := range h.boundsOf(t) {
		b.use.add(start, start+j.Run, amountHeld(b.resource, t, j))
	}
	for _, q := range t.quotas {
		if h.underLimits[q.inUse] == nil {
			h.underLimits[q.inUse] = new(series)
		}
		if start < q.limit.to && start+j.Run > q.limit.from {
			h.underLimits[q.inUse].add(start, start+j.Run, q.amount)
		}
		if q.binds && !q.limit.isDependency && q.limit.holdsAt(start) {
			h.covered[h.limitIndex[q.limit]]++
		}
	}
}

func (h *history) boundsOf(t *task) []bound { return h.bounds[t.partition] }

// finish is to be called after the last job has been added.
func (h *history) finish() {
	for _, s := range h.underLimits {
		s.finish()
	}
	for _, bounds := range h.bounds {
		for _, b := range bounds {
			b.use.finish()
		}
	}
}

// windowsMeeting returns the outages within a span that bear on t.
func (h *history) windowsMeeting(t *task, within span) []*window {
	var found []*window
	first := sort.Search(len(h.windows), func(i int) bool { return h.latestEnd[i] > within.start })
	for _, w := range h.windows[first:] {
		if w.start >= within.end {
			break
		}
		picks := w.Jobs == nil || w.Jobs.takesSize(t) && h.takesNames(w.Jobs, t.owner)
		if w.end > within.start && w != t.reservation && picks {
			found = append(found, w)
		}
	}
	return found
}
