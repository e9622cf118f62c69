package site_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

type deciderFunc func(site.Instant) site.Decision

func (f deciderFunc) Decide(_ context.Context, instant site.Instant) (site.Decision, error) {
	return f(instant), nil
}

// firstFit starts each job that fits the idle processors.
func firstFit() deciderFunc {
	queued := map[int]int{}
	return func(instant site.Instant) (d site.Decision) {
		for _, event := range instant.Events {
			delete(queued, event.Request.Index)
			if event.Kind == site.Queued {
				queued[event.Request.Index] = event.Request.Procs
			}
		}
		for _, number := range slices.Sorted(maps.Keys(queued)) {
			if queued[number] <= instant.Idle {
				instant.Idle -= queued[number]
				d.Start = append(d.Start, number)
				delete(queued, number)
			}
		}
		return d
	}
}

func TestADeciderThatCountsProcessorsKeepsTheRulesOfAnySite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs := drawJobs(t)
		for i := range jobs[1:] {
			jobs[i+1].nodes = rapid.IntRange(0, 3).Draw(t, "nodes")
			jobs[i+1].options = rapid.SampledFrom([]string{"", "exclusive", "partition=all,gpu"}).Draw(t, "options")
		}
		s := drawSite(t)
		options := site.Options{Decider: firstFit(), Check: true, Reasons: true}
		if rapid.Bool().Draw(t, "users") {
			options.Predictor = site.LastTwo()
			options.Feedback = &site.Feedback{}
		}
		r, err := site.Run(t.Context(), workloadOf(t, s.TotalProcs(), jobs), &s, options)
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(r.Results, func(r replay.Result) bool { return r.Outcome == replay.NeverStarted }) {
			t.Fatalf("a job never starts: %s", startsOf(r))
		}
	})
}

func TestADeciderIsWoken(t *testing.T) {
	patient := deciderFunc(func(instant site.Instant) site.Decision {
		if instant.Now == 0 {
			return site.Decision{Wake: seconds(25)}
		}
		return site.Decision{Start: []int{0}}
	})
	if got := startsOf(onPool(t, workloadOf(t, 1, []spec{{run: 5}}), site.Options{Decider: patient})); got != "25" {
		t.Errorf("got %s, want 25", got)
	}
}

func TestImpossibleDecisions(t *testing.T) {
	w := workloadOf(t, 4, []spec{{at: 1, run: 5, procs: 3}, {at: 1, run: 5, procs: 2}})
	always := func(d site.Decision) deciderFunc { return func(site.Instant) site.Decision { return d } }
	for want, decider := range map[string]deciderFunc{
		"starts job 1, which needs 2 processors where 1 are idle": always(site.Decision{Start: []int{0, 1}}),
		"starts job 1, which is not queued":                       always(site.Decision{Start: []int{1, 1}}),
		"woken at 1.000 s, which is not later":                    always(site.Decision{Wake: job.Second}),
		"at 1.000 s, the scheduler leaves job 0 queued":           always(site.Decision{}),
		"at 10001.000 s, the scheduler leaves job 0 queued": func(instant site.Instant) site.Decision {
			return site.Decision{Wake: instant.Now + job.Second}
		},
	} {
		_, err := site.RunOnPool(t.Context(), w, site.Options{Decider: decider})
		if _, ok := errors.AsType[*site.DecisionError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
