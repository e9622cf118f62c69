package site

import (
	"slices"
	"sort"

	"tracekit/job"
)

// nodePlan is the plan of Slurm's backfill pass: a list of time slices, each with the whole
// nodes that are promised to waiting jobs or closed by an outage. Running jobs are not in it.
// The first slice begins at the present, and the last has no end.
type nodePlan struct {
	machine *machine
	slices  []timeSlice
	spare   []nodeSet
	// jobSlices is the length that Slurm's own list would have, which holds no outages.
	jobSlices int

	// idle has the nodes with idle processors that the plan leaves alone from the present up to some
	// time. Those only get fewer with that time, and there is a step wherever they do.
	idle []idleStep
}

type idleStep struct {
	begin job.Time
	nodes nodeSet
	procs int // that are idle on them
}

type timeSlice struct {
	begin job.Time
	taken nodeSet
}

func newNodePlan(m *machine) *nodePlan { return &nodePlan{machine: m} }

func (p *nodePlan) reset(now job.Time) {
	for _, s := range p.slices {
		p.spare = append(p.spare, s.taken)
	}
	empty := p.newSet()
	clear(empty)
	p.slices = append(p.slices[:0], timeSlice{begin: now, taken: empty})
	p.jobSlices = 1

	for _, s := range p.idle {
		p.spare = append(p.spare, s.nodes)
	}
	vacant := p.newSet()
	copy(vacant, p.machine.free.idle)
	vacant.addAll(p.machine.free.partly)
	p.idle = append(p.idle[:0], idleStep{begin: now, nodes: vacant, procs: p.machine.idleProcs})
}

// newSet returns a set with any content.
func (p *nodePlan) newSet() nodeSet {
	last := len(p.spare) - 1
	if last < 0 {
		return p.machine.noNodes()
	}
	set := p.spare[last]
	p.spare = p.spare[:last]
	return set
}

// find returns the index of the slice that holds t, or of the first.
func (p *nodePlan) find(t job.Time) int {
	after := sort.Search(len(p.slices), func(i int) bool { return p.slices[i].begin > t })
	return max(after-1, 0)
}

// splitAt makes a slice begin at t, and returns its index.
func (p *nodePlan) splitAt(t job.Time) int {
	i := p.find(t)
	if p.slices[i].begin >= t {
		return i
	}
	taken := p.newSet()
	copy(taken, p.slices[i].taken)
	p.slices = slices.Insert(p.slices, i+1, timeSlice{begin: t, taken: taken})
	return i + 1
}

// take holds nodes from start until end, and returns how many slices that has added.
func (p *nodePlan) take(nodes nodeSet, start, end job.Time) int {
	before := len(p.slices)
	first := p.splitAt(start)
	last := p.splitAt(end)
	for _, s := range p.slices[first:last] {
		s.taken.addAll(nodes)
	}
	if first < last {
		p.takeIdle(nodes, start)
	}
	return len(p.slices) - before
}

// removeTaken drops the nodes that are held at any time from start to end, both included.
func (p *nodePlan) removeTaken(nodes nodeSet, start, end job.Time) {
	for _, s := range p.slices[p.find(start):] {
		if s.begin > end {
			break
		}
		nodes.removeAll(s.taken)
	}
}

// meets reports whether any of the nodes is held at some time from start until end.
func (p *nodePlan) meets(nodes nodeSet, start, end job.Time) bool {
	for _, s := range p.slices[p.find(start):] {
		if s.begin >= end {
			break
		}
		if s.taken.meets(nodes) {
			return true
		}
	}
	return false
}

// nextReturn returns the first instant after t at which the plan gives one of the nodes back,
// or never.
func (p *nodePlan) nextReturn(nodes nodeSet, t job.Time) job.Time {
	for i := p.find(t) + 1; i < len(p.slices); i++ {
		before := p.slices[i-1].taken[:len(nodes)]
		after := p.slices[i].taken[:len(nodes)]
		for w, word := range nodes {
			if word&before[w]&^after[w] != 0 {
				return p.slices[i].begin
			}
		}
	}
	return never
}

// idleStepAt returns the index of the step that holds t, or of the first.
func (p *nodePlan) idleStepAt(t job.Time) int {
	i := len(p.idle) - 1
	for i > 0 && p.idle[i].begin > t {
		i--
	}
	return i
}

// takeIdle drops nodes from the idle ones, from start on.
func (p *nodePlan) takeIdle(nodes nodeSet, start job.Time) {
	for i := p.idleStepAt(start); i < len(p.idle) && p.idle[i].nodes.meets(nodes); i++ {
		if p.idle[i].begin < start {
			same := p.newSet()
			copy(same, p.idle[i].nodes)
			i++
			p.idle = slices.Insert(p.idle, i, idleStep{begin: start, nodes: same})
		}
		step := &p.idle[i]
		step.nodes.removeAll(nodes)
		step.procs = p.machine.free.procsOn(step.nodes)
	}
}

// recountIdle is to be called when a job has started.
func (p *nodePlan) recountIdle() {
	for i := range p.idle {
		p.idle[i].procs = p.machine.free.procsOn(p.idle[i].nodes)
	}
}

// idleUntil counts the idle processors on nodes that are not held at any time up to end.
func (p *nodePlan) idleUntil(end job.Time) int { return p.idle[p.idleStepAt(end)].procs }
