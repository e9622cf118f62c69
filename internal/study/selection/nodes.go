package selection

import (
	"math"

	"tracekit/job"
)

// ProcsPerUnit returns the processors that a size of 1 stands for in the jobs of l. That is 1,
// unless the user gave the machine's size in nodes. Sums such as core-hours must be multiplied by it.
func (l Log) ProcsPerUnit() int { return max(l.procsPerNode, 1) }

// matchMachineUnit makes the sizes of the jobs count nodes, if the machine's size plainly does.
//
// A machine that gives out only whole nodes is known by their number. The size is taken for that
// number if, as processors, it could not hold the largest job, and if it is nearer by ratio to the
// most nodes that were busy than to the most processors. For 4,392 nodes of 64 processors, that is
// any size below 35,136.
func (l *Log) matchMachineUnit() error {
	machine := l.Request.Machine
	if machine == 0 || !l.Whole.HasDetails() {
		return nil
	}
	perNode, widest := wholeNodes(l.Whole)
	if perNode < 2 || machine >= widest || widest == perNode {
		return nil
	}
	peak := max(l.Whole.PeakProcs(), widest)
	if float64(machine) >= float64(peak)/math.Sqrt(float64(perNode)) {
		return nil
	}

	inNodes := l.Whole.Empty()
	inNodes.Header = inNodes.Header.With("MaxProcs", "")
	for _, original := range l.Whole.All() {
		j := sizedInNodes(*original, perNode)
		if err := inNodes.Add(&j); err != nil {
			return err
		}
	}
	l.Table = inNodes
	l.Whole = inNodes
	l.procsPerNode = perNode
	l.Warnings = append(l.Warnings, SizesInNodes{Nodes: machine, ProcsPerNode: perNode})
	return nil
}

// wholeNodes returns the processors that every job of t has on each of its nodes, or 0 if they
// differ, and the size of the largest job. A job that never started may have asked for fewer.
func wholeNodes(t *job.Table) (perNode, widest int) {
	for _, j := range t.All() {
		width := j.Width()
		if width == job.Unknown || j.Procs <= 0 && j.Run == job.Unknown {
			continue
		}
		nodes := int(t.Details(j).Nodes)
		if nodes <= 0 || width%nodes != 0 || perNode != 0 && width/nodes != perNode {
			return 0, 0
		}
		perNode = width / nodes
		widest = max(widest, width)
	}
	return perNode, widest
}

// sizedInNodes returns j with nodes in place of processors, also in what is given for each of them.
func sizedInNodes(j job.Job, perNode int) job.Job {
	for _, procs := range []*int32{&j.Procs, &j.RequestedProcs} {
		if *procs > 0 {
			*procs = (*procs-1)/int32(perNode) + 1
		}
	}
	for _, memory := range []*float64{&j.Memory, &j.RequestedMemory} {
		if *memory > 0 {
			*memory *= float64(perNode)
		}
	}
	return j
}
