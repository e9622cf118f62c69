package replay_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"tracekit/job"
	"tracekit/replay"
)

// namedShares embeds fair share, and leaves its key alone.
type namedShares struct {
	replay.FairShare
}

// keyedShares embeds fair share, and makes another key of its key.
type keyedShares struct {
	replay.FairShare
	change func(key float64, r replay.Request) float64
}

func (k keyedShares) Key(r replay.Request) float64 { return k.change(k.FairShare.Key(r), r) }

// twoUsers has one processor. User 0 runs first, and user 1 submits last.
func twoUsers(t *testing.T) *replay.Workload {
	jobs := jobsOf([5]int{0, 1, 10, 10, none}, [5]int{1, 1, 10, 10, none}, [5]int{2, 1, 10, 10, none})
	jobs[2].user = 1
	return workloadOf(t, 1, jobs)
}

func TestAnOrderThatEmbedsFairShareIsFairShare(t *testing.T) {
	unchanged := func(key float64, _ replay.Request) float64 { return key }
	for name, order := range map[string]replay.Order{
		"plain":               replay.FairShare{},
		"pointer":             &replay.FairShare{},
		"embedded":            namedShares{},
		"pointer to embedded": &namedShares{},
		"key passed on":       keyedShares{change: unchanged},
	} {
		const want = "[0 10] [20 30] [10 20]"
		if got := stretches(mustRun(t, twoUsers(t), replay.Policy{Order: order})); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAnOrderThatWrapsFairShareIsRefused(t *testing.T) {
	var shares replay.FairShare
	addSize := func(key float64, r replay.Request) float64 { return key + float64(r.Procs) }
	lastJobFirst := func(key float64, r replay.Request) float64 {
		if r.Index == 2 {
			return -1
		}
		return key
	}

	for name, order := range map[string]replay.Order{
		"function":              replay.OrderFunc(shares.Key),
		"function with a sum":   replay.OrderFunc(func(r replay.Request) float64 { return addSize(shares.Key(r), r) }),
		"embedded as an Order":  struct{ replay.Order }{Order: shares},
		"embedded with a sum":   keyedShares{change: addSize},
		"embedded with one key": keyedShares{change: lastJobFirst},
	} {
		inStream := replay.Stream{Order: order, Match: func(replay.Request) bool { return true }}
		for _, p := range []replay.Policy{{Order: order}, {Streams: []replay.Stream{inStream}}} {
			_, err := twoUsers(t).Run(t.Context(), p, nil)
			if err == nil || !strings.Contains(err.Error(), "wraps FairShare") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

// Under interruption the key of a running job is asked for at each decision. Job 0 runs
// throughout, so the time that it has been served tells the order what time it is.
func TestKeyAndMatchSeeAJobOnlyWhenItArrives(t *testing.T) {
	jobs := jobsOf([5]int{0, 1, 1000, 1000, none})
	for submit := 1; submit <= 200; submit++ {
		jobs = append(jobs, jobsOf([5]int{submit, 1, 1, 1, none})...)
	}

	var matched, keyed []job.Time // submit times
	clockReadings := 0
	match := func(r replay.Request) bool {
		matched = append(matched, r.Submit)
		return true
	}
	key := func(r replay.Request) float64 {
		if r.Served == 0 {
			keyed = append(keyed, r.Submit)
			return 0
		}
		clockReadings++
		if seen := max(slices.Max(matched), slices.Max(keyed)); seen > r.Served {
			t.Fatalf("at %g s, a job of %g s has been seen", r.Served.Seconds(), seen.Seconds())
		}
		return 0
	}

	p := replay.Policy{Preempt: true, Streams: []replay.Stream{{Match: match, Order: replay.OrderFunc(key)}}}
	if _, err := workloadOf(t, 2, jobs).Run(t.Context(), p, nil); err != nil {
		t.Fatal(err)
	}
	if len(matched) != len(jobs) || clockReadings < 200 {
		t.Errorf("%d calls of Match for %d jobs, and %d readings of the clock", len(matched), len(jobs), clockReadings)
	}
}

func TestEveryRuleCallsMatchAndKeyOnceForEachJobInTurn(t *testing.T) {
	for backfill := replay.NoBackfill; backfill <= replay.Conservative; backfill++ {
		var calls strings.Builder
		match := func(replay.Request) bool {
			calls.WriteString("match ")
			return false
		}
		key := func(replay.Request) float64 {
			calls.WriteString("key ")
			return 0
		}

		stream := replay.Stream{Match: match, MaxWait: replay.Fixed(job.Day)}
		p := replay.Policy{Order: replay.OrderFunc(key), Backfill: backfill, Streams: []replay.Stream{stream}}
		_, err := twoUsers(t).Run(t.Context(), p, nil)
		if err != nil || calls.String() != strings.Repeat("match key ", 3) {
			t.Errorf("rule %d: %s, %v", backfill, &calls, err)
		}
	}
}

func TestEasyRefusesAPromiseThatAStreamGives(t *testing.T) {
	stream := replay.Stream{Match: func(r replay.Request) bool { return r.User == 1 }, MaxWait: replay.Fixed(job.Day)}
	p := replay.Policy{Backfill: replay.Easy, Streams: []replay.Stream{stream}}
	if _, err := twoUsers(t).Run(t.Context(), p, nil); !errors.Is(err, replay.ErrCannotPromise) {
		t.Errorf("got %v", err)
	}

	p.Backfill = replay.Replan
	p.Streams[0].MaxWait = replay.Fixed(0)
	if got, want := stretches(mustRun(t, twoUsers(t), p)), "[0 10] [10 20] too-late"; got != want {
		t.Errorf("under replan: got %s, want %s", got, want)
	}
}
