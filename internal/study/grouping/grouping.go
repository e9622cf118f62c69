// Package grouping divides the jobs of a log by user, month, size and the like.
package grouping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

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

// NameField returns how to read the user, group, queue or partition of a job of t, and
// how to spell it, with its label if the header has one.
func NameField(t *job.Table, field string) (func(*job.Job) job.Name, func(job.Name) string) {
	of := map[string]func(*job.Job) job.Name{
		"user":      func(j *job.Job) job.Name { return j.User },
		"group":     func(j *job.Job) job.Name { return j.Group },
		"queue":     func(j *job.Job) job.Name { return j.Queue },
		"partition": func(j *job.Job) job.Name { return j.Partition },
	}[field]
	labels := t.Header.Labels(field)
	return of, func(name job.Name) string {
		if label := labels[name]; label != "" {
			return t.Names().Text(name) + " (" + label + ")"
		}
		return t.Names().Text(name)
	}
}

func nameKeys(t *job.Table, field string) keys {
	of, spell := NameField(t, field)
	return keys{
		of:   func(i int) int { return int(of(t.At(i))) },
		name: func(key int) string { return spell(job.Name(key)) },
	}
}

// monthKeys go by the calendar in the log's zone, or else by 30 days from the first submit.
func monthKeys(t *job.Table) keys {
	origin, dated := t.Date(0)
	if !dated {
		first, _ := t.Span()
		return keys{
			of:   func(i int) int { return int((t.At(i).Submit - first) / (30 * job.Day)) },
			name: func(key int) string { return fmt.Sprintf("days %d–%d", 30*key+1, 30*key+30) },
		}
	}
	return keys{
		of: func(i int) int {
			submit := time.UnixMilli(origin.UnixMilli() + int64(t.At(i).Submit))
			year, month, _ := submit.In(origin.Location()).Date()
			return 12*year + int(month) - 1
		},
		name: func(key int) string { return fmt.Sprintf("%d-%02d", key/12, key%12+1) },
	}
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
