package replay_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"tracekit/job"
	"tracekit/replay"
)

// This file holds replays of Poisson arrivals to the results of queueing theory.

const meanRun = 1000.0

func exponentialRun(r *rand.Rand) float64 { return meanRun * r.ExpFloat64() }

// uniformRun has the same mean, and the second moment uniformSquare.
func uniformRun(r *rand.Rand) float64 { return 2 * meanRun * r.Float64() }

const uniformSquare = 4 * meanRun * meanRun / 3

// poisson makes one-processor jobs with exact requests, each in queue 0 or 1.
func poisson(t *testing.T, seed uint64, machine int, offered float64, run func(*rand.Rand) float64) *replay.Workload {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 7))
	var table job.Table
	var now float64
	for range 10000 * (1 + machine) {
		now += meanRun / offered * random.ExpFloat64()
		j := job.New()
		j.Submit = job.Time(1000 * now)
		j.Run = job.Time(1000*run(random)) + 1
		j.Procs = 1
		j.Queue = job.Name(random.IntN(2))
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	w, err := replay.NewWorkload(&table, replay.Options{Procs: machine})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// expect repeats an experiment, whose mean must lie within four standard errors of
// want: the 99.9% interval for 16 repeats. So that this means something, the error
// must be under 1.5%.
func expect(t *testing.T, want float64, experiment func(seed uint64) float64) {
	t.Helper()
	var results []float64
	for seed := range uint64(16) {
		results = append(results, experiment(seed))
	}
	mean, deviation := stat.MeanStdDev(results, nil)
	t.Logf("%.5g ± %.2g, in theory %.5g", mean, deviation/4, want)
	if !(math.Abs(mean-want) <= deviation && deviation/4 < 0.015*want) {
		t.Error("that is too far off, or too uncertain")
	}
}

var settled = replay.Trim{WarmUp: 0.02}

func erlangB(servers int, offered float64) float64 {
	b := 1.0
	for k := 1; k <= servers; k++ {
		b = offered * b / (float64(k) + offered*b)
	}
	return b
}

func TestErlangC(t *testing.T) {
	const servers, offered = 4, 2.8
	b := erlangB(servers, offered)
	waits := b / (1 - offered/servers*(1-b))
	expect(t, waits*meanRun/(servers-offered), func(seed uint64) float64 {
		w := poisson(t, seed, servers, offered, exponentialRun)
		return mustRun(t, w, replay.Policy{}).Measure(settled).Wait.Mean
	})
}

func TestPollaczekKhinchine(t *testing.T) {
	const load = 0.7
	expect(t, load/meanRun*uniformSquare/(2*(1-load)), func(seed uint64) float64 {
		return mustRun(t, poisson(t, seed, 1, load, uniformRun), replay.Policy{}).Measure(settled).Wait.Mean
	})
}

func TestErlangB(t *testing.T) {
	for _, p := range []replay.Policy{{Backfill: replay.Replan}, {Backfill: replay.Conservative}, {Preempt: true}} {
		p.MaxWait = replay.Fixed(0)
		expect(t, 0.2061, func(seed uint64) float64 {
			m := mustRun(t, poisson(t, seed, 4, 3, uniformRun), p).Measure(settled)
			_, _, share := m.Loss(replay.Weights{Denied: 1})
			return share
		})
	}
}

func TestCobham(t *testing.T) {
	const load = 0.7
	residual := load / meanRun * uniformSquare / 2
	p := replay.Policy{
		Backfill: replay.Replan,
		Streams:  []replay.Stream{{Match: func(r replay.Request) bool { return r.Queue == 0 }}},
	}
	for queue, want := range []float64{residual / (1 - load/2), residual / ((1 - load/2) * (1 - load))} {
		expect(t, want, func(seed uint64) float64 {
			w := poisson(t, seed, 1, load, uniformRun)
			var members []int
			for i, j := range w.Table().All() {
				if int(j.Queue) == queue {
					members = append(members, i)
				}
			}
			return mustRun(t, w, p).MeasureGroups(settled, [][]int{members})[0].Wait.Mean
		})
	}
}

func preempting(t *testing.T, order string) replay.Policy {
	p := mustParse(t, order)
	p.Preempt = true
	return p
}

func TestLastComeFirstServedWithInterruption(t *testing.T) {
	const load = 0.7
	expect(t, meanRun/(1-load), func(seed uint64) float64 {
		m := mustRun(t, poisson(t, seed, 1, load, uniformRun), preempting(t, "mlifo")).Measure(settled)
		return m.Wait.Mean + m.MeanRun
	})
}

func TestNoOrderBeatsShortestRemainingTime(t *testing.T) {
	w := poisson(t, 1, 1, 0.8, exponentialRun)
	least := mustRun(t, w, preempting(t, "jd")).Measure(replay.Trim{}).Wait.Mean
	for _, order := range orderNames {
		for _, p := range []replay.Policy{mustParse(t, order), preempting(t, order)} {
			same := p.Preempt && (order == "jd" || order == "sjf" || order == "saf")
			if wait := mustRun(t, w, p).Measure(replay.Trim{}).Wait.Mean; wait < least || wait == least != same {
				t.Errorf("%s, interruption %v: mean wait %v against %v", order, p.Preempt, wait, least)
			}
		}
	}
}

func TestFairShareDividesASaturatedMachine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var jobs []*literalJob
	for i := range 12000 { // group 0 has three users, and group 1 has one
		run := 1 + random.IntN(3600)
		j := &literalJob{procs: 1 + random.IntN(4), run: run, requested: run, maxWait: none, user: i % 3}
		if i%2 == 1 {
			j.group = 1
			j.user = 9
		}
		jobs = append(jobs, j)
	}
	w := workloadOf(t, 32, jobs)
	shares := replay.FairShare{HalfLife: job.Day, Groups: []replay.ShareGroup{
		{Name: "0", Shares: 1, Users: map[string]float64{"0": 2}}, {Name: "1", Shares: 3},
	}}
	for _, p := range []replay.Policy{{Order: shares, Backfill: replay.Easy}, {Order: shares, Preempt: true}} {
		s := mustRun(t, w, p)
		used := map[int]float64{}
		for i, j := range jobs {
			for start, end := range s.Stretches(i) { // both groups have work for longer than this
				used[j.user] += float64(j.procs) * max(0, min(end, 10*job.Day)-start).Seconds()
			}
		}

		groups := used[9] / (used[0] + used[1] + used[2])
		users := used[0] / used[1]
		if !(math.Abs(groups/3-1) <= 0.03 && math.Abs(users/2-1) <= 0.05) {
			t.Errorf("the groups get %.3f to 1, want 3; the users %.3f to 1, want 2", groups, users)
		}
	}
}
