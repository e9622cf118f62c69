// Package trace reads and writes job logs in every format that tracekit knows.
//
// [Open] and [Read] recognise a log's format and compression from its content.
// [Save] and [Write] write a whole table; [Create] and [NewWriter] write any number
// of jobs, one at a time.
package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

// Options say how to read a log. The zero value suits most logs.
type Options struct {
	// Format is one of [Formats]. If empty, it is recognised from the content.
	Format string
	// SkipBad skips and counts malformed lines, instead of failing at the first
	// with a [*job.LineError].
	SkipBad bool

	// Zone is the time zone of the site. It applies to times that are written without
	// one, and becomes the header's TimeZoneString. If it is nil, such times are read as
	// UTC, and counted as [job.NoZone].
	Zone *time.Location
	// DateOrder is "dmy", "mdy" or "ymd", for dates such as 03/04/2024, 24-03-14 and
	// 20240314. If it is empty, the log's other dates must tell.
	DateOrder string
	// Columns maps some of [Fields] to the columns of a table that hold them. A name
	// may be followed by the unit of its numbers, as in "limit:min". The empty name
	// leaves a field unknown.
	Columns map[string]string
	// SacctFormat is the list of fields that sacct's --format was given, such as
	// "JobID,JobName%30,Submit". It names the columns of an export that has no header line.
	SacctFormat string
	// Eligible takes the moment at which a job could first run for its submit time.
	Eligible bool

	// OnLarge, if set, is called at most once, as soon as the log is seen to have many millions of
	// jobs. It is told about how many have been read, and how many there are, or 0 if that cannot
	// be known. To stop the reading, it can cancel the context.
	OnLarge func(read, expected int)
}

// Fields returns the keys of [Options.Columns].
func Fields() []string { return jobtable.Fields() }

func (o Options) check() error {
	if o.Format != "" && !slices.Contains(Formats(), o.Format) {
		return fmt.Errorf("unknown log format %q; the formats are %s", o.Format, strings.Join(Formats(), ", "))
	}
	if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, o.DateOrder) {
		return fmt.Errorf("unknown date order %q; the orders are dmy, mdy and ymd", o.DateOrder)
	}
	return nil
}

// Open reads the log in the named file. Its errors name the file.
//
// A folder is read as one log, from all the files in and below it, in the order of
// their names. Those whose names start with a dot or an underscore are skipped. A folder
// named key=value gives the tables below it a column.
func Open(ctx context.Context, path string, options Options) (*job.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var t *job.Table
	if info, _ := file.Stat(); info != nil && info.IsDir() {
		t, err = readFolder(ctx, path, options)
	} else {
		t, err = Read(ctx, file, options)
	}
	if inner, ok := errors.AsType[*intake.FileError](err); ok {
		return nil, fmt.Errorf("%s: %w", filepath.Join(path, inner.Name), inner.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a log from r, which may be compressed with gzip, bzip2, xz, zstd or lz4.
//
// Parquet and Arrow are not read from start to end. So unless r is an uncompressed
// [io.ReaderAt] and [io.Seeker], they pass through a temporary file.
func Read(ctx context.Context, r io.Reader, options Options) (*job.Table, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	log := newReader(options)
	if err := log.checkFileSize(ctx, r); err != nil {
		return nil, err
	}
	if err := log.readFile(ctx, r); err != nil {
		return nil, err
	}
	return log.finish()
}
