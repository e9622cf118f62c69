package replay_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/replay"
)

// jobsOf makes jobs of {submit, procs, run, requested, max wait}.
func jobsOf(rows ...[5]int) (jobs []*literalJob) {
	for _, r := range rows {
		jobs = append(jobs, &literalJob{submit: r[0], procs: r[1], run: r[2], requested: r[3], maxWait: r[4]})
	}
	return jobs
}

func stretches(s *replay.Schedule) string {
	var jobs []string
	for i, r := range s.Results {
		text := r.Denial.String()
		for start, end := range s.Stretches(i) {
			text += fmt.Sprintf("[%g %g]", start.Seconds(), end.Seconds())
		}
		jobs = append(jobs, text)
	}
	return strings.Join(jobs, " ")
}

func TestInterruptionByHand(t *testing.T) {
	for name, c := range map[string]struct {
		cost int
		jobs []*literalJob
		want string
	}{
		"a restart that is cut short is paid once more": {
			cost: 3,
			jobs: jobsOf([5]int{0, 1, 10, 10, none}, [5]int{4, 1, 2, 2, none}, [5]int{7, 1, 2, 2, none}),
			want: "[0 4][6 7][9 18] [4 6] [7 9]",
		},
		"a promise ends an interruption": {
			jobs: jobsOf([5]int{0, 1, 10, 10, 5}, [5]int{2, 1, 20, 20, none}),
			want: "[0 2][7 15] [2 7][15 30]",
		},
		"a job with no wait to spare is not interrupted": {
			jobs: jobsOf([5]int{0, 1, 10, 10, 0}, [5]int{2, 1, 3, 3, none}),
			want: "[0 10] [10 13]",
		},
		"an arrival is denied rather than break a promise": {
			jobs: jobsOf([5]int{0, 1, 10, 10, 1}, [5]int{2, 1, 3, 3, 2}, [5]int{4, 1, 1, 1, 0}),
			want: "[0 4][5 11] too-late [4 5]",
		},
	} {
		p := preempting(t, "mlifo")
		p.RestartCost = seconds(c.cost)
		if got := stretches(mustRun(t, workloadOf(t, 1, c.jobs), p)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMeasures(t *testing.T) {
	// They run in [0,20], [20,25], [25,65] and [100,110]. The third is killed, and the last denied.
	w := workloadOf(t, 4, jobsOf([5]int{0, 4, 20, 20, none}, [5]int{0, 2, 5, 9, none}, [5]int{10, 3, 99, 40, none},
		[5]int{100, 1, 10, 10, none}, [5]int{100, 5, 1, 1, none}))
	s := mustRun(t, w, replay.Policy{})
	m := s.Measure(replay.Trim{})
	trimmed := s.Measure(replay.Trim{WarmUp: 0.4, CoolDown: 0.4})
	wait, idle, denied := m.Loss(replay.Weights{Wait: 1, Idle: 2, Denied: 10})
	for what, pair := range map[string][2]float64{
		"counts":              {float64(100*m.Jobs + 10*m.Killed + m.Denied), 411},
		"mean wait":           {m.Wait.Mean, 35.0 / 4},
		"median wait":         {m.Wait.Median, 7.5},
		"largest EF":          {m.ExpansionFactor.Max, 5},
		"largest slowdown":    {m.BoundedSlowdown.Max, 2.5},
		"utilization":         {m.Utilization, 220.0 / 440},
		"loss":                {wait + idle + denied, 35.0/75 + 1 + 2},
		"offered load":        {w.Load(), 220.0 / 400},
		"trimmed wait":        {trimmed.Wait.Mean, 15},
		"trimmed utilization": {trimmed.Utilization, (40 + 10 + 120) / 360.0},
	} {
		testenv.Close(t, what, pair[0], pair[1], 1e-12)
	}
}

func TestLoadStretchesTheGaps(t *testing.T) {
	jobs := jobsOf([5]int{50, 2, 30, 30, none}, [5]int{60, 1, 20, 20, none}, [5]int{150, 1, 20, 20, none})
	table := workloadOf(t, 2, jobs).Table() // its load is 0.5

	w, err := replay.NewWorkload(table, replay.Options{Procs: 2, Load: 0.25})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{50, 70, 250} {
		if got := w.Job(i).Submit; got != seconds(want) {
			t.Errorf("job %d is submitted at %g s, want %d s", i, got.Seconds(), want)
		}
	}

	_, err = replay.NewWorkload(table, replay.Options{Procs: 2, Load: 1e-12})
	if err == nil || !strings.Contains(err.Error(), "overflow") {
		t.Errorf("a tiny load gives %v", err)
	}
}

func TestTheCheckerFindsEachFault(t *testing.T) {
	w := workloadOf(t, 2, jobsOf([5]int{0, 2, 10, 10, none}, [5]int{5, 1, 10, 10, 8}))
	result := func(start, end int) replay.Result {
		return replay.Result{Start: seconds(start), End: seconds(end), Wait: seconds(start) - seconds(5)}
	}
	for want, r := range map[string]replay.Result{
		"3 of 2 processors": result(9, 19),
		"may not before":    result(2, 12),
		"was promised":      result(14, 24),
		"runs for 9":        result(10, 19),
		"do not agree":      {Start: seconds(10), End: seconds(20)},
		"without cause":     {Outcome: replay.Denied, Denial: replay.TooWide},
	} {
		s := mustRun(t, w, mustParse(t, "mfifo"))
		s.Results[1] = r
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRunErrors(t *testing.T) {
	w := workloadOf(t, 1, jobsOf([5]int{0, 1, 1, 1, none}))
	for want, p := range map[string]replay.Policy{
		"can keep a maximum wait": {Backfill: replay.Easy, MaxWait: replay.Fixed(0)},
		"a limit must lie":        {MinDelay: replay.TimesRequested(-1)},
		"has no Match":            {Streams: []replay.Stream{{}}},
		"NaN":                     {Order: replay.OrderFunc(func(replay.Request) float64 { return math.NaN() })},
		"above 0":                 {Order: replay.FairShare{Groups: []replay.ShareGroup{{Name: "a"}}}},
	} {
		if _, err := w.Run(t.Context(), p, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Run(ctx, replay.Policy{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}

	var ages []*literalJob
	for range 20000 {
		ages = append(ages, &literalJob{procs: 1, run: 1e11, requested: 1e11, maxWait: none})
	}
	_, err := workloadOf(t, 1, ages).Run(t.Context(), replay.Policy{}, nil)
	if err == nil || !strings.Contains(err.Error(), "overflow") {
		t.Errorf("jobs of 3,000 years give %v", err)
	}
}

func TestWeightedRandomOrder(t *testing.T) {
	// Behind a first job, one of 3 processors and one of 1 compete for a machine of 3.
	w := workloadOf(t, 3, jobsOf([5]int{0, 3, 5, 5, none}, [5]int{1, 3, 5, 5, none}, [5]int{1, 1, 5, 5, none}))
	p := mustParse(t, "mrs-procs")
	wideFirst := 0.0
	for p.Seed = range uint64(2000) {
		if s := mustRun(t, w, p); s.Results[1].Start < s.Results[2].Start {
			wideFirst++
		}
	}
	testenv.Close(t, "the wide job's chance", wideFirst/2000, 0.75, 0.04)
}
