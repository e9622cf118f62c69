package compare_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tracekit/internal/study/compare"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/trace"
)

func experiment(t *testing.T, log *job.Table, load float64, policies ...string) compare.Experiment {
	t.Helper()
	setup := compare.Setup{Request: compare.Request{Names: policies}, Load: load}
	setup.Settings.Seed = 1
	e, err := compare.NewExperiment(log, setup)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func sampleLog(t *testing.T) *job.Table {
	t.Helper()
	log, err := trace.Open(t.Context(), "../../../testdata/sample.swf", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestResampledWaitsAreNearTheLogsOwn(t *testing.T) {
	for _, name := range []string{"KTH-SP2", "SDSC-BLUE", "HPC2N", "CEA-Curie"} {
		t.Run(name, func(t *testing.T) {
			e := experiment(t, testenv.Log(t, name), 0, "easy")
			r, err := e.Compare(t.Context(), compare.Options{Resamples: 16})
			if err != nil {
				t.Fatal(err)
			}
			own := r.Runs[0].Wait.Mean
			if drawn := r.Resampled(r.Runs[0], compare.MeanWait).Mean; !(drawn > 0.85*own && drawn < 1.15*own) {
				t.Errorf("the draws wait %.0f s, and the log %.0f s", drawn, own)
			}
		})
	}
}

func TestDrawsAreStretchedLikeTheLog(t *testing.T) {
	log := sampleLog(t)
	own := experiment(t, log, 0, "easy").Workload
	halved := experiment(t, log, own.Load()/2, "easy").Workload
	draw := log.Filter(func(j *job.Job) bool { return j.Line%3 > 0 })

	plain, err := compare.WorkloadLike(own, draw, false)
	if err != nil {
		t.Fatal(err)
	}
	stretched, err := compare.WorkloadLike(halved, draw, false)
	if err != nil {
		t.Fatal(err)
	}
	if ratio := stretched.Load() / plain.Load(); ratio < 0.4999 || ratio > 0.5001 || plain.Load() > 0.8*own.Load() {
		t.Errorf("the loads are %g and %g, and the log's is %g", plain.Load(), stretched.Load(), own.Load())
	}
}

// runOf has the first wait on the log, and the others in its draws.
func runOf(name string, waits ...float64) compare.Run {
	run := compare.Run{Name: name, Random: compare.IsRandom(name)}
	run.Jobs = 1
	run.Wait.Mean = waits[0]
	for _, wait := range waits[1:] {
		run.Draws = append(run.Draws, replay.Measures{Wait: replay.Spread{Mean: wait}})
	}
	return run
}

func TestLeaders(t *testing.T) {
	for name, c := range map[string]struct {
		runs []compare.Run
		want []string
	}{
		"one replay":       {runs: []compare.Run{runOf("easy", 2), runOf("jd", 1)}, want: []string{"jd"}},
		"a tie":            {runs: []compare.Run{runOf("wtr", 1), runOf("itr", 1)}, want: []string{"wtr", "itr"}},
		"one lucky seed":   {runs: []compare.Run{runOf("easy", 2), runOf("mrs+easy", 1)}},
		"not the recorded": {runs: []compare.Run{runOf("easy", 2), runOf("recorded", 1)}, want: []string{"easy"}},
		"wide intervals, but a paired difference": {
			runs: []compare.Run{runOf("easy", 5, 2, 4, 6, 8, 10, 12), runOf("mrs", 4, 1, 3, 5, 7, 9, 11)},
			want: []string{"mrs"},
		},
		"one draw against": {
			runs: []compare.Run{runOf("easy", 5, 2, 4, 6, 8, 10, 12), runOf("jd", 4, 1, 3, 5, 7, 9, 13)},
			want: []string{"jd", "easy"},
		},
		"too few draws": {
			runs: []compare.Run{runOf("easy", 5, 2, 4, 6, 8, 10), runOf("jd", 4, 1, 3, 5, 7, 9)},
			want: []string{"jd", "easy"},
		},
	} {
		r := compare.Result{Runs: c.runs, Resampling: compare.Resampling{Draws: len(c.runs[0].Draws)}}
		var got []string
		for _, run := range r.Leaders(compare.MeanWait) {
			got = append(got, run.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnInterruptKeepsWhatIsFinished(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	e := experiment(t, sampleLog(t), 0, "jd", "easy")
	quick := e.Candidates[0].Schedule
	finished := make(chan struct{})
	e.Candidates[0].Schedule = func(ctx context.Context, w *replay.Workload, p func(int)) (*replay.Schedule, error) {
		defer close(finished)
		return quick(ctx, w, p)
	}
	e.Candidates[1].Schedule = func(ctx context.Context, _ *replay.Workload, _ func(int)) (*replay.Schedule, error) {
		<-finished
		interrupt()
		return nil, ctx.Err()
	}

	r, err := e.Compare(ctx, compare.Options{})
	if !errors.Is(err, context.Canceled) || len(r.Runs) != 1 || !slices.Equal(r.Unfinished, []string{"easy"}) {
		t.Fatalf("got %d runs, without %q, and %v", len(r.Runs), r.Unfinished, err)
	}
	if baseline := r.Baseline(); baseline.Name != "jd" || baseline.Jobs != 2988 || baseline.Rank != 1 {
		t.Errorf("the baseline is %+v", baseline)
	}
}

func TestASlowPolicyDoesNotHoldUpTheDrawsOfTheOthers(t *testing.T) {
	e := experiment(t, sampleLog(t), 0, "jd", "easy")
	e.Candidates[0].Schedule = func(ctx context.Context, _ *replay.Workload, _ func(int)) (*replay.Schedule, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var notices atomic.Int32
		r, _ := e.Compare(ctx, compare.Options{Resamples: 20, OnSlow: func(compare.SlowRun) { notices.Add(1) }})
		if len(r.Runs) != 1 || len(r.Runs[0].Draws) != 20 || notices.Load() != 1 {
			t.Errorf("got %d runs, %d draws and %d notices", len(r.Runs), r.Resampling.Draws, notices.Load())
		}
	})
}

func TestPoliciesThatShareAScheduleEqualTheirOwnReplays(t *testing.T) {
	log := sampleLog(t)
	together, err := experiment(t, log, 0.9, "wtr", "mfifo", "itr").Compare(t.Context(), compare.Options{})
	if err != nil || len(together.Runs) != 3 {
		t.Fatal(together.Runs, err)
	}
	for _, run := range together.Runs {
		alone, err := experiment(t, log, 0.9, run.Name).Compare(t.Context(), compare.Options{})
		if err != nil || alone.Runs[0].Wait != run.Wait {
			t.Errorf("%s has %+v, but alone %+v (%v)", run.Name, run.Wait, alone.Runs[0].Wait, err)
		}
	}
}
