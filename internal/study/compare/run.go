package compare

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"tracekit/internal/study"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
	"tracekit/synth"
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
	Resamples     int // how many logs to draw from each one; see [synth.Blocks]
	// OnSlow, if not nil, is told of each slow candidate. Several may call it at once.
	OnSlow func(SlowRun)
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

// SlowRun is a replay that makes little headway.
type SlowRun struct {
	Experiment int // its index
	Name       string
	Done       float64 // the share of its jobs
}

// ExperimentError is the failure of one of several experiments.
type ExperimentError struct {
	Experiment int // its index
	Err        error
}

func (e *ExperimentError) Error() string { return e.Err.Error() }
func (e *ExperimentError) Unwrap() error { return e.Err }

func inExperiment(index int, err error) error {
	if err == nil {
		return nil
	}
	return &ExperimentError{Experiment: index, Err: err}
}

// Compare is Several for one experiment.
func (e Experiment) Compare(ctx context.Context, o Options) (Result, error) {
	results, err := Several(ctx, []Experiment{e}, o)
	return results[0], err
}

// Several runs the candidates of all experiments on all cores, and measures and ranks them.
// Even with an error, each Result has the Warnings that were found before it. If ctx ends, it also
// has the runs and the draws that were finished.
func Several(ctx context.Context, experiments []Experiment, o Options) ([]Result, error) {
	results := make([]Result, len(experiments))
	comparisons := make([]*comparison, len(experiments))
	var jobs int64
	for i, e := range experiments {
		c := &comparison{Result: &results[i], index: i, options: o}
		if err := c.prepare(e); err != nil {
			return results, inExperiment(i, err)
		}
		comparisons[i] = c
		jobs += c.jobs()
	}

	tracker := o.Progress.Start("replaying", jobs)
	err := newPool(tracker).runAll(ctx, tasksOf(comparisons, o.Resamples))
	tracker.Finish()
	if err != nil && ctx.Err() == nil {
		return results, err
	}

	for _, c := range comparisons {
		c.conclude()
		if err == nil {
			err = inExperiment(c.index, c.findAgreement(ctx, o))
		}
	}
	return results, err
}

// comparison is a Result in the making.
type comparison struct {
	*Result
	index      int
	options    Options
	candidates []Candidate // of each run

	blocks *synth.Blocks        // nil without resampling
	draws  [][]*replay.Measures // by candidate and draw; nil until it is finished
	slow   []atomic.Bool        // whether a replay of each candidate has proved slow
}

func (c *comparison) prepare(e Experiment) error {
	o := c.options
	*c.Result = Result{Experiment: e, Weights: o.Weights, By: o.By}
	c.findGroups()

	c.candidates = e.Candidates
	if o.BaselineProcs > 0 && e.Baseline != "" {
		baseline, err := e.baselineOn(o.BaselineProcs)
		if err != nil {
			return err
		}
		if load := baseline.Workload.Load(); load >= 1 {
			c.Warnings = append(c.Warnings, Overload{Load: load, OtherProcs: o.BaselineProcs})
		}
		c.candidates = append(slices.Clone(c.candidates), baseline)
	}

	c.Runs = make([]Run, len(c.candidates))
	c.slow = make([]atomic.Bool, len(c.candidates))
	if o.KeepSchedules {
		c.Schedules = make([]*replay.Schedule, len(e.Candidates))
	}
	return c.prepareDraws()
}

// jobs returns about how many jobs all replays have together.
func (c *comparison) jobs() int64 {
	replays := len(c.candidates)
	for _, draws := range c.draws {
		replays += len(draws)
	}
	return int64(replays) * int64(c.Experiment.Workload.Len())
}

