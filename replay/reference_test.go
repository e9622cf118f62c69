package replay_test

import (
	"math"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
)

func realWorkload(t *testing.T, log string, o replay.Options) *replay.Workload {
	t.Helper()
	w, err := replay.NewWorkload(testenv.Log(t, log), o)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestReferenceReplays(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "replays.tsv") {
		t.Run(row["log"]+"/"+row["policy"], func(t *testing.T) {
			t.Parallel()
			s := mustRun(t, realWorkload(t, row["log"], replay.Options{}), mustParse(t, row["policy"]))
			var sum job.Time
			for _, r := range s.Results {
				if r.Ran() {
					sum += r.Start
				}
			}
			m := s.Measure(replay.Trim{})
			for column, got := range map[string]float64{
				"jobs": float64(m.Jobs), "sum_start": float64(sum / job.Second), "mean_wait": m.Wait.Mean, "median_wait": m.Wait.Median,
				"max_wait": m.Wait.Max, "mean_bounded_slowdown": m.BoundedSlowdown.Mean,
			} {
				if !(math.Abs(got-row.Float(column)) < 6e-5) {
					t.Errorf("%s is %.4f, want %s", column, got, row[column])
				}
			}
		})
	}
}

// Gaussier, Glesser, Reis and Trystram (SC 2015) publish 92.58, 71.72, 69.41 and
// 49.85. Their simulator decides after each event, not each instant.
func TestPublishedSlowdowns(t *testing.T) {
	for _, c := range []struct {
		policy string
		exact  bool
		want   float64
	}{{"easy", false, 92.69}, {"easy", true, 71.72}, {"easy-sjbf", false, 69.39}, {"easy-sjbf", true, 49.85}, {"conservative", false, 88.97}} {
		s := mustRun(t, realWorkload(t, "KTH-SP2", replay.Options{ExactEstimates: c.exact}), mustParse(t, c.policy))
		testenv.Close(t, c.policy, s.Measure(replay.Trim{}).BoundedSlowdown.Mean, c.want, 0.005/c.want)
	}
}
