package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/outfile"
	"tracekit/internal/table"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/swf"
)

// scheduleFile is where --schedule writes. Its path is empty if it was not given.
type scheduleFile struct {
	path, format string
}

func readScheduleFile(f *flagReader, log string) scheduleFile {
	path := f.String("schedule")
	s := scheduleFile{path, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))}
	switch {
	case !f.IsSet("schedule"):
	case s.format != "csv" && s.format != "swf":
		f.check("schedule", path, errors.New("the name must end in .csv or .swf"))
	case outfile.Same(path, log):
		f.check("schedule", path, errors.New("that is the log itself; choose another name"))
	}
	return s
}

func (s scheduleFile) wanted() bool { return s.path != "" }

// accepts fails if the file cannot hold the schedules of these policies.
func (s scheduleFile) accepts(policies []string) error {
	if s.format == "swf" && len(policies) > 1 {
		return usageError{fmt.Errorf("an SWF log holds one schedule, not %d; choose one --policy, or write a .csv file", len(policies))}
	}
	return nil
}

func (c *console) writeSchedules(ctx context.Context, file scheduleFile, policies []string, schedules []*replay.Schedule) error {
	if !file.wanted() {
		return nil
	}
	if file.format == "swf" && schedules[0].Policy.Preempt {
		c.noticeAbout(file.path, "an interrupted job is written as if it had done all its waiting first")
	}
	return outfile.Write(ctx, file.path, func(w io.Writer) error {
		if file.format == "swf" {
			return writeScheduleLog(ctx, w, policies[0], schedules[0])
		}
		return writeScheduleCSV(ctx, w, policies, schedules)
	})
}

func writeScheduleCSV(ctx context.Context, w io.Writer, policies []string, schedules []*replay.Schedule) error {
	seconds := func(t job.Time) string {
		if t == job.Unknown {
			return ""
		}
		return strconv.FormatFloat(t.Seconds(), 'f', -1, 64)
	}
	out := csv.NewWriter(w)
	err := out.Write([]string{"policy", "id", "submit", "start", "end", "procs", "wait", "preemptions", "outcome", "reason"})
	for p, s := range schedules {
		names := s.Workload.Table().Names()
		for i := 0; i < len(s.Results) && err == nil; i++ {
			j, r := s.Job(i), s.Results[i]
			err = errors.Join(ctx.Err(), out.Write([]string{
				policies[p], table.GuardCSV(names.Text(j.Source.ID)), seconds(j.Submit), seconds(r.Start), seconds(r.End),
				strconv.Itoa(j.Procs), seconds(r.Wait), strconv.Itoa(int(r.Preemptions)), r.Outcome.String(), r.Denial.String(),
			}))
		}
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

// writeScheduleLog writes the log that a machine under the policy would have recorded.
func writeScheduleLog(ctx context.Context, w io.Writer, policy string, s *replay.Schedule) error {
	t := s.Workload.Table()
	outdated := []string{"maxprocs", "maxnodes", "maxjobs", "maxrecords", "endtime", "preemption"}
	header := slices.DeleteFunc(slices.Clone(t.Header), func(f job.Fact) bool { return slices.Contains(outdated, strings.ToLower(f.Key)) })
	header = append(header,
		job.Fact{Key: "MaxProcs", Value: strconv.Itoa(s.Workload.Procs())},
		job.Fact{Key: "Note", Value: "waits and run times are from tracekit replay, policy " + policy})
	out := swf.NewWriter(w, header, t.Names())
	for i, r := range s.Results {
		replayed := s.Job(i)
		j := *replayed.Source
		j.Submit, j.Wait, j.Run, j.Procs = replayed.Submit, r.Wait, replayed.Run, int32(replayed.Procs)
		switch r.Outcome {
		case replay.Denied:
			j.Run, j.CPUTime, j.Procs, j.RequestedProcs, j.Status = job.Unknown, job.Unknown, job.Unknown, j.Procs, job.Cancelled
		case replay.Killed:
			j.CPUTime, j.Status = job.Unknown, job.Failed
		}
		if j.Wait > job.MaxTime {
			return fmt.Errorf("a wait of %g s is more than a log can hold; write a .csv file", j.Wait.Seconds())
		}
		if err := errors.Join(ctx.Err(), out.Write(&j)); err != nil {
			return err
		}
	}
	return out.Flush()
}
