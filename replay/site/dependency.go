package site

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracekit/job"
	"tracekit/replay"
)

// condition is what a job must do for another one that depends on it.
type condition uint8

const (
	ends condition = iota
	starts
	succeeds
	fails
)

// conditions has the types of dependency in Slurm's notation. Others are read as afterany.
var conditions = map[string]condition{"after": starts, "afterok": succeeds, "aftercorr": succeeds, "afternotok": fails}

// clause is met when so many more jobs have met their condition. "afterok:94" on an array of
// ten tasks is a clause that wants ten.
type clause struct {
	child  int
	wanted int
}

// edge leads from a job to a clause that waits for it.
type edge struct {
	clause    *clause
	condition condition
	delay     job.Time
}

// dependent is a job that waits for others.
type dependent struct {
	clauses int      // still to be met
	readyAt job.Time // by the clauses that are met
	tasks   []*task  // nil until it arrives
}

// dependencies holds, for the jobs that have any, what they wait for. Jobs are indexes into
// the workload.
type dependencies struct {
	edges      map[int][]edge // by the job that is waited for
	dependents map[int]*dependent
	singletons map[int]bool
}

// findDependencies reads the dependencies of the log, and the chained holds.
func (e *engine) findDependencies(holds []Hold) error {
	d := &e.dependencies
	*d = dependencies{edges: map[int][]edge{}, dependents: map[int]*dependent{}, singletons: map[int]bool{}}

	var byID map[string][]int // made only for a log that has dependencies
	for i, j := range e.workload.Table().All() {
		text := e.dependencyText(j)
		if e.options.plainJobs || text == "" && j.Preceding == job.Unknown {
			continue
		}
		if byID == nil {
			byID = e.jobsByID()
		}
		if text == "" {
			e.addPreceding(i, e.names.Text(j.Preceding), byID)
		} else {
			e.addDependency(i, text, byID)
		}
	}

	for _, h := range holds {
		if min(h.Job, h.After) < 0 || max(h.Job, h.After) >= e.workload.Len() || !areTimes(h.Delay) {
			return fmt.Errorf("the hold of job %d is out of range", h.Job)
		}
		if h.Chained {
			d.addClause(h.Job, []int{h.After}, edge{condition: ends, delay: h.Delay})
			d.dependents[h.Job].clauses++
		}
	}
	return nil
}

func (e *engine) dependencyText(j *job.Job) string {
	return e.names.Text(e.workload.Table().Details(j).Dependency)
}

// addPreceding takes the "preceding job" of SWF, unless the log itself breaks it: some logs fill
// that field with a constant.
func (e *engine) addPreceding(child int, id string, byID map[string][]int) {
	j := e.workload.Job(child).Source
	isBroken := slices.ContainsFunc(byID[id], func(parent int) bool {
		p := e.workload.Job(parent).Source
		areRecorded := j.Wait != job.Unknown && p.Wait != job.Unknown
		return parent >= child || areRecorded && p.Start()+p.Run > j.Start()
	})
	if isBroken {
		e.countMismatch(BrokenDependency, "")
		return
	}
	e.addDependency(child, "afterany:"+id, byID)
}

// jobsByID lists the task of an array under its own ID and under the array's.
func (e *engine) jobsByID() map[string][]int {
	byID := map[string][]int{}
	for i, j := range e.workload.Table().All() {
		id := e.names.Text(j.ID)
		byID[id] = append(byID[id], i)
		if name, isTask := arrayName(e.names, j.ID); isTask {
			byID[name] = append(byID[name], i)
		}
	}
	return byID
}

// addDependency reads a text such as "afterok:12:13,after:20+5". Commas ask for all its parts,
// and question marks for any one. A job that is not replayed counts as having done its part.
func (e *engine) addDependency(child int, text string, byID map[string][]int) {
	d := &e.dependencies
	clauses := 0
	anyIsMet := false
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '?' }) {
		if part == "singleton" {
			d.singletons[child] = true
			continue
		}
		kind, ids, hasKind := strings.Cut(part, ":")
		if !hasKind {
			ids = part
		}
		for id := range strings.SplitSeq(ids, ":") {
			id, minutes, _ := strings.Cut(id, "+")
			parents := byID[id]
			if own := e.names.Text(e.workload.Job(child).Source.ID); kind == "aftercorr" {
				_, task, _ := strings.Cut(own, "_")
				parents = byID[id+"_"+task]
			}
			if len(parents) == 0 {
				anyIsMet = true
				continue
			}
			d.addClause(child, parents, edge{condition: conditions[kind], delay: parseMinutes(minutes)})
			clauses++
		}
	}

	if anyIsMet {
		e.countMismatch(UnknownDependency, "")
	}
	if clauses > 0 && strings.Contains(text, "?") {
		clauses = 1
		if anyIsMet {
			clauses = 0
		}
	}
	if clauses > 0 {
		d.dependents[child].clauses = clauses
	}
}

// parseMinutes gives 0 for anything but a whole number.
func parseMinutes(text string) job.Time {
	minutes, _ := strconv.ParseUint(text, 10, 24)
	return job.Time(minutes) * job.Minute
}

// addClause makes child wait for the parents. A failure is met by any one of them.
func (d *dependencies) addClause(child int, parents []int, template edge) {
	template.clause = &clause{child: child, wanted: len(parents)}
	if template.condition == fails {
		template.clause.wanted = 1
	}
	for _, parent := range parents {
		d.edges[parent] = append(d.edges[parent], template)
	}
	if d.dependents[child] == nil {
		d.dependents[child] = new(dependent)
	}
}

// announce tells the dependents of a job that it has met some conditions.
func (e *engine) announce(parent int, met ...condition) {
	d := &e.dependencies
	for _, edge := range d.edges[parent] {
		if !slices.Contains(met, edge.condition) {
			continue
		}
		edge.clause.wanted--
		child := d.dependents[edge.clause.child]
		if edge.clause.wanted != 0 || child.clauses <= 0 {
			continue
		}
		child.clauses--
		child.readyAt = max(child.readyAt, e.now+edge.delay)
		if child.clauses == 0 && child.tasks != nil {
			e.delay(child.tasks, child.readyAt)
			child.tasks = nil
		}
	}
}

// outcomeOf takes a job of unknown status for one that succeeded.
func outcomeOf(j replay.Job) condition {
	if status := j.Source.Status; status == job.Failed || status == job.Cancelled {
		return fails
	}
	return succeeds
}
