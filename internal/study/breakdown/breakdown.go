// Package breakdown splits the jobs of a workload into groups, and measures them.
package breakdown

import (
	"cmp"
	"maps"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/replay"
)

// Groups are named sets of a workload's jobs.
type Groups struct {
	Names   []string
	Members [][]int // indexes into the workload
}

// Fields are what jobs can be grouped by.
var Fields = []string{"user", "size", "length", "queue", "group", "partition", "account", "qos"}

// By groups the jobs of w by one of the [Fields]. No group is empty.
func By(w *replay.Workload, field string) Groups {
	switch field {
	case "size":
		classOf := func(i int) int { return accounting.SizeClass(w.Job(i).Procs) }
		return split(w.Len(), classOf, accounting.SizeName)
	case "length":
		classOf := func(i int) int { return accounting.LengthClass(w.Job(i).Requested) }
		return split(w.Len(), classOf, accounting.LengthName)
	}

	t := w.Table()
	names := accounting.FieldOf(t, field)
	keyOf := func(i int) int { return names.Key(t.At(i)) }
	label := func(key int) string { return cmp.Or(names.Name(key), "unknown") }
	return split(w.Len(), keyOf, label)
}

// ByStream groups the jobs of w by the streams of p, which have the given names. It
// keeps empty streams, except the last one, of the jobs that match none.
func ByStream(w *replay.Workload, p *replay.Policy, names []string) Groups {
	g := Groups{Names: append(slices.Clone(names), "other"), Members: make([][]int, len(names)+1)}
	for i := range w.Len() {
		_, stream := p.Request(w, i)
		g.Members[stream] = append(g.Members[stream], i)
	}
	if last := len(names); len(g.Members[last]) == 0 {
		g.Names = g.Names[:last]
		g.Members = g.Members[:last]
	}
	return g
}

// split makes a group of each key, in the keys' order.
func split(n int, keyOf func(i int) int, nameOf func(key int) string) Groups {
	members := map[int][]int{}
	for i := range n {
		key := keyOf(i)
		members[key] = append(members[key], i)
	}
	var g Groups
	for _, key := range slices.Sorted(maps.Keys(members)) {
		g.Names = append(g.Names, nameOf(key))
		g.Members = append(g.Members, members[key])
	}
	return g
}
