package plots

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

// The ways to show schedules.
const (
	Waits       Kind = "waits"       // the CDF of the wait
	Expansion   Kind = "expansion"   // the CDF of the expansion factor
	Slowdown    Kind = "slowdown"    // the CDF of the bounded slowdown
	Utilization Kind = "utilization" // the share of processors in use, over time
	Queue       Kind = "queue"       // the number of jobs waiting, over time
	Gantt       Kind = "gantt"       // a box for each job, in a panel for each schedule
)

// Run is a schedule with the name of its policy.
type Run struct {
	Name     string
	Schedule *replay.Schedule
	// Others, if not nil, are jobs that shared the machine with those of a recorded schedule, such
	// as the ones submitted before its period. They count in Utilization and Queue, as recorded.
	Others *job.Table
	// Color and Pattern are those of the run's [Series].
	Color   color.Color
	Pattern int
}

// Replay describes a figure that compares schedules of the same jobs, on machines of any size.
// Start from [NewReplay].
type Replay struct {
	Kind Kind
	Runs []Run
	// X may be changed. Time runs in seconds from the workload's first submit, and
	// the range is the period shown.
	X Axis
	// LogY makes the other axis logarithmic. A Gantt chart's never is.
	LogY bool
	// Trim leaves jobs out of a CDF.
	Trim replay.Trim
	// Baseline names the run whose CDF stands in every panel, where more than [MaxCurves] runs
	// get a panel each.
	Baseline string
}

// NewReplay returns a description with the X axis that suits its kind.
func NewReplay(kind Kind, runs ...Run) Replay {
	r := Replay{Kind: kind, Runs: runs}
	switch kind {
	case Waits:
		r.X = Axis{Label: "Wait", Unit: "s", Ticks: Seconds, Log: true}
	case Expansion:
		r.X = Axis{Label: "Expansion factor", Log: true}
	case Slowdown:
		r.X = Axis{Label: "Bounded slowdown", Log: true}
	default:
		r.X = Axis{Label: "Time since the first submit", Unit: "s", Ticks: Seconds}
		if r.check() != nil {
			break
		}
		w := runs[0].Schedule.Workload
		last := w.Job(w.Len() - 1)
		// A changed load has moved the jobs off the calendar.
		if origin, ok := w.Table().Date(w.Job(0).Submit); ok && last.Submit == last.Source.Submit {
			r.X.Label = "Time"
			r.X.Origin = origin
		}
	}
	return r
}

func (r Replay) check() error {
	if len(r.Runs) == 0 {
		return ErrNoData
	}
	for _, run := range r.Runs {
		if s := run.Schedule; s == nil || s.Workload == nil || !sameJobs(s.Workload, r.Runs[0].Schedule.Workload) {
			return errors.New("the schedules must be of one workload")
		}
		if s := run.Schedule; len(s.Results) == 0 || len(s.Results) != s.Workload.Len() {
			return fmt.Errorf("%w, as the schedule of %q lacks jobs", ErrNoData, run.Name)
		}
	}
	if err := r.X.check(); err != nil {
		return fmt.Errorf("x axis: %w", err)
	}
	return nil
}

// sameJobs reports whether two workloads have the same rows of one log, with the same submit times.
// Their machines may differ.
func sameJobs(a, b *replay.Workload) bool {
	if a == b {
		return true
	}
	if a.Len() != b.Len() {
		return false
	}
	for i := range a.Len() {
		x, y := a.Job(i), b.Job(i)
		// A changed load rounds each submit to a millisecond.
		if x.Source != y.Source || max(x.Submit-y.Submit, y.Submit-x.Submit) > job.Millisecond {
			return false
		}
	}
	return true
}

// Figure returns the figure, which is then free to be changed.
func (r Replay) Figure() (Figure, error) {
	if err := r.check(); err != nil {
		return Figure{}, err
	}
	switch r.Kind {
	case Waits:
		return r.cdfs("waits", func(wait, _ job.Time) float64 { return wait.Seconds() })
	case Expansion:
		return r.cdfs("jobs", replay.ExpansionFactor)
	case Slowdown:
		return r.cdfs("jobs", replay.BoundedSlowdown)
	case Utilization, Queue, Gantt:
	default:
		return Figure{}, fmt.Errorf("unknown kind %q", r.Kind)
	}
	if r.X.Log {
		return Figure{}, errors.New("a time axis cannot be logarithmic")
	}
	from, to, err := r.period()
	if err != nil {
		return Figure{}, err
	}
	r.X.Min, r.X.Max = &from, &to
	if r.Kind == Gantt {
		return r.gantt(from, to)
	}
	f := r.timeline(from, to)
	r.finishCurves(&f, "")
	return f, nil
}

