package site

import (
	"cmp"
	"math"
	"slices"
)

// placer chooses the nodes of a job, as Slurm's select/cons_tres does.
//
// The nodes that have room are split into runs of neighbours with equal weight. It takes the
// run of lowest weight; among those the smallest that is enough, else the largest; and from it
// the first nodes, until the job is whole. When one node will do, it takes the run's fullest.
// With idle processors 4 16 | 8 8 8, a job of 18 goes to the first run, and one of 22 to the second.
//
// A call looks at each row of like nodes once, and then at each run once for every run that it takes.
type placer struct {
	// packSerial sends jobs of one processor to the last node that has room.
	packSerial bool

	options []option // scratch
	runs    []nodeRun
	shares  allocation
}

// option is a row of nodes that each have room for so many of the job's processors.
type option struct {
	row
	room int
}

// fits reports whether the candidate nodes have room for the job.
func fits(t *task, candidates nodeSet, free *vacancy) bool {
	lacking := t.wanted()
	for r := range free.rows(candidates) {
		lacking -= int(r.count) * int(t.room(r.class, r.free))
		if lacking <= 0 {
			return true
		}
	}
	return false
}

// place returns the job's allocation on the candidate nodes, or nil if they lack room.
func (p *placer) place(t *task, candidates nodeSet, free *vacancy) allocation {
	return slices.Clone(p.sketch(t, candidates, free))
}

// sketch is place for an allocation that holds only until the next call.
func (p *placer) sketch(t *task, candidates nodeSet, free *vacancy) allocation {
	if p.findOptions(t, candidates, free) < t.wanted() {
		return nil
	}
	fill := filling{task: t, procs: int(t.procs), nodes: int(t.nodes), allocation: p.shares[:0]}
	switch {
	case t.partition.LeastLoaded:
		slices.SortStableFunc(p.options, func(a, b option) int {
			return cmp.Or(cmp.Compare(a.class.Weight, b.class.Weight), cmp.Compare(b.free.procs, a.free.procs))
		})
		for i := 0; !fill.done(); i++ {
			fill.take(p.options[i], 0)
		}
	case p.packSerial && t.procs == 1:
		last := p.options[len(p.options)-1]
		last.first += last.count - 1
		fill.take(last, 0)
	default:
		p.fillByRuns(&fill)
	}
	p.shares = fill.allocation
	return p.shares
}

// nodeRun is options on neighbouring nodes of equal weight: from first, and below end.
type nodeRun struct {
	first, end                int
	weight, nodes, room, idle int
}

// findOptions lists the options and their runs, and returns the room of all together.
func (p *placer) findOptions(t *task, candidates nodeSet, free *vacancy) int {
	options := p.options[:0]
	runs := p.runs[:0]
	total := 0
	following := int32(-1) // the node after the last option
	var run *nodeRun
	for r := range free.rows(candidates) {
		room := int(r.free.procs)
		if !t.anywhere || r.free.memory < 0 || r.free.gpus < 0 { // a plan can be overdrawn
			room = int(t.room(r.class, r.free))
		}
		if room <= 0 {
			continue
		}
		if r.first != following || r.class.Weight != run.weight {
			runs = append(runs, nodeRun{first: len(options), weight: r.class.Weight})
			run = &runs[len(runs)-1]
		}
		options = append(options, option{})
		options[len(options)-1].row = r
		options[len(options)-1].room = room
		following = r.first + r.count
		count := int(r.count)
		run.end = len(options)
		run.nodes += count
		run.room += count * room
		run.idle += count * int(r.free.procs)
		total += count * room
	}
	p.options = options
	p.runs = runs
	return total
}

func (p *placer) fillByRuns(fill *filling) {
	for runs := p.runs; !fill.done(); {
		best := fill.bestRun(runs)
		fill.takeFrom(p.options[runs[best].first:runs[best].end])
		runs = slices.Delete(runs, best, best+1)
	}
}

// filling is an allocation that is being made.
type filling struct {
	task         *task
	procs, nodes int // still wanted
	allocation   allocation
}

func (f *filling) done() bool { return f.procs <= 0 && f.nodes <= 0 }

// bestRun returns the index of the first run that has the lowest weight, and then the lowest cost.
// The cost is the idle processors of a run that is enough, and falls with them for any other.
func (f *filling) bestRun(runs []nodeRun) int {
	best := 0
	lowestWeight, lowestCost := math.MaxInt, math.MaxInt
	for i := range runs {
		run := &runs[i]
		cost := math.MaxInt - run.idle
		if run.room >= f.procs && run.nodes >= f.nodes {
			cost = run.idle
		}
		if run.weight < lowestWeight || run.weight == lowestWeight && cost < lowestCost {
			best = i
			lowestWeight, lowestCost = run.weight, cost
		}
	}
	return best
}

// takeFrom takes the nodes of a run, until the job is whole or the run is used up.
func (f *filling) takeFrom(options []option) {
	for i := range options {
		o := &options[i]
		taken := int32(f.take(*o, 1))
		o.first += taken
		o.count -= taken
		if o.count > 0 { // so one of its nodes would finish the job
			f.take(fullestWithRoom(options[i:], f.procs), 0)
			return
		}
	}
}

// fullestWithRoom relies on the first option having room.
func fullestWithRoom(options []option, procs int) option {
	best := options[0]
	for _, o := range options {
		if o.room >= procs && o.free.procs < best.free.procs {
			best = o
		}
	}
	return best
}

// take takes the first nodes of o, but so many fewer than would finish the job. It returns
// how many it has taken.
func (f *filling) take(o option, fewer int) int {
	toFinish := max(f.nodes, (f.procs+o.room-1)/o.room)
	count := min(toFinish-fewer, int(o.count))
	for taken := 0; taken < count; {
		// Nodes are filled, except that each node still wanted must get a processor.
		forOthers := max(f.nodes-1, 0)
		procs := min(o.room, f.procs-forOthers)
		nodes := 1
		if procs == o.room {
			nodes = min(count-taken, (f.procs-forOthers)/o.room)
		}
		f.allocation = f.allocation.with(int(o.first)+taken, nodes, f.task.need(o.class, int32(procs)))
		f.procs -= nodes * procs
		f.nodes -= nodes
		taken += nodes
	}
	return count
}
