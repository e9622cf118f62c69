// Package schedule writes what became of each job in a replay: as a table of any number of
// schedules, or as the SWF log of one.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"tracekit/internal/files/outfile"
	"tracekit/internal/files/sink"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/trace"
)

// File is where schedules go, and in which format.
type File struct {
	Path    string
	options trace.WriteOptions
}

// NewFile takes the format and the compression from the extensions of path.
func NewFile(path string) (File, error) {
	options, err := trace.WriteOptions{}.For(path)
	return File{Path: path, options: options}, err
}

// CanHold fails if the format has no room for so many schedules.
func (f File) CanHold(schedules int) error {
	if f.options.Format == "swf" && schedules > 1 {
		return fmt.Errorf("an SWF log holds one schedule, not %d; choose one --policy, or write a .csv file", schedules)
	}
	return nil
}

// Saved tells what the file could not hold as it was.
type Saved struct {
	LinesAsIDs  bool     // the log has no job IDs, so each job goes by its line
	WaitsJoined bool     // jobs may be interrupted, but a log has one wait and one run time for each
	WriterNotes []string // those of trace.Create
}

// Save writes the schedules of the named policies, whole or not at all. There is at least
// one, and all are of one workload.
func (f File) Save(ctx context.Context, policies []string, schedules []*replay.Schedule) (Saved, error) {
	if err := f.CanHold(len(schedules)); err != nil {
		return Saved{}, err
	}
	first := schedules[0]
	header := updatedHeader(first.Workload, policies)

	if f.options.Format == "swf" {
		options := f.options
		options.Header = header
		options.Like = first.Workload.Table()
		notes, err := trace.Create(ctx, f.Path, options, func(w *trace.Writer) error { return writeLog(ctx, w, first) })
		return Saved{WaitsJoined: first.Policy.Preempt, WriterNotes: notes}, err
	}

	t := newTable(first.Workload.Table(), f.options.Format, header)
	err := outfile.Write(ctx, f.Path, func(w io.Writer) error {
		compressed, err := sink.Compress(w, f.options.Compression)
		if err != nil {
			return err
		}
		err = t.write(ctx, compressed, policies, schedules)
		return cmp.Or(err, compressed.Close())
	})
	return Saved{LinesAsIDs: !t.hasIDs}, err
}

// updatedHeader is the log's header, without the facts that a replay makes untrue.
func updatedHeader(w *replay.Workload, policies []string) job.Header {
	header := w.Table().Header
	for _, outdated := range []string{"MaxProcs", "MaxNodes", "MaxJobs", "MaxRecords", "EndTime", "Preemption"} {
		header = header.With(outdated, "")
	}
	note := "waits and run times are from tracekit replay, policy " + strings.Join(policies, ", ")
	return append(header, job.Fact{Key: "MaxProcs", Value: strconv.Itoa(w.Procs())}, job.Fact{Key: "Note", Value: note})
}
