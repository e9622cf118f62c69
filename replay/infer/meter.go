package infer

import (
	"tracekit/job"
	"tracekit/replay/site"
)

// meter says what is added up.
type meter struct {
	class    label // the jobs of each name of this kind are looked at apart
	scope    site.Scope
	resource site.Resource
}

// reading is what a meter shows at one start. It breaks every ceiling below level. If it has a
// weight, it votes for every ceiling from level on, and below refused.
type reading struct {
	*record
	subject job.Name
	level   int // in use once the job has started
	refused int // what would have been in use, had it started just before
	isAlone bool
	weight  float64
}

func (r *reading) breaks(most int) bool { return r.level > most && !r.isAlone }

func (r *reading) votesFor(most int) bool {
	return r.weight > 0 && most < r.refused && !r.breaks(most)
}

// read returns the readings of each class, in the order of their starts.
func (h *history) read(m meter) map[job.Name][]reading {
	cells := h.cellsOf(m.class, scopeLabels[m.scope][0])
	classes := make([][]reading, len(cells.classes))
	for i, class := range cells.classes {
		classes[i] = make([]reading, 0, class.jobs)
	}

	now := h.newCounter(cells, m.resource)
	before := h.newCounter(cells, m.resource)
	for i := range h.jobs {
		j := &h.jobs[i]
		c := cells.list[cells.byJob[j.index]]
		amount := j.amountOf(m.resource)
		if j.names[m.class] == job.Unknown || c.subject == job.Unknown || amount == 0 {
			continue
		}
		r := reading{record: j, subject: c.subject, level: now.inUseBeside(j, j.start)}
		r.isAlone = r.level == amount && m.scope != site.AllJobs
		if earlier := before.inUseBeside(j, h.justBefore(j)); earlier > 0 {
			r.refused = earlier + amount
		}
		classes[c.class] = append(classes[c.class], r)
	}

	byName := map[job.Name][]reading{}
	for i, readings := range classes {
		if len(readings) > 0 {
			byName[cells.classes[i].name] = readings
		}
	}
	return byName
}

// cells numbers each pair of a class and a subject, such as a queue and a user.
type cells struct {
	list    []cell
	byJob   []int32 // places in list, by index in the workload
	classes []class
}

type cell struct {
	class   int // its place in classes
	subject job.Name
}

type class struct {
	name job.Name
	jobs int
}

// cellsOf keeps its last answer, since meters that differ only in the resource are read in a row.
func (h *history) cellsOf(classLabel, subjectLabel label) *cells {
	if h.lastCells != nil && h.lastCellLabels == [2]label{classLabel, subjectLabel} {
		return h.lastCells
	}
	c := &cells{byJob: make([]int32, h.table.Len())}
	places := map[[2]job.Name]int32{}
	classPlaces := map[job.Name]int{}
	for i := range h.jobs {
		j := &h.jobs[i]
		name, subject := j.names[classLabel], j.names[subjectLabel]
		place, known := places[[2]job.Name{name, subject}]
		if !known {
			if _, known := classPlaces[name]; !known {
				classPlaces[name] = len(c.classes)
				c.classes = append(c.classes, class{name: name})
			}
			place = int32(len(c.list))
			places[[2]job.Name{name, subject}] = place
			c.list = append(c.list, cell{class: classPlaces[name], subject: subject})
		}
		c.byJob[j.index] = place
		c.classes[c.list[place].class].jobs++
	}
	h.lastCells = c
	h.lastCellLabels = [2]label{classLabel, subjectLabel}
	return c
}

// counter follows what the running jobs of each cell have in use.
type counter struct {
	resource site.Resource
	cellOf   []int32
	inUse    []int
	starts   []record  // that are still to come
	ends     []*record // likewise
}

func (h *history) newCounter(c *cells, resource site.Resource) counter {
	return counter{resource: resource, cellOf: c.byJob, inUse: make([]int, len(c.list)), starts: h.jobs, ends: h.byEnd}
}

// inUseBeside returns what the cell of j has in use at t, which may not go back.
func (c *counter) inUseBeside(j *record, t job.Time) int {
	for len(c.starts) > 0 && c.starts[0].start <= t {
		c.inUse[c.cellOf[c.starts[0].index]] += c.starts[0].amountOf(c.resource)
		c.starts = c.starts[1:]
	}
	for len(c.ends) > 0 && c.ends[0].end <= t {
		c.inUse[c.cellOf[c.ends[0].index]] -= c.ends[0].amountOf(c.resource)
		c.ends = c.ends[1:]
	}
	return c.inUse[c.cellOf[j.index]]
}

// doubtfulWeight is that of a job which found idle processors, but perhaps reserved ones.
const doubtfulWeight = 0.3

// weighVotes returns, by index, how surely each job was kept waiting by a rule that is not yet known.
func (h *history) weighVotes() []float64 {
	weights := make([]float64, h.table.Len())
	for i := range h.jobs {
		j := &h.jobs[i]
		t := h.justBefore(j)
		switch {
		case !h.couldStart(j, t):
		case h.hasChance(j, t):
			weights[j.index] = 1
		default:
			weights[j.index] = doubtfulWeight
		}
	}
	return weights
}
