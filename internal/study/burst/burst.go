// Package burst measures how unevenly jobs arrive: by the clock and the calendar,
// from one gap to the next, over windows of time, and in one user's flurries.
// docs/methods/burstiness.md defines each measure.
package burst

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"tracekit/job"
	"tracekit/logstat"
)

// MinJobs is the fewest jobs of which anything is measured.
const MinJobs = 50

// Week is seven days.
const Week = 7 * job.Day

// Arrivals are the submit times of a log.
type Arrivals struct {
	// Times are in order.
	Times []job.Time
	// Resolution is the step of the log's clock.
	Resolution job.Time
	// Origin is the first submit, in the log's zone. It is zero without a calendar.
	Origin time.Time
}

// ArrivalsOf returns the submit times of t, which must hold a job.
func ArrivalsOf(t *job.Table) Arrivals {
	a := Arrivals{Times: make([]job.Time, t.Len())}
	for i, j := range t.All() {
		a.Times[i] = j.Submit
	}
	slices.Sort(a.Times)
	a.Origin, _ = t.Date(a.Times[0])
	a.Resolution = resolution(a.Gaps())
	return a
}

// resolution returns the step of the clock that stamped the submits.
//
// That is the resolution that a fit takes, with one exception. A busy log that is stamped
// in minutes has too few different gaps for that rule to see it. Jobs that a timer sends
// each minute have such gaps too, but only the coarse clock also gives gaps of 0.
func resolution(gaps []float64) job.Time {
	const enough = 20 // gaps above 0
	step, _ := job.FromSeconds(logstat.Gap.Resolution(gaps))
	for _, coarse := range []job.Time{job.Day, job.Hour, job.Minute} {
		isBetweenTicks := func(gap float64) bool { return math.Mod(gap, coarse.Seconds()) != 0 }
		if coarse <= step || slices.ContainsFunc(gaps, isBetweenTicks) {
			continue
		}
		positive := floats.Count(func(gap float64) bool { return gap > 0 }, gaps)
		if positive >= enough && positive < len(gaps) {
			return coarse
		}
	}
	return max(step, job.Millisecond)
}

// Zone names the log's time zone. It is empty without a calendar.
func (a Arrivals) Zone() string {
	if a.Origin.IsZero() {
		return ""
	}
	return a.Origin.Location().String()
}

// Gaps returns the gaps between the submits, in seconds.
func (a Arrivals) Gaps() []float64 {
	gaps := make([]float64, len(a.Times)-1)
	for i := range gaps {
		gaps[i] = (a.Times[i+1] - a.Times[i]).Seconds()
	}
	return gaps
}

// Span returns the time from the first submit to the last.
func (a Arrivals) Span() job.Time { return a.Times[len(a.Times)-1] - a.Times[0] }

// Measures say how bursty some arrivals are. What they are too few or too brief for is empty.
type Measures struct {
	Daily, Weekly   Cycle // by hour of the day, and by day of the week
	Autocorrelation []Correlation
	Dispersion      []Dispersion
}

// Measure takes all measures.
func (a Arrivals) Measure() Measures {
	return Measures{
		Daily:           a.Daily(),
		Weekly:          a.Weekly(),
		Autocorrelation: a.Autocorrelation(),
		Dispersion:      a.Dispersion(),
	}
}
