package site_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

func TestLastTwo(t *testing.T) {
	w := workloadOf(t, 8, []spec{
		{at: 0, run: 31, limit: 100},
		{at: 1, run: 10, limit: 100},
		{at: 20, run: 50, limit: 100},             // only one has ended
		{at: 31, run: 90, limit: 100},             // an end comes before an arrival: (31 + 10) / 2
		{at: 32, run: 5, limit: 100, user: "ben"}, // who has no jobs yet
		{at: 70, run: 10, limit: 100},             // by their ends: (31 + 50) / 2
		{at: 71, run: 10, limit: 15},
	})
	r := onPool(t, w, site.Options{Predictor: site.LastTwo()})
	want := []job.Time{100_000, 100_000, 100_000, 20_000, 100_000, 40_000, 15_000}
	if !slices.Equal(r.Estimates, want) {
		t.Errorf("got %v, want %v", r.Estimates, want)
	}
	if got := r.Results[3].End; got != seconds(121) {
		t.Errorf("a job that outlasts its estimate ends at %v, want 121 s", got.Seconds())
	}
}

// Job 3 is expected to end at 110 s. When job 5 asks to backfill until 330 s, that has become
// 170 s by a step, or 1,100 s by the request.
func TestCorrections(t *testing.T) {
	w := workloadOf(t, 2, []spec{
		{run: 10}, {run: 10},
		{at: 100, run: 500, limit: 1000},
		{at: 101, run: 10, procs: 2, user: "ben"},
		{at: 130, run: 200, user: "cho"},
	})
	for correction, want := range map[site.Correction]string{
		site.ToRequest: "0 0 100 600 130",
		site.InSteps:   "0 0 100 600 610",
	} {
		if got := startsOf(onPool(t, w, site.Options{Predictor: site.LastTwo(), Correction: correction})); got != want {
			t.Errorf("correction %d: got %s, want %s", correction, got, want)
		}
	}
}

// A job's run time may bear on nothing that happens before it ends.
func TestPredictorsUseOnlyThePast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		predictor := rapid.SampledFrom([]func() site.Predictor{site.LastTwo, site.Learned}).Draw(t, "predictor")
		options := site.Options{
			Policy:     &replay.Policy{Backfill: rapid.SampledFrom(backfillRules).Draw(t, "rule")},
			Correction: rapid.SampledFrom([]site.Correction{site.ToRequest, site.InSteps}).Draw(t, "correction"),
		}
		run := func(jobs []spec) *site.Replay {
			options.Predictor = predictor()
			return onPool(t, workloadOf(t, 9, jobs), options)
		}
		jobs := drawJobs(t)
		before := run(jobs)
		longer := rapid.IntRange(1, len(jobs)-1).Draw(t, "longer")
		jobs[longer].run += 50
		after := run(jobs)

		end := before.Results[longer].End
		for i, result := range before.Results {
			if before.Job(i).Submit < end && after.Estimates[i] != before.Estimates[i] {
				t.Fatalf("job %d gets another estimate", i)
			}
			if !result.Ran() || result.Start < end && after.Results[i].Start != result.Start {
				t.Fatalf("job %d gets another start, or none", i)
			}
		}
	})
}
