package selection

import (
	"slices"
	"time"

	"tracekit/internal/study/leadin"
	"tracekit/job"
)

// Warning is one of the types in this file.
type Warning interface{ warning() }

// UnusedName is a name that the request asks for, but that no job has.
type UnusedName struct {
	Field, Name string
	IsPartition bool     // a queue was asked for, and the log has a partition of that name
	Examples    []string // the first names that the field has in the log
	More        bool     // whether it has others
}

// NumberLikeDate is a plain number that is read as seconds, but may have been meant as a date.
type NumberLikeDate struct {
	Number Moment
	Date   time.Time
}

// FlurriesDropped tells what a request for no flurries has left out.
type FlurriesDropped struct {
	Unknown                 error // if not nil, why flurries cannot be found
	Threshold               int   // jobs of one user in 24 hours
	Flurries, Jobs, LogJobs int
}

// MisdatedJobs were submitted over ten years before the rest of the log.
type MisdatedJobs struct {
	Jobs   int
	Length job.Time // from the first submit to the rest of the log
}

// LeftoverJobs open a log with a long time in which no job ends, as when an export
// includes jobs that were submitted before its period.
type LeftoverJobs struct {
	Jobs   int
	Length job.Time  // from the first submit to the rest of the log
	End    time.Time // zero if the log has no calendar
}

// UnknownGPUs are jobs that a request by GPUs leaves out, as the log does not record theirs.
type UnknownGPUs struct{ Jobs, LogJobs int }

// SizesInNodes says that the machine's size was taken for a count of nodes, and that the jobs'
// sizes count nodes too.
type SizesInNodes struct{ Nodes, ProcsPerNode int }

func (UnknownGPUs) warning()     {}
func (SizesInNodes) warning()    {}
func (UnusedName) warning()      {}
func (NumberLikeDate) warning()  {}
func (FlurriesDropped) warning() {}
func (MisdatedJobs) warning()    {}
func (LeftoverJobs) warning()    {}

// startWarnings finds first jobs that stretch the log's span.
func startWarnings(t *job.Table) []Warning {
	if t.Format == "swf" { // an archive's log is studied as it is
		return nil
	}
	first, _ := t.Span()
	if early := leadin.Strays(t); early.Jobs > 0 {
		return []Warning{MisdatedJobs{Jobs: early.Jobs, Length: early.Until - first}}
	}
	if early := leadin.Stragglers(t); early.Jobs > 0 {
		end, _ := t.Date(early.Until)
		return []Warning{LeftoverJobs{Jobs: early.Jobs, Length: early.Until - first, End: end}}
	}
	return nil
}

// nameField is a field of a job that is selected by name.
type nameField struct {
	name  string
	of    func(*job.Table, *job.Job) job.Name
	names func(*job.Selection) *[]string
}

var nameFields = []nameField{
	{
		name:  "user",
		of:    func(_ *job.Table, j *job.Job) job.Name { return j.User },
		names: func(s *job.Selection) *[]string { return &s.Users },
	},
	{
		name:  "group",
		of:    func(_ *job.Table, j *job.Job) job.Name { return j.Group },
		names: func(s *job.Selection) *[]string { return &s.Groups },
	},
	{
		name:  "queue",
		of:    func(_ *job.Table, j *job.Job) job.Name { return j.Queue },
		names: func(s *job.Selection) *[]string { return &s.Queues },
	},
	{
		name:  "partition",
		of:    func(_ *job.Table, j *job.Job) job.Name { return j.Partition },
		names: func(s *job.Selection) *[]string { return &s.Partitions },
	},
	{
		name:  "account",
		of:    func(t *job.Table, j *job.Job) job.Name { return t.Details(j).Account },
		names: func(s *job.Selection) *[]string { return &s.Accounts },
	},
	{
		name:  "QOS",
		of:    func(t *job.Table, j *job.Job) job.Name { return t.Details(j).QOS },
		names: func(s *job.Selection) *[]string { return &s.QOS },
	},
}

func (r Request) unknownGPUs(t *job.Table) []Warning {
	if r.MinGPUs == 0 && r.MaxGPUs == 0 && !r.NoGPUs {
		return nil
	}
	unknown := t.Filter(func(j *job.Job) bool { return t.Details(j).GPUs == job.Unknown }).Len()
	if unknown == 0 {
		return nil
	}
	return []Warning{UnknownGPUs{Jobs: unknown, LogJobs: t.Len()}}
}

func (r Request) unusedNames(t *job.Table) []Warning {
	var warnings []Warning
	for _, field := range nameFields {
		for _, name := range *field.names(&r.Selection) {
			var alone job.Selection
			*field.names(&alone) = []string{name}
			if t.Select(alone).Len() > 0 {
				continue
			}
			unused := UnusedName{Field: field.name, Name: name}
			unused.Examples, unused.More = field.examples(t)
			if field.name == "queue" {
				unused.IsPartition = t.Select(job.Selection{Partitions: []string{name}}).Len() > 0
			}
			warnings = append(warnings, unused)
		}
	}
	return warnings
}

// examples returns the first few names that the field has in the log.
func (f nameField) examples(t *job.Table) (texts []string, more bool) {
	const most = 5
	var seen []job.Name
	for _, j := range t.All() {
		name := f.of(t, j)
		if name == job.Unknown || slices.Contains(seen, name) {
			continue
		}
		if len(seen) == most {
			return texts, true
		}
		seen = append(seen, name)
		texts = append(texts, t.Names().Text(name))
	}
	return texts, false
}
