package plots

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracekit/internal/study/discipline"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	logs "tracekit/trace"
)

func runsOf(t *testing.T, log string, o replay.Options, settings discipline.Settings, names ...string) []Run {
	t.Helper()
	jobs, err := logs.Open(t.Context(), "../testdata/"+log, logs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err := replay.NewWorkload(jobs, o)
	if err != nil {
		t.Fatal(err)
	}
	var runs []Run
	for _, name := range names {
		s, err := w.Recorded()
		if name != "recorded" {
			var p discipline.Policy
			p, err = settings.Policy(name, jobs)
			if err == nil {
				s, err = p.Run(t.Context(), w, nil)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, Run{Name: name, Schedule: s})
	}
	return runs
}

func replayFigure(t *testing.T, r Replay) Figure {
	t.Helper()
	f, err := r.Figure()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Under FCFS the ten jobs start at 0, 60, 3600, 6000 (three), 6600, 7200 and 11400 (two).
func TestTenJobsWorkedOutByHand(t *testing.T) {
	runs := runsOf(t, "ten-jobs.swf", replay.Options{}, discipline.Settings{}, "fcfs")
	for kind, want := range map[Kind][][2]float64{
		Waits: {{2400, 0.3}, {3300, 0.4}, {4200, 0.5}, {4800, 0.6}, {5370, 0.7}, {5690, 0.8}, {5700, 0.9}, {6480, 1}},
		Expansion: {{1, 0.2}, {1 + 5690./5400, 0.3}, {2.375, 0.4}, {2.79, 0.5}, {5, 0.6},
			{5.32, 0.7}, {1 + 4200./900, 0.8},
			{9, 0.9}, {10.5, 1}},
		Queue: {{0, 0}, {300, 2}, {310, 3}, {1200, 4}, {1230, 5}, {3600, 4}, {4800, 5}, {4920, 6}, {6000, 3}, {6600, 2},
			{11400, 0}, {12900, 0}},
		Utilization: {{0, 0.5}, {60, 0.75}, {1860, 0.5}, {3600, 1}, {6000, 0.75},
			{6600, 1}, {7500, 0.875}, {9600, 0.375},
			{11400, 1}, {12300, 0.75}, {12900, 0.75}},
	} {
		d := mustDraw(t, replayFigure(t, NewReplay(kind, runs...)), Options{})
		if diff := cmp.Diff(want, plotted(t, d)["fcfs"], nearly); diff != "" {
			t.Errorf("%s: %s", kind, diff)
		}
		checkLayout(t, d)
	}
}

func TestSlowdownIsBoundedAndTrimmed(t *testing.T) {
	r := NewReplay(Slowdown, runsOf(t, "sample.swf", replay.Options{}, discipline.Settings{}, "easy")...)
	r.Trim = replay.Trim{WarmUp: 0.2, CoolDown: 0.1}
	curve := replayFigure(t, r).Panels[0].Series[0]
	mean := 0.0
	below := 0.0
	for i, x := range curve.X {
		mean, below = mean+x*(curve.Y[i]-below), curve.Y[i]
	}
	testenv.Close(t, "the mean", mean, r.Runs[0].Schedule.Measure(r.Trim).BoundedSlowdown.Mean, 1e-9)
}

func TestDeniedJobsAreNamed(t *testing.T) {
	f := replayFigure(
		t,
		NewReplay(Waits, runsOf(t, "ten-jobs.swf", replay.Options{Procs: 4}, discipline.Settings{}, "easy")...),
	)
	if got := f.Panels[0].Series[0].Detail; got != "20.0% denied" {
		t.Errorf("the legend says %q", got)
	}
}

// The area under the queue is all waiting, as in Little's law, and that under the
// utilization is all work. Both must hold for means, and for interrupted jobs.
func TestAreasAreWaitingAndWork(t *testing.T) {
	runs := runsOf(t, "sample.swf", replay.Options{Load: 0.9}, discipline.Settings{Preempt: true}, "jd")
	m := runs[0].Schedule.Measure(replay.Trim{})
	if m.Preemptions == 0 {
		t.Fatal("no job is preempted")
	}
	for _, kind := range []Kind{Queue, Utilization} {
		f := replayFigure(t, NewReplay(kind, runs...))
		s := f.Panels[0].Series[0]
		area := 0.0
		edge := 0.0
		for i, middle := range s.X {
			area, edge = area+s.Y[i]*2*(middle-edge), 2*middle-edge
		}
		want := map[Kind]float64{Queue: m.Wait.Mean * float64(m.Jobs), Utilization: m.Utilization * *f.X.Max}[kind]
		testenv.Close(t, string(kind), area, want, 1e-9)
		if !f.X.Origin.IsZero() {
			t.Error("jobs at another load are shown on the log's calendar")
		}
	}
}

func TestGanttBoxesTileTheSchedule(t *testing.T) {
	runs := runsOf(t, "sample.swf", replay.Options{}, discipline.Settings{Preempt: true}, "jd", "recorded")
	r := NewReplay(Gantt, runs...)
	from, to := 3*job.Day, 5*job.Day
	r.X.Min = new(from.Seconds())
	r.X.Max = new(to.Seconds())
	f := replayFigure(t, r)
	checkLayout(t, mustDraw(t, f, Options{}))
	for n, p := range f.Panels {
		s, areas := runs[n].Schedule, map[string]float64{}
		var boxes [][4]float64
		for _, class := range p.Series {
			for i, id := range class.Labels {
				b := [4]float64{class.X[i], class.End[i], class.Low[i], class.Y[i]}
				if slices.ContainsFunc(
					boxes,
					func(o [4]float64) bool { return b[0] < o[1] && o[0] < b[1] && b[2] < o[3] && o[2] < b[3] },
				) {
					t.Fatalf("job %s overlaps another", id)
				}
				boxes = append(boxes, b)
				areas[id] += (b[1] - b[0]) * (b[3] - b[2])
			}
		}
		for i := range s.Results {
			var want float64
			for start, end := range s.Stretches(i) {
				want += float64(s.Job(i).Procs) * max(0, min(end, to)-max(start, from)).Seconds()
			}
			if id := s.Workload.Table().Names().Text(s.Job(i).Source.ID); math.Abs(areas[id]-want) > 1e-6 {
				t.Errorf("%s: job %s has an area of %g, want %g", p.Title, id, areas[id], want)
			}
		}
	}
	if top := *f.Panels[0].Y.Max; top != 192 {
		t.Errorf("the machine has %g processors", top)
	}
	r.X.Min, r.X.Max = new(1e9), nil
	if _, err := r.Figure(); !errors.Is(err, ErrNoData) {
		t.Errorf("a period after the end gives %v", err)
	}
}

func TestAScheduleWithoutJobs(t *testing.T) {
	empty := Run{Schedule: &replay.Schedule{Workload: new(replay.Workload)}}
	if _, err := NewReplay(Gantt, empty).Figure(); !errors.Is(err, ErrNoData) {
		t.Error(err)
	}
}

func TestOtherJobsCountInTheRecordedTimeline(t *testing.T) {
	run := runsOf(t, "sample.swf", replay.Options{}, discipline.Settings{}, "recorded")[0]
	w := run.Schedule.Workload
	earlier := job.New() // it starts with the first job of the schedule, and takes the whole machine
	earlier.Submit = 0
	earlier.Wait = w.Job(0).Submit
	earlier.Run = job.Hour
	earlier.Procs = int32(w.Procs())
	others := w.Table().Empty()
	if err := others.Add(&earlier); err != nil {
		t.Fatal(err)
	}

	firstLevel := func() float64 {
		plot := NewReplay(Utilization, run)
		plot.X.Max = new(60.0)
		f, err := plot.Figure()
		if err != nil {
			t.Fatal(err)
		}
		return f.Panels[0].Series[0].Y[0]
	}
	alone := firstLevel()
	run.Others = others
	testenv.Close(t, "the utilization at the start", firstLevel(), alone+1, 1e-12)
}
