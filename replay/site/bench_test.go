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
		r, err := site.Run(b.Context(), w, s, site.Options{})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(r.Measure(replay.Trim{}).Wait.Mean, "s-mean-wait")
	}
}
