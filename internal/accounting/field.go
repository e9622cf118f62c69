package accounting

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"tracekit/internal/render/units"
	"tracekit/job"
)

// Fields are what [FieldOf] can tell jobs apart by.
var Fields = []string{"user", "group", "account", "partition", "queue", "qos", "size", "length", "gpus", "outcome"}

// Field tells the jobs of one table apart.
type Field struct {
	// Key numbers the class of a job. It is job.Unknown if the log does not tell it.
	Key func(*job.Job) int
	// Name spells any other key.
	Name func(key int) string
	// Ordered says that the classes follow each other as their keys do.
	Ordered bool
}

// FieldOf returns one of the [Fields] for the jobs of t.
func FieldOf(t *job.Table, field string) Field {
	switch field {
	case "size":
		return Field{Key: func(j *job.Job) int { return SizeClass(j.Width()) }, Name: SizeName, Ordered: true}
	case "length":
		return Field{Key: func(j *job.Job) int { return LengthClass(j.RequestedTime) }, Name: LengthName, Ordered: true}
	case "gpus":
		return Field{Key: func(j *job.Job) int { return int(t.Details(j).GPUs) }, Name: strconv.Itoa, Ordered: true}
	case "outcome":
		name := func(key int) string { return Outcome(key).String() }
		return Field{Key: func(j *job.Job) int { return int(OutcomeOf(j)) }, Name: name, Ordered: true}
	}
	return nameField(t, field)
}

// nameField spells a name with its label, if the header has one.
func nameField(t *job.Table, field string) Field {
	key := map[string]func(*job.Job) int{
		"user":      func(j *job.Job) int { return int(j.User) },
		"group":     func(j *job.Job) int { return int(j.Group) },
		"queue":     func(j *job.Job) int { return int(j.Queue) },
		"partition": func(j *job.Job) int { return int(j.Partition) },
		"account":   func(j *job.Job) int { return int(t.Details(j).Account) },
		"qos":       func(j *job.Job) int { return int(t.Details(j).QOS) },
	}[field]
	labels := t.Header.Labels(field)
	name := func(key int) string {
		text := t.Names().Text(job.Name(key))
		if label := labels[job.Name(key)]; label != "" {
			return text + " (" + label + ")"
		}
		return text
	}
	return Field{Key: key, Name: name}
}

// SizeClass numbers the sizes 1, 2, 3–4, 5–8, … from 0.
func SizeClass(procs int) int {
	if procs <= 0 {
		return job.Unknown
	}
	return bits.Len(uint(procs - 1))
}

// SizeName spells a [SizeClass].
func SizeName(class int) string {
	if class < 2 {
		return fmt.Sprint(class + 1)
	}
	return fmt.Sprintf("%d–%d", 1<<(class-1)+1, 1<<class)
}

// lengths are the longest requested time of each class. One more class has all above.
var lengths = []job.Time{job.Minute, 10 * job.Minute, job.Hour, 4 * job.Hour, 12 * job.Hour, job.Day, 3 * job.Day}

// LengthClass numbers the classes of requested times from 0.
func LengthClass(requested job.Time) int {
	if requested <= 0 {
		return job.Unknown
	}
	class, _ := slices.BinarySearch(lengths, requested)
	return class
}

// LengthName spells a [LengthClass].
func LengthName(class int) string {
	if class == len(lengths) {
		return "over " + units.Duration(lengths[class-1].Seconds())
	}
	return "up to " + units.Duration(lengths[class].Seconds())
}
