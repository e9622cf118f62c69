package site_test

import (
	"math"
	"os"
	"testing"

	"tracekit/internal/slurm/export"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

// Slurm records each job's priority at its submit. Given the recorded schedule, only the phase of
// the priority's period is unknown, and the best of its 300 seconds is taken.
func TestRecordedPrioritiesAreMatched(t *testing.T) {
	for _, run := range []string{"fairshare", "fairshare-repeat", "builtin", "weights", "shallow", "bigger"} {
		t.Run(run, func(t *testing.T) {
			s, _, err := export.ReadSite(os.DirFS(testenv.Data(t, "slurm", "runs", run)))
			if err != nil {
				t.Fatal(err)
			}
			s.Multifactor.WarmUp = 0 // the cluster was new
			log, err := trace.Open(t.Context(), testenv.Data(t, "slurm", "runs", run, "sacct.txt"), trace.Options{})
			if err != nil {
				t.Fatal(err)
			}
			w, err := replay.NewWorkload(log, replay.Options{Procs: s.TotalProcs()})
			if err != nil {
				t.Fatal(err)
			}

			best, worst := 0.0, 1.0
			for second := range 300 {
				share := matchedPriorities(t, w, s, (float64(second)+0.5)/300)
				best, worst = max(best, share), min(worst, share)
			}
			t.Logf("%.1f%% are within 1%% at the best phase, and %.1f%% at the worst", 100*best, 100*worst)
			if best < 0.95 {
				t.Error("that is under 95%")
			}
		})
	}
}

func matchedPriorities(t *testing.T, w *replay.Workload, s *site.Site, phase float64) float64 {
	priorities, err := site.PrioritiesAt(w, s, phase, func(j *job.Job) job.Time { return j.Submit })
	if err != nil {
		t.Fatal(err)
	}
	matched := 0
	for i, j := range w.Table().All() {
		if recorded := w.Table().Details(j).Priority; math.Abs(priorities[i]-recorded) <= 0.01*recorded {
			matched++
		}
	}
	return float64(matched) / float64(w.Len())
}
