package replayview

import "tracekit/internal/logs/schedule"

// ScheduleNotes says where a file of schedules differs from what its reader may expect.
func ScheduleNotes(saved schedule.Saved) []string {
	var notes []string
	if saved.LinesAsIDs {
		notes = append(notes, "the log has no job IDs, so id is each job's line or row in it")
	}
	if saved.WaitsJoined {
		notes = append(notes, "a preempted job is written as if it had done all its waiting first")
	}
	return append(notes, saved.WriterNotes...)
}
