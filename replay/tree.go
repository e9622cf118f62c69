package replay

import "slices"

// tree holds tasks by rank. It is a B-tree, and each node is a tree. The zero value is empty.
//
// Each node has the Pareto front of the shapes below it. If a scan excludes that whole front,
// it skips the node: with 4 idle processors, it never enters a node whose narrowest job needs 8.
//
// The front always dominates every shape below the node. After a removal it may also hold
// shapes that have left; it is made exact only when a scan would otherwise enter the node.
//
// Insertion and removal cost O(log n), and a scan about O(log n) for each task that it visits.
// Nodes split when they are full and go when they are empty. They are never merged.
type tree struct {
	entries    []entry // in a leaf
	children   []*tree // in any other node; none is empty
	upper      rank    // at least every rank in this node, and below every rank in the next
	front      paretoFront
	frontExact bool
}

// entry copies a task's shape and rank, so that a scan need not follow the pointer.
type entry struct {
	shape
	rank rank
	task *task
}

// fanOut is the number of entries or children at which a node splits.
const fanOut = 32

func (n *tree) empty() bool { return len(n.entries)+len(n.children) == 0 }

// search returns the index of the first entry or child that is not before r. A node has
// only one of the two kinds, so only one of the binary searches runs.
func (n *tree) search(r rank) int {
	i := 0
	for size := len(n.entries); size > 0; size /= 2 {
		i += (size - size/2) & -n.entries[i+size/2].rank.beforeBit(&r)
	}
	for size := len(n.children); size > 0; size /= 2 {
		i += (size - size/2) & -n.children[i+size/2].upper.beforeBit(&r)
	}
	return i
}

func (n *tree) insert(t *task, r rank) {
	sibling := n.insertBelow(entry{shape: t.shape, rank: r, task: t})
	if sibling == nil {
		return
	}

	// The root has split, so the tree grows by a level.
	left := *n
	*n = tree{children: []*tree{&left, sibling}, upper: sibling.upper}
	n.exactFront()
}

// insertBelow returns the upper half of n, if n had to split.
func (n *tree) insertBelow(e entry) *tree {
	i := len(n.entries) + len(n.children)
	if i == 0 || n.upper.before(e.rank) { // it goes last, as it always does in arrival order
		n.upper = e.rank
	} else {
		i = n.search(e.rank)
	}
	n.front.add(e.shape)

	if n.children == nil {
		n.entries = insert(n.entries, i, e)
	} else {
		i = min(i, len(n.children)-1)
		if sibling := n.children[i].insertBelow(e); sibling != nil {
			n.children = slices.Insert(n.children, i+1, sibling)
		}
	}

	if len(n.entries)+len(n.children) < fanOut {
		return nil
	}
	return n.split()
}

// split moves the upper half of a full node into a new node, which it returns.
func (n *tree) split() *tree {
	const half = fanOut / 2

	sibling := &tree{upper: n.upper}
	if n.children == nil {
		sibling.entries = append(make([]entry, 0, fanOut), n.entries[half:]...)
		n.entries = n.entries[:half]
		n.upper = n.entries[half-1].rank
	} else {
		sibling.children = slices.Clone(n.children[half:])
		n.children = n.children[:half]
		n.upper = n.children[half-1].upper
	}

	n.frontExact = false
	sibling.exactFront()
	return sibling
}

// remove takes out the task of rank r, which must be there.
func (n *tree) remove(r rank) {
	n.removeBelow(r)
	for len(n.children) == 1 {
		*n = *n.children[0]
	}
}

// removeBelow returns the task's shape, and whether the parent's front may have lost that shape.
func (n *tree) removeBelow(r rank) (s shape, lost bool) {
	i := n.search(r)
	if n.children == nil {
		s = n.entries[i].shape
		n.entries = append(n.entries[:i], n.entries[i+1:]...)
		// In a job array the next task has the same shape, so the front stays as it is.
		lost = i == len(n.entries) || !n.entries[i].dominates(s)
	} else {
		s, lost = n.children[i].removeBelow(r)
		if n.children[i].empty() {
			n.children = slices.Delete(n.children, i, i+1)
		}
	}

	if n.frontExact && lost && slices.Contains(n.front, s) {
		n.frontExact = false
	}
	return s, lost && !n.frontExact
}

// exactFront returns the front, which it first builds again if that is not exact.
func (n *tree) exactFront() paretoFront {
	if n.frontExact {
		return n.front
	}

	n.front = n.front[:0]
	for i := range n.entries {
		n.front.add(n.entries[i].shape)
	}
	for _, child := range n.children {
		for _, s := range child.exactFront() {
			n.front.add(s)
		}
	}
	n.frontExact = true
	return n.front
}

// has reports whether there is a task that is not excluded.
func (n *tree) has(excluded paretoFront) bool {
	return !excluded.dominatesAll(n.front) && (n.frontExact || !excluded.dominatesAll(n.exactFront()))
}

// first returns the first task of a tree that is not empty.
func (n *tree) first() *task {
	for n.children != nil {
		n = n.children[0]
	}
	return n.entries[0].task
}

// scan visits, in order, the tasks after a rank (all, if that is nil) whose shapes are not
// excluded. visit may exclude more. The scan stops, and reports false, when visit does.
func (n *tree) scan(after *rank, excluded *paretoFront, visit func(*task) bool) bool {
	i := 0
	if after != nil {
		i = n.search(*after)
		if i < len(n.entries) && n.entries[i].rank == *after {
			i++
		}
	}

	for ; i < len(n.entries); i++ {
		e := &n.entries[i]
		if !excluded.dominates(e.shape) && !visit(e.task) {
			return false
		}
	}

	for ; i < len(n.children); i++ {
		child := n.children[i]
		worthScanning := len(*excluded) == 0 || child.has(*excluded)
		if worthScanning && !child.scan(after, excluded, visit) {
			return false
		}
		after = nil // the other children lie wholly after it
	}
	return true
}
