// Package jobcomp reads the file that Slurm's plugin jobcomp/filetxt writes. It maps each record
// to the row that sacct would print for it, and package jobtable reads that row.
package jobcomp

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

var (
	errNotARecord = errors.New("it is not a record of jobcomp/filetxt, which starts like JobId=12 UserId=")
	errNoSubmit   = errors.New("this record has no SubmitTime, which old versions of Slurm do not write; " +
		"remove such records, or export the log with: " + jobtable.SacctCommand)
)

// Recognize reports whether line starts like a record. The output of scontrol show job has
// JobName in the second place.
func Recognize(line string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	return strings.HasPrefix(first, "JobId=") && strings.HasPrefix(rest, "UserId=")
}

type reader struct {
	rows   *jobtable.Reader
	layout *jobtable.Layout
	cells  []columnar.Value

	started   bool
	arrays    map[string]bool // the IDs of arrays
	unstarted []string        // the IDs of jobs that never started, and do not say that they are tasks
}

// Read adds the jobs of one file.
func Read(rows *jobtable.Reader, in io.Reader) error {
	layout, err := rows.Layout(columnNames(), jobtable.Dialect{Sacct: true})
	if err != nil {
		return err
	}
	r := reader{rows: rows, layout: layout, arrays: map[string]bool{}}
	if err := rows.Log().Scan(in, r.read); err != nil {
		return err
	}

	// When an array is cancelled, all its pending tasks get one record, with the array's ID.
	for _, id := range r.unstarted {
		if r.arrays[id] {
			rows.Log().Note("jobcomp/filetxt does not say how many tasks of a cancelled array were pending, " +
				"so they count as one job; sacct has them all")
		}
	}
	return nil
}

// read adds the record that starts with line.
func (r *reader) read(line string, text *intake.Text) error {
	line = strings.TrimLeft(line, " \t")
	switch {
	case strings.HasPrefix(line, "#"):
		return nil
	case !r.started && !Recognize(line) && !strings.Contains(line, "Time="):
		r.rows.Log().Count(job.Title, text.Line)
		return nil
	case !Recognize(line):
		return errNotARecord
	}
	r.started = true

	line = joinLines(line, text)
	fields := parseRecord(line)
	_, hasSubmit := fields["SubmitTime"]
	_, hasExitCode := fields["ExitCode"]
	_, hasWorkDir := fields["WorkDir"]
	switch {
	case hasWorkDir && !strings.Contains(line, " ReservationName=") && !text.LacksLineEnd():
		return errNoSubmit
	case !hasSubmit || !hasExitCode:
		return fmt.Errorf("%w: a record has JobState=, SubmitTime= and ExitCode=", intake.ErrShort)
	}

	if array := fields["ArrayJobId"]; array != "" {
		r.arrays[strings.Clone(array)] = true
	} else if fields["NodeList"] == noNodes {
		r.unstarted = append(r.unstarted, strings.Clone(fields["JobId"]))
	}
	r.cells = fields.row(r.cells[:0])
	return r.rows.Add(r.layout, text.Line, r.cells)
}

// joinLines returns the record that starts with line. A job's name and folder may have line breaks.
func joinLines(line string, text *intake.Text) string {
	var record strings.Builder
	record.WriteString(line)
	for !strings.Contains(line, " ExitCode=") && record.Len() < lines.MaxLength {
		if next, more := text.Peek(); !more || Recognize(next) {
			break
		}
		line = text.Take()
		record.WriteString(line)
	}
	return record.String()
}
