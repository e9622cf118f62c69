// Package intake does what is the same for every log format: it turns records
// into a job table, puts local times on one clock, counts what is skipped, and
// joins several files into one log.
package intake

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"tracekit/job"
)

// Options are those of package trace.
type Options struct {
	SkipBad   bool
	Zone      *time.Location // nil if the user named none
	Eligible  bool
	Columns   map[string]string
	DateOrder string
}

// Log is a job table that is being read.
type Log struct {
	Options
	Table *job.Table

	// Joined says that the log comes from several files, which may each have a
	// clock of their own.
	Joined bool
	// Overlaps says that a job may be recorded twice, as in exports of adjacent periods.
	Overlaps bool

	linesBefore int      // in the files before the current one
	lines       int      // in all files so far
	origin      job.Time // of this file's clock, if the log is joined
	unix        bool     // whether submit times are known to be Unix times
	lastSubmit  job.Time
	zone        zoneCache
	unused      map[string]bool // the names in Table.UnusedColumns
}

// New returns an empty log.
func New(options Options) *Log {
	return &Log{Options: options, Table: new(job.Table), zone: zoneCache{location: options.Zone}}
}

// StartFile makes the following lines those of one of several files.
func (l *Log) StartFile(name string) {
	l.Joined = true
	l.linesBefore = l.lines
	l.origin = 0
	l.Table.Files = append(l.Table.Files, job.File{Name: name, LinesBefore: l.linesBefore})
}

// Line returns the number in the whole log of a line of the current file.
func (l *Log) Line(inFile int) int {
	l.lines = max(l.lines, l.linesBefore+inFile)
	return l.linesBefore + inFile
}

// SetHeader takes in what the current file says about itself. Of several files,
// the first that has a header gives the log its header.
func (l *Log) SetHeader(h job.Header) {
	if len(l.Table.Header) == 0 {
		l.Table.Header = h
	}
	if seconds, err := strconv.ParseFloat(h.Get("UnixStartTime"), 64); err == nil && l.Joined {
		origin, _ := job.FromSeconds(seconds)
		l.origin = max(origin, 0)
	}
}

// Count notes a problem at a line of the whole log.
func (l *Log) Count(kind job.ProblemKind, line int) { l.Table.Problems.Add(kind, line) }

// Note tells the user something, once.
func (l *Log) Note(text string) {
	if !slices.Contains(l.Table.Notes, text) {
		l.Table.Notes = append(l.Table.Notes, text)
	}
}

// AddUnusedColumns notes the columns of a file that are not read, each name once.
func (l *Log) AddUnusedColumns(columns []job.UnusedColumn) {
	if l.unused == nil {
		l.unused = map[string]bool{}
	}
	for _, column := range columns {
		if !l.unused[column.Name] {
			l.unused[column.Name] = true
			l.Table.UnusedColumns = append(l.Table.UnusedColumns, column)
		}
	}
}

// MaxName is the most bytes of a name. It is far above what any scheduler allows.
const MaxName = 16 << 10

// Name interns text. What is not UTF-8 is taken for Windows-1252.
func (l *Log) Name(text string) (job.Name, error) {
	if len(text) > MaxName {
		return job.Unknown, fmt.Errorf("is longer than the limit of %d KiB", MaxName>>10)
	}
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // it has a letter for every byte
	}
	return l.Table.Names().Intern(text), nil
}

// ErrShort marks a record that ends too early, as the last one of a cut file does.
var ErrShort = errors.New("it ends too early")

// fatal is an error that skipping a record would not fix.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// Fatal marks err as a fault of the whole file, rather than of one record.
func Fatal(err error) error { return fatal{error: err} }

// FatalAt is [Fatal] for a fault that shows at a line of the whole log.
func (l *Log) FatalAt(line int, err error) error {
	name, line := l.Table.Locate(line)
	if name != "" {
		return fatal{error: &FileError{Name: name, Err: fmt.Errorf("line %d: %w", line, err)}}
	}
	return fatal{error: fmt.Errorf("line %d: %w", line, err)}
}

// FileError is an error in one of a log's several files.
type FileError struct {
	Name string
	Err  error
}

func (e *FileError) Error() string { return e.Name + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FileError) Unwrap() error { return e.Err }

// Handle takes the error, if any, of reading the record at a line of the whole log. Under SkipBad
// it counts a malformed record. It returns nil if reading is to go on, and else a fatal error.
func (l *Log) Handle(line int, err error) error {
	switch {
	case err == nil || errors.As(err, new(fatal)):
		return err
	case l.SkipBad:
		l.Count(job.Malformed, line)
		return nil
	}
	name, line := l.Table.Locate(line)
	err = &job.LineError{Line: line, Err: err}
	if name != "" {
		err = &FileError{Name: name, Err: err}
	}
	return fatal{error: err}
}

// Finish returns the table. One without jobs is an error that wraps [job.ErrNoJobs].
func (l *Log) Finish() (*job.Table, error) {
	t := l.Table
	if t.Len() == 0 {
		var reasons []string
		for _, p := range t.Problems {
			if p.Kind != job.Title {
				reasons = append(reasons, fmt.Sprintf("%d × %s", p.Count, p.Kind.Describe()))
			}
		}
		reasons = append(reasons, t.Notes...)
		if len(reasons) == 0 {
			return nil, fmt.Errorf("%w are recorded here; check the period and the users of the export", job.ErrNoJobs)
		}
		return nil, fmt.Errorf("%w are left (%s)", job.ErrNoJobs, strings.Join(reasons, "; "))
	}
	if l.Joined {
		for _, key := range []string{"Version", "MaxJobs", "MaxRecords", "StartTime", "EndTime"} {
			t.Header = t.Header.With(key, "") // it describes only the first file
		}
	}
	if first, _ := t.Span(); l.unix && first >= minUnixTime {
		t.Header = t.Header.With("UnixStartTime", "0")
	}
	if l.Zone != nil {
		t.Header = t.Header.With("TimeZoneString", l.Zone.String())
	}
	if l.Overlaps {
		t = withoutRepeats(t)
	}
	return t, nil
}
