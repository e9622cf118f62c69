package compare

import (
	"slices"

	"tracekit/internal/study/discipline"
	"tracekit/job"
	"tracekit/replay"
)

// JobsWithoutUser have no earlier jobs to be predicted from, or to wait for.
type JobsWithoutUser struct {
	Jobs                int
	Predicted, Feedback bool
}

// SessionsWithoutWaits counts the jobs whose sessions lack their waits, which the log does not record.
type SessionsWithoutWaits struct{ Jobs int }

func (JobsWithoutUser) warning()      {}
func (SessionsWithoutWaits) warning() {}

// UserNotes returns what the log of w lacks for the predictions and the feedback of r.
func (r Request) UserNotes(w *replay.Workload) []Warning {
	noUser := JobsWithoutUser{
		Predicted: r.Settings.Estimates != "" || slices.ContainsFunc(r.Names, discipline.Predicts),
		Feedback:  r.Settings.Feedback != nil,
	}
	if !noUser.Predicted && !noUser.Feedback {
		return nil
	}

	var noWait SessionsWithoutWaits
	for _, j := range w.Table().All() {
		if j.User == job.Unknown {
			noUser.Jobs++
		} else if j.Wait == job.Unknown {
			noWait.Jobs++
		}
	}
	var notes []Warning
	if noUser.Jobs > 0 {
		notes = append(notes, noUser)
	}
	if noWait.Jobs > 0 && noUser.Feedback {
		notes = append(notes, noWait)
	}
	return notes
}