// tasksOf puts the logs themselves first, then each draw of all logs in turn, and last the draws
// of slow candidates. So an interrupt leaves as much as possible that is whole.
func tasksOf(comparisons []*comparison, draws int) iter.Seq[task] {
	return func(yield func(task) bool) {
		for _, c := range comparisons {
			for i := range c.candidates {
				if c.original(i) == i && !yield(c.logTask(i)) {
					return
				}
			}
		}

		var postponed []drawing
		for draw := range draws {
			for _, c := range comparisons {
				quick, slow := c.drawings(draw)
				postponed = append(postponed, slow)
				for k, t := range quick.tasks() {
					t.onSlow = c.onSlow(quick.candidates[k])
					if !yield(t) {
						return
					}
				}
			}
		}
		for _, slow := range postponed {
			for _, t := range slow.tasks() {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// original returns the index of the candidate whose schedule serves candidate i. That is mostly i itself.
func (c *comparison) original(i int) int {
	copied := c.candidates[i]
	k := slices.IndexFunc(c.candidates, func(other Candidate) bool {
		return other.Name == copied.sameAs && other.Workload == copied.Workload
	})
	if k < 0 {
		return i
	}
	return k
}

// logTask runs candidate i on the log itself, also for those that have the same schedule.
func (c *comparison) logTask(i int) task {
	e := c.Experiment
	candidate := c.candidates[i]
	t := task{jobs: e.Workload.Len(), onSlow: c.onSlow(i)}
	t.run = func(ctx context.Context, progress func(int)) error {
		s, err := c.schedule(ctx, candidate, cmp.Or(candidate.Workload, e.Workload), progress)
		if err != nil {
			return inExperiment(c.index, err)
		}
		c.keep(i, s)
		for k := range c.candidates {
			if k != i && c.original(k) == i {
				c.keep(k, s)
				progress(t.jobs)
			}
		}
		return nil
	}
	return t
}

// keep measures the schedule of candidate i.
func (c *comparison) keep(i int, s *replay.Schedule) {
	e := &c.Experiment
	run := c.measure(c.candidates[i], s)
	if e.canAgree() && !run.IsRecorded() && run.Procs == e.recordedProcs(c.options) {
		run.Agreement = agreement.Of(s, e.Setup.Trim, 0)
	}
	c.Runs[i] = run
	if i < len(c.Schedules) {
		c.Schedules[i] = s
	}
}

// onSlow marks candidate i as slow, and tells of that once. It is nil if nobody is to be told.
func (c *comparison) onSlow(i int) func(done float64) {
	if c.options.OnSlow == nil {
		return nil
	}
	return func(done float64) {
		if c.slow[i].CompareAndSwap(false, true) {
			c.options.OnSlow(SlowRun{Experiment: c.index, Name: c.candidates[i].Name, Done: done})
		}
	}
}

// schedule runs a candidate, and checks it if that was asked for.
func (c *comparison) schedule(
	ctx context.Context, candidate Candidate, w *replay.Workload, progress func(int),
) (*replay.Schedule, error) {
	s, err := candidate.Schedule(ctx, w, progress)
	if err == nil && c.options.Check && candidate.Name != Recorded {
		err = check(candidate.Name, s)
	}
	return s, err
}

// conclude leaves out the runs that were interrupted, and ranks the rest.
func (c *comparison) conclude() {
	c.concludeDraws()
	var finished []Run
	for i, run := range c.Runs {
		if run.Name == "" {
			c.Unfinished = append(c.Unfinished, c.candidates[i].Name)
		} else {
			finished = append(finished, run)
		}
	}
	c.Runs = finished
	rank(c.Runs)

	e := &c.Experiment
	if !slices.ContainsFunc(c.Runs, func(run Run) bool { return run.Name == e.Baseline }) {
		e.Baseline = ""
		if i := slices.IndexFunc(c.Runs, Run.Competes); i >= 0 {
			e.Baseline = c.Runs[i].Name
		}
	}
	e.Notes = slices.Concat(e.Notes, c.ChanceNotes())
}

// Schedules runs the candidates in parallel, and measures nothing.
func (e Experiment) Schedules(ctx context.Context, progress study.Progress) ([]*replay.Schedule, error) {
	schedules := make([]*replay.Schedule, len(e.Candidates))
	var tasks []task
	for i, c := range e.Candidates {
		tasks = append(tasks, task{run: func(ctx context.Context, progress func(int)) (err error) {
			schedules[i], err = c.Schedule(ctx, cmp.Or(c.Workload, e.Workload), progress)
			return err
		}})
	}

	tracker := progress.Start("replaying", int64(len(tasks))*int64(e.Workload.Len()))
	defer tracker.Finish()
	err := newPool(tracker).runAll(ctx, slices.Values(tasks))
	return schedules, err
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
		Random:      IsRandom(c.Name),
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
	run.TotalLoss = Loss.Of(run.Measures, r.Weights)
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
