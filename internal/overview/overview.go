// Package overview sums up a log.
package overview

import (
	"cmp"
	"math"
	"time"

	"tracekit/internal/quantity"
	"tracekit/internal/stats"
	"tracekit/job"
)

// Overview is what one wants to know of a log first. Times are in seconds, and
// what the log does not tell is NaN.
type Overview struct {
	Computer, Installation string
	Procs, PeakProcs       float64 // the header's, and the most that were busy

	Jobs, Users int       // Users is 0 if none is known
	First, Last time.Time // submits; zero if the log has no calendar
	Span        float64
	OfferedLoad float64 // work submitted over what the machine could do in the span
	ZeroGaps    int

	Gaps, Sizes, Runs, Waits stats.Summary
	Problems                 job.Problems
}

// Of sums up t.
func Of(t *job.Table) Overview {
	first, last := t.Span()
	problems, peak := t.Audit()
	o := Overview{
		Computer: t.Header.Get("Computer"), Installation: t.Header.Get("Installation"),
		Procs: known(t.Header.Procs()), PeakProcs: known(peak),
		Jobs: t.Len(), Span: (last - first).Seconds(), Problems: problems,
	}
	o.First, _ = t.Date(first)
	o.Last, _ = t.Date(last)

	users := map[job.Name]bool{}
	var work float64
	for _, j := range t.All() {
		users[j.User] = true
		work += max(j.Area(), 0)
	}
	delete(users, job.Unknown)
	o.Users = len(users)
	o.OfferedLoad = cmp.Or(work, math.NaN()) / (o.Procs * cmp.Or(o.Span, math.NaN()))

	summarize := func(q quantity.Quantity) stats.Summary {
		s, _ := q.Sample(t)
		return stats.Summarize(s.Values)
	}
	o.Sizes, o.Runs, o.Waits = summarize(quantity.Procs), summarize(quantity.Run), summarize(quantity.Wait)
	gaps, _ := quantity.Gap.Sample(t)
	for _, gap := range gaps.Values {
		if gap == 0 {
			o.ZeroGaps++
		}
	}
	o.Gaps = stats.Summarize(gaps.Values)
	return o
}

func known(n int) float64 {
	if n == job.Unknown {
		return math.NaN()
	}
	return float64(n)
}