// finishCurves gives each curve of f's only panel the style of its run. If they are too many
// for one panel, each gets its own, beside the curve of the named run.
func (r Replay) finishCurves(f *Figure, reference string) {
	curves := f.Panels[0].Series
	for i := range curves {
		run := r.Runs[slices.IndexFunc(r.Runs, func(run Run) bool { return run.Name == curves[i].Name })]
		if run.Color != nil {
			curves[i].Color = run.Color
		}
		curves[i].Pattern = cmp.Or(run.Pattern, curves[i].Pattern)
	}
	if len(curves) <= MaxCurves {
		return
	}

	k := slices.IndexFunc(curves, func(s Series) bool { return s.Name == reference })
	var groups [][]Series
	for i, curve := range curves {
		switch {
		case k < 0:
			groups = append(groups, []Series{curve})
		case i != k:
			groups = append(groups, []Series{curve, curves[k]})
		}
	}
	f.spreadOut(groups)
	for _, p := range f.Panels {
		slices.Reverse(p.Series) // the reference lies beneath
	}
}

// cdfs cover the jobs that ran. A policy could look good by denying the rest, so the
// legend gives their share.
func (r Replay) cdfs(noun string, measure func(wait, run job.Time) float64) (Figure, error) {
	d := Distribution{Kind: CDF, X: r.X, LogY: r.LogY, Noun: noun}
	var denials, notes []string
	for _, run := range r.Runs {
		first, end := r.Trim.Range(len(run.Schedule.Results))
		s := Sample{Name: run.Name}
		denied := 0
		for i := first; i < end; i++ {
			if result := run.Schedule.Results[i]; result.Ran() {
				s.Values = append(s.Values, measure(result.Wait, run.Schedule.Job(i).Run))
			} else if result.Denial != 0 {
				denied++
			}
		}
		if len(s.Values) == 0 {
			notes = append(notes, "No job ran under "+run.Name)
			continue
		}
		d.Samples = append(d.Samples, s)
		denials = append(denials, "")
		if denied > 0 {
			denials[len(denials)-1] = units.Percent(float64(denied)/float64(denied+len(s.Values))) + " denied"
		}
	}
	if len(d.Samples) == 0 {
		return Figure{}, fmt.Errorf("%w, as no job ran", ErrNoData)
	}
	f, err := d.inOnePanel()
	if err != nil {
		return f, err
	}
	p := &f.Panels[0]
	f.X.Label = r.X.Label
	if len(d.Samples) > 1 && len(f.Notes) > 0 {
		f.Notes = []string{"A curve starts at the share of jobs that do not wait"}
	}
	f.Notes = append(f.Notes, notes...)
	p.Y.Label = "Cumulative share of jobs"
	p.Y.Ticks = Shares
	for i, denied := range denials {
		p.Series[i].Name = d.Samples[i].Name
		p.Series[i].Detail = denied
	}
	r.finishCurves(&f, r.Baseline)
	return f, nil
}

// clock returns the function from the log's time to that of the X axis.
func (r Replay) clock() func(job.Time) float64 {
	first := r.Runs[0].Schedule.Workload.Job(0).Submit
	return func(t job.Time) float64 { return (t - first).Seconds() }
}

// period returns the range of X. An open end is that of the schedules, except that a
// Gantt chart of a long log starts with its middle job, and lasts long enough for
// some 200 jobs to arrive and for a mean one to run three times.
func (r Replay) period() (from, to float64, err error) {
	const ganttJobs = 200
	w := r.Runs[0].Schedule.Workload
	at := r.clock()
	var end float64
	for _, run := range r.Runs {
		for _, result := range run.Schedule.Results {
			end = max(end, at(result.End))
		}
	}
	length := math.Inf(1)
	if r.Kind == Gantt && w.Len() > 2*ganttJobs {
		var runs float64
		for i := range w.Len() {
			runs += w.Job(i).Run.Seconds()
		}
		length = roundStep(max(ganttJobs*at(w.Job(w.Len()-1).Submit), 3*runs) / float64(w.Len()))
	}
	switch {
	case r.X.Min != nil && r.X.Max != nil:
		from, to = *r.X.Min, *r.X.Max
	case r.X.Min != nil:
		from = *r.X.Min
		to = min(end, *r.X.Min+length)
	case r.X.Max != nil:
		from = max(0, *r.X.Max-length)
		to = *r.X.Max
	case math.IsInf(length, 1):
		to = end
	default:
		from = max(at(w.Job(w.Len()/2).Submit), at(r.Runs[0].Schedule.Results[w.Len()/2].Start))
		to = min(end, from+length)
	}
	if from >= min(to, end) || to <= 0 {
		return 0, 0, fmt.Errorf("%w in that period; the jobs run for %s from %s",
			ErrNoData, units.Duration(end), r.start())
	}
	return from, to, nil
}

func (r Replay) start() string {
	if r.X.Origin.IsZero() {
		return "the first submit"
	}
	return r.X.Origin.Format("2006-01-02 15:04")
}

// roundStep returns a round length of time of at least so many seconds. Above a day
// it is whole days or weeks, so that a mean over it evens out the cycle of either.
func roundStep(seconds float64) float64 {
	for _, step := range append(slices.Clip(clockSteps), day, 2*day) {
		if step >= seconds {
			return step
		}
	}
	return math.Ceil(seconds/(7*day)) * 7 * day
}
