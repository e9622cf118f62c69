// Package infer learns a site from the schedule that a log records: its capacity, outages,
// limits and priority, the chains of a user's jobs, and last the holds that nothing else explains.
//
// Every step asks the same question: when did a job have a chance to start, and not take it?
// A rule is kept if it explains such missed chances for several users, and few starts break it.
// No step runs a replay, or looks at the error of its waits. The method is set out in
// docs/methods/inference.md.
package infer

import (
	"context"
	"errors"
	"fmt"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Options say what to infer, and from which part of the log. The zero value takes all.
type Options struct {
	// Before, if above 0, hides every job that started at or after this time on the log's clock.
	// The limits that hold then are taken to go on. No outage and no hold lies after it.
	Before job.Time
	// NoHolds leaves out all that is said of single jobs: both holds and chains.
	NoHolds bool
}

// Result is an inferred site, with the evidence for each of its rules.
type Result struct {
	// Site is one pool of the workload's processors.
	Site *site.Site
	// Holds, which include the chains, are for [site.Options]. They serve a workload of the same
	// log on a machine of any size.
	Holds []site.Hold

	Jobs int // with a recorded wait, from which the site is inferred
	// HasUsers is false for a log without users, in which no limit, priority or chain is sought.
	HasUsers bool
	// Latency is how long the scheduler may take to start a job that can start.
	Latency job.Time

	Capacity   []Capacity
	Outages    []Outage
	Timetables []Timetable
	Limits     []Limit
	Priority   Priority
}

// Evidence counts the jobs that waited for a rule, while there was room for them.
type Evidence struct {
	Jobs, Users int
	Waited      float64 // the whole waits of those jobs, in seconds
}

// ErrNoWaits is returned for a log that records no job's wait or start.
var ErrNoWaits = errors.New("the log records no waits; export it with each job's start time")

// TooShortError is returned for a log with too few recorded waits to infer from.
type TooShortError struct{ Jobs, Needed int }

func (e *TooShortError) Error() string {
	const text = "the log records the waits of only %d jobs, and inferring a site takes %d; export a longer period"
	return fmt.Sprintf(text, e.Jobs, e.Needed)
}

// leastJobs is about the fewest in which several users can be seen to reach a limit.
const leastJobs = 100

// Site infers the site at which the jobs of w ran. The workload must be that of the recorded
// machine, at the recorded load.
func Site(ctx context.Context, w *replay.Workload, o Options) (*Result, error) {
	h, err := newHistory(w, o.Before)
	if err != nil {
		return nil, err
	}
	if len(h.jobs) < leastJobs {
		return nil, &TooShortError{Jobs: len(h.jobs), Needed: leastJobs}
	}

	r := &Result{Jobs: len(h.jobs), HasUsers: h.hasUsers, Latency: h.latency}
	steps := []func(){
		func() { r.Capacity = h.findPartitionSizes() },
		func() { r.Limits = h.findLimits() },
		func() { r.Capacity = append(r.Capacity, h.findCapacity()...) },
		func() { r.Timetables = h.findTimetables() },
		func() { r.Outages = h.findOutages() },
		func() { r.Holds = h.findHolds() },
		func() { r.Priority = h.findPriority() },
	}
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}

	r.Site = h.site
	r.Site.Holds = site.InferredHolds
	if o.NoHolds {
		r.Site.Holds = site.NoHolds
		r.Holds = nil
	}
	return r, nil
}

// Holds returns the chains and holds that the outages and limits of s leave to be explained, such
// as after a person has corrected them. The list is not nil. As for [Site], the workload and s
// must be those of the recorded machine. Its nodes are taken as one pool.
func Holds(ctx context.Context, w *replay.Workload, s *site.Site) ([]site.Hold, error) {
	if err := errors.Join(ctx.Err(), s.Validate()); err != nil {
		return nil, err
	}
	h, err := newHistory(w, 0)
	if err != nil {
		return nil, err
	}
	if err := h.adopt(s); err != nil {
		return nil, err
	}
	return h.findHolds(), nil
}
