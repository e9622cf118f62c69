// Package replay tells what the waits of a log's jobs would have been under
// another queue discipline.
//
// [NewWorkload] takes the jobs from a log, [Workload.Run] schedules them under a
// [Policy], and [Schedule.Measure] sums the outcome up. The rules, down to each
// tie, are set out in docs/methods/replay.md.
package replay

import (
	"errors"
	"fmt"
	"math"

	"tracekit/job"
)

// Options say how to make a workload of a log.
type Options struct {
	// Procs is the machine's size. If 0, the log's header gives it.
	Procs int
	// Load, if above 0, stretches or squeezes the gaps between submits until the
	// offered load is this share of the machine.
	Load float64
	// ExactEstimates makes each job request just the time that it will run.
	ExactEstimates bool
}

// ErrNoMachine is returned when neither the options nor the log give the machine's size.
var ErrNoMachine = errors.New("the log does not say how many processors its machine has")

// Workload is a machine and the jobs that come to it, in arrival order: by submit
// time, with ties in the log's order. Any number of policies may run on it at once.
type Workload struct {
	jobs    *job.Table
	procs   int
	exact   bool     // whether each job requests just its run time
	first   job.Time // the first submit time
	stretch float64  // the factor on the gaps between submits
	load    float64
	skipped Skipped

	serial            float64 // the time that the jobs could take, one after another
	maxWait, minDelay bool    // whether the log gives any job one
}

// Skipped counts the jobs of a log that cannot be replayed, each under its first reason.
type Skipped struct {
	NoRun   int // the run time is unknown
	ZeroRun int
	NoProcs int // neither requested nor allocated processors are known
}

// Job is a job as it is replayed.
type Job struct {
	Submit    job.Time
	Run       job.Time // at most Requested: a job that would run longer is killed there
	Requested job.Time // the run time, if the log has no request
	Procs     int      // requested, else allocated
	Source    *job.Job // the log's record
}

// NewWorkload takes the jobs of t that have a run time above 0 and a size.
func NewWorkload(t *job.Table, o Options) (*Workload, error) {
	if o.Procs < 0 || o.Procs > math.MaxInt32 || !(o.Load >= 0) || math.IsInf(o.Load, 1) {
		return nil, fmt.Errorf("a machine of %d processors, or a load of %g, is out of range", o.Procs, o.Load)
	}

	w := &Workload{procs: o.Procs, exact: o.ExactEstimates, stretch: 1}
	if w.procs == 0 {
		w.procs = t.Header.Procs()
		if w.procs == job.Unknown {
			return nil, ErrNoMachine
		}
	}

	work := w.takeJobs(t)
	if w.Len() == 0 {
		return nil, fmt.Errorf("%w can be replayed: each needs a run time above 0 and a processor count", job.ErrNoJobs)
	}
	if work == 0 {
		return nil, fmt.Errorf("every job is larger than the machine of %d processors", w.procs)
	}

	w.first = w.Job(0).Submit
	span := w.Job(w.Len()-1).Submit - w.first
	w.load = work / (float64(w.procs) * float64(span))
	if o.Load > 0 {
		if err := w.setLoad(o.Load, span); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// takeJobs keeps the jobs of t that can be replayed, in arrival order, and returns the work of
// those that fit the machine. It does all in one pass, because the table's rows are large.
func (w *Workload) takeJobs(t *job.Table) (work float64) {
	var last job.Time
	sorted := true
	w.jobs = t.Filter(func(source *job.Job) bool {
		if !w.skipped.admit(source) {
			return false
		}

		if procs := procsOf(source); procs <= w.procs {
			work += float64(procs) * float64(runOf(source))
		}
		w.serial += float64(max(source.Run, source.RequestedTime))
		w.maxWait = w.maxWait || source.MaxWait != job.Unknown
		w.minDelay = w.minDelay || source.MinDelay > 0

		sorted = sorted && source.Submit >= last
		last = source.Submit
		return true
	})

	if !sorted {
		w.jobs = w.jobs.ByArrival()
	}
	return work
}

// setLoad stretches the gaps, which add up to span, so that the offered load becomes load.
func (w *Workload) setLoad(load float64, span job.Time) error {
	if span == 0 {
		return errors.New("all jobs are submitted at once, so there are no gaps to scale to another load")
	}
	w.stretch = w.load / load
	w.load = load

	switch stretched := w.stretch * float64(span); {
	case stretched > float64(job.MaxTime-w.first):
		const overflow = "at a load of %g the submit times would overflow the limit of %g s; choose a higher load"
		return fmt.Errorf(overflow, load, job.MaxTime.Seconds())
	case stretched < 1:
		return fmt.Errorf("at a load of %g all jobs would be submitted at once; choose a lower load", load)
	}
	return nil
}

// admit reports whether j can be replayed, and counts it if not.
func (s *Skipped) admit(j *job.Job) bool {
	switch {
	case j.Run == job.Unknown:
		s.NoRun++
	case j.Run == 0:
		s.ZeroRun++
	case j.Width() == job.Unknown:
		s.NoProcs++
	default:
		return true
	}
	return false
}

// Len returns the number of jobs, those wider than the machine included.
func (w *Workload) Len() int { return w.jobs.Len() }

// Job returns the job that is i-th to arrive.
func (w *Workload) Job(i int) Job {
	source := w.jobs.At(i)
	return Job{
		Submit:    w.submitOf(source),
		Run:       runOf(source),
		Requested: w.requestOf(source),
		Procs:     procsOf(source),
		Source:    source,
	}
}

// submitOf returns the submit time at the workload's load, to the nearest millisecond.
func (w *Workload) submitOf(j *job.Job) job.Time {
	if w.stretch == 1 {
		return j.Submit
	}
	// The outer conversion forbids a fused multiply-add, which some processors round differently.
	sinceFirst := float64(float64(j.Submit-w.first) * w.stretch)
	return w.first + job.Time(sinceFirst+0.5)
}

// readRequest sets r to job i as the log gives it. It fills r in place, since a copy is slower.
func (w *Workload) readRequest(r *Request, i int, seed uint64) {
	j := w.jobs.At(i)
	r.Index = i
	r.Submit = w.submitOf(j)
	r.First = w.first
	r.Procs = procsOf(j)
	r.Requested = w.requestOf(j)
	r.Served = 0
	r.MaxWait = j.MaxWait
	r.MinDelay = j.MinDelay
	r.Random = randomOf(seed, i)
	r.User = j.User
	r.Group = j.Group
	r.Queue = j.Queue
	r.Partition = j.Partition
}

// runOf returns how long j runs in a replay, which kills it at its requested time.
func runOf(j *job.Job) job.Time {
	if j.RequestedTime > 0 {
		return min(j.Run, j.RequestedTime)
	}
	return j.Run
}

func (w *Workload) requestOf(j *job.Job) job.Time {
	if j.RequestedTime <= 0 || w.exact {
		return runOf(j)
	}
	return j.RequestedTime
}

func procsOf(j *job.Job) int {
	if j.RequestedProcs > 0 {
		return int(j.RequestedProcs)
	}
	return int(j.Procs)
}

// Table returns the log's records of the jobs, in arrival order, with its header and names.
func (w *Workload) Table() *job.Table { return w.jobs }

// Procs returns the machine's size.
func (w *Workload) Procs() int { return w.procs }

// Load returns the offered load: the work of the jobs that fit the machine, over
// what it could do from the first submit to the last. It is +Inf if those coincide.
func (w *Workload) Load() float64 { return w.load }

// Skipped returns how many jobs of the log were left out, and why.
func (w *Workload) Skipped() Skipped { return w.skipped }
