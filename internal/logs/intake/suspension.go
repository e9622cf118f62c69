package intake

import "tracekit/job"

// LeaveOutSuspension takes running, the time for which the scheduler says that the job of r ran,
// for its run time if the time from its start to its end is longer by more than slack. The slack
// is for prologues and the like, during which the job holds its processors.
func (l *Log) LeaveOutSuspension(r *Record, running, slack job.Time) {
	ended := r.Start.Clock != NoClock && r.End.Clock != NoClock
	if ended && running > 0 && r.End.At-r.Start.At > running+slack {
		r.Run = running
		l.Note("some jobs ran for less than the time from their start to their end, as when they were suspended; " +
			"their run time is the one that the scheduler measured")
	}
}
