package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/study"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
)

// Options say how to run and measure an experiment.
type Options struct {
	Weights  replay.Weights // of the loss
	Check    bool           // whether to verify each simulated schedule
	Progress study.Progress

	// CompareArrivals takes no notice of the rest.
	By            string // one of breakdown.Fields, or empty
	BaselineProcs int    // if above 0, the baseline runs on a machine of this size too, and is compared with there
	KeepSchedules bool
}

// CheckError reports a schedule that breaks the rules of every policy.
type CheckError struct {
	Run string
	Err error
}

func (e *CheckError) Error() string {
	return fmt.Sprintf("the schedule of %s is wrong, which is a fault in tracekit: %v", e.Run, e.Err)
}

func (e *CheckError) Unwrap() error { return e.Err }

// Compare runs the candidates in parallel, and measures and ranks them. Even with an error,
// the Result has the Warnings that were found before it.
func (e Experiment) Compare(ctx context.Context, o Options) (Result, error) {
	r := Result{Experiment: e, Weights: o.Weights, By: o.By}
	r.findGroups()

	candidates := e.Candidates
	if o.BaselineProcs > 0 && e.Baseline != "" {
		baseline, err := e.baselineOn(o.BaselineProcs)
		if err != nil {
			return r, err
		}
		if load := baseline.Workload.Load(); load >= 1 {
			r.Warnings = append(r.Warnings, Overload{Load: load, OtherProcs: o.BaselineProcs})
		}
		candidates = append(slices.Clone(candidates), baseline)
	}

	r.Runs = make([]Run, len(candidates))
	if o.KeepSchedules {
		r.Schedules = make([]*replay.Schedule, len(e.Candidates))
	}
	err := e.runAll(ctx, candidates, o.Progress, func(i int, s *replay.Schedule) error {
		r.Runs[i] = r.measure(candidates[i], s)
		if e.canAgree() && !r.Runs[i].IsRecorded() && r.Runs[i].Procs == e.recordedProcs(o) {
			r.Runs[i].Agreement = agreement.Of(s, e.Setup.Trim, 0)
		}
		if i < len(r.Schedules) {
			r.Schedules[i] = s
		}
		if o.Check && !r.Runs[i].IsRecorded() {
			return check(r.Runs[i].Label(), s)
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	rank(r.Runs)
	err = r.findAgreement(ctx, o)
	return r, err
}

// Schedules runs the candidates in parallel, and measures nothing.
func (e Experiment) Schedules(ctx context.Context, progress study.Progress) ([]*replay.Schedule, error) {
	schedules := make([]*replay.Schedule, len(e.Candidates))
	err := e.runAll(ctx, e.Candidates, progress, func(i int, s *replay.Schedule) error {
		schedules[i] = s
		return nil
	})
	return schedules, err
}

// runAll hands each candidate's schedule to use, from several goroutines at once. Unless use
// keeps them, only as many schedules are in memory as there are cores.
func (e Experiment) runAll(
	ctx context.Context,
	candidates []Candidate,
	progress study.Progress,
	use func(candidate int, s *replay.Schedule) error,
) error {
	tracker := progress.Start("replaying", int64(len(candidates))*int64(e.Workload.Len()))
	defer tracker.Finish()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range candidates {
		group.Go(func() error {
			s, err := c.Schedule(ctx, cmp.Or(c.Workload, e.Workload), tracker.Add)
			if err != nil {
				return err
			}
			return use(i, s)
		})
	}
	return group.Wait()
}

// baselineOn returns the baseline on a machine of its own.
func (e Experiment) baselineOn(procs int) (Candidate, error) {
	w, err := replay.NewWorkload(e.Workload.Table(), e.Setup.workloadOptions(procs))
	if err != nil {
		return Candidate{}, err
	}
	baseline := e.BaselineOnly().Candidates[0]
	baseline.Workload = w
	return baseline, nil
}

func check(run string, s *replay.Schedule) error {
	if err := s.Check(); err != nil {
		return &CheckError{Run: run, Err: err}
	}
	return nil
}

// findGroups splits the experiment's jobs, and warns of streams that get none.
func (r *Result) findGroups() {
	r.Groups, r.Streams = r.split(r.Experiment.Workload)
	for i, stream := range r.Experiment.Setup.Settings.Streams {
		if len(r.Streams.Members[i]) == 0 {
			r.Warnings = append(r.Warnings, EmptyStream{Name: stream.Name})
		}
	}
}

// split divides the jobs of w by the field that was asked for, and by stream.
func (r *Result) split(w *replay.Workload) (groups, streams breakdown.Groups) {
	if r.By != "" {
		groups = breakdown.By(w, r.By)
	}

	var names []string
	for _, stream := range r.Experiment.Setup.Settings.Streams {
		names = append(names, stream.Name)
	}
	if len(names) > 0 {
		streams = breakdown.ByStream(w, &r.Experiment.shared, names)
	}
	return groups, streams
}

func (r *Result) measure(c Candidate, s *replay.Schedule) Run {
	trim := r.Experiment.Setup.Trim
	run := Run{
		Name:        c.Name,
		Procs:       s.Workload.Procs(),
		OwnMachine:  c.Workload != nil,
		Tally:       breakdown.Measure(s, trim),
		WithinGrace: CountWithinGrace(s, trim),
		Groups:      r.Groups.Measure(s, trim),
		Streams:     r.Streams.Measure(s, trim),
	}
	if run.IsRecorded() && r.Experiment.Setup.Usage.Outside != nil {
		r.measureSelectedPeriod(&run, s)
	}
	if run.IsRecorded() && run.Utilization > 1 { // it was recorded on a larger machine
		run.Utilization = math.NaN()
	}
	wait, idle, denied := run.Loss(r.Weights)
	run.TotalLoss = wait + idle + denied
	return run
}

// CountWithinGrace counts the measured jobs that are killed, and are [job.Job.WithinGrace].
func CountWithinGrace(s *replay.Schedule, trim replay.Trim) int {
	count := 0
	first, end := trim.Range(len(s.Results))
	for i := first; i < end; i++ {
		if s.Results[i].Outcome == replay.Killed && s.Job(i).Source.WithinGrace() {
			count++
		}
	}
	return count
}
