package replay

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"tracekit/job"
)

// Schedule is what became of each job of a workload.
type Schedule struct {
	Workload *Workload
	Policy   Policy   // the zero value for the recorded schedule
	Results  []Result // for each job of the workload

	// Submits has when each job was submitted, if users reacted to the schedule. Estimates has the
	// run time that was predicted for each job on its arrival, if there was a predictor. Otherwise
	// they are nil. Package site can set both.
	Submits, Estimates []job.Time

	recorded  bool
	stretches []stretch // of the interrupted jobs, by job and time
}

// Result is what became of one job. Times are job.Unknown unless it ran.
type Result struct {
	Start, End  job.Time // the first start, and the last end
	Wait        job.Time // from submit to end, less the time running
	Preemptions int32
	Outcome     Outcome
	Denial      Denial // why, if it was denied
}

// Ran reports whether the job ran.
func (r Result) Ran() bool { return r.Outcome == Done || r.Outcome == Killed }

// Outcome is how a job's stay ended.
type Outcome uint8

// The outcomes.
const (
	Done         Outcome = iota
	Killed               // at its requested time
	Denied               // on arrival
	Unrecorded           // in the recorded schedule, for lack of a wait
	NeverStarted         // at a site: it still waits when nothing more can happen
)

// String returns the outcome's name in lower case.
func (o Outcome) String() string {
	return nameOf(o, "done", "killed", "denied", "unrecorded", "never-started")
}

// Denial is the reason for which a job was denied, or never started.
type Denial uint8

// The reasons. The zero value is none.
const (
	TooWide     Denial = iota + 1 // it is wider than the machine
	EmptyWindow                   // its minimum delay is above its maximum wait
	TooLate                       // no start within its maximum wait could be promised

	// These occur only at a site.
	NoNode          // its partition or reservation has no nodes that could hold it
	OverLimit       // it alone is over a limit
	UnmetDependency // a job that it depends on fails, or never starts
)

// String returns a name such as "too-wide", or "" for none.
func (d Denial) String() string {
	return nameOf(d, "", "too-wide", "empty-window", "too-late", "no-node", "over-limit", "unmet-dependency")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "unknown"
}

// stretch is a time for which a job ran without a break.
type stretch struct {
	job        int
	start, end job.Time
}

func (s *Schedule) sortStretches() {
	slices.SortFunc(s.stretches, func(a, b stretch) int {
		return cmp.Or(cmp.Compare(a.job, b.job), cmp.Compare(a.start, b.start))
	})
}

// Stretches yields the start and the end of each time for which job i ran without a
// break, in order. There is none if it did not run, and one unless it was interrupted.
func (s *Schedule) Stretches(i int) iter.Seq2[job.Time, job.Time] {
	return func(yield func(start, end job.Time) bool) {
		if r := &s.Results[i]; r.Preemptions == 0 {
			if r.Ran() {
				yield(r.Start, r.End)
			}
			return
		}

		k, _ := slices.BinarySearchFunc(s.stretches, i, func(s stretch, i int) int { return cmp.Compare(s.job, i) })
		for ; k < len(s.stretches) && s.stretches[k].job == i; k++ {
			if !yield(s.stretches[k].start, s.stretches[k].end) {
				return
			}
		}
	}
}

// Job returns job i as it ran in s. That is the workload's job, with its time from Submits if there
// are any. In the recorded schedule, jobs have their allocated processors and are not killed.
func (s *Schedule) Job(i int) Job {
	j := s.Workload.Job(i)
	j.Procs, j.Run = s.shapeOf(j.Source)
	if s.recorded {
		j.Submit = j.Source.Submit
	}
	if s.Submits != nil {
		j.Submit = s.Submits[i]
	}
	return j
}

func (s *Schedule) shapeOf(j *job.Job) (procs int, run job.Time) {
	if s.recorded {
		return j.Width(), j.Run
	}
	return procsOf(j), runOf(j)
}

// ErrNoWaits is returned for the recorded schedule of a log that has none.
var ErrNoWaits = errors.New("the log records no waits")

// Recorded returns the schedule that the log itself records. It simulates nothing,
// and takes no notice of a changed load.
func (w *Workload) Recorded() (*Schedule, error) {
	s := &Schedule{Workload: w, Results: make([]Result, w.Len()), recorded: true}
	for i, j := range w.jobs.All() {
		s.Results[i] = Result{Start: j.Start(), End: j.Start() + j.Run, Wait: j.Wait}
		if j.Wait == job.Unknown {
			s.Results[i].End = job.Unknown
			s.Results[i].Outcome = Unrecorded
		}
	}

	if !slices.ContainsFunc(s.Results, Result.Ran) {
		return nil, ErrNoWaits
	}
	return s, nil
}
