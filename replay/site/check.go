package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracekit/job"
)

// record is a task that ran, and when it gave its nodes back.
type record struct {
	*task
	release job.Time
}

// check goes through the finished schedule with sums of its own. It trusts only what admit has
// made of each job: its shape, and the limits that it counts towards.
func (e *engine) check() error {
	if err := e.replay.Check(); err != nil {
		return err
	}
	c := checker{engine: e, used: make([]resources, len(e.machine.classOf)), inUse: map[*float64]float64{}}
	var err error
	c.allOutages, err = newOutages(e.site, e.machine, e.workload.Table())
	if err != nil {
		return err
	}

	byRelease := slices.Clone(e.records)
	slices.SortStableFunc(byRelease, func(a, b record) int { return cmp.Compare(a.release, b.release) })
	for _, r := range e.records { // in order of their starts
		for byRelease[0].release <= r.start {
			c.count(byRelease[0].task, -1)
			byRelease = byRelease[1:]
		}
		c.count(r.task, 1)
		if err := cmp.Or(c.checkNodes(r.task), c.checkOutages(r.task), c.checkLimits(r.task)); err != nil {
			return fmt.Errorf("job %d in arrival order, at %.3f s: %w", r.index, r.start.Seconds(), err)
		}
	}
	return e.checkDependencies()
}

type checker struct {
	*engine
	allOutages outages
	used       []resources          // by node
	inUse      map[*float64]float64 // by the engine's counter for a limit and a subject
}

func (c *checker) count(t *task, sign int32) {
	for _, s := range t.allocation {
		each := resources{procs: sign * s.each.procs, memory: sign * s.each.memory, gpus: sign * s.each.gpus}
		for node := s.first; node < s.end; node++ {
			c.used[node] = c.used[node].plus(each)
		}
	}
	for _, q := range t.quotas {
		c.inUse[q.inUse] += float64(sign) * q.amount
	}
}

func (c *checker) checkNodes(t *task) error {
	for _, s := range t.allocation {
		for node := int(s.first); node < int(s.end); node++ {
			capacity := c.machine.classOf[node].capacity
			switch {
			case !t.allowed.has(node):
				return fmt.Errorf("it runs on node %d, which is not one of its own", node)
			case !capacity.covers(c.used[node]):
				return fmt.Errorf("node %d has %+v, but %+v are in use", node, capacity, c.used[node])
			case t.exclusive && s.each.procs != capacity.procs:
				return fmt.Errorf("it shares node %d", node)
			}
		}
	}

	held := t.allocation.totals()
	switch {
	case held.procs < float64(t.procs) || held.gpus < held.nodes*float64(t.gpusPerNode):
		return fmt.Errorf("it holds only %+v", held)
	case t.nodes > 0 && held.nodes != float64(t.nodes):
		return fmt.Errorf("it holds %g nodes, not %d", held.nodes, t.nodes)
	case t.start < t.eligible:
		return errors.New("it is not yet eligible")
	}
	return nil
}

func (c *checker) checkOutages(t *task) error {
	if t.isShutOut(t.start) {
		return errors.New("an outage picks it, or its reservation is not open")
	}
	procsOut := 0
	for _, w := range c.allOutages.ofMachine {
		isOwn := t.reservation != nil && w.Name == t.reservation.Name
		switch {
		case isOwn || !w.stops(t.start, t.length):
		case w.Procs == 0 && procsOn(t.allocation, w.nodes) > 0:
			return errors.New("it starts on a node that is out")
		case w.start <= t.start:
			procsOut += w.Procs
		}
	}
	if procsOut > 0 && int(c.used[0].procs)+procsOut > c.site.Procs {
		return fmt.Errorf("%d processors are in use, while %d are out", c.used[0].procs, procsOut)
	}
	return nil
}

func procsOn(a allocation, nodes nodeSet) int {
	procs := 0
	for _, s := range a {
		procs += int(s.each.procs) * nodes.countRange(int(s.first), int(s.end))
	}
	return procs
}

func (c *checker) checkLimits(t *task) error {
	const roundingError = 1e-6
	for _, q := range t.quotas {
		inUse := c.inUse[q.inUse]
		mayExceed := inUse < q.amount+roundingError && !q.limit.Strict && q.limit.Max > 0
		if q.binds && q.limit.holdsAt(t.start) && inUse > q.limit.Max+roundingError && !mayExceed {
			return fmt.Errorf("%g %s are in use, over a limit of %g", inUse, q.limit.Resource, q.limit.Max)
		}
	}
	return nil
}

// checkDependencies leaves out those that any one of several jobs can meet.
func (e *engine) checkDependencies() error {
	results := e.replay.Results
	for parent := range results {
		for _, edge := range e.dependencies.edges[parent] {
			child := edge.clause.child
			text := e.dependencyText(e.workload.Job(child).Source)
			hasChoice := edge.condition == fails || strings.Contains(text, "?")
			if hasChoice || !results[child].Ran() || !results[parent].Ran() {
				continue
			}
			met := results[parent].End
			if edge.condition == starts {
				met = results[parent].Start
			}
			if results[child].Start < met+edge.delay {
				return fmt.Errorf("job %d in arrival order starts before job %d lets it", child, parent)
			}
		}
	}
	return nil
}
