package site_test

import (
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/replay"
	"tracekit/replay/site"
)

// BenchmarkSlurm replays CEA-Curie on its own nodes, with multifactor priority and default backfill.
func BenchmarkSlurm(b *testing.B) {
	s := &site.Site{
		Nodes:       []site.NodeClass{{Name: "thin", Count: 5832, Procs: 16}},
		Multifactor: site.DefaultMultifactor(),
		Scheduler:   site.Scheduler{Slurm: site.DefaultSlurm()},
	}
	s.Multifactor.Age = 1000
	s.Multifactor.FairShare = 10000
	s.Multifactor.Size = 1000
	w, err := replay.NewWorkload(testenv.Log(b, "CEA-Curie"), replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r, err := site.Run(b.Context(), w, s, site.Options{Reasons: true})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(r.Measure(replay.Trim{}).Wait.Mean, "s-mean-wait")
	}
}

// BenchmarkAging replays SDSC-BLUE on one pool, under an order that changes as jobs wait.
func BenchmarkAging(b *testing.B) {
	w, err := replay.NewWorkload(testenv.Log(b, "SDSC-BLUE"), replay.Options{})
	if err != nil {
		b.Fatal(err)
	}
	policy, _ := site.ParsePolicy("wfp3+easy")
	for b.Loop() {
		r, err := site.RunOnPool(b.Context(), w, site.Options{Policy: &policy})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(r.Measure(replay.Trim{}).Wait.Mean, "s-mean-wait")
	}
}

// BenchmarkOverload replays KTH-SP2 on a pool that cannot keep up, so that thousands of jobs wait.
func BenchmarkOverload(b *testing.B) {
	w, err := replay.NewWorkload(testenv.Log(b, "KTH-SP2"), replay.Options{Load: 1.7})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r, err := site.Run(b.Context(), w, &site.Site{Procs: w.Procs()}, site.Options{Reasons: true})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(r.Measure(replay.Trim{}).Wait.Mean, "s-mean-wait")
	}
}
