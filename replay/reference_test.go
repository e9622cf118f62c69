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
				"jobs":                  float64(m.Jobs),
				"sum_start":             float64(sum / job.Second),
				"mean_wait":             m.Wait.Mean,
				"median_wait":           m.Wait.Median,
				"max_wait":              m.Wait.Max,
				"mean_bounded_slowdown": m.BoundedSlowdown.Mean,
			} {
				if !(math.Abs(got-row.Float(column)) < 6e-5) {
					t.Errorf("%s is %.4f, want %s", column, got, row[column])
				}
			}
		})
	}
}

// slowdownOnKTH returns the mean bounded slowdown of a policy on KTH-SP2.
func slowdownOnKTH(t *testing.T, policy string, exactEstimates bool) float64 {
	w := realWorkload(t, "KTH-SP2", replay.Options{ExactEstimates: exactEstimates})
	return mustRun(t, w, mustParse(t, policy)).Measure(replay.Trim{}).BoundedSlowdown.Mean
}

// The figures are those of Gaussier, Glesser, Reis and Trystram (SC 2015). Their simulator
// decides after each event, and ours after all events of an instant, so schedules differ
// where events coincide. The tolerance allows for that, and is far below the 3% that lie
// between the two closest figures.
func TestPublishedSlowdowns(t *testing.T) {
	const tolerance = 0.002 // relative

	testenv.Close(t, "easy", slowdownOnKTH(t, "easy", false), 92.58, tolerance)
	testenv.Close(t, "easy, exact estimates", slowdownOnKTH(t, "easy", true), 71.72, tolerance)
	testenv.Close(t, "easy-sjbf", slowdownOnKTH(t, "easy-sjbf", false), 69.41, tolerance)
	testenv.Close(t, "easy-sjbf, exact estimates", slowdownOnKTH(t, "easy-sjbf", true), 49.85, tolerance)
}

// These are the figures by our own rules, to their last digit.
func TestSlowdownsByOurOwnRules(t *testing.T) {
	for _, c := range []struct {
		policy string
		exact  bool
		want   float64
	}{
		{policy: "easy", want: 92.69},
		{policy: "easy", exact: true, want: 71.72},
		{policy: "easy-sjbf", want: 69.39},
		{policy: "easy-sjbf", exact: true, want: 49.85},
		{policy: "conservative", want: 88.97},
	} {
		testenv.Close(t, c.policy, slowdownOnKTH(t, c.policy, c.exact), c.want, 0.005/c.want)
	}
}
