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
var Fields = []string{"user", "size", "length", "queue", "group", "partition", "account", "qos"}

// By groups the jobs of w by one of the [Fields]. No group is empty.
func By(w *replay.Workload, field string) Groups {
	switch field {
	case "size":
		classOf := func(i int) int { return sizeClass(w.Job(i).Procs) }
		return split(w.Len(), classOf, sizeName)
	case "length":
		classOf := func(i int) int { return lengthClass(w.Job(i).Requested) }
		return split(w.Len(), classOf, lengthName)
	}

	t := w.Table()
	nameOf, spell := nameField(t, field)
	keyOf := func(i int) int { return int(nameOf(t.At(i))) }
	label := func(key int) string { return cmp.Or(spell(job.Name(key)), "unknown") }
	return split(w.Len(), keyOf, label)
}

// nameField is grouping.NameField, with the fields that only some logs have.
func nameField(t *job.Table, field string) (func(*job.Job) job.Name, func(job.Name) string) {
	switch field {
	case "account":
		return func(j *job.Job) job.Name { return t.Details(j).Account }, t.Names().Text
	case "qos":
		return func(j *job.Job) job.Name { return t.Details(j).QOS }, t.Names().Text
	}
	return grouping.NameField(t, field)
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

// sizeClass numbers the sizes 1, 2, 3–4, 5–8, … from 0.
func sizeClass(procs int) int { return bits.Len(uint(procs - 1)) }

func sizeName(class int) string {
	if class < 2 {
		return fmt.Sprint(class + 1)
	}
	return fmt.Sprintf("%d–%d", 1<<(class-1)+1, 1<<class)
}

// lengths are the longest requested time of each class. One more class has all above.
var lengths = []job.Time{job.Minute, 10 * job.Minute, job.Hour, 4 * job.Hour, 12 * job.Hour, job.Day, 3 * job.Day}

func lengthClass(requested job.Time) int {
	class, _ := slices.BinarySearch(lengths, requested)
	return class
}

func lengthName(class int) string {
	if class == len(lengths) {
		return "over " + units.Duration(lengths[class-1].Seconds())
	}
	return "up to " + units.Duration(lengths[class].Seconds())
}
