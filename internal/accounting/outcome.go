package accounting

import "tracekit/job"

// Outcome is how a job ended, or job.Unknown.
type Outcome int

// The outcomes.
const (
	Completed Outcome = iota
	Failed
	TimedOut
	Cancelled
)

func (o Outcome) String() string {
	return [...]string{"completed", "failed", "timed out", "cancelled"}[o]
}

// OutcomeOf tells a timeout by the job's times, as no status does: it is a job that ran for all of
// its requested time, and then failed or was cancelled.
func OutcomeOf(j *job.Job) Outcome {
	switch {
	case j.Status == job.Completed:
		return Completed
	case j.Status != job.Failed && j.Status != job.Cancelled:
		return job.Unknown
	case j.RequestedTime > 0 && j.Run >= j.RequestedTime:
		return TimedOut
	case j.Status == job.Failed:
		return Failed
	}
	return Cancelled
}
