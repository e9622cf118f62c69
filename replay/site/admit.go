package site

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/job"
	"tracekit/replay"
)

// request is what the log says of an arriving job.
type request struct {
	replay.Job
	index   int
	details job.Details
	options []string
}

func (e *engine) requestOf(index int) request {
	r := request{Job: e.replay.Job(index), index: index, details: job.NewDetails()}
	if !e.options.plainJobs {
		r.details = e.workload.Table().Details(r.Source)
	}
	if r.details.Options != job.Unknown {
		r.options = strings.Fields(e.names.Text(r.details.Options))
	}
	return r
}

// option returns the value of an option such as nice=10, or "".
func (r *request) option(name string) string {
	for _, option := range r.options {
		if key, value, _ := strings.Cut(option, "="); key == name {
			return value
		}
	}
	return ""
}

// admit makes a task for each partition in which the job could ever start. If there is none,
// it returns why.
func (e *engine) admit(r *request) (tasks []*task, denial replay.Denial) {
	for _, name := range e.partitionNames(r) {
		t, fault := e.newTask(r, name)
		if fault != 0 {
			denial = fault
			continue
		}
		tasks = append(tasks, t)
	}
	if len(tasks) == 0 {
		return nil, denial
	}

	for _, mismatch := range tasks[0].mismatches {
		e.countMismatch(mismatch.Kind, mismatch.Name)
	}
	if len(tasks) > 1 {
		for _, t := range tasks {
			t.siblings = tasks
		}
	}
	return tasks, 0
}

// partitionNames returns the partitions that a job lists. A numbered one goes by its label in
// the log's header, if the site knows that.
func (e *engine) partitionNames(r *request) []string {
	if listed := r.option("partition"); listed != "" && len(e.site.Partitions) > 0 {
		return slices.Compact(slices.Sorted(strings.SplitSeq(listed, ",")))
	}
	names, known := e.partitionsOf[r.Source.Partition]
	if !known {
		names = []string{e.names.Text(r.Source.Partition)}
		label := e.workload.Table().Header.Labels("Partition")[r.Source.Partition]
		if slices.ContainsFunc(e.site.Partitions, func(p Partition) bool { return p.Name == label }) {
			names[0] = label
		}
		e.partitionsOf[r.Source.Partition] = names
	}
	return names
}

func (e *engine) partitionNamed(name string) *partition {
	i := slices.IndexFunc(e.partitions, func(p *partition) bool { return p.Name == name })
	if i < 0 {
		if name != "" && len(e.site.Partitions) > 0 {
			e.countMismatch(UnknownPartition, name)
		}
		i = slices.IndexFunc(e.partitions, func(p *partition) bool { return p.Default })
	}
	return e.partitions[i]
}

func (e *engine) newTask(r *request, partitionName string) (*task, replay.Denial) {
	p := e.partitionNamed(partitionName)
	t := &task{
		index:       r.index,
		arrival:     r.index,
		partition:   p,
		requested:   r.Requested,
		submit:      r.Submit,
		interactive: slices.Contains(r.options, "interactive"),
	}
	if nice := r.option("nice"); nice != "" {
		whole, _ := strconv.Atoi(nice) // anything else counts as 0
		t.nice = float64(whole)
	}
	if r.Source.RequestedTime <= 0 {
		t.requested = max(t.requested, cmp.Or(p.DefaultTime, p.MaxTime))
	}
	t.length = t.requested
	t.owner = e.ownerOf(ownerKey{
		user:      r.Source.User,
		group:     r.Source.Group,
		account:   r.details.Account,
		qos:       r.details.QOS,
		queue:     r.Source.Queue,
		partition: cmp.Or(p.Name, partitionName),
	})

	t.pastOutages = t.outagesOverBy(t.submit)

	choice := p.choice(e.machine, e.names.Text(r.details.GPUType))
	t.allowed = choice.nodes
	e.findReservation(t, e.names.Text(r.details.Reservation))
	t.shape = e.shapeOf(r, p, choice.classes)
	t.anywhere = choice.isAll && t.reservation == nil && t.isPlain()
	switch {
	case r.Procs > e.workload.Procs():
		return nil, replay.TooWide
	case !t.measure(choice.classes):
		return nil, replay.NoNode
	case t.breaksPartitionBounds() || !e.addQuotas(t, r):
		return nil, replay.OverLimit
	}
	return t, 0
}

