// Package accounting has what every sum over the jobs of a log goes by: periods and the calendar,
// the fields that tell jobs apart, and the hours that a job uses.
package accounting

import (
	"math"

	"tracekit/job"
)

// Period is the time from From up to To, on a log's clock.
type Period struct{ From, To job.Time }

// Within returns the part of p that lies in another period. If there is none, it ends before it begins.
func (p Period) Within(other Period) Period {
	return Period{From: max(p.From, other.From), To: min(p.To, other.To)}
}

// Overlap returns how long j ran within p. It is 0 if the log lacks j's wait or run time.
func (p Period) Overlap(j *job.Job) job.Time {
	if j.Wait == job.Unknown || j.Run == job.Unknown {
		return 0
	}
	return max(0, min(j.Start()+j.Run, p.To)-max(j.Start(), p.From))
}

// Busy returns the processor-seconds that the jobs of t used within p, whenever they were submitted.
func (p Period) Busy(t *job.Table) float64 {
	var busy float64
	for _, j := range t.All() {
		busy += p.BusyWith(j)
	}
	return busy
}

// BusyWith returns the processor-seconds that one job used within p.
func (p Period) BusyWith(j *job.Job) float64 {
	return float64(max(j.Width(), 0)) * p.Overlap(j).Seconds()
}

// Utilization returns busy processor-seconds as a share of what a machine can do in p. It is
// NaN for an empty period, and for a machine of unknown size.
func (p Period) Utilization(busy float64, procs int) float64 {
	if p.To <= p.From || procs <= 0 {
		return math.NaN()
	}
	return busy / (float64(procs) * (p.To - p.From).Seconds())
}
