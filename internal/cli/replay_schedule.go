package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/outfile"
	"tracekit/internal/files/sink"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/trace"
)

// scheduleFile is where --schedule writes. Its path is empty if it was not given.
type scheduleFile struct {
	path string
	trace.WriteOptions
}

// readScheduleFile refuses a path that is the log's, or one of the others.
func readScheduleFile(f *flagReader, log string, others ...string) scheduleFile {
	s := scheduleFile{path: f.String("schedule")}
	if f.IsSet("schedule") {
		var err error
		s.WriteOptions, err = s.For(s.path)
		f.check("schedule", s.path, cmp.Or(err, checkSpares(s.path, log, f.App.Reader)))
		if slices.ContainsFunc(others, func(other string) bool {
			return filepath.Clean(other) == filepath.Clean(s.path) || outfile.Same(other, s.path)
		}) {
			f.check("schedule", s.path, errors.New("this command reads or writes that file already; name another"))
		}
	}
	return s
}

func (s scheduleFile) wanted() bool { return s.path != "" }

// check fails if the file is wanted, and cannot be written.
func (s scheduleFile) check() error {
	if !s.wanted() {
		return nil
	}
	return outfile.Check(s.path)
}

// accepts fails if the file cannot hold the schedules of these policies.
func (s scheduleFile) accepts(policies []string) error {
	if s.Format == "swf" && len(policies) > 1 {
		return usageError{
			fmt.Errorf(
				"an SWF log holds one schedule, not %d; choose one --policy, or write a .csv file",
				len(policies),
			),
		}
	}
	return nil
}

func (c *console) writeSchedules(
	ctx context.Context,
	file scheduleFile,
	policies []string,
	schedules []*replay.Schedule,
) error {
	if !file.wanted() {
		return nil
	}
	if file.Format != "swf" {
		if !hasIDs(schedules[0].Workload.Table()) {
			c.noticeAbout(file.path, "the log has no job IDs, so id is each job's line or row in it")
		}
		return outfile.Write(ctx, file.path, func(w io.Writer) error {
			out, err := sink.Compress(w, file.Compression)
			if err != nil {
				return err
			}
			return cmp.Or(writeScheduleTable(ctx, out, file.Format, policies, schedules), out.Close())
		})
	}
	if schedules[0].Policy.Preempt {
		c.noticeAbout(file.path, "an interrupted job is written as if it had done all its waiting first")
	}
	options := file.WriteOptions
	options.Header = scheduleHeader(schedules[0], policies[:1])
	options.Like = schedules[0].Workload.Table()
	notes, err := trace.Create(
		ctx,
		file.path,
		options,
		func(w *trace.Writer) error { return writeScheduleLog(ctx, w, schedules[0]) },
	)
	for _, note := range notes {
		c.noticeAbout(file.path, note)
	}
	return err
}

// scheduleHeader is the log's header, brought up to date with the replay.
func scheduleHeader(s *replay.Schedule, policies []string) job.Header {
	header := s.Workload.Table().Header
	for _, outdated := range []string{"MaxProcs", "MaxNodes", "MaxJobs", "MaxRecords", "EndTime", "Preemption"} {
		header = header.With(outdated, "")
	}
	return append(
		header,
		job.Fact{Key: "MaxProcs", Value: strconv.Itoa(s.Workload.Procs())},
		job.Fact{
			Key:   "Note",
			Value: "waits and run times are from tracekit replay, policy " + strings.Join(policies, ", "),
		},
	)
}

func hasIDs(t *job.Table) bool {
	for _, j := range t.All() {
		if j.ID != job.Unknown {
			return true
		}
	}
	return false
}

// writeScheduleTable writes a row for each job under each policy. In a log without
// IDs, a job goes by its line.
func writeScheduleTable(
	ctx context.Context,
	w io.Writer,
	format string,
	policies []string,
	schedules []*replay.Schedule,
) error {
	t := schedules[0].Workload.Table()
	idKind := columnar.Integer
	if jobtable.ShapeOf(t).Texts[0] {
		idKind = columnar.Text
	}
	var (
		policy string
		j      replay.Job
		r      replay.Result
	)
	word := func(text string) columnar.Value {
		if text == "" {
			return columnar.Value{}
		}
		return columnar.String(text)
	}
	var columns []columnar.Column
	var cells []func() columnar.Value
	add := func(name string, kind columnar.Kind, cell func() columnar.Value) {
		columns = append(columns, columnar.Column{Name: name, Kind: kind})
		cells = append(cells, cell)
	}
	add("policy", columnar.Text, func() columnar.Value { return word(policy) })
	if hasIDs(t) {
		add("id", idKind, func() columnar.Value { return jobtable.Name(j.Source.ID, t.Names(), idKind) })
	} else {
		add("id", columnar.Integer, func() columnar.Value { return jobtable.Count(int(j.Source.Line)) })
	}
	add("submit", columnar.Float, func() columnar.Value { return jobtable.Seconds(j.Submit) })
	add("start", columnar.Float, func() columnar.Value { return jobtable.Seconds(r.Start) })
	add("end", columnar.Float, func() columnar.Value { return jobtable.Seconds(r.End) })
	add("procs", columnar.Integer, func() columnar.Value { return jobtable.Count(j.Procs) })
	add("wait", columnar.Float, func() columnar.Value { return jobtable.Seconds(r.Wait) })
	add("preemptions", columnar.Integer, func() columnar.Value { return jobtable.Count(int(r.Preemptions)) })
	add("outcome", columnar.Text, func() columnar.Value { return word(r.Outcome.String()) })
	add("reason", columnar.Text, func() columnar.Value { return word(r.Denial.String()) })

	out, err := columnar.NewWriter(
		w,
		format,
		columns,
		jobtable.Metadata("schedule", scheduleHeader(schedules[0], policies)),
	)
	row := make([]columnar.Value, len(cells))
	for p, s := range schedules {
		for i := 0; i < len(s.Results) && err == nil; i++ {
			policy = policies[p]
			j = s.Job(i)
			r = s.Results[i]
			for k, cell := range cells {
				row[k] = cell()
			}
			err = cmp.Or(ctx.Err(), out.Write(row))
		}
	}
	if err != nil {
		return err
	}
	return out.Close()
}

// writeScheduleLog writes the log that a machine under the policy would have recorded.
func writeScheduleLog(ctx context.Context, out *trace.Writer, s *replay.Schedule) error {
	for i, r := range s.Results {
		replayed := s.Job(i)
		j := *replayed.Source
		j.Submit = replayed.Submit
		j.Wait = r.Wait
		j.Run = replayed.Run
		j.Procs = int32(replayed.Procs)
		switch r.Outcome {
		case replay.Denied:
			j.Run, j.CPUTime, j.Procs, j.RequestedProcs, j.Status = job.Unknown, job.Unknown, job.Unknown, j.Procs, job.Cancelled
		case replay.Killed:
			j.CPUTime, j.Status = job.Unknown, job.Failed
		}
		if j.Wait > job.MaxTime {
			return fmt.Errorf("a wait of %g s is more than a log can hold; write a .csv file", j.Wait.Seconds())
		}
		if err := cmp.Or(ctx.Err(), out.Write(&j)); err != nil {
			return err
		}
	}
	return nil
}
