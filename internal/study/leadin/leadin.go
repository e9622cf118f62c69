// Package leadin finds the first jobs of a log that do not belong to its period.
package leadin

import (
	"tracekit/job"
)

// LeadIn is a start of a log that holds only a few of the jobs that were submitted then.
// It lengthens the span and the gaps, and so lowers the load.
type LeadIn struct {
	Jobs  int      // 0 if the log has no such start
	Until job.Time // where the log proper starts
}

// Stragglers finds the jobs that an export for a period takes in because they were still
// queued or running at its start. Since no job in it ends before that, they are those
// submitted before the first end. They count if they add a day and 1% to the span, and
// come at under half the rate of the rest.
func Stragglers(t *job.Table) LeadIn {
	const fewest = 50 // jobs with an end; among fewer, the first may be late by chance
	first := job.MaxTime
	last := job.Time(0)
	firstEnd := 3 * job.MaxTime // no submit, wait and run time add up to more
	ends := 0
	for _, j := range t.All() {
		first = min(first, j.Submit)
		last = max(last, j.Submit)
		if j.Wait != job.Unknown && j.Run != job.Unknown {
			firstEnd = min(firstEnd, j.Start()+j.Run)
			ends++
		}
	}

	lead := firstEnd - first
	rest := last - firstEnd
	if ends < fewest || rest <= 0 || lead < max(job.Day, rest/100) {
		return LeadIn{}
	}
	early := countBefore(t, firstEnd)
	earlyRate := float64(early) / float64(lead)
	laterRate := float64(t.Len()-early) / float64(rest)
	if 2*earlyRate > laterRate {
		return LeadIn{}
	}
	return LeadIn{Jobs: early, Until: firstEnd}
}

// Strays finds submit times that are no dates in a log of dates, such as a 0 for
// unknown: a minority that lies over ten years before all the rest.
func Strays(t *job.Table) LeadIn {
	const decade = 3650 * job.Day
	first, last := t.Span()
	if first >= decade || last < 2*decade {
		return LeadIn{}
	}
	early := countBefore(t, decade)
	if early > t.Len()/2 || countBefore(t, 2*decade) > early {
		return LeadIn{}
	}
	return LeadIn{Jobs: early, Until: first + decade}
}

func countBefore(t *job.Table, at job.Time) (n int) {
	for _, j := range t.All() {
		if j.Submit < at {
			n++
		}
	}
	return n
}
