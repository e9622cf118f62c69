package infer_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Each test here runs the same made-up jobs at a site with one rule, and looks for that rule alone.

func sixtyDays() *job.Table { return madeUpJobs(rand.New(rand.NewPCG(1, 2)), 60) }

func inferredFrom(t *testing.T, s site.Site, holds []site.Hold) (*job.Table, *infer.Result) {
	t.Helper()
	s.Procs = 128
	log := recordedAt(t, sixtyDays(), s, holds)
	return log, mustInfer(t, workloadOf(t, log, 0), infer.Options{})
}

func day(n int) site.Moment { return site.Moment{Clock: job.Time(n) * job.Day} }

// changed returns a copy of a log, with each job changed.
func changed(t *testing.T, log *job.Table, change func(*job.Job)) *job.Table {
	t.Helper()
	copied := log.Empty()
	for _, source := range log.All() {
		j := *source
		change(&j)
		if err := copied.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	return copied
}

var fourJobsAUser = site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: 4}

func TestASiteWithoutRulesGetsNone(t *testing.T) {
	log, r := inferredFrom(t, site.Site{}, nil)
	if want := (site.Site{Procs: 128, Holds: site.InferredHolds}); !reflect.DeepEqual(*r.Site, want) {
		t.Errorf("invented %+v", *r.Site)
	}
	if a := agreementOf(run(t, log, *r.Site, 128, r.Holds)); a.CopiedShare > 0.05 || a.RankCorrelation < 0.9 {
		t.Errorf("got %+v", a)
	}
}

func TestALimitIsFoundWithItsQueue(t *testing.T) {
	limit := site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: 2, Jobs: site.Filter{Queues: []string{"1"}}}
	_, r := inferredFrom(t, site.Site{Limits: []site.Limit{limit}}, nil)
	if !reflect.DeepEqual(r.Site.Limits, []site.Limit{limit}) {
		t.Errorf("got %+v", r.Site.Limits)
	}
}

func TestALimitIsFoundWithItsPeriod(t *testing.T) {
	limit := site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: 2, From: day(30)}
	_, r := inferredFrom(t, site.Site{Limits: []site.Limit{limit}}, nil)
	if len(r.Limits) != 1 {
		t.Fatalf("got %+v", r.Limits)
	}
	if l := r.Limits[0]; l.Max != 2 || l.From.Clock < 28*job.Day || l.From.Clock > 32*job.Day {
		t.Errorf("got %+v", l)
	}
}

func TestASmallerMachineIsFound(t *testing.T) {
	_, r := inferredFrom(t, site.Site{Outages: []site.Outage{{Start: day(20), End: day(40), Procs: 32}}}, nil)
	if len(r.Capacity) != 1 {
		t.Fatalf("got %+v", r.Capacity)
	}
	if c := r.Capacity[0]; c.Procs != 96 || c.Start < 19*job.Day || c.End > 42*job.Day || c.End-c.Start < 15*job.Day {
		t.Errorf("got %+v", c)
	}
}

func TestASmallerMachineKeepsNoJobOutThatReallyRan(t *testing.T) {
	log, _ := inferredFrom(t, site.Site{Outages: []site.Outage{{Start: day(10), End: day(60), Procs: 8}}}, nil)
	wide := job.New()
	wide.Submit = 30 * job.Day
	wide.Wait = job.Hour
	wide.Run = job.Minute
	wide.Procs = 128
	if err := log.Add(&wide); err != nil {
		t.Fatal(err)
	}
	r := mustInfer(t, workloadOf(t, log, 0), infer.Options{})
	longest := run(t, log, *r.Site, 128, r.Holds).Measure(replay.Trim{}).Wait.Max
	if len(r.Capacity) == 0 || longest > (10*job.Day).Seconds() {
		t.Errorf("a job waits %.0f s under %+v", longest, r.Capacity)
	}
}

func TestATimetableIsFound(t *testing.T) {
	var s site.Site
	var closed [7 * 24]bool
	for d := range 70 {
		if d%7 >= 5 {
			continue
		}
		midnight := day(d).Clock
		s.Outages = append(s.Outages, site.Outage{
			Start: site.Moment{Clock: midnight + 8*job.Hour},
			End:   site.Moment{Clock: midnight + 18*job.Hour},
			Jobs:  &site.Filter{MinTime: 3 * job.Hour},
		})
		copy(closed[d%7*24+8:], slices.Repeat([]bool{true}, 10))
	}
	_, r := inferredFrom(t, s, nil)
	if len(r.Timetables) != 1 || r.Timetables[0].MinTime != 2*job.Hour+job.Second || r.Timetables[0].Closed != closed {
		t.Errorf("got %+v", r.Timetables)
	}
}

