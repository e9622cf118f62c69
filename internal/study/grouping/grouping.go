// Package grouping divides the jobs of a log by user, month, size and the like.
package grouping

import (
	"cmp"
	"maps"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/job"
)

// Groupings are the ways in which [Split] can divide a log.
var Groupings = []string{"user", "group", "queue", "partition", "month", "size"}

// Group is a named set of a log's jobs.
type Group struct {
	Name string
	// Unknown marks the group of the jobs that lack what the others are told apart by.
	Unknown bool

	log     *job.Table
	members []int32
}

// Len returns the number of jobs.
func (g Group) Len() int { return len(g.members) }

// Indexes returns the places of the jobs in the log that was split.
func (g Group) Indexes() []int {
	indexes := make([]int, len(g.members))
	for k, i := range g.members {
		indexes[k] = int(i)
	}
	return indexes
}

// Jobs returns a copy of the jobs.
func (g Group) Jobs() (*job.Table, error) {
	t := g.log.Empty()
	for _, i := range g.members {
		if err := t.Add(g.log.At(int(i))); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Ordered reports whether the groups of a grouping follow each other. [Split] puts
// any others in order of their number of jobs.
func Ordered(by string) bool { return by == "month" || by == "size" }

// Split divides the jobs of t by one of the [Groupings]. No group is empty, and the
// unknown one comes last.
func Split(t *job.Table, by string) []Group {
	var k keys
	switch by {
	case "month":
		k = monthKeys(t)
	case "size":
		k = sizeKeys(t)
	default:
		k = nameKeys(t, by)
	}
	members := map[int][]int32{}
	for i := range t.Len() {
		key := k.of(i)
		members[key] = append(members[key], int32(i))
	}
	var groups []Group
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if key != job.Unknown {
			groups = append(groups, Group{Name: k.name(key), log: t, members: members[key]})
		}
	}
	if !Ordered(by) {
		slices.SortStableFunc(groups, func(a, b Group) int { return b.Len() - a.Len() })
	}
	if rest := members[job.Unknown]; rest != nil {
		groups = append(groups, Group{Name: "unknown", Unknown: true, log: t, members: rest})
	}
	return groups
}

// keys number the group of each job, or give job.Unknown, and name those numbers.
type keys struct {
	of   func(i int) int
	name func(key int) string
}

func nameKeys(t *job.Table, field string) keys {
	names := accounting.FieldOf(t, field)
	return keys{of: func(i int) int { return names.Key(t.At(i)) }, name: names.Name}
}

func monthKeys(t *job.Table) keys {
	first, last := t.Span()
	months := accounting.NewCalendar(t, "month", accounting.Period{From: first, To: last + 1})
	return keys{of: func(i int) int { return months.Index(t.At(i).Submit) }, name: months.Name}
}

// sizeKeys rank jobs by area, as [job.Selection.Largest] does.
func sizeKeys(t *job.Table) keys {
	names := []string{"smallest 25%", "25–50%", "50–70%", "70–85%", "largest 15%"}
	largest := []int{100, 75, 50, 30, 15} // the percentage in each class and those above it
	type entry struct {
		area  float64
		index int
	}
	var ranked []entry
	for i, j := range t.All() {
		if area := j.Area(); area != job.Unknown {
			ranked = append(ranked, entry{area: area, index: i})
		}
	}
	slices.SortFunc(ranked, func(a, b entry) int { return cmp.Or(cmp.Compare(b.area, a.area), a.index-b.index) })

	// Each class takes the largest jobs over from the class before it.
	classes := slices.Repeat([]int8{job.Unknown}, t.Len())
	for class, percent := range largest {
		count := (int64(percent)*int64(len(ranked)) + 99) / 100 // rounded up
		for _, e := range ranked[:count] {
			classes[e.index] = int8(class)
		}
	}
	return keys{
		of:   func(i int) int { return int(classes[i]) },
		name: func(key int) string { return names[key] },
	}
}
