package logstat

import (
	"math"
	"time"

	"tracekit/internal/stats"
	"tracekit/job"
)

// Overview is what one wants to know of a log first. Times are in seconds, and a
// float that the log does not tell is NaN.
type Overview struct {
	Computer, Installation string  // as the header names them
	Procs                  float64 // the machine's processors, as the header states them
	PeakProcs              float64 // the most that the recorded jobs use at once

	Jobs        int
	Users       int       // 0 if the log records none
	First, Last time.Time // submits; zero if the log has no calendar
	Span        float64   // from the first submit to the last
	OfferedLoad float64   // the work submitted, over what the machine can do in the span
	ZeroGaps    int       // jobs that are submitted at the same moment as the one before

	Gaps, Sizes, Runs, Waits Summary
	// Problems are those found in reading the log, and those that [job.Table.Audit] finds.
	Problems job.Problems
}

// Summary describes the known values of a quantity. Quantiles are interpolated between
// neighbours, as numpy and R do by default. If N is 0, the rest are NaN.
type Summary struct {
	N                           int
	Mean, Min, Median, P95, Max float64
}

// Summarize sums up the jobs of t.
func Summarize(t *job.Table) Overview {
	first, last := t.Span()
	problems, peak := t.Audit()
	o := Overview{
		Computer:     t.Header.Get("Computer"),
		Installation: t.Header.Get("Installation"),
		Procs:        knownOrNaN(t.Header.Procs()),
		PeakProcs:    knownOrNaN(peak),
		Jobs:         t.Len(),
		Users:        countUsers(t),
		Span:         (last - first).Seconds(),
		Sizes:        summarize(measure(t, Procs).Values),
		Runs:         summarize(measure(t, Run).Values),
		Waits:        summarize(measure(t, Wait).Values),
		Problems:     problems,
	}
	o.First, _ = t.Date(first)
	o.Last, _ = t.Date(last)
	o.OfferedLoad = offeredLoad(t, o.Procs*o.Span)

	gaps := measure(t, Gap).Values
	for _, gap := range gaps {
		if gap == 0 {
			o.ZeroGaps++
		}
	}
	o.Gaps = summarize(gaps)
	return o
}

// summarize reorders the values.
func summarize(values []float64) Summary {
	s := stats.Summarize(values)
	return Summary{N: s.N, Mean: s.Mean, Min: s.Min, Median: s.Median, P95: s.P95, Max: s.Max}
}

func countUsers(t *job.Table) int {
	users := map[job.Name]bool{}
	for _, j := range t.All() {
		users[j.User] = true
	}
	delete(users, job.Unknown)
	return len(users)
}

// offeredLoad divides the work of t by a capacity in processor-seconds.
func offeredLoad(t *job.Table, capacity float64) float64 {
	var work float64
	for _, j := range t.All() {
		work += max(j.Area(), 0)
	}
	if work == 0 || capacity == 0 {
		return math.NaN()
	}
	return work / capacity
}

func knownOrNaN(n int) float64 {
	if n == job.Unknown {
		return math.NaN()
	}
	return float64(n)
}