func (e *engine) findReservation(t *task, name string) {
	if name == "" {
		return
	}
	t.reservation = e.outages.reservation(name, t.submit)
	if t.reservation == nil {
		e.countMismatch(UnknownReservation, name)
		return
	}
	t.allowed = slices.Clone(t.allowed)
	t.allowed.keepOnly(t.reservation.nodes)
}

// shapeOf reads a job's shape off its totals, which is all that logs record.
func (e *engine) shapeOf(r *request, p *partition, classes []*class) shape {
	s := shape{procs: int32(r.Procs)}
	gpus := max(r.details.GPUs, 0)
	if e.machine.isPool {
		if e.site.GPUs > 0 {
			s.gpusPerNode = gpus
		}
		return s
	}

	s.exclusive = p.Exclusive || slices.Contains(r.options, "exclusive")
	s.allMemory = r.Source.RequestedMemory == 0 && e.site.Scheduler.Slurm != nil
	if e.machine.total.memory > 0 {
		s.memoryPerProc = float64(p.DefaultMemory)
		if r.Source.RequestedMemory > 0 {
			s.memoryPerProc = r.Source.RequestedMemory / 1024
		}
	}

	var mostProcs, mostGPUs int32 = 1, 1
	for _, c := range classes {
		mostProcs = max(mostProcs, c.capacity.procs)
		mostGPUs = max(mostGPUs, c.capacity.gpus)
	}
	s.nodes = min(max(r.details.Nodes, 0), s.procs)
	gotMoreNodes := r.details.RequestedNodes > 0 && r.details.RequestedNodes < s.nodes
	switch {
	case gpus > 0 && s.nodes == 0:
		s.nodes = min(max(divideUp(gpus, mostGPUs), divideUp(s.procs, mostProcs)), s.procs)
	case gpus == 0 && gotMoreNodes: // so it asked for tasks, wherever they fit
		s.nodes = 0
	}
	if gpus > 0 {
		s.gpusPerNode = divideUp(gpus, s.nodes)
	}
	return s
}

// measure sets the task's size. It reports false if its nodes could not hold it even when idle.
func (t *task) measure(classes []*class) bool {
	var largest *class // of those with room
	var total int
	var mostRoom int32
	for _, c := range classes {
		room := t.room(c, c.capacity)
		total += int(room) * t.allowed.countRange(c.first, c.end())
		if room > 0 && (largest == nil || c.Procs > largest.Procs) {
			largest = c
		}
		mostRoom = max(mostRoom, room)
	}
	if total < t.wanted() {
		return false
	}

	nodes := cmp.Or(t.nodes, divideUp(t.procs, mostRoom))
	t.size = totals{
		nodes:  float64(nodes),
		procs:  float64(t.procs),
		memory: math.Round(t.memoryPerProc * float64(t.procs)),
		gpus:   float64(nodes) * float64(t.gpusPerNode),
	}
	if t.exclusive {
		t.size.procs = t.size.nodes * float64(largest.Procs)
		t.size.gpus = max(t.size.gpus, t.size.nodes*float64(largest.GPUs))
	}
	if t.allMemory {
		t.size.memory = t.size.nodes * float64(largest.Memory)
	}
	return true
}

func (t *task) breaksPartitionBounds() bool {
	p, qos := t.partition, t.qosRules
	nodes := int(t.size.nodes)
	return p.MaxTime > 0 && t.requested > p.MaxTime && !qos.AnyTime ||
		t.nodes > 0 && nodes < p.MinNodes && !qos.AnyMinNodes ||
		p.MaxNodes > 0 && nodes > p.MaxNodes && !qos.AnyMaxNodes
}

func (e *engine) countMismatch(kind MismatchKind, name string) {
	key := Mismatch{Kind: kind, Name: name}
	i, known := e.mismatchIndex[key]
	if !known {
		i = len(e.replay.Mismatches)
		e.mismatchIndex[key] = i
		e.replay.Mismatches = append(e.replay.Mismatches, key)
	}
	e.replay.Mismatches[i].Jobs++
}
