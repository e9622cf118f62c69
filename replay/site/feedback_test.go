package site_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// changed returns a workload of the jobs of log, each after change.
func changed(t tester, log *job.Table, procs int, change func(*job.Job)) *replay.Workload {
	jobs := log.Empty()
	for _, source := range log.All() {
		j := *source
		change(&j)
		if err := jobs.Add(&j); err != nil {
			t.Fatalf("%v", err)
		}
	}
	w, err := replay.NewWorkload(jobs, replay.Options{Procs: procs})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

// On a machine without a queue, a minimum delay gives each job its logged wait.
func TestWithLoggedWaitsNoJobIsLate(t *testing.T) {
	w := changed(t, testenv.Log(t, "KTH-SP2"), math.MaxInt32, func(j *job.Job) {
		j.MinDelay = j.Wait
		j.RequestedTime = job.Unknown // so that none is killed
	})
	for _, gap := range []job.Time{0, job.Hour} {
		r := onPool(t, w, site.Options{Feedback: &site.Feedback{SessionGap: gap}})
		for i, submit := range r.Submits {
			if logged := w.Job(i); submit != logged.Submit || r.Results[i].Wait != logged.Source.Wait {
				t.Fatalf("job %d is submitted at %d, not %d, and waits %d", i, submit, logged.Submit, r.Results[i].Wait)
			}
		}
		if len(r.Submits) != w.Len() {
			t.Errorf("got %d submits, want %d", len(r.Submits), w.Len())
		}
	}
}

type literalSession struct {
	user                     job.Name
	jobs                     []int
	start, end, simulatedEnd job.Time
}

func (a *literalSession) precedes(b *literalSession) bool {
	return a.user == b.user && a.end <= b.start
}

func literalSessions(r *site.Replay, gap job.Time) []*literalSession {
	var sessions []*literalSession
	open := map[job.Name]*literalSession{}
	for i, result := range r.Results {
		j := r.Workload.Job(i)
		s := open[j.Source.User]
		if s == nil || j.Submit-r.Workload.Job(slices.Max(s.jobs)).Submit >= gap {
			s = &literalSession{user: j.Source.User, start: j.Submit}
			open[s.user] = s
			sessions = append(sessions, s)
		}
		s.jobs = append(s.jobs, i)
		s.end = max(s.end, j.Submit+j.Source.Wait+j.Source.Run)
		s.simulatedEnd = max(s.simulatedEnd, result.End, r.Submits[i]) // a denied job ends on arrival
	}
	return sessions
}

func TestSubmitsFollowTheRulesOfFeedback(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := changed(t, tableOf(t, drawJobs(t)), 8, func(j *job.Job) {
			j.Submit *= 4
			j.Wait = seconds(10 * rapid.IntRange(0, 10).Draw(t, "wait"))
		})
		gap := seconds(rapid.SampledFrom([]int{0, 40, 100}).Draw(t, "session gap"))
		policy := replay.Policy{Backfill: rapid.SampledFrom(backfillRules).Draw(t, "rule")}
		r := onPool(t, w, site.Options{Policy: &policy, Feedback: &site.Feedback{SessionGap: gap}})

		sessions := literalSessions(r, gap)
		for _, c := range sessions {
			var starts []job.Time
			for _, a := range sessions {
				isBetween := func(b *literalSession) bool { return a.precedes(b) && b.precedes(c) }
				if a.precedes(c) && !slices.ContainsFunc(sessions, isBetween) {
					starts = append(starts, a.simulatedEnd+c.start-a.end)
				}
			}
			if starts == nil {
				starts = append(starts, c.start)
			}
			for _, i := range c.jobs {
				if want := slices.Max(starts) + w.Job(i).Submit - c.start; r.Submits[i] != want {
					t.Fatalf("job %d is submitted at %d, want %d", i, r.Submits[i], want)
				}
			}
		}
	})
}
