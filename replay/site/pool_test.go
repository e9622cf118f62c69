package site_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

func TestOnePoolEqualsTheFastEngineOnRealLogs(t *testing.T) {
	for name, policies := range map[string][]string{
		"KTH-SP2":      {"easy", "fcfs", "easy-sjbf", "mfifo", "jd", "mrs+easy", "conservative", "fairshare"},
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

func TestOnePoolEqualsTheFastEngine(t *testing.T) {
	orders, rules, _ := replay.Vocabulary()
	rapid.Check(t, func(t *rapid.T) {
		w := workloadOf(t, 8, drawJobs(t))
		for _, rule := range rules {
			compareEngines(t, w, rapid.SampledFrom(orders).Draw(t, "order").Name+"+"+rule.Name)
		}
	})
}

// drawJobs gives jobs with many ties in time, of which some overrun and some are too large.
func drawJobs(t *rapid.T) []spec {
	jobs := []spec{{run: 5}}
	for range rapid.IntRange(1, 40).Draw(t, "jobs") {
		jobs = append(jobs, spec{
			at:    jobs[len(jobs)-1].at + rapid.IntRange(0, 3).Draw(t, "gap")*10,
			run:   rapid.IntRange(1, 12).Draw(t, "run") * 10,
			limit: rapid.IntRange(1, 20).Draw(t, "limit") * 10,
			procs: rapid.IntRange(1, 9).Draw(t, "procs"),
			user:  rapid.SampledFrom([]string{"ana", "ben", "cho"}).Draw(t, "user"),
		})
	}
	return jobs
}

// The checker must pass under any mix of rules, and no job may be left waiting without a cause.
func TestAnySiteKeepsItsRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs := drawJobs(t)
		for i := range jobs[1:] {
			j := &jobs[i+1]
			j.nodes = rapid.IntRange(0, 3).Draw(t, "nodes")
			j.gpus = rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "gpus")
			j.memory = rapid.IntRange(0, 4).Draw(t, "memory") * 300
			j.partition = rapid.SampledFrom([]string{"all", "all", "gpu"}).Draw(t, "partition")
			j.options = rapid.SampledFrom([]string{"", "", "exclusive", "partition=all,gpu"}).Draw(t, "options")
			j.after = rapid.SampledFrom([]string{"", "", "", "afterany:" + fmt.Sprint(i+1)}).Draw(t, "after")
		}
		r := replayed(t, drawSite(t), jobs)

		var waited, explained float64
		for i, result := range r.Results {
			if result.Outcome == replay.NeverStarted {
				t.Fatalf("job %d never starts", i)
			}
			waited += max(result.Wait.Seconds(), 0)
		}
		for _, s := range r.Waited {
			explained += s
		}
		if math.Abs(waited-explained) > 1e-6 {
			t.Fatalf("jobs wait %g s, but the reasons cover %g s", waited, explained)
		}
	})
}

func drawSite(t *rapid.T) site.Site {
	s := site.Site{
		Nodes: []site.NodeClass{
			{Name: "thin", Count: 3, Procs: 4, Memory: 1000, Threads: rapid.IntRange(1, 2).Draw(t, "threads")},
			{Name: "gpu", Count: 2, Procs: 6, Memory: 2000, GPUs: 2, Weight: rapid.IntRange(0, 1).Draw(t, "weight")},
		},
		Partitions: []site.Partition{
			{Name: "all", Default: true, LeastLoaded: rapid.Bool().Draw(t, "least loaded")},
			{Name: "gpu", Classes: []string{"gpu"}, Tier: rapid.IntRange(0, 1).Draw(t, "tier")},
		},
		Limits: []site.Limit{
			{Per: site.PerUser, Resource: site.Jobs, Max: float64(rapid.IntRange(1, 5).Draw(t, "max jobs"))},
			{Resource: site.Procs, Max: 7, Jobs: site.Filter{Users: []string{"ben"}}, To: at(200)},
		},
		Outages: []site.Outage{
			{Start: at(50), End: at(120), Drain: rapid.Bool().Draw(t, "drain")},
			{Start: at(150), End: at(400), Nodes: []site.NodeRange{{Class: "thin", First: 1, Last: 2}}, Drain: true},
		},
		Scheduler: site.Scheduler{
			Policy:   rapid.SampledFrom([]string{"fcfs", "easy", "easy-sjbf", "jd", "conservative"}).Draw(t, "policy"),
			Interval: seconds(rapid.SampledFrom([]int{0, 0, 7}).Draw(t, "interval")),
			Depth:    rapid.IntRange(0, 2).Draw(t, "depth"),
			Grace:    seconds(rapid.SampledFrom([]int{0, 30}).Draw(t, "grace")),
			Cleanup:  seconds(rapid.SampledFrom([]int{0, 0, 3}).Draw(t, "cleanup")),
		},
	}
	if rapid.Bool().Draw(t, "slurm") {
		s.Scheduler.Slurm = site.DefaultSlurm()
	}
	if rapid.Bool().Draw(t, "multifactor") {
		s.Multifactor = site.DefaultMultifactor()
		s.Multifactor.Period = 20 * job.Second
		s.Multifactor.FairShare = 1000
	}
	return s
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
