package replay

import "slices"

// tree holds tasks by rank. It is a B-tree in which each node knows its front, so
// that a scan passes over whole stretches of a long queue in which nothing fits.
// The zero value is empty.
type tree struct {
	entries  []entry // in a leaf
	children []*tree // elsewhere; none is empty
	upper    rank    // no rank in here is above it, and none in the next node below
	front    front
	fresh    bool // if not, front may hold shapes that have left
}

type entry struct {
	shape
	rank rank
	task *task
}

const fanOut = 32

func (n *tree) empty() bool { return len(n.entries)+len(n.children) == 0 }

// search returns the first entry or child that is not before r.
func (n *tree) search(r rank) int {
	i := 0
	for size := len(n.entries); size > 0; size /= 2 {
		i += (size - size/2) & -n.entries[i+size/2].rank.below(&r)
	}
	for size := len(n.children); size > 0; size /= 2 {
		i += (size - size/2) & -n.children[i+size/2].upper.below(&r)
	}
	return i
}

func (n *tree) insert(t *task, r rank) {
	if sibling := n.insertBelow(entry{shape: t.shape, rank: r, task: t}); sibling != nil {
		left := *n
		*n = tree{children: []*tree{&left, sibling}, upper: sibling.upper}
		n.smallest()
	}
}

// insertBelow returns the upper half of n, if n had to split.
func (n *tree) insertBelow(e entry) *tree {
	i := len(n.entries) + len(n.children)
	if i == 0 || n.upper.before(e.rank) {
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
	const half = fanOut / 2
	var sibling *tree
	if len(n.entries) == fanOut {
		sibling = &tree{entries: append(make([]entry, 0, fanOut), n.entries[half:]...), upper: n.upper}
		n.entries, n.upper, n.fresh = n.entries[:half], n.entries[half-1].rank, false
	} else if len(n.children) == fanOut {
		sibling = &tree{children: slices.Clone(n.children[half:]), upper: n.upper}
		n.children, n.upper, n.fresh = n.children[:half], n.children[half-1].upper, false
	}
	if sibling != nil {
		sibling.smallest()
	}
	return sibling
}

// remove takes out the task of rank r, which must be there.
func (n *tree) remove(r rank) {
	n.removeBelow(r)
	for len(n.children) == 1 {
		*n = *n.children[0]
	}
}

// removeBelow returns the task's shape, and whether the front may have lost that.
func (n *tree) removeBelow(r rank) (s shape, lost bool) {
	if i := n.search(r); n.children == nil {
		s = n.entries[i].shape
		n.entries = append(n.entries[:i], n.entries[i+1:]...)
		lost = i == len(n.entries) || !n.entries[i].covers(s) // in an array, the next stands in
	} else if s, lost = n.children[i].removeBelow(r); n.children[i].empty() {
		n.children = slices.Delete(n.children, i, i+1)
	}
	n.fresh = n.fresh && (!lost || !slices.Contains(n.front, s))
	return s, lost && !n.fresh
}

func (n *tree) smallest() front {
	if !n.fresh {
		n.front, n.fresh = n.front[:0], true
		for i := range n.entries {
			n.front.add(n.entries[i].shape)
		}
		for _, child := range n.children {
			for _, s := range child.smallest() {
				n.front.add(s)
			}
		}
	}
	return n.front
}

// has reports whether there is a task that is not barred.
func (n *tree) has(barred front) bool {
	return !barred.coversAll(n.front) && (n.fresh || !barred.coversAll(n.smallest()))
}

// first returns the first task of a tree that is not empty.
func (n *tree) first() *task {
	for n.children != nil {
		n = n.children[0]
	}
	return n.entries[0].task
}

// scan visits, in order, the tasks after a rank (all, if that is nil) whose shapes
// are not barred; visit may bar more. It stops, and reports false, when visit does.
func (n *tree) scan(after *rank, barred *front, visit func(*task) bool) bool {
	i := 0
	if after != nil {
		i = n.search(*after)
		if i < len(n.entries) && n.entries[i].rank == *after {
			i++
		}
	}
	for ; i < len(n.entries); i++ {
		if e := &n.entries[i]; !barred.covers(e.shape) && !visit(e.task) {
			return false
		}
	}
	for ; i < len(n.children); i, after = i+1, nil {
		if child := n.children[i]; (len(*barred) == 0 || child.has(*barred)) && !child.scan(after, barred, visit) {
			return false
		}
	}
	return true
}
