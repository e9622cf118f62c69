package infer_test

import (
	"testing"

	"tracekit/internal/study/agreement"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A procs of 0 stands for the log's own machine.
func workloadOf(t *testing.T, log *job.Table, procs int) *replay.Workload {
	t.Helper()
	w, err := replay.NewWorkload(log, replay.Options{Procs: procs})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func mustInfer(t *testing.T, w *replay.Workload, o infer.Options) *infer.Result {
	t.Helper()
	r, err := infer.Site(t.Context(), w, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// run replays a log at a site that has been given so many processors. With nil it has no holds.
func run(t *testing.T, log *job.Table, s site.Site, procs int, holds []site.Hold) *site.Replay {
	t.Helper()
	s.Procs = procs
	if holds == nil {
		s.Holds = site.NoHolds
	}
	r, err := site.Run(t.Context(), workloadOf(t, log, procs), &s, site.Options{Holds: holds})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func agreementOf(r *site.Replay) *agreement.Agreement {
	return agreement.Of(r.Schedule, replay.Trim{}, r.Copied)
}

func meanWait(r *site.Replay) float64 { return r.Measure(replay.Trim{}).Wait.Mean }

// points returns the change from one mean wait to another, in percent.
func points(from, to float64) float64 { return 100 * (to/from - 1) }
