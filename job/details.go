package job

import "fmt"

// Details are what only some logs record of a job. They are kept beside the rows, so that a
// log without them takes no more memory. Start from [NewDetails]: zero is a known value.
type Details struct {
	// Times count from the job's submit.
	Eligible Time // until the scheduler could first start it
	Begin    Time // until the earliest start that its user asked for

	Energy   float64 // used, in joules
	Priority float64 // as the scheduler recorded it

	Nodes          int32 // allocated, else requested
	RequestedNodes int32 // the fewest that the job would accept
	GPUs           int32 // on all its nodes together: allocated, else requested
	ArrayLimit     int32 // the most tasks of its array that may run at once

	GPUType     Name
	Account     Name
	QOS         Name
	NodeList    Name // as the log writes it, such as c[01-04]
	Reservation Name // the one that the job asked to run in
	// Dependency is in Slurm's notation, such as afterok:12:13,afterany:20.
	Dependency Name
	// Options holds, in the words of sbatch and with a space between them, further options that
	// bear on scheduling: exclusive, interactive, partition=a,b, constraint, licenses and the like.
	Options Name
}

// NewDetails returns details whose every field is [Unknown].
func NewDetails() Details {
	return Details{
		Eligible:       Unknown,
		Begin:          Unknown,
		Energy:         Unknown,
		Priority:       Unknown,
		Nodes:          Unknown,
		RequestedNodes: Unknown,
		GPUs:           Unknown,
		ArrayLimit:     Unknown,
		GPUType:        Unknown,
		Account:        Unknown,
		QOS:            Unknown,
		NodeList:       Unknown,
		Reservation:    Unknown,
		Dependency:     Unknown,
		Options:        Unknown,
	}
}

// DetailsKey leads from a job to its [Details]. Like a [Name], it has a meaning only in the
// table that made it, and in those derived from that one. The key 0 leads to none.
type DetailsKey int32

// Moved returns the key for a copy of the job that is submitted at another time. It leads to what
// the job asked for, without what belongs to its place in the log: Eligible, Begin, Priority,
// ArrayLimit, NodeList, Reservation and Dependency.
func (k DetailsKey) Moved() DetailsKey { return min(k, -k) }

// detailStore holds details in pages, so that it is never copied as it grows.
type detailStore struct {
	pages [][]Details
	count int
}

// Details returns the details of a job of t. If the log records none, all are [Unknown].
func (t *Table) Details(j *Job) Details {
	i := int(max(j.DetailsKey, -j.DetailsKey)) - 1
	if i < 0 || t.details == nil || i >= t.details.count {
		return NewDetails()
	}

	d := t.details.pages[i>>pageBits][i&(pageSize-1)]
	if j.DetailsKey < 0 {
		d.Eligible = Unknown
		d.Begin = Unknown
		d.Priority = Unknown
		d.ArrayLimit = Unknown
		d.NodeList = Unknown
		d.Reservation = Unknown
		d.Dependency = Unknown
	}
	return d
}

// HasDetails reports whether the log of t records details for any job.
func (t *Table) HasDetails() bool { return t.details != nil && t.details.count > 0 }

// AddWithDetails is [Table.Add] for a job with details, whose names must be those of t.
func (t *Table) AddWithDetails(j *Job, d *Details) error {
	if min(d.Eligible, d.Begin) < Unknown || max(d.Eligible, d.Begin) > MaxTime {
		return fmt.Errorf("a time is out of range: times go from 0 to %g s", MaxTime.Seconds())
	}
	row := *j
	row.DetailsKey = 0
	if *d != NewDetails() && j.Submit >= 0 {
		if t.details == nil {
			t.details = new(detailStore)
		}
		row.DetailsKey = t.details.add(d)
	}
	return t.Add(&row)
}

// add returns the key of d. Jobs in a row with equal details, as in an array, share one.
func (s *detailStore) add(d *Details) DetailsKey {
	if last := s.count - 1; last >= 0 && s.pages[last>>pageBits][last&(pageSize-1)] == *d {
		return DetailsKey(s.count)
	}
	if s.count%pageSize == 0 {
		s.pages = append(s.pages, make([]Details, 0, min(s.count, pageSize)))
	}
	page := &s.pages[len(s.pages)-1]
	*page = append(*page, *d)
	s.count++
	return DetailsKey(s.count)
}
