package site

import "slices"

// resources is an amount of each thing that a node has. Memory is in MiB.
type resources struct{ procs, memory, gpus int32 }

func (r resources) plus(other resources) resources {
	return resources{procs: r.procs + other.procs, memory: r.memory + other.memory, gpus: r.gpus + other.gpus}
}

func (r resources) negated() resources {
	return resources{procs: -r.procs, memory: -r.memory, gpus: -r.gpus}
}

func (r resources) atMost(other resources) resources {
	return resources{
		procs:  min(r.procs, other.procs),
		memory: min(r.memory, other.memory),
		gpus:   min(r.gpus, other.gpus),
	}
}

func (r resources) covers(need resources) bool {
	return r.procs >= need.procs && r.memory >= need.memory && r.gpus >= need.gpus
}

// share is what a job holds on each of the neighbouring nodes from first, and below end.
type share struct {
	first, end int32
	each       resources
}

// allocation is all that a job holds. A job of 1,000 whole neighbouring nodes has one share.
type allocation []share

// with adds so many nodes from first on, and joins them to the last share if it can.
func (a allocation) with(first, count int, each resources) allocation {
	if last := len(a) - 1; last >= 0 && int(a[last].end) == first && a[last].each == each {
		a[last].end += int32(count)
		return a
	}
	return append(a, share{first: int32(first), end: int32(first + count), each: each})
}

// totals is an amount of resources on any number of nodes.
type totals struct{ nodes, procs, memory, gpus float64 }

func (t *totals) add(nodes int, each resources) {
	n := float64(nodes)
	t.nodes += n
	t.procs += n * float64(each.procs)
	t.memory += n * float64(each.memory)
	t.gpus += n * float64(each.gpus)
}

func (t totals) of(r Resource) float64 {
	switch r {
	case Nodes:
		return t.nodes
	case GPUs:
		return t.gpus
	case Memory:
		return t.memory
	}
	return t.procs
}

func (a allocation) totals() totals {
	var sum totals
	for _, s := range a {
		sum.add(int(s.end-s.first), s.each)
	}
	return sum
}

// class is a NodeClass in the node table.
type class struct {
	NodeClass
	first    int
	capacity resources
}

func (c *class) end() int { return c.first + c.Count }

// machine holds what is free on each node.
type machine struct {
	classes []*class
	classOf []*class // by node
	total   totals
	isPool  bool

	free      *vacancy
	idleProcs int
}

func newMachine(s *Site) *machine {
	m := &machine{isPool: len(s.Nodes) == 0, idleProcs: s.TotalProcs()}
	for _, described := range s.classes() {
		c := &class{NodeClass: described, first: len(m.classOf)}
		c.capacity = resources{procs: int32(c.Procs), memory: int32(c.Memory), gpus: int32(c.GPUs)}
		c.Threads = max(c.Threads, 1)
		m.classes = append(m.classes, c)
		m.total.add(c.Count, c.capacity)
		for range c.Count {
			m.classOf = append(m.classOf, c)
		}
	}
	m.free = newVacancy(m)
	return m
}

func (m *machine) noNodes() nodeSet { return newNodeSet(len(m.classOf)) }

func (m *machine) allNodes() nodeSet {
	nodes := m.noNodes()
	nodes.addRange(0, len(m.classOf))
	return nodes
}

// classesNamed returns all classes for no names.
func (m *machine) classesNamed(names []string) []*class {
	return slices.DeleteFunc(slices.Clone(m.classes), func(c *class) bool {
		return c.Count == 0 || len(names) > 0 && !slices.Contains(names, c.Name)
	})
}

func (m *machine) nodesOf(classes []*class) nodeSet {
	nodes := m.noNodes()
	for _, c := range classes {
		nodes.addRange(c.first, c.end())
	}
	return nodes
}

// nodesIn returns all nodes for no ranges. A range may reach past a class that has lost nodes.
func (m *machine) nodesIn(ranges []NodeRange) nodeSet {
	if len(ranges) == 0 {
		return m.allNodes()
	}
	nodes := m.noNodes()
	for _, r := range ranges {
		for _, c := range m.classesNamed([]string{r.Class}) {
			if r.Last == 0 {
				nodes.addRange(c.first, c.end())
			} else {
				nodes.addRange(c.first+r.First-1, c.first+min(r.Last, c.Count))
			}
		}
	}
	return nodes
}

func (m *machine) take(a allocation) {
	m.free.take(a)
	m.idleProcs -= int(a.totals().procs)
}

func (m *machine) release(a allocation) {
	m.free.release(a)
	m.idleProcs += int(a.totals().procs)
}
