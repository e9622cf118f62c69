package replay_test

import (
	"math/rand/v2"
	"testing"

	"tracekit/job"
	"tracekit/replay"
)

const benchmarkJobs = 20_000

// benchmarkWorkload has Poisson arrivals on 256 processors. Sizes are powers of two, run times lie
// between 10 s and about 6 h, and requested times are up to four times too long. One arrival in
// a hundred is an array of 50 jobs.
func benchmarkWorkload(b *testing.B, load float64) *replay.Workload {
	random := rand.New(rand.NewPCG(1, 2))
	var table job.Table
	j := job.New()
	j.Submit = 0
	for table.Len() < benchmarkJobs {
		j.Submit += job.Time(random.ExpFloat64() * float64(job.Hour))
		j.Procs = 1 << random.IntN(8)
		j.RequestedTime = 40 * job.Second << random.IntN(10)
		j.User = job.Name(random.IntN(40))
		j.Group = j.User % 5

		copies := 1
		if random.IntN(100) == 0 {
			copies = 50
		}
		for range min(copies, benchmarkJobs-table.Len()) {
			j.Run = job.Time(float64(j.RequestedTime) * (0.25 + 0.75*random.Float64()))
			if err := table.Add(&j); err != nil {
				b.Fatal(err)
			}
		}
	}

	w, err := replay.NewWorkload(&table, replay.Options{Procs: 256, Load: load})
	if err != nil {
		b.Fatal(err)
	}
	return w
}

func reportTimePerJob(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchmarkJobs, "ns/job")
}

func BenchmarkRun(b *testing.B) {
	usual := benchmarkWorkload(b, 0.8)
	overloaded := benchmarkWorkload(b, 1.5)
	for _, c := range []struct {
		name, policy      string
		workload          *replay.Workload
		preempt, promises bool
	}{
		{name: "none", policy: "fcfs", workload: usual},
		{name: "easy", policy: "easy", workload: usual},
		{name: "easy-overloaded", policy: "easy", workload: overloaded},
		{name: "easy-sjbf", policy: "easy-sjbf", workload: usual},
		{name: "fairshare", policy: "fairshare", workload: usual},
		{name: "conservative", policy: "conservative", workload: usual},
		{name: "replan", policy: "mfifo", workload: usual},
		{name: "replan-jd", policy: "jd", workload: usual},
		{name: "replan-overloaded", policy: "mfifo", workload: overloaded},
		{name: "replan-promises", policy: "jd", workload: usual, promises: true},
		{name: "preempt", policy: "jd", workload: usual, preempt: true},
		{name: "preempt-promises", policy: "jd", workload: usual, preempt: true, promises: true},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := mustParse(b, c.policy)
			p.Preempt = c.preempt
			if c.promises {
				p.MaxWait = replay.Fixed(4 * job.Hour)
			}

			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.workload.Run(b.Context(), p, nil); err != nil {
					b.Fatal(err)
				}
			}
			reportTimePerJob(b)
		})
	}
}

func BenchmarkMeasure(b *testing.B) {
	s := mustRun(b, benchmarkWorkload(b, 0.8), mustParse(b, "easy"))

	b.ReportAllocs()
	for b.Loop() {
		s.Measure(replay.Trim{})
	}
	reportTimePerJob(b)
}