func TestTheCleanupIsFound(t *testing.T) {
	_, r := inferredFrom(t, site.Site{Scheduler: site.Scheduler{Cleanup: 90 * job.Second}}, nil)
	if got := r.Site.Scheduler.Cleanup; got != 90*job.Second {
		t.Errorf("got %d ms", got)
	}
}

func TestAPriorityForWideJobsIsFound(t *testing.T) {
	_, r := inferredFrom(t, site.Site{Score: &site.Score{Age: 1, Size: 1}}, nil)
	if s := r.Site.Score; s == nil || s.Size+s.LogSize <= 0 || r.Priority.Score < 0.9 {
		t.Errorf("got %+v, from %+v", s, r.Priority)
	}
}

func TestChainsAreFoundAndCopyNothing(t *testing.T) {
	const user = 3
	var chains []site.Hold
	previous := -1
	for i, j := range sixtyDays().All() {
		if j.User == user && previous >= 0 {
			chains = append(chains, site.Hold{Job: i, Chained: true, After: previous})
		}
		if j.User == user {
			previous = i
		}
	}
	log, r := inferredFrom(t, site.Site{}, chains)

	right, wrong := 0, 0
	for _, h := range r.Holds {
		switch {
		case slices.Contains(chains, h):
			right++
		case h.Chained:
			wrong++
		}
	}
	copied := agreementOf(run(t, log, *r.Site, 128, r.Holds)).CopiedShare
	// A chain shows only if the first job ends after the second has come.
	if 3*right < len(chains) || 10*wrong > right || copied > 0.2 {
		t.Errorf("found %d of %d chains, and %d false ones; holds copy %.2f", right, len(chains), wrong, copied)
	}
}

func TestALogWithoutUsersGetsOutagesOnly(t *testing.T) {
	s := site.Site{Limits: []site.Limit{fourJobsAUser}, Outages: []site.Outage{{Start: day(20), End: day(21)}}}
	log, _ := inferredFrom(t, s, nil)
	log = changed(t, log, func(j *job.Job) { j.User = job.Unknown })

	r := mustInfer(t, workloadOf(t, log, 0), infer.Options{})
	found, _ := compareOutages(r.Outages, [][2]job.Time{{20 * job.Day, 21 * job.Day}})
	hasChains := slices.ContainsFunc(r.Holds, func(h site.Hold) bool { return h.Chained })
	if r.HasUsers || r.Site.Limits != nil || r.Site.Score != nil || hasChains || found < 0.9 {
		t.Errorf("got %+v", *r.Site)
	}
}

func TestNothingIsLearnedFromHiddenJobs(t *testing.T) {
	s := site.Site{Limits: []site.Limit{fourJobsAUser}, Outages: []site.Outage{{Start: day(45), End: day(46)}}}
	log, _ := inferredFrom(t, s, nil)
	const cut = 30 * job.Day
	delayed := changed(t, log, func(j *job.Job) {
		if j.Start() >= cut {
			j.Wait += job.Day
		}
	})

	first := mustInfer(t, workloadOf(t, log, 0), infer.Options{Before: cut})
	second := mustInfer(t, workloadOf(t, delayed, 0), infer.Options{Before: cut})
	if !reflect.DeepEqual(first, second) || !reflect.DeepEqual(first.Site.Limits, s.Limits) {
		t.Errorf("got %+v and %+v", *first.Site, *second.Site)
	}
}

func TestLogsThatShowTooLittleAreRefused(t *testing.T) {
	_, err := infer.Site(t.Context(), workloadOf(t, sixtyDays(), 0), infer.Options{})
	if !errors.Is(err, infer.ErrNoWaits) {
		t.Errorf("without waits: %v", err)
	}
	log, _ := inferredFrom(t, site.Site{}, nil)
	_, err = infer.Site(t.Context(), workloadOf(t, log, 0), infer.Options{Before: 12 * job.Hour})
	if _, ok := errors.AsType[*infer.TooShortError](err); !ok {
		t.Errorf("from half a day: %v", err)
	}
}
