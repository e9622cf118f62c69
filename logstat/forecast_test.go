package logstat_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/logstat"
)

// madeUpWaits returns the forecast for 40,000 jobs, five minutes apart, of 1 or 16 processors in turn.
func madeUpWaits(t *testing.T, seconds func(i int, procs int32) float64) *logstat.WaitForecast {
	t.Helper()
	table := new(job.Table)
	for i := range 40_000 {
		j := job.New()
		j.Submit = job.Time(i) * 5 * job.Minute
		j.Procs = int32(1 + i%2*15)
		j.RequestedTime = job.Hour
		j.Wait, _ = job.FromSeconds(seconds(i, j.Procs))
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	return expectWaits(t, table)
}

func expectWaits(t *testing.T, table *job.Table) *logstat.WaitForecast {
	t.Helper()
	f, err := logstat.ExpectWaits(t.Context(), table)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestExponentialWaitsGetTheirQuantiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f := madeUpWaits(t, func(_ int, procs int32) float64 { return 100 * float64(procs) * random.ExpFloat64() })
	for _, procs := range []int{1, 16} {
		got := f.For(procs, job.Hour)[0]
		testenv.Close(t, "the median", got.Median, 100*float64(procs)*math.Ln2, 0.03)
		testenv.Close(t, "the 90% quantile", got.P90, 100*float64(procs)*math.Ln10, 0.03)
	}
	testenv.Close(t, "the share within the median", f.Check.WithinMedian, 0.5, 0.03)
	testenv.Close(t, "the share within the 90% quantile", f.Check.WithinP90, 0.9, 0.01)

	if wider := f.For(16, job.Day); len(wider) != 1 || wider[0].Length != "any" || wider[0].Size != "9–16" {
		t.Errorf("a longer job gets %+v", wider)
	}
	if none := f.For(4, job.Hour); len(none) > 0 {
		t.Errorf("a size that never ran gets %+v", none)
	}
}

// Each wait is longer than all before it, so only a check that looked ahead could cover any.
func TestTheCheckKnowsOnlyThePast(t *testing.T) {
	f := madeUpWaits(t, func(i int, _ int32) float64 { return float64(i) })
	if f.Check.Jobs != 20_000 || f.Check.WithinP90 != 0 {
		t.Errorf("the check is %+v", f.Check)
	}
}

// None of these logs had a part in choosing the method.
func TestTheForecastCoversLaterJobsOfRealLogs(t *testing.T) {
	for name, table := range map[string]*job.Table{
		"SDSC-BLUE":  testenv.Log(t, "SDSC-BLUE"),
		"RICC":       testenv.Log(t, "RICC"),
		"theta-2023": modernLog(t, "theta-2023"),
	} {
		check := expectWaits(t, table).Check
		if !(check.WithinP90 >= 0.85 && check.WithinP90 <= 0.95 && check.Loss < check.PlainLoss) {
			t.Errorf("%s: %+v", name, check)
		}
	}
}
