package site_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

func onPool(t tester, w *replay.Workload, o site.Options) *site.Replay {
	r, err := site.RunOnPool(t.Context(), w, o)
	if err == nil {
		err = r.Check()
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return r
}

var backfillRules = []replay.Backfill{
	replay.NoBackfill, replay.Easy, replay.EasySJBF, replay.Replan, replay.Conservative,
}

// All jobs age alike, so "cost − wait" ranks them as the fixed key "cost + submit" does.
func TestEqualAgingEqualsAFixedOrder(t *testing.T) {
	cost := func(r replay.Request) float64 { return float64(r.Procs) * float64(r.Requested) / 4 }
	fixed := replay.OrderFunc(func(r replay.Request) float64 { return cost(r) + float64(r.Submit) })
	aging := site.AgingOrder(func(r replay.Request, wait job.Time) (float64, error) {
		return cost(r) - float64(wait), nil
	})
	rapid.Check(t, func(t *rapid.T) {
		w := workloadOf(t, 8, drawJobs(t))
		for _, rule := range backfillRules {
			want, err := w.Run(t.Context(), replay.Policy{Order: fixed, Backfill: rule}, nil)
			got := onPool(t, w, site.Options{Policy: &replay.Policy{Order: aging, Backfill: rule}})
			if err != nil || !slices.Equal(got.Results, want.Results) {
				t.Fatalf("rule %v: got %v, want %v, error %v", rule, got.Results, want, err)
			}
		}
	})
}

// A pool has shortcuts that a machine of one node has not.
func TestAgingOnAPoolEqualsThatOnOneNode(t *testing.T) {
	node := &site.Site{Nodes: []site.NodeClass{{Name: "n", Count: 1, Procs: 8}}}
	rapid.Check(t, func(t *rapid.T) {
		w := workloadOf(t, 8, drawJobs(t))
		p, _ := site.ParsePolicy(rapid.SampledFrom(site.AgingOrders()).Draw(t, "order").Name)
		for _, p.Backfill = range backfillRules {
			got := onPool(t, w, site.Options{Policy: &p})
			want, err := site.Run(t.Context(), w, node, site.Options{Policy: &p, Reasons: true})
			if err != nil || !slices.Equal(got.Results, want.Results) {
				t.Fatalf("rule %v: got %v, want %v, error %v", p.Backfill, got.Results, want, err)
			}
		}
	})
}

// The short job comes later, and its expansion factor passes the long one's at 100 s.
func TestAJobOvertakesAsItWaits(t *testing.T) {
	for firstRun, want := range map[int]string{95: "0 95 195", 105: "0 115 105"} {
		w := workloadOf(t, 1, []spec{{run: firstRun}, {run: 100, at: 1}, {run: 10, at: 90}})
		p, _ := site.ParsePolicy("lxf")
		for _, p.Backfill = range []replay.Backfill{replay.NoBackfill, replay.Easy, replay.EasySJBF, replay.Replan} {
			if got := startsOf(onPool(t, w, site.Options{Policy: &p})); got != want {
				t.Errorf("rule %v: got %s, want %s", p.Backfill, got, want)
			}
		}
	}
}

func TestAnOrderThatFailsNamesTheJob(t *testing.T) {
	w := workloadOf(t, 1, []spec{{run: 50}, {run: 10, at: 1}, {run: 10, at: 30}})
	policy := replay.Policy{Order: site.AgingOrder(func(_ replay.Request, wait job.Time) (float64, error) {
		return math.Sqrt(40 - wait.Seconds()), nil
	})}
	want := site.OrderError{Job: 1, Wait: seconds(49), Err: site.ErrNotANumber}
	for _, policy.Backfill = range backfillRules {
		_, err := site.RunOnPool(t.Context(), w, site.Options{Policy: &policy})
		if failed, _ := errors.AsType[*site.OrderError](err); failed == nil || *failed != want {
			t.Errorf("rule %v: got %v, want %v", policy.Backfill, err, want)
		}
	}
	if _, err := w.Run(t.Context(), policy, nil); err == nil {
		t.Error("the fast engine takes an order that it cannot follow")
	}
}
