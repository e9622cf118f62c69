package site

import (
	"context"
	"fmt"
	"math/rand/v2"

	"tracekit/job"
	"tracekit/replay"
)

// Options say how to run a site. The zero value suits a single run.
type Options struct {
	// Policy, if not nil, replaces the site's priority and scheduler. Its machine, outages,
	// limits and holds stay. The policy may not preempt, promise a wait or have streams.
	Policy *replay.Policy
	// Decider, if not nil, replaces them likewise. Of a Policy beside it, the order and the
	// backfill rule do not count.
	Decider Decider
	// Predictor, if not nil, gives the run times that orders and schedulers see in place of the
	// requested ones. Correction says what they see when a job outlasts that.
	Predictor  Predictor
	Correction Correction
	// Feedback, if not nil, lets users submit a job only when they have seen their earlier ones end.
	Feedback *Feedback

	// Phase seeds where the scheduler's timers stand at the first submit. No log records that,
	// and two real runs of the same jobs differ by it. It also seeds a random order of the site.
	Phase uint64
	// Holds are those of a site with [InferredHolds].
	Holds []Hold

	// Reasons asks for [Replay.Waited] and [Replay.Reasons], which take more time.
	Reasons bool
	// Check verifies the schedule against every capacity, outage, limit and dependency.
	Check bool
	// Progress, if not nil, is called now and then with the number of jobs that are newly done.
	Progress func(jobs int)

	plainJobs bool // whether a job is only what package replay knows of it
}

// Hold keeps a job from starting until Delay after its submit or, if Chained, after the end
// of another job. Jobs are indexes into the workload.
type Hold struct {
	Job     int
	Delay   job.Time
	Chained bool
	After   int
}

// Replay is what became of a workload at a site.
type Replay struct {
	// Schedule has a result for every job. One that no node can hold, or that is alone over a
	// strict limit, is [replay.Denied]. One that waits for ever is [replay.NeverStarted].
	*replay.Schedule

	// Waited sums, by reason, the seconds that the jobs waited which then started. Reasons has
	// the reason for which each job waited longest.
	Waited  map[Reason]float64
	Reasons []Reason
	// Copied sums the seconds for which jobs were kept by holds that are not Chained.
	Copied float64
	// GPUSeconds and MemorySeconds sum what the jobs held, in GPUs and in MiB, over their run times.
	GPUSeconds, MemorySeconds float64

	Mismatches []Mismatch
}

// Mismatch counts the jobs that name something which the site or the log lacks.
type Mismatch struct {
	Kind MismatchKind
	Name string
	Jobs int
}

// MismatchKind says what is lacking, and so what was done.
type MismatchKind string

// The kinds of mismatch.
const (
	UnknownPartition   MismatchKind = "partition"   // the job goes to the default one
	UnknownAccount     MismatchKind = "account"     // it is added at the top, with one share
	UnknownUser        MismatchKind = "user"        // the user is added to the account, with one share
	UnknownQOS         MismatchKind = "qos"         // it has no priority and no limits
	UnknownReservation MismatchKind = "reservation" // the job runs as any other
	UnknownDependency  MismatchKind = "dependency"  // on a job that is not replayed; it counts as met

	// BrokenDependency is a preceding job that came later, or had not ended at the recorded start. It is ignored.
	BrokenDependency MismatchKind = "broken-dependency"
)

// Run replays w at the site. The workload's machine must have [Site.TotalProcs] processors.
func Run(ctx context.Context, w *replay.Workload, s *Site, o Options) (*Replay, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if w.Procs() != s.TotalProcs() {
		return nil, fmt.Errorf("the workload is for %d processors, but the site has %d", w.Procs(), s.TotalProcs())
	}
	e, err := newEngine(ctx, w, s, o, rand.New(rand.NewPCG(o.Phase, 0)).Float64)
	if err != nil {
		return nil, err
	}
	if err := e.run(); err != nil {
		return nil, err
	}
	if o.Check {
		if err := e.check(); err != nil {
			return nil, &CheckError{Err: err}
		}
	}
	return e.replay, nil
}

// RunOnPool replays w on one pool of processors, for the options that [replay.Workload.Run] lacks.
// Like that, it takes no notice of the dependencies, GPUs and other details of the jobs, so the
// two can be compared. Without a Policy or a Decider, it runs EASY backfilling.
func RunOnPool(ctx context.Context, w *replay.Workload, o Options) (*Replay, error) {
	if suitsAgingPool(w, o) {
		return runAgingPool(ctx, w, o)
	}
	o.plainJobs = true
	return Run(ctx, w, &Site{Procs: w.Procs()}, o)
}

// CheckError reports a schedule that breaks a rule of its site, which is a fault in this package.
type CheckError struct{ Err error }

func (e *CheckError) Error() string { return "the schedule is wrong: " + e.Err.Error() }
func (e *CheckError) Unwrap() error { return e.Err }
