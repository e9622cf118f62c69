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
// A call looks at each row of like nodes once, and then at each run once for every run that it takes.
type placer struct {
	// packSerial sends jobs of one processor to the last node that has room.
	packSerial bool

	options []option // scratch
	runs    []nodeRun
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
		lacking -= r.count * int(t.room(r.class, r.free))
		if lacking <= 0 {
			return true
		}
	}
	return false
}

// place returns the job's allocation on the candidate nodes, or nil if they lack room.
func (p *placer) place(t *task, candidates nodeSet, free *vacancy) allocation {
	if p.findOptions(t, candidates, free) < t.wanted() {
		return nil
	}
	fill := filling{task: t, procs: int(t.procs), nodes: int(t.nodes)}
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
	return fill.allocation
}

// findOptions returns the room of all options together.
func (p *placer) findOptions(t *task, candidates nodeSet, free *vacancy) int {
	p.options = p.options[:0]
	total := 0
	for r := range free.rows(candidates) {
		if room := int(t.room(r.class, r.free)); room > 0 {
			p.options = append(p.options, option{row: r, room: room})
			total += r.count * room
		}
	}
	return total
}

// nodeRun is options on neighbouring nodes of equal weight.
type nodeRun struct {
	options                   []option
	weight, nodes, room, idle int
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
	first := 0 // the first option of the last run
	for i, o := range p.options {
		if i == 0 || !o.continues(p.options[i-1]) {
			p.runs = append(p.runs, nodeRun{weight: o.class.Weight})
			first = i
		}
		run := &p.runs[len(p.runs)-1]
		run.options = p.options[first : i+1]
		run.nodes += o.count
		run.room += o.count * o.room
		run.idle += o.count * int(o.free.procs)
	}
	return p.runs
}

func (o option) continues(earlier option) bool {
	return o.first == earlier.first+earlier.count && o.class.Weight == earlier.class.Weight
}

// filling is an allocation that is being made.
type filling struct {
	task         *task
	procs, nodes int // still wanted
	allocation   allocation
}

func (f *filling) done() bool { return f.procs <= 0 && f.nodes <= 0 }

func (f *filling) isEnough(run *nodeRun) bool { return run.room >= f.procs && run.nodes >= f.nodes }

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

// takeFrom takes the nodes of a run, until the job is whole or the run is used up.
func (f *filling) takeFrom(options []option) {
	for i := range options {
		o := &options[i]
		taken := f.take(*o, 1)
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
	count := min(toFinish-fewer, o.count)
	for taken := 0; taken < count; {
		// Nodes are filled, except that each node still wanted must get a processor.
		forOthers := max(f.nodes-1, 0)
		procs := min(o.room, f.procs-forOthers)
		nodes := 1
		if procs == o.room {
			nodes = min(count-taken, (f.procs-forOthers)/o.room)
		}
		f.allocation = f.allocation.with(o.first+taken, nodes, f.task.need(o.class, int32(procs)))
		f.procs -= nodes * procs
		f.nodes -= nodes
		taken += nodes
	}
	return count
}
