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
	// The first job has no limits. The second may start from 7 s to 13 s.
	jobs := jobsOf([5]int{0, 2, 10, 10, none}, [5]int{5, 1, 10, 10, 8})
	jobs[1].minDelay = 2
	w := workloadOf(t, 2, jobs)

	ran := func(start, end int) replay.Result {
		return replay.Result{Start: seconds(start), End: seconds(end), Wait: seconds(start) - seconds(5)}
	}
	denied := func(reason replay.Denial) replay.Result { return replay.Result{Outcome: replay.Denied, Denial: reason} }

	for _, c := range []struct {
		job    int
		result replay.Result
		want   string
	}{
		{job: 1, result: ran(9, 19), want: "3 of 2 processors"},
		{job: 1, result: ran(2, 12), want: "may not before"},
		{job: 1, result: ran(6, 16), want: "may not before 7"},
		{job: 1, result: ran(14, 24), want: "was promised"},
		{job: 1, result: ran(10, 19), want: "runs for 9"},
		{job: 1, result: ran(10, 21), want: "runs for 11"},
		{job: 1, result: replay.Result{Start: seconds(10), End: seconds(20)}, want: "do not agree"},
		{job: 1, result: denied(replay.TooWide), want: "without cause"},
		{job: 1, result: denied(replay.EmptyWindow), want: "without cause"},
		{job: 0, result: denied(replay.TooLate), want: "without cause"},
	} {
		s := mustRun(t, w, mustParse(t, "mfifo"))
		s.Results[c.job] = c.result
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.result, err, c.want)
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
	// Behind a first job, one of 3 processors × 2 s and one of 1 × 18 s compete for a machine of 3.
	w := workloadOf(t, 3, jobsOf([5]int{0, 3, 5, 5, none}, [5]int{1, 3, 2, 2, none}, [5]int{1, 1, 18, 18, none}))
	for order, want := range map[string]float64{"mrs": 0.5, "mrs-procs": 0.75, "mrs-time": 0.1, "mrs-area": 0.25} {
		const seeds = 2000
		p := mustParse(t, order)
		wideFirst := 0.0
		for p.Seed = range uint64(seeds) {
			if s := mustRun(t, w, p); s.Results[1].Start < s.Results[2].Start {
				wideFirst++
			}
		}

		standardError := math.Sqrt(want * (1 - want) / seeds)
		testenv.Close(t, "the wide job's chance under "+order, wideFirst/seeds, want, 3*standardError/want)
	}
}

// User 0 runs on 2 processors for a short time, and user 1 on 1 processor for as long, some time later.
// Their usage is equal if that time is the half-life.
func TestUsageHalvesInSevenDays(t *testing.T) {
	const week = 7 * 86400
	for later, wantFirst := range map[int]int{week - 60: 1, week + 60: 0} {
		jobs := jobsOf(
			[5]int{0, 2, 100, 100, none},
			[5]int{later, 1, 100, 100, none},
			[5]int{2 * week, 2, 1, 1, none},
			[5]int{2 * week, 2, 1, 1, none},
		)
		jobs[1].user = 1
		jobs[3].user = 1

		s := mustRun(t, workloadOf(t, 2, jobs), mustParse(t, "fairshare"))
		if s.Results[2+wantFirst].Start != seconds(2*week) {
			t.Errorf("after %d s, user %d must go first: %s", later, wantFirst, stretches(s))
		}
	}
}
