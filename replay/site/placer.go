package site

import (
	"cmp"
	"slices"
)

// placer chooses the nodes of a job, as Slurm's select/cons_tres does.
//
// The nodes that have room are split into runs of neighbours with equal weight. It takes the
// run of lowest weight; among those the smallest that is enough, else the largest; and from it
// the first nodes, until the job is whole. When one node will do, it takes the run's fullest.
// With idle processors 4 16 | 8 8 8, a job of 18 goes to the first run, and one of 22 to the second.
//
// A call looks at each candidate node once, and then at each run once for every run that it takes.
type placer struct {
	machine *machine
	// packSerial sends jobs of one processor to the last node that has room.
	packSerial bool

	options []option // scratch
	runs    []nodeRun
}

// option is a node that has room for a part of the job.
type option struct{ node, room, idle int32 }

// fits reports whether the candidate nodes have room for the job, given what is free on each.
func (p *placer) fits(t *task, candidates nodeSet, free []resources) bool {
	lacking := t.wanted()
	for node := range candidates.all() {
		lacking -= int(t.room(p.machine.classOf[node], free[node]))
		if lacking <= 0 {
			return true
		}
	}
	return false
}

// place returns the job's allocation on the candidate nodes, or nil if they lack room.
func (p *placer) place(t *task, candidates nodeSet, free []resources) allocation {
	if p.findOptions(t, candidates, free) < t.wanted() {
		return nil
	}
	fill := filling{task: t, machine: p.machine, procs: t.procs, nodes: t.nodes}
	switch {
	case t.partition.LeastLoaded:
		slices.SortStableFunc(p.options, func(a, b option) int {
			return cmp.Or(cmp.Compare(p.weight(a), p.weight(b)), cmp.Compare(b.idle, a.idle))
		})
		for i := 0; !fill.done(); i++ {
			fill.take(p.options[i])
		}
	case p.packSerial && t.procs == 1:
		fill.take(p.options[len(p.options)-1])
	default:
		p.fillByRuns(&fill)
	}
	return fill.allocation
}

// findOptions returns the room of all options together.
func (p *placer) findOptions(t *task, candidates nodeSet, free []resources) int {
	p.options = p.options[:0]
	total := 0
	plain := t.isPlain()
	for node := range candidates.all() {
		room := free[node].procs
		if !plain {
			room = t.room(p.machine.classOf[node], free[node])
		}
		if room > 0 {
			p.options = append(p.options, option{node: int32(node), room: room, idle: free[node].procs})
			total += int(room)
		}
	}
	return total
}

func (p *placer) weight(o option) int { return p.machine.classOf[o.node].Weight }

// nodeRun is options on neighbouring nodes of equal weight.
type nodeRun struct {
	options            []option
	weight, room, idle int
}

func (p *placer) fillByRuns(fill *filling) {
	runs := p.splitRuns()
	for !fill.done() {
		best := -1
		for i := range runs {
			if len(runs[i].options) > 0 && (best < 0 || fill.prefers(&runs[i], &runs[best])) {
				best = i
			}
		}
		fill.takeFrom(runs[best].options)
		runs[best].options = nil
	}
}

func (p *placer) splitRuns() []nodeRun {
	p.runs = p.runs[:0]
	for first := 0; first < len(p.options); {
		run := nodeRun{weight: p.weight(p.options[first])}
		end := first
		for ; end < len(p.options); end++ {
			o := p.options[end]
			if int(o.node-p.options[first].node) != end-first || p.weight(o) != run.weight {
				break
			}
			run.room += int(o.room)
			run.idle += int(o.idle)
		}
		run.options = p.options[first:end]
		p.runs = append(p.runs, run)
		first = end
	}
	return p.runs
}

// filling is an allocation that is being made.
type filling struct {
	task         *task
	machine      *machine
	procs, nodes int32 // still wanted
	allocation   allocation
}

func (f *filling) done() bool { return f.procs <= 0 && f.nodes <= 0 }

func (f *filling) isEnough(run *nodeRun) bool {
	return run.room >= int(f.procs) && len(run.options) >= int(f.nodes)
}

// prefers reports whether run a is better than the earlier run b.
func (f *filling) prefers(a, b *nodeRun) bool {
	switch {
	case a.weight != b.weight:
		return a.weight < b.weight
	case f.isEnough(a) != f.isEnough(b):
		return f.isEnough(a)
	case f.isEnough(a):
		return a.idle < b.idle
	}
	return a.idle > b.idle
}

// takeFrom takes the options of a run, until the job is whole or the run is used up.
func (f *filling) takeFrom(options []option) {
	for i, o := range options {
		if f.nodes <= 1 && o.room >= f.procs {
			f.take(fullestWithRoom(options[i:], f.procs))
			return
		}
		f.take(o)
	}
}

// fullestWithRoom relies on the first option having room.
func fullestWithRoom(options []option, procs int32) option {
	best := options[0]
	for _, o := range options {
		if o.room >= procs && o.idle < best.idle {
			best = o
		}
	}
	return best
}

func (f *filling) take(o option) {
	forOtherNodes := max(f.nodes-1, 0) // each gets at least one processor
	procs := min(o.room, f.procs-forOtherNodes)
	f.allocation = f.allocation.with(int(o.node), f.task.need(f.machine.classOf[o.node], procs))
	f.procs -= procs
	f.nodes--
}
