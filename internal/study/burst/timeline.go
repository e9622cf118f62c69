package burst

import (
	"time"

	"tracekit/job"
)

// Timeline counts the submits in equal steps of time, from the first submit.
type Timeline struct {
	Span   job.Time
	Step   job.Time  // a minute, an hour, a day, or a whole number of weeks
	Origin time.Time // the first submit; zero without a calendar
	// All has the jobs of each step, and Usual those of them that are in no flurry.
	All, Usual []float64
	// Unknown, if not nil, says why flurries cannot be found.
	Unknown error
}

// TimelineOf counts the jobs of t, which is a selection from the log whole. The flurries
// are those of the whole log, so that they are the same under any selection.
func TimelineOf(t, whole *job.Table) Timeline {
	first, last := t.Span()
	flurries := FindFlurries(whole)
	line := Timeline{Span: last - first, Step: stepFor(last - first), Unknown: flurries.Unknown}
	line.Origin, _ = t.Date(first)

	steps := line.Span/line.Step + 1
	line.All = make([]float64, steps)
	line.Usual = make([]float64, steps)
	for _, j := range t.All() {
		step := (j.Submit - first) / line.Step
		line.All[step]++
		if !flurries.Has(j) {
			line.Usual[step]++
		}
	}
	return line
}

// stepFor returns the shortest round length that covers a span in at most 200 steps.
func stepFor(span job.Time) job.Time {
	const mostSteps = 200
	for _, step := range []job.Time{job.Minute, job.Hour, job.Day} {
		if span/step < mostSteps {
			return step
		}
	}
	return (span/mostSteps/Week + 1) * Week
}
