package sites

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/study"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Options say how to run and measure an experiment.
type Options struct {
	Weights       replay.Weights // of the loss
	By            string         // one of breakdown.Fields, or empty
	Phases        int            // of each case with timers; 0 for DefaultPhases
	Resamples     int            // how many logs to draw from this one; see [compare.Options]
	Check         bool
	KeepSchedules bool
	NoReasons     bool // leaves out Run.Waited, which takes time
	Progress      study.Progress
}

// MaxPhases is the highest number of phases.
const MaxPhases = 1000

// DefaultPhases falls with the size of the log. A comparison gets enough of them to show a spread.
func DefaultPhases(jobs int, compared bool) int {
	const (
		jobsInAll = 100_000
		most      = 32
	)
	fewest := 1
	if compared {
		fewest = 4
	}
	return min(max(jobsInAll/jobs, fewest), most)
}

// Compare runs each phase of each case, in parallel, and averages the phases.
func (e Experiment) Compare(ctx context.Context, o Options) (Result, error) {
	r := Result{Experiment: e, Weights: o.Weights, By: o.By}
	r.findFields()
	if o.Phases == 0 {
		o.Phases = DefaultPhases(e.Workload.Len(), len(e.Cases) > 1)
	}
	if o.KeepSchedules {
		r.Schedules = make([]*replay.Schedule, len(e.Cases))
	}

	if err := r.resample(ctx, o); err != nil {
		return Result{}, err
	}
	phases, err := r.runPhases(ctx, o)
	if err != nil {
		return Result{}, err
	}
	for _, ofCase := range phases {
		r.Runs = append(r.Runs, meanOf(ofCase))
	}
	if err := r.addRecorded(ctx, o); err != nil {
		return Result{}, err
	}
	r.rank()
	r.Experiment.Notes = slices.Concat(e.Notes, r.AsComparison().ChanceNotes())
	r.Notes = e.SiteNotes
	if len(r.Rivals()) > 0 {
		r.Notes = slices.Concat(r.TrustNotes(), e.SiteNotes)
	}
	return r, nil
}

// runPhases returns the measures by case and phase. Unless they are to be kept, only as many
// schedules are in memory as there are cores.
func (r *Result) runPhases(ctx context.Context, o Options) ([][]Run, error) {
	e := r.Experiment
	phases := make([][]Run, len(e.Cases))
	var replays int64
	for i, c := range e.Cases {
		phases[i] = make([]Run, 1)
		if c.HasTimers() {
			phases[i] = make([]Run, o.Phases)
		}
		replays += int64(len(phases[i]))
	}
	tracker := o.Progress.Start("replaying", replays*int64(e.Workload.Len()))
	defer tracker.Finish()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	runPhase := func(i, phase int) error {
		c := e.Cases[i]
		options := c.phaseOptions(phase)
		options.Reasons = phase == 0 && !o.NoReasons
		options.Check = o.Check
		options.Progress = tracker.Add
		replayed, err := c.policy.RunAt(ctx, c.Workload, c.Site, options)
		if wrong, ok := errors.AsType[*site.CheckError](err); ok {
			return &compare.CheckError{Run: c.Name, Err: wrong.Err}
		}
		if err != nil {
			return err
		}

		run := &phases[i][phase]
		*run = r.measure(c, replayed)
		if phase > 0 {
			return nil
		}
		run.NotRun = notRun(replayed.Schedule)
		run.Mismatches = withExamples(c.Workload.Table(), replayed.Mismatches)
		if o.KeepSchedules {
			r.Schedules[i] = replayed.Schedule
		}
		return nil
	}
	for i := range phases {
		for phase := range phases[i] {
			group.Go(func() error { return runPhase(i, phase) })
		}
	}
	return phases, group.Wait()
}

// findFields splits the jobs by the field that was asked for. If there is anything to compare,
// it also splits them by each usual field that tells them apart.
func (r *Result) findFields() {
	e := r.Experiment
	if r.By != "" {
		r.Fields = append(r.Fields, Field{Name: r.By, Groups: breakdown.By(e.Workload, r.By)})
	}
	if len(e.Cases) == 1 {
		return
	}
	for _, name := range []string{"user", "account", "partition", "size"} {
		if name == r.By {
			continue
		}
		if groups := breakdown.By(e.Workload, name); len(groups.Names) > 1 {
			r.Fields = append(r.Fields, Field{Name: name, Groups: groups})
		}
	}
}

func (r *Result) addRecorded(ctx context.Context, o Options) error {
	if r.Experiment.recorded == nil {
		return nil
	}
	options := compare.Options{Weights: o.Weights, By: o.By, KeepSchedules: o.KeepSchedules}
	recorded, err := r.Experiment.recorded.Compare(ctx, options)
	if err != nil {
		return err
	}
	r.Runs = append(r.Runs, recordedRun(recorded.Runs[0]))
	r.Schedules = append(r.Schedules, recorded.Schedules...)
	return nil
}
