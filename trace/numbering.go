package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// Indexes into [intake.Names].
const (
	nameID = iota
	nameUser
	nameGroup
	nameExecutable
	nameQueue
	namePartition
	namePreceding
)

// numbering replaces names with numbers from 1, in order of first appearance.
type numbering struct {
	names     *job.Names
	anonymous bool

	// byField has the numbers of each field's names, or nil if the field stays. Jobs are
	// numbered by counting, so of their IDs it has only those that another job names.
	byField       [namePreceding]map[job.Name]job.Name
	jobs          job.Name
	lostPreceding int // jobs whose preceding job had not been written
}

func newNumbering(like *job.Table, shape jobtable.Shape, anonymous bool) *numbering {
	n := &numbering{names: like.Names(), anonymous: anonymous}
	shape.Texts[nameID] = shape.Texts[nameID] || shape.Texts[namePreceding]
	for f := range n.byField {
		// A user's number may be a UID, but a queue's number names nobody.
		if shape.Texts[f] || anonymous && f < nameQueue {
			n.byField[f] = map[job.Name]job.Name{}
		}
	}
	for _, j := range like.All() {
		n.number(nameQueue, j.Queue) // now, since the header lists them
		n.number(namePartition, j.Partition)
		if ids := n.byField[nameID]; ids != nil && j.Preceding != job.Unknown {
			ids[j.Preceding] = job.Unknown
		}
	}
	return n
}

func (n *numbering) number(field int, name job.Name) job.Name {
	numbers := n.byField[field]
	if numbers == nil || name == job.Unknown {
		return name
	}
	number, ok := numbers[name]
	if !ok {
		number = job.Name(len(numbers) + 1)
		numbers[name] = number
	}
	return number
}

// apply replaces the names in j. Jobs must come in the order in which they are written.
func (n *numbering) apply(j *job.Job) {
	names := intake.Names(j)
	for f := nameUser; f <= namePartition; f++ {
		*names[f] = n.number(f, *names[f])
	}
	ids := n.byField[nameID]
	if ids == nil {
		return
	}
	if j.Preceding != job.Unknown {
		j.Preceding = ids[j.Preceding]
		if j.Preceding <= 0 {
			j.Preceding = job.Unknown
			n.lostPreceding++
		}
	}
	n.jobs++
	if _, named := ids[j.ID]; named {
		ids[j.ID] = n.jobs
	}
	j.ID = n.jobs
}

// header returns h as it should stand above the numbered jobs.
func (n *numbering) header(h job.Header) job.Header {
	if n.anonymous {
		kept := slices.DeleteFunc(slices.Clone(h), func(f job.Fact) bool { return !isAnonymousFact(f) })
		return append(kept, job.Fact{Key: "Note", Value: "IDs and names have been replaced with numbers"})
	}
	for i, key := range []string{"Queue", "Partition"} {
		numbers := n.byField[nameQueue+i]
		if numbers == nil {
			continue
		}
		labels := make(job.Header, len(numbers))
		for name, number := range numbers {
			labels[number-1] = job.Fact{Key: key, Value: fmt.Sprintf("%d %s", number, n.names.Text(name))}
		}
		h = h.With(key, "")
		h = h.With("Max"+key+"s", strconv.Itoa(len(numbers)))
		h = append(h, labels...)
	}
	return h
}

// isAnonymousFact reports whether a fact is one that analyses need, and holds no name.
func isAnonymousFact(f job.Fact) bool {
	switch strings.ToLower(f.Key) {
	case "version", "maxjobs", "maxrecords", "unixstarttime", "timezone", "maxnodes", "maxprocs",
		"maxruntime", "maxmemory", "maxqueues", "maxpartitions":
		return strings.Trim(f.Value, "0123456789.-() ") == ""
	case "starttime", "endtime":
		_, err := time.Parse(time.UnixDate, f.Value)
		return err == nil
	case "timezonestring":
		_, err := units.ParseZone(f.Value)
		return err == nil
	case "preemption", "allowoveruse":
		return !strings.Contains(f.Value, " ")
	}
	return false
}

func (n *numbering) notes() (notes []string) {
	var fields []string
	for f, numbers := range n.byField[:nameQueue] {
		if numbers != nil {
			fields = append(fields, intake.NameFields[f])
		}
	}
	if fields != nil && !n.anonymous {
		list := strings.Join(fields, ", ")
		notes = append(notes, "SWF holds only numbers, so they replace the texts of "+list+
			"; the other formats keep them")
	}
	if n.lostPreceding > 0 {
		jobs := units.Plural(n.lostPreceding, "job")
		notes = append(notes, "the preceding job is not among the earlier ones, and is left unknown, for "+jobs)
	}
	return notes
}
