package agreement_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"tracekit/internal/study/agreement"
	"tracekit/job"
	"tracekit/replay"
)

// pair is a job with its two waits. A replayed wait that is unknown stands for a denial.
type pair struct{ submit, recorded, replayed job.Time }

func schedule(t rapid.TB, header job.Header, pairs []pair) *replay.Schedule {
	table := &job.Table{Header: header}
	s := new(replay.Schedule)
	for _, p := range pairs {
		j := job.New()
		j.Submit = p.submit
		j.Wait = p.recorded
		j.Run = job.Minute
		j.Procs = 1
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
		result := replay.Result{Wait: p.replayed}
		if p.replayed == job.Unknown {
			result.Outcome = replay.Denied
		}
		s.Results = append(s.Results, result)
	}

	w, err := replay.NewWorkload(table, replay.Options{Procs: 1})
	if err != nil {
		t.Fatal(err)
	}
	s.Workload = w
	return s
}

func TestAgreementByHand(t *testing.T) {
	const hour = job.Hour
	newYear2024 := job.Header{{Key: "UnixStartTime", Value: "1704067200"}}
	s := schedule(t, newYear2024, []pair{
		{submit: 0, recorded: hour, replayed: hour},                      // not over an hour
		{submit: 31*job.Day - 1, recorded: 4 * hour, replayed: 2 * hour}, // just matched
		{submit: 31 * job.Day, recorded: 2 * hour, replayed: 5 * hour},
		{submit: 32 * job.Day, recorded: job.Unknown, replayed: 9 * hour},
		{submit: 33 * job.Day, recorded: hour, replayed: job.Unknown},
	})
	a := agreement.Of(s, replay.Trim{}, (2 * hour).Seconds())

	if a.Jobs != 3 || math.Abs(a.MeanRatio()-8.0/7) > 1e-12 || a.RankCorrelation != 0.5 {
		t.Errorf("got %+v", a)
	}
	if a.LongWaitsMatched != 0.5 || a.CopiedShare != 0.25 {
		t.Errorf("got %+v", a)
	}
	want := []agreement.Month{
		{Name: "2024-01", Waits: agreement.Waits{Jobs: 2, Replayed: 5400, Recorded: 9000}},
		{Name: "2024-02", Waits: agreement.Waits{Jobs: 1, Replayed: 18000, Recorded: 7200}},
	}
	if !slices.Equal(a.Months, want) {
		t.Errorf("got the months %+v", a.Months)
	}
	if trimmed := agreement.Of(s, replay.Trim{WarmUp: 0.6}, 0); trimmed != nil {
		t.Errorf("no job is left with both waits, but got %+v", trimmed)
	}
}

// slowRanks gives equal values the mean of their ranks.
func slowRanks(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for i, v := range values {
		for _, other := range values {
			if other < v {
				ranks[i]++
			} else if other == v {
				ranks[i] += 0.5
			}
		}
	}
	return ranks
}

func TestRankCorrelationIsPearsonsOfTheRanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wait := rapid.OneOf(rapid.Int64Range(0, 3), rapid.Int64Range(0, 1<<40))
		var pairs []pair
		var xs, ys []float64
		for range rapid.IntRange(2, 60).Draw(t, "jobs") {
			x, y := wait.Draw(t, "recorded"), wait.Draw(t, "replayed")
			pairs = append(pairs, pair{recorded: job.Time(x), replayed: job.Time(y)})
			xs = append(xs, float64(x))
			ys = append(ys, float64(y))
		}

		got := agreement.Of(schedule(t, nil, pairs), replay.Trim{}, 0).RankCorrelation
		want := stat.Correlation(slowRanks(xs), slowRanks(ys), nil)
		if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// Ranks that are turned round by half their number have a correlation of −½.
func TestALargeLogIsSampled(t *testing.T) {
	const jobs = agreement.MaxRanked + 100_000
	pairs := make([]pair, jobs)
	for i := range pairs {
		pairs[i] = pair{recorded: job.Time(i), replayed: job.Time((i + jobs/2) % jobs)}
	}
	a := agreement.Of(schedule(t, nil, pairs), replay.Trim{}, 0)
	if a.Jobs != jobs || a.RankedJobs != 100_000 || math.Abs(a.RankCorrelation+0.5) > 1e-6 {
		t.Errorf("got %+v", a)
	}
}
