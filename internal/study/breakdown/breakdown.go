// Package breakdown splits the jobs of a workload into groups, and measures them.
package breakdown

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/grouping"
	"tracekit/job"
	"tracekit/replay"
)

// Groups are named sets of a workload's jobs.
type Groups struct {
	Names   []string
	Members [][]int // indexes into the workload
}

// Fields are what jobs can be grouped by.
var Fields = []string{"user", "size", "length", "queue", "group", "partition"}

// By groups the jobs of w by one of the [Fields]. No group is empty.
func By(w *replay.Workload, field string) Groups {
	switch field {
	case "size":
		return split(w.Len(), func(i int) int { return bits.Len(uint(w.Job(i).Procs - 1)) }, sizeName)
	case "length":
		return split(w.Len(), func(i int) int {
			class, _ := slices.BinarySearch(lengths, w.Job(i).Requested)
			return class
		}, lengthName)
	}
	t := w.Table()
	of, spell := grouping.NameField(t, field)
	return split(
		w.Len(),
		func(i int) int { return int(of(t.At(i))) },
		func(key int) string { return cmp.Or(spell(job.Name(key)), "unknown") },
	)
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
		g.Names, g.Members = g.Names[:last], g.Members[:last]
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

func sizeName(class int) string {
	if class < 2 {
		return fmt.Sprint(class + 1)
	}
	return fmt.Sprintf("%d–%d", 1<<(class-1)+1, 1<<class)
}

var lengths = []job.Time{job.Minute, 10 * job.Minute, job.Hour, 4 * job.Hour, 12 * job.Hour, job.Day, 3 * job.Day}

func lengthName(class int) string {
	if class == len(lengths) {
		return "over " + units.Duration(lengths[class-1].Seconds())
	}
	return "up to " + units.Duration(lengths[class].Seconds())
}
