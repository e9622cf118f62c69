package intake

import (
	"errors"
	"fmt"
	"slices"

	"tracekit/job"
)

// Stage says how far a job had come when it was recorded.
type Stage uint8

// The stages.
const (
	Ended Stage = iota // or not known
	Running
	NeverStarted
)

// Record is a job as a log states it. [Log.Add] works out the job's Submit from
// Submitted, and its Wait and Run from the other instants unless they are set.
type Record struct {
	job.Job
	Details                         job.Details
	Submitted, Eligible, Start, End Instant
	Begin                           Instant // the earliest start that the user asked for
	Stage                           Stage

	problems []job.ProblemKind
}

// NewRecord returns a record, at a line of the whole log, of which nothing is known.
func NewRecord(line int) Record {
	r := Record{Job: job.New(), Details: job.NewDetails()}
	r.Line = int32(line)
	return r
}

// AddProblem notes a problem, which counts once if the record is added.
func (r *Record) AddProblem(kind job.ProblemKind) {
	if !slices.Contains(r.problems, kind) {
		r.problems = append(r.problems, kind)
	}
}

// between returns the time from a to b, which is unknown if either is.
func (r *Record) between(a, b job.Time) job.Time {
	switch {
	case a == job.Unknown || b == job.Unknown:
		return job.Unknown
	case b < a:
		r.AddProblem(job.Negative)
		return job.Unknown
	}
	return b - a
}

// Add adds the job that r describes.
func (l *Log) Add(r Record) error {
	r.dropUnreached()
	stated := r.Eligible
	if !l.Eligible {
		r.Eligible = Instant{} // so that it has no say in how the other instants are read
	}
	at := l.resolve(&r)
	r.deriveTimes(at)
	l.deriveDetails(&r, stated)

	if l.Eligible && r.Submit != job.Unknown {
		start := r.Job.Start()
		switch {
		case at[eligible] != job.Unknown:
			r.Submit = max(r.Submit, at[eligible])
			r.Details.Eligible = 0
			r.Details.Begin = min(r.Details.Begin, 0)
			r.Wait = r.between(r.Submit, start)
		case start == job.Unknown:
			l.Count(job.NeverEligible, int(r.Line))
			return nil
		}
	}

	l.unix = l.unix || r.Submitted.Clock > OwnClock
	for _, kind := range r.problems {
		l.Count(kind, int(r.Line))
	}
	return l.add(&r.Job, &r.Details)
}

// dropUnreached makes unknown what a job cannot have yet at its stage. Schedulers write values
// there, such as the time that a running job has run so far.
func (r *Record) dropUnreached() {
	if r.Stage != Ended {
		r.Run = job.Unknown
		r.CPUTime = job.Unknown
		r.End = Instant{}
	}
	if r.Stage == NeverStarted {
		if r.RequestedProcs <= 0 && r.Procs > 0 {
			r.RequestedProcs = r.Procs
		}
		r.Wait = job.Unknown
		r.Procs = job.Unknown
		r.Memory = job.Unknown
		r.Start = Instant{}
	}
}

// deriveTimes sets Submit, and works out Wait and Run unless the log states them. Any two of
// the start, the end and the run time give the third.
func (r *Record) deriveTimes(at [instants]job.Time) {
	r.Submit = at[submitted]
	start := at[started]
	end := at[ended]

	if r.Run == job.Unknown {
		r.Run = r.between(start, end)
	}
	if start == job.Unknown && end != job.Unknown && r.Run != job.Unknown {
		start = max(end-r.Run, 0)
	}
	if r.Wait == job.Unknown {
		r.Wait = r.between(r.Submit, start)
	} else if r.Run == job.Unknown {
		r.Run = r.between(r.Job.Start(), end)
	}
}

// deriveDetails works out the details that follow from others, unless the log states them.
func (l *Log) deriveDetails(r *Record, eligible Instant) {
	d := &r.Details
	if d.Nodes <= 0 {
		d.Nodes = d.RequestedNodes
	}
	if eligible.Clock != NoClock {
		d.Eligible = l.sinceSubmit(r, eligible)
	}
	if r.Begin.Clock != NoClock {
		d.Begin = l.sinceSubmit(r, r.Begin)
	}
	if d.Eligible != job.Unknown {
		d.Begin = min(d.Begin, d.Eligible) // the request was changed later, or the job was requeued
	}
}

// sinceSubmit returns the time from the submit to an instant, or 0 if that is earlier. Of the two
// readings of a repeated hour it takes the first that does not lie before the submit.
func (l *Log) sinceSubmit(r *Record, instant Instant) job.Time {
	if r.Submit == job.Unknown {
		return job.Unknown
	}
	at := instant.At
	if instant.Clock == LocalClock && l.Zone != nil {
		early, late, _ := l.zone.readings(at)
		at = early
		if early < r.Submit {
			at = late
		}
	}
	return min(max(at-r.Submit, 0), job.MaxTime)
}

// minUnixTime is where [job.Table.Date] begins to take times for Unix times.
const minUnixTime = 473_385_600 * job.Second

func (l *Log) add(j *job.Job, details *job.Details) error {
	if l.origin > 0 && j.Submit >= 0 && j.Submit < minUnixTime {
		j.Submit += l.origin
		l.unix = true
	}
	err := l.Table.AddWithDetails(j, details)
	if err != nil && l.Table.Len() == job.MaxJobs {
		return Fatal(err)
	}
	return err
}

// AddSWF adds the jobs of one of several SWF files, whose reading gave t and err.
func (l *Log) AddSWF(t *job.Table, err error) error {
	if errors.Is(err, job.ErrNoJobs) {
		l.Note(fmt.Sprintf("%s has %v", l.Table.Files[len(l.Table.Files)-1].Name, err))
		return nil
	}
	if err != nil {
		return err
	}
	l.SetHeader(t.Header)
	for _, p := range t.Problems {
		for range p.Count {
			l.Count(p.Kind, l.Line(p.FirstLine))
		}
	}
	noDetails := job.NewDetails()
	for _, original := range t.All() {
		j := *original
		j.Line = int32(l.Line(int(j.Line)))
		for _, name := range Names(&j) {
			if *name < job.Unknown {
				*name = l.Table.Names().Intern(t.Names().Text(*name))
			}
		}
		if err := l.add(&j, &noDetails); err != nil {
			return err
		}
	}
	return nil
}

// Names returns the fields of j that hold names, in the order of [NameFields].
func Names(j *job.Job) [7]*job.Name {
	return [...]*job.Name{&j.ID, &j.User, &j.Group, &j.Executable, &j.Queue, &j.Partition, &j.Preceding}
}

// NameFields are the job table's columns for [Names].
var NameFields = [...]string{"id", "user", "group", "executable", "queue", "partition", "preceding"}
