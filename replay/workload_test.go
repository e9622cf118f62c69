package replay_test

import (
	"testing"

	"tracekit/job"
	"tracekit/replay"
)

// unsortedLog has two jobs. The second arrives first, requests 2 processors and gets 4, and runs past its limit.
func unsortedLog(t *testing.T, o replay.Options) *replay.Workload {
	late := job.New()
	late.Submit = seconds(50)
	late.Wait = 0
	late.Run = seconds(10)
	late.RequestedTime = seconds(60)
	late.Procs = 1

	early := late
	early.Submit = 0
	early.Wait = seconds(5)
	early.Run = seconds(30)
	early.RequestedTime = seconds(20)
	early.RequestedProcs = 2
	early.Procs = 4

	var table job.Table
	for _, j := range []*job.Job{&late, &early} {
		if err := table.Add(j); err != nil {
			t.Fatal(err)
		}
	}

	o.Procs = 4
	w, err := replay.NewWorkload(&table, o)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestJobsAreTakenInArrivalOrderAsRequested(t *testing.T) {
	first := unsortedLog(t, replay.Options{}).Job(0)
	if first.Submit != 0 || first.Procs != 2 || first.Run != seconds(20) {
		t.Errorf("the first job is %+v", first)
	}
}

func TestExactEstimatesRequestTheRunTime(t *testing.T) {
	usual := unsortedLog(t, replay.Options{}).Job(1)
	exact := unsortedLog(t, replay.Options{ExactEstimates: true}).Job(1)
	if usual.Requested != seconds(60) || exact.Requested != seconds(10) {
		t.Errorf("usually %+v, and exactly %+v", usual, exact)
	}
}

func TestTheRecordedScheduleHasJobsAsTheyRan(t *testing.T) {
	s, err := unsortedLog(t, replay.Options{}).Recorded()
	if err != nil {
		t.Fatal(err)
	}
	if got := stretches(s); got != "[5 35] [50 60]" || s.Job(0).Procs != 4 || s.Job(0).Run != seconds(30) {
		t.Errorf("got %s, and first %+v", got, s.Job(0))
	}
}

func TestALimitMayBeAMultipleOfTheRequestedTime(t *testing.T) {
	p := replay.Policy{MaxWait: replay.TimesRequested(2), MinDelay: replay.TimesRequested(0.5)}
	r, _ := p.Request(unsortedLog(t, replay.Options{}), 1)
	if r.MaxWait != seconds(120) || r.MinDelay != seconds(30) {
		t.Errorf("got %+v", r)
	}
}
