package compare

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"tracekit/internal/study"
)

// runOnOneCore runs tasks that each take a minute, and returns when each began and proved slow.
// The clock is synctest's.
func runOnOneCore(t *testing.T, jobs, jobsPerSecond, count int) (began []time.Duration, slow int32) {
	t.Helper()
	p := newPool(study.Progress(nil).Start("", 0))
	p.places = semaphore.NewWeighted(1)
	start := time.Now()
	began = make([]time.Duration, count)
	var notices atomic.Int32
	var tasks []task
	for i := range count {
		run := func(_ context.Context, progress func(int)) error {
			began[i] = time.Since(start)
			for range 60 {
				time.Sleep(time.Second)
				progress(jobsPerSecond)
			}
			return nil
		}
		tasks = append(tasks, task{jobs: jobs, run: run, onSlow: func(float64) { notices.Add(1) }})
	}
	if err := p.runAll(t.Context(), slices.Values(tasks)); err != nil {
		t.Fatal(err)
	}
	return began, notices.Load()
}

func TestASlowTaskIsNamedAndMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The spare room holds one of these, so the third must wait for the second to end.
		began, slow := runOnOneCore(t, spareJobs, 10, 3)
		if want := []time.Duration{0, slowPeriod, slowPeriod + time.Minute}; !slices.Equal(began, want) || slow != 3 {
			t.Errorf("they began at %v, and %d were slow", began, slow)
		}
	})
}

func TestALongTaskIsNotSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if began, slow := runOnOneCore(t, 1000, slowJobs, 2); began[1] != time.Minute || slow != 0 {
			t.Errorf("they began at %v, and %d were slow", began, slow)
		}
	})
}
