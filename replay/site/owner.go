package site

import (
	"cmp"
	"slices"

	"tracekit/job"
)

// rootAccount is Slurm's name for the top of the tree of accounts.
const rootAccount = "root"

// partition is a Partition on the machine.
type partition struct {
	Partition
	index   int
	classes []*class
	total   totals
	allowed map[string]*nodeChoice // by the type of GPU that a job asks for
}

// nodeChoice is the nodes that a kind of job may use.
type nodeChoice struct {
	classes []*class
	nodes   nodeSet
	isAll   bool // whether that is the whole machine, with no processors that go only in whole cores
}

// newPartitions gives a site without a default partition one more, which has all nodes.
func newPartitions(s *Site, m *machine) []*partition {
	described := s.Partitions
	if !slices.ContainsFunc(described, func(p Partition) bool { return p.Default }) {
		described = append(slices.Clone(described), Partition{Default: true})
	}
	partitions := make([]*partition, len(described))
	for i, d := range described {
		p := &partition{Partition: d, index: i, classes: m.classesNamed(d.Classes), allowed: map[string]*nodeChoice{}}
		for _, c := range p.classes {
			p.total.add(c.Count, c.capacity)
		}
		partitions[i] = p
	}
	return partitions
}

// choice returns the partition's nodes for a type of GPU, which may be empty. Nodes that state
// no type take any.
func (p *partition) choice(m *machine, gpuType string) *nodeChoice {
	choice, known := p.allowed[gpuType]
	if !known {
		classes := slices.DeleteFunc(slices.Clone(p.classes), func(c *class) bool {
			return gpuType != "" && c.GPUType != "" && c.GPUType != gpuType
		})
		choice = &nodeChoice{classes: classes, nodes: m.nodesOf(classes)}
		hasThreads := slices.ContainsFunc(classes, func(c *class) bool { return c.Threads > 1 })
		choice.isAll = !hasThreads && choice.nodes.countRange(0, len(m.classOf)) == len(m.classOf)
		p.allowed[gpuType] = choice
	}
	return choice
}

// ownerKey is the names by which rules pick a job.
type ownerKey struct {
	user, group, account, qos, queue job.Name
	partition                        string
}

// owner is what the rules say of all jobs with the same names. It is worked out once, since a
// site may have thousands of limits.
type owner struct {
	ownerKey
	qosRules    QOS
	association *association
	limits      []*limit  // whose filters take these names
	outages     []*window // likewise
	outagesOver int
	mismatches  []Mismatch
}

func (e *engine) ownerOf(key ownerKey) *owner {
	if o, known := e.owners[key]; known {
		return o
	}
	o := &owner{ownerKey: key}
	e.owners[key] = o

	qos := e.names.Text(key.qos)
	var known bool
	o.qosRules, known = e.site.qos(qos)
	if !known && qos != "" && len(e.site.QOS) > 0 {
		o.mismatches = append(o.mismatches, Mismatch{Kind: UnknownQOS, Name: qos})
	}
	o.association = e.tree.associationOf(e.names.Text(key.account), e.names.Text(key.user))
	if mismatch := o.association.mismatch; mismatch.Kind != "" && len(e.site.Accounts) > 0 {
		o.mismatches = append(o.mismatches, mismatch)
	}

	for _, l := range e.limits {
		if e.takesNames(&l.Jobs, o) {
			o.limits = append(o.limits, l)
		}
	}
	for _, w := range e.outages.ofJobs {
		if e.takesNames(w.Jobs, o) {
			o.outages = append(o.outages, w)
		}
	}
	return o
}

// takesNames reports whether the lists of a filter take the jobs of o.
func (e *engine) takesNames(f *Filter, o *owner) bool {
	lists := func(list []string, names ...string) bool {
		isListed := func(name string) bool { return slices.Contains(list, name) }
		return len(list) == 0 || slices.ContainsFunc(names, isListed)
	}
	return lists(f.Users, e.names.Text(o.user)) &&
		lists(f.Groups, e.names.Text(o.group)) &&
		lists(f.QOS, e.names.Text(o.qos)) &&
		lists(f.Partitions, o.partition) &&
		lists(f.Queues, e.names.Text(o.queue), e.queueLabels[o.queue]) &&
		lists(f.Accounts, o.association.accounts...)
}

// takesSize reports whether the bounds of a filter take t.
func (f *Filter) takesSize(t *task) bool {
	procs := int(t.procs)
	return procs >= f.MinProcs && procs <= cmp.Or(f.MaxProcs, procs) &&
		t.requested >= f.MinTime && t.requested <= cmp.Or(f.MaxTime, t.requested)
}
