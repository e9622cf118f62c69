package site

import (
	"errors"
	"fmt"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// Predictor guesses run times from the jobs that have ended in the replay. It keeps state, and so
// serves one run. Orders and schedulers see its estimates, but only the requested time kills a job.
type Predictor interface {
	// Predict is called when a job arrives. The estimate is held between 1 s and the requested time.
	Predict(r replay.Request) job.Time
	// Ended tells how long a job has run, when it ends.
	Ended(r replay.Request, run job.Time)
}

// Correction says what becomes of an estimate when its job is still running.
type Correction uint8

// The corrections.
const (
	// ToRequest makes it the requested time.
	ToRequest Correction = iota
	// InSteps makes it the first estimate plus the next of 1, 5, 15 and 30 minutes, and of 1, 2, 5,
	// 10, 20, 50 and 100 hours, but at most the requested time.
	InSteps
)

var correctionSteps = []job.Time{
	job.Minute, 5 * job.Minute, 15 * job.Minute, 30 * job.Minute,
	job.Hour, 2 * job.Hour, 5 * job.Hour, 10 * job.Hour, 20 * job.Hour, 50 * job.Hour, 100 * job.Hour,
}

// corrected returns the estimate of a job that has run for elapsed, and had first as its first.
func (c Correction) corrected(first, elapsed, requested job.Time) job.Time {
	if c == InSteps {
		for _, step := range correctionSteps {
			if first+step > elapsed {
				return min(first+step, requested)
			}
		}
	}
	return requested
}

// ErrNoUsers is returned for a [Predictor] or [Feedback], if no job of the workload has a user.
var ErrNoUsers = errors.New("no job has a user")

func hasUsers(w *replay.Workload) bool {
	for _, j := range w.Table().All() {
		if j.User != job.Unknown {
			return true
		}
	}
	return false
}

func (e *engine) checkPredictor() error {
	if e.options.Predictor == nil {
		return nil
	}
	if !hasUsers(e.workload) {
		return fmt.Errorf("run times are predicted from each user's earlier jobs, but %w", ErrNoUsers)
	}
	e.replay.Estimates = slices.Repeat([]job.Time{job.Unknown}, e.workload.Len())
	return nil
}

// asRequested returns what a predictor knows of t, which has not the estimate that it gave.
func (e *engine) asRequested(t *task) replay.Request {
	r := e.seenUnder(&e.replay.Policy, t)
	r.Requested = t.requested
	return r
}

// predict sets the length of the tasks of an arriving job.
func (e *engine) predict(tasks []*task) {
	if e.options.Predictor == nil {
		return
	}
	estimate := max(e.options.Predictor.Predict(e.asRequested(tasks[0])), job.Second)
	for _, t := range tasks {
		t.length = min(estimate, t.requested)
	}
	e.replay.Estimates[tasks[0].index] = tasks[0].length
}

func (e *engine) learnFrom(t *task) {
	if e.options.Predictor != nil {
		e.options.Predictor.Ended(e.asRequested(t), e.replay.Results[t.index].End-t.start)
	}
}

// correctEstimates lengthens the running tasks that have reached their estimates. A correction
// causes no decision, so it can wait for the next instant at which something else happens.
func (e *engine) correctEstimates() {
	if e.options.Predictor == nil {
		return
	}
	before := e.corrections
	for _, t := range e.running {
		if t.plannedEnd() > e.now {
			break
		}
		if t.length < t.requested {
			t.length = e.options.Correction.corrected(e.replay.Estimates[t.index], e.now-t.start, t.requested)
			e.corrections++
		}
	}
	if e.corrections > before {
		slices.SortFunc(e.running, comparePlannedEnds)
	}
}

// LastTwo returns the predictor of EASY++, by Tsafrir, Etsion and Feitelson. The estimate is the
// mean run time of the user's two jobs that ended last, rounded down to a second. With fewer than
// two, or without a user, it is the requested time.
func LastTwo() Predictor { return lastTwo{} }

// lastTwo has each user's last run times, the latest first. One that is 0 is yet to come.
type lastTwo map[job.Name][2]job.Time

func (l lastTwo) Predict(r replay.Request) job.Time {
	runs := l[r.User]
	if runs[1] == 0 {
		return r.Requested
	}
	return (runs[0] + runs[1]) / (2 * job.Second) * job.Second
}

func (l lastTwo) Ended(r replay.Request, run job.Time) {
	if r.User != job.Unknown {
		l[r.User] = [2]job.Time{run, l[r.User][0]}
	}
}
