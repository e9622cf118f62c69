package site

import "math"

// shape is what a job asks of the nodes.
//
// A job with a node count needs the same on each of its nodes: 3 nodes and 40 processors are
// 14 processors on each, of which the last node gives back 2. A job without one takes idle
// processors on as many nodes as it needs.
type shape struct {
	procs         int32
	nodes         int32 // 0 for as many as it takes
	gpusPerNode   int32
	memoryPerProc float64 // in MiB
	allMemory     bool
	exclusive     bool
}

// need returns what the job holds on a node of class c to run so many processors there.
func (s *shape) need(c *class, procs int32) resources {
	need := resources{procs: procs, gpus: s.gpusPerNode}
	if threads := int32(c.Threads); threads > 1 {
		need.procs = divideUp(procs, threads) * threads
	}
	if c.Memory > 0 {
		const roundingError = 1e-6 // of a total that was divided among the processors
		need.memory = int32(min(math.Ceil(s.memoryPerProc*float64(procs)-roundingError), math.MaxInt32))
	}
	if s.allMemory {
		need.memory = c.capacity.memory
	}
	if s.exclusive {
		need.procs = max(need.procs, c.capacity.procs)
		need.gpus = max(need.gpus, c.capacity.gpus)
	}
	return need
}

// room returns how many of the job's processors a node can run with what it has free.
func (s *shape) room(c *class, free resources) int32 {
	procs := free.procs
	if s.nodes > 0 {
		procs = divideUp(s.procs, s.nodes)
	} else if c.Memory > 0 && s.memoryPerProc > 0 {
		procs = int32(min(float64(procs), float64(free.memory)/s.memoryPerProc))
	}
	if procs <= 0 || !free.covers(s.need(c, procs)) {
		return 0
	}
	return procs
}

// wanted is the room that the job's nodes must have together.
func (s *shape) wanted() int {
	if s.nodes > 0 {
		return int(s.nodes) * int(divideUp(s.procs, s.nodes))
	}
	return int(s.procs)
}

// isPlain reports whether the room of any node is just its idle processors.
func (s *shape) isPlain() bool {
	return s.nodes == 0 && s.memoryPerProc == 0 && s.gpusPerNode == 0 && !s.allMemory && !s.exclusive
}

func divideUp(a, b int32) int32 { return (a-1)/b + 1 }
