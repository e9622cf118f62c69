package explain

import (
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Timeline is the waiting over time, from the first submit to the last start, in intervals of one
// Step. The last interval may be shorter.
type Timeline struct {
	Start, End, Step job.Time // on the log's clock

	seconds map[site.Cause][]float64 // by interval
}

func newTimeline(w *replay.Workload, explained []bool) Timeline {
	t := Timeline{Start: job.MaxTime, seconds: map[site.Cause][]float64{}}
	for i, j := range w.Table().All() {
		if explained[i] {
			t.Start = min(t.Start, j.Submit)
			t.End = max(t.End, j.Start())
		}
	}
	t.Step = stepFor(t.End - t.Start)
	for _, cause := range site.Causes() {
		t.seconds[cause] = make([]float64, t.Len())
	}
	return t
}

// stepFor returns the shortest round step that keeps the bars of a figure wide enough for print.
// Above two days it is whole weeks, which even out the weekly cycle.
func stepFor(span job.Time) job.Time {
	const (
		mostIntervals = 72
		week          = 7 * job.Day
	)
	steps := []job.Time{
		job.Second, 5 * job.Second, 15 * job.Second,
		job.Minute, 2 * job.Minute, 5 * job.Minute, 10 * job.Minute, 30 * job.Minute,
		job.Hour, 3 * job.Hour, 6 * job.Hour, 12 * job.Hour, job.Day, 2 * job.Day,
	}
	for _, step := range steps {
		if step*mostIntervals >= span {
			return step
		}
	}
	return ((span-1)/(mostIntervals*week) + 1) * week
}

// Len returns the number of intervals.
func (t Timeline) Len() int { return int((t.End - t.Start + t.Step - 1) / t.Step) }

// Interval returns the ends of interval i.
func (t Timeline) Interval(i int) (start, end job.Time) {
	start = t.Start + job.Time(i)*t.Step
	return start, min(start+t.Step, t.End)
}

// Waiting returns the mean number of jobs that waited for a cause in interval i.
func (t Timeline) Waiting(cause site.Cause, i int) float64 {
	start, end := t.Interval(i)
	return t.seconds[cause][i] / (end - start).Seconds()
}

func (t Timeline) add(s site.Spell) {
	seconds := t.seconds[s.Cause]
	for i := int((s.Start - t.Start) / t.Step); s.Start < s.End; i++ {
		_, end := t.Interval(i)
		seconds[i] += (min(end, s.End) - s.Start).Seconds()
		s.Start = end
	}
}
