package site_test

import (
	"context"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/replay"
	"tracekit/replay/site"
)

func TestOnePoolEqualsTheFastEngineOnRealLogs(t *testing.T) {
	for name, policies := range map[string][]string{
		"KTH-SP2":      {"easy", "fcfs", "easy-sjbf", "mfifo", "jd", "mrs+easy"},
		"SDSC-BLUE":    {"easy", "easy-sjbf"},
		"HPC2N":        {"easy"},
		"CEA-Curie":    {"easy"},
		"LLNL-Thunder": {"easy"},
		"NASA-iPSC":    {"easy"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, err := replay.NewWorkload(testenv.Log(t, name), replay.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, policy := range policies {
				t.Run(policy, func(t *testing.T) { compareEngines(t, w, policy) })
			}
		})
	}
}

// tester is a test or a property test.
type tester interface {
	Context() context.Context
	Fatalf(format string, args ...any)
}

func compareEngines(t tester, w *replay.Workload, policy string) {
	p, err := replay.ParsePolicy(policy)
	if err != nil {
		t.Fatalf("%v", err)
	}
	fast, err := w.Run(t.Context(), p, nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s := &site.Site{Procs: w.Procs(), Scheduler: site.Scheduler{Policy: policy}}
	general, err := site.Run(t.Context(), w, s, site.Options{Check: true})
	if err != nil {
		t.Fatalf("%v", err)
	}
	for i, want := range fast.Results {
		if got := general.Results[i]; got != want {
			t.Fatalf("job %d: got %+v, want %+v", i, got, want)
		}
	}
}
