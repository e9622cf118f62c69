package site

import (
	"iter"
	"math/bits"
)

// vacancy holds what is free on each node.
//
// On a large machine most nodes are wholly idle or wholly busy. Those take a bit each, so that
// a job of a thousand whole nodes costs a few words, and not a step for each node.
type vacancy struct {
	machine *machine
	idle    nodeSet     // the nodes that have everything free
	partly  nodeSet     // those that have something free, but not everything
	free    []resources // by node, for the latter only
}

// newVacancy returns that of an idle machine.
func newVacancy(m *machine) *vacancy {
	return &vacancy{
		machine: m,
		idle:    m.allNodes(),
		partly:  m.noNodes(),
		free:    make([]resources, len(m.classOf)),
	}
}

func (v *vacancy) copyFrom(other *vacancy) {
	copy(v.idle, other.idle)
	copy(v.partly, other.partly)
	for node := range v.partly.all() {
		v.free[node] = other.free[node]
	}
}

func (v *vacancy) at(node int) resources {
	switch {
	case v.partly.has(node):
		return v.free[node]
	case v.idle.has(node):
		return v.machine.classOf[node].capacity
	}
	return resources{}
}

func (v *vacancy) set(node int, free resources) {
	v.idle.remove(node)
	v.partly.remove(node)
	switch free {
	case v.machine.classOf[node].capacity:
		v.idle.add(node)
	case resources{}:
	default:
		v.partly.add(node)
		v.free[node] = free
	}
}

// isWhole reports whether s is all that its nodes have.
func (v *vacancy) isWhole(s share) bool {
	c := v.machine.classOf[s.first]
	return s.each == c.capacity && int(s.end) <= c.end()
}

func (v *vacancy) take(a allocation) {
	for _, s := range a {
		if v.isWhole(s) {
			v.idle.removeRange(int(s.first), int(s.end))
		} else {
			v.change(s, s.each.negated())
		}
	}
}

func (v *vacancy) release(a allocation) {
	for _, s := range a {
		if v.isWhole(s) {
			v.idle.addRange(int(s.first), int(s.end))
		} else {
			v.change(s, s.each)
		}
	}
}

func (v *vacancy) change(s share, by resources) {
	for node := int(s.first); node < int(s.end); node++ {
		v.set(node, v.at(node).plus(by))
	}
}

// row is some neighbouring nodes of one class, which each have the same free.
type row struct {
	first, count int32 // so that a row is small enough to stay in registers
	class        *class
	free         resources
}

// rows yields, in order, those of the nodes that have anything free. A nil set has no nodes.
func (v *vacancy) rows(nodes nodeSet) iter.Seq[row] {
	return func(yield func(row) bool) {
		c := v.machine.classes[0]
		for i := 0; i < len(nodes); i++ {
			for left := nodes[i] & (v.idle[i] | v.partly[i]); left != 0; {
				first := i<<6 + bits.TrailingZeros64(left)
				if first >= c.end() {
					c = v.machine.classOf[first]
				}
				count := 1
				free := c.capacity
				if v.partly.has(first) {
					free = v.free[first]
				} else {
					count = nodes.endOfShared(v.idle, first, c.end()) - first
				}
				if !yield(row{first: int32(first), count: int32(count), class: c, free: free}) {
					return
				}

				last := first + count - 1
				i = last >> 6
				left = nodes[i] & (v.idle[i] | v.partly[i]) &^ upToBit(last)
			}
		}
	}
}

// procsOn counts the idle processors of some nodes.
func (v *vacancy) procsOn(nodes nodeSet) int {
	procs := 0
	for i, word := range nodes {
		for left := word & v.partly[i]; left != 0; left &= left - 1 {
			procs += int(v.free[i<<6+bits.TrailingZeros64(left)].procs)
		}
	}
	for _, c := range v.machine.classes {
		procs += c.Procs * nodes.countShared(v.idle, c.first, c.end())
	}
	return procs
}
