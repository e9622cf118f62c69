package site

import (
	"math"

	"tracekit/job"
)

// multifactor is the priority that [Multifactor] describes. A task's key is minus its priority.
type multifactor struct {
	usageClock
	weights *Multifactor

	// Each priority of these kinds is divided by the highest.
	topPartition, topQOS, topAssociation float64
	rankedUsers                          int // 0 if the ranks are out of date
}

func newMultifactor(e *engine, weights *Multifactor, firstPeriod job.Time) *multifactor {
	m := &multifactor{usageClock: newUsageClock(e, weights, firstPeriod), weights: weights}
	for _, p := range e.partitions {
		m.topPartition = max(m.topPartition, p.Priority)
	}
	for _, q := range e.site.QOS {
		m.topQOS = max(m.topQOS, q.Priority)
	}
	for _, user := range e.tree.users {
		m.topAssociation = max(m.topAssociation, user.priority)
	}
	return m
}

func (m *multifactor) next() job.Time { return m.due }

func (m *multifactor) advance() bool {
	if !m.catchUp() {
		return false
	}
	m.rankedUsers = 0
	for _, t := range m.queue {
		m.rate(t)
	}
	return true
}

func (m *multifactor) enqueued(t *task) {
	t.agingSince = job.Unknown
	m.rate(t)
}

func (m *multifactor) started(t *task) {
	m.usageClock.started(t)
	tasks := t.siblings
	if tasks == nil {
		tasks = []*task{t}
	}
	for _, sibling := range tasks {
		if sibling.agingSince != job.Unknown {
			sibling.association.aging--
		}
	}
}

func (m *multifactor) rate(t *task) { t.key = -m.priorityOf(t) }

func (m *multifactor) priorityOf(t *task) float64 {
	w := m.weights
	sum := w.Age*m.ageFactor(t) + w.Size*m.sizeFactor(t) - t.nice
	if w.FairShare > 0 {
		sum += w.FairShare * m.fairShareFactor(t.association)
	}
	sum += w.Partition * normalized(t.partition.Priority, m.topPartition, w.RawPartition)
	sum += w.QOS * normalized(t.qosRules.Priority, m.topQOS, w.RawQOS)
	sum += w.Association * normalized(t.association.priority, m.topAssociation, w.RawAssociation)

	total := t.partition.total
	sum += w.Procs*ratio(t.size.procs, total.procs) + w.Memory*ratio(t.size.memory, total.memory)
	sum += w.GPUs*ratio(t.size.gpus, total.gpus) + w.Nodes*ratio(t.size.nodes, total.nodes)
	return max(math.Floor(sum), 1)
}

// ratio is 0 for a whole of 0.
func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func normalized(priority, highest float64, raw bool) float64 {
	if raw {
		return priority
	}
	return ratio(priority, highest)
}

// ageFactor also lets a task begin to age, if its user has not too many that do.
func (m *multifactor) ageFactor(t *task) float64 {
	w := m.weights
	if t.agingSince == job.Unknown && (w.MaxAgingJobs == 0 || t.association.aging < w.MaxAgingJobs) {
		t.agingSince = m.now
		t.association.aging++
	}
	since := t.agingSince
	switch {
	case w.AgeFromSubmit:
		since = t.submit
	case since == job.Unknown:
		return 0
	}
	return min(float64(m.now-since)/float64(w.MaxAge), 1)
}

func (m *multifactor) sizeFactor(t *task) float64 {
	w, total := m.weights, m.machine.total
	procs := float64(t.procs) / total.procs
	nodes := t.size.nodes / total.nodes
	if m.machine.isPool {
		nodes = procs
	}
	factor := (nodes + procs) / 2
	if w.SizeOverTime {
		factor = max(nodes, procs) / max(t.length.Seconds()/60, 1)
	}
	if w.FavorSmall {
		return 1 - factor
	}
	return factor
}

// fairShareFactor ranks the users only when a rank is needed, and again if one has been added.
func (m *multifactor) fairShareFactor(user *association) float64 {
	if m.rankedUsers != len(m.tree.users) {
		m.tree.rankUsers()
		m.rankedUsers = len(m.tree.users)
	}
	return float64(user.rank) / float64(m.rankedUsers)
}
