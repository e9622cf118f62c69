package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/trace"
)

// writeLog writes the log that a machine under the policy would have recorded.
func writeLog(ctx context.Context, out *trace.Writer, s *replay.Schedule) error {
	for _, i := range bySubmit(s) {
		result := s.Results[i]
		if err := ctx.Err(); err != nil {
			return err
		}
		if result.Wait > job.MaxTime {
			return fmt.Errorf("a wait of %g s is more than a log can hold; write a .csv file", result.Wait.Seconds())
		}
		j := asLogged(s.Job(i), result)
		if err := out.Write(&j); err != nil {
			return err
		}
	}
	return nil
}

// bySubmit returns the jobs in the order of a log, which users who react can change.
func bySubmit(s *replay.Schedule) []int {
	order := make([]int, len(s.Results))
	for i := range order {
		order[i] = i
	}
	if s.Submits != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Submits[a], s.Submits[b]) })
	}
	return order
}

// asLogged shows a denied job as cancelled before its start, and a killed one as failed.
func asLogged(replayed replay.Job, result replay.Result) job.Job {
	j := *replayed.Source
	j.Submit = replayed.Submit
	j.Wait = result.Wait
	j.Run = replayed.Run
	j.Procs = int32(replayed.Procs)

	switch result.Outcome {
	case replay.Denied, replay.NeverStarted:
		j.Status = job.Cancelled
		j.RequestedProcs = j.Procs
		j.Procs = job.Unknown
		j.Run = job.Unknown
		j.CPUTime = job.Unknown
	case replay.Killed:
		j.Status = job.Failed
		j.CPUTime = job.Unknown
	}
	return j
}
