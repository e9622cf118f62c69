package replay_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var orderNames = []string{
	"mfifo", "mlifo", "mrs", "ju", "jd", "pu", "pd", "wtr", "itr", "sjf", "ljf", "fairshare",
	"saf", "f1", "f2", "f3", "f4",
}

// failer is what a test and a property have in common.
type failer interface {
	Fatal(...any)
	Context() context.Context
}

func mustParse(t failer, name string) replay.Policy {
	p, err := replay.ParsePolicy(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// mustRun also holds the schedule to the checker.
func mustRun(t failer, w *replay.Workload, p replay.Policy) *replay.Schedule {
	s, err := w.Run(t.Context(), p, nil)
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func seconds(s int) job.Time {
	if s == none {
		return job.Unknown
	}
	return job.Time(s) * job.Second
}

func workloadOf(t failer, machine int, jobs []*literalJob) *replay.Workload {
	var table job.Table
	for _, l := range jobs {
		j := job.New()
		j.Submit = seconds(l.submit)
		j.Run = seconds(l.run)
		j.RequestedTime = seconds(l.requested)
		j.MaxWait = seconds(l.maxWait)
		j.MinDelay = seconds(l.minDelay)
		j.RequestedProcs = int32(l.procs)
		j.User = job.Name(l.user)
		j.Group = job.Name(l.group)
		j.Queue = job.Name(l.stream)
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

// scenario is a workload full of ties, arrays and early completions, with a policy.
type scenario struct {
	literal
	jobs     []*literalJob
	workload *replay.Workload
	policy   replay.Policy
}

// drawScenario gives a share of the jobs promises, if that is allowed.
func drawScenario(t *rapid.T, rule string, mayPromise bool, sizes ...int) *scenario {
	s := &scenario{literal: literal{machine: rapid.SampledFrom([]int{1, 3, 8, 20, 300}).Draw(t, "machine"), rule: rule}}
	streams := rapid.SampledFrom([]int{1, 1, 3}).Draw(t, "streams")
	s.orders = rapid.SliceOfN(rapid.SampledFrom(orderNames), 1, streams).Draw(t, "orders")
	var promised float64
	if mayPromise {
		promised = rapid.SampledFrom([]float64{0, 0.3, 1}).Draw(t, "promised")
	}
	delayed := rapid.SampledFrom([]float64{0, 0, 0.3}).Draw(t, "delayed")
	gap := rapid.SampledFrom([]int{2, 4, 9}).Draw(t, "gap")
	alone := rapid.SampledFrom([]float64{0.67, 0.67, 0.06}).Draw(t, "share of jobs that differ from the last")
	widest, longest := s.machine+1, 24
	if s.machine == 300 { // many jobs run at once, which makes long profiles
		widest, longest = 30, 250
	}

	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for i := range rapid.SampledFrom(sizes).Draw(t, "jobs") {
		j := literalJob{procs: 1, requested: 3}
		if i > 0 {
			j = *s.jobs[i-1]
		}
		if i > 0 && random.Float64() < alone { // else another task of an array
			j.submit += random.IntN(gap)
			j.procs = 1 + random.IntN(1+random.IntN(widest))
			j.requested = 1 + random.IntN(1+random.IntN(longest))
			j.user = random.IntN(3)
			j.group = random.IntN(2)
			j.stream = random.IntN(len(s.orders))
		}
		j.index = i
		j.run = min(j.requested+1, 1+random.IntN(2*j.requested))
		j.maxWait = none
		j.minDelay = 0
		if random.Float64() < promised {
			j.maxWait = random.IntN(1 + random.IntN(60))
		}
		if random.Float64() < delayed {
			j.minDelay = random.IntN(15)
		}
		s.jobs = append(s.jobs, &j)
	}
	s.workload = workloadOf(t, s.machine, s.jobs)

	s.policy.Preempt = rule == "preempt"
	if !s.policy.Preempt {
		s.policy = mustParse(t, "mfifo+"+rule)
	}
	for i, name := range s.orders {
		order := mustParse(t, name).Order
		if name == "fairshare" {
			order = replay.FairShare{HalfLife: seconds(literalHalfLife)}
		}
		s.policy.Order = order
		if i < len(s.orders)-1 {
			inQueue := func(r replay.Request) bool { return int(r.Queue) == i }
			s.policy.Streams = append(s.policy.Streams, replay.Stream{Order: order, Match: inQueue})
		}
	}

	for i, j := range s.jobs {
		r, _ := s.policy.Request(s.workload, i)
		j.random = r.Random
	}
	return s
}

func (s *scenario) compare(t *rapid.T) {
	got := mustRun(t, s.workload, s.policy)
	s.run(s.jobs)

	for i, j := range s.jobs {
		want := replay.Result{
			Start:       seconds(j.start),
			End:         seconds(j.end),
			Wait:        seconds(j.wait),
			Preemptions: int32(j.preemptions),
		}
		if j.run > j.requested {
			want.Outcome = replay.Killed
		}
		if r := got.Results[i]; j.denied != (r.Outcome == replay.Denied) || !j.denied && r != want {
			t.Fatalf("job %d is %+v, want %+v", i, r, *j)
		}
	}
}

func TestEveryPolicyEqualsTheLiteralRules(t *testing.T) {
	for _, rule := range []string{"none", "easy", "easy-sjbf", "replan", "conservative", "preempt"} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				for range 3 {
					drawScenario(t, rule, rule == "replan" || rule == "conservative", 6, 20, 60).compare(t)
				}
			})
		})
	}
}

// Only long queues reach the horizon of replan, and the inner nodes of the queue.
func TestLongQueuesEqualTheLiteralRules(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rule := rapid.SampledFrom([]string{"replan", "replan", "replan", "easy", "easy-sjbf"}).Draw(t, "rule")
		drawScenario(t, rule, false, 200).compare(t)
	})
}

// Only long plans have several periods in their index, and cohorts that span many rooms.
func TestLongConservativePlansEqualTheLiteralRules(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		drawScenario(t, "conservative", true, 150).compare(t)
	})
}

// The checker holds these schedules to their promises, windows, capacity and work. An engine
// that denied every promised job, or never interrupted one, would pass that too.
func TestInterruptionKeepsPromises(t *testing.T) {
	t.Parallel()
	interrupted := 0 // of the promised jobs
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			s := drawScenario(t, "preempt", true, 6, 30, 150)
			s.policy.RestartCost = seconds(rapid.SampledFrom([]int{0, 0, 1, 5}).Draw(t, "restart cost"))
			for i, r := range mustRun(t, s.workload, s.policy).Results {
				if s.jobs[i].maxWait != none && r.Preemptions > 0 {
					interrupted++
				}
			}
		}
	})
	if interrupted == 0 {
		t.Error("no promised job was ever interrupted")
	}
}

func TestDistantPromisesChangeNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rule := rapid.SampledFrom([]string{"replan", "conservative", "preempt"}).Draw(t, "rule")
		s := drawScenario(t, rule, false, 40)
		for _, order := range s.orders {
			if order == "wtr" || order == "itr" {
				t.Skip("these order by the promise")
			}
		}
		s.policy.MaxWait = replay.Fixed(10 * job.Day)
		s.compare(t)
	})
}
