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

	// idleAfter[i] counts the idle processors on nodes that none of the slices up to i holds.
	// It is filled as far as it is needed, and unplanned has those nodes for its last entry.
	idleAfter []int
	unplanned nodeSet
	all       nodeSet
}

type timeSlice struct {
	begin job.Time
	taken nodeSet
}

func newNodePlan(m *machine) *nodePlan {
	return &nodePlan{machine: m, unplanned: m.noNodes(), all: m.allNodes()}
}

func (p *nodePlan) reset(now job.Time) {
	for _, s := range p.slices {
		p.spare = append(p.spare, s.taken)
	}
	empty := p.newSet()
	clear(empty)
	p.slices = append(p.slices[:0], timeSlice{begin: now, taken: empty})
	p.jobSlices = 1
	p.forgetIdle()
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
	p.forgetIdle()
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
		before, after := p.slices[i-1].taken, p.slices[i].taken
		for w, word := range nodes {
			if word&before[w]&^after[w] != 0 {
				return p.slices[i].begin
			}
		}
	}
	return never
}

// forgetIdle is to be called when the plan or the machine has changed.
func (p *nodePlan) forgetIdle() { p.idleAfter = p.idleAfter[:0] }

// idleUntil counts the idle processors on nodes that are not held at any time up to end.
func (p *nodePlan) idleUntil(end job.Time) int {
	if len(p.idleAfter) == 0 {
		copy(p.unplanned, p.all)
	}
	last := p.find(end)
	for i := len(p.idleAfter); i <= last; i++ {
		if i > 0 && p.idleAfter[i-1] == 0 {
			return 0
		}
		p.unplanned.removeAll(p.slices[i].taken)
		p.idleAfter = append(p.idleAfter, p.machine.free.procsOn(p.unplanned))
	}
	return p.idleAfter[last]
}
