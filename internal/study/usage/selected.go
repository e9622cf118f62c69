package usage

import (
	"tracekit/internal/accounting"
	"tracekit/internal/study/selection"
	"tracekit/job"
)

// Selected is the period of a selection, with all jobs that may have run in it.
type Selected struct {
	accounting.Period
	// Jobs are those submitted in the period. Outside are those that the selection leaves out
	// only for their submit time; it is nil if no period was asked for.
	Jobs, Outside *job.Table

	// Unrecorded counts the selected jobs that ran, but that Busy lacks, as their wait or size is unknown.
	Unrecorded int
}

// Of returns the period that was asked for, as far as the log covers it. An end that was left
// open is the first submit, or the last end, of the selected jobs that ran.
func Of(log selection.Log) Selected {
	s := Selected{Jobs: log.Table, Outside: log.Outside}
	s.Period, s.Unrecorded = scan(log.Table)
	if log.Outside == nil {
		return s
	}

	whole, _ := scan(log.Whole)
	if log.Request.Since != "" {
		outside, _ := scan(log.Outside)
		s.From = max(log.Request.From, whole.From)
		s.To = max(s.To, outside.To)
	}
	if log.Request.Until != "" {
		s.To = min(log.Request.To, whole.To)
	}
	return s
}

// Busy returns the processor-seconds that were used in the period.
func (s Selected) Busy() float64 {
	busy := s.Period.Busy(s.Jobs)
	if s.Outside != nil {
		busy += s.Period.Busy(s.Outside)
	}
	return busy
}

// scan returns the period from the first submit to the last end of the recorded jobs, which is empty
// without any, and counts the other jobs that ran.
func scan(t *job.Table) (extent accounting.Period, unrecorded int) {
	extent.From = job.MaxTime
	for _, j := range t.All() {
		switch {
		case isRecorded(j):
			extent.From = min(extent.From, j.Submit)
			extent.To = max(extent.To, j.Start()+j.Run)
		case j.Run > 0:
			unrecorded++
		}
	}
	return extent, unrecorded
}

func isRecorded(j *job.Job) bool {
	return j.Wait != job.Unknown && j.Run > 0 && j.Width() != job.Unknown
}
