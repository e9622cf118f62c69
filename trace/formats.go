package trace

import (
	"context"
	"io"
	"slices"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/delimited"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobcomp"
	"tracekit/internal/logs/jobtable"
	"tracekit/internal/logs/lsf"
	"tracekit/internal/logs/pbs"
	"tracekit/internal/logs/sacctjson"
	"tracekit/internal/logs/sge"
)

// formats lists every format that can be read, in the order of [Formats]. A new format
// is a package under internal/logs and an entry here.
var formats = []format{
	{
		name:        "swf",
		matchesLine: isSWFLine,
		numbersOnly: true,
		readText:    readSWF,
	},
	{name: "sacct", sharesFolder: "slurm", hasColumns: true, hasEligible: true},
	{
		name:         "sacct-json",
		matchesLine:  isSacctJSON,
		readText:     fromRows(sacctjson.Read),
		sharesFolder: "slurm",
		hasColumns:   true,
		hasEligible:  true,
	},
	{
		name:        "jobcomp",
		matchesLine: anyLine(jobcomp.Recognize),
		readText:    fromRows(jobcomp.Read),
		hasColumns:  true,
		hasEligible: true,
	},
	{
		name:        "pbs",
		matchesLine: anyLine(pbs.Recognize),
		readText:    acrossFiles(pbs.NewReader),
		hasEligible: true,
	},
	{
		name:        "lsf",
		matchesLine: anyLine(lsf.Recognize),
		readText:    fromRecords(lsf.Read),
	},
	{
		name:        "sge",
		matchesLine: anyLine(sge.Recognize),
		readText:    fromRecords(sge.Read),
	},
	{
		name:        "gwf",
		matchesLine: isGWFLine,
		numbersOnly: true,
		readText:    fromRows(delimited.ReadGWF),
		hasColumns:  true,
	},
	{name: "batsim", hasColumns: true, hasEligible: true},
	{name: "csv", hasColumns: true, hasEligible: true},
	{name: "tsv", hasColumns: true, hasEligible: true},
	{
		name:         "parquet",
		matchesStart: columnar.IsParquet,
		readBinary:   (*jobtable.Reader).ReadStored,
		hasColumns:   true,
		hasEligible:  true,
	},
	{
		name:         "arrow",
		matchesStart: columnar.IsArrow,
		readBinary:   (*jobtable.Reader).ReadStored,
		hasColumns:   true,
		hasEligible:  true,
	},
}

// format says how to recognise a kind of log, and how to read it.
//
// A text format sets matchesLine and readText. A binary format sets matchesStart and
// readBinary. A format that sets neither is a text table with a header line: package
// delimited reads it, and names the format from its columns.
type format struct {
	name string

	// matchesLine reports whether a line near the start of a file shows that the file has this
	// format. The line is trimmed, and neither blank nor a comment. The lines above it are in above.
	matchesLine func(line string, above []string) bool
	// numbersOnly marks a format whose lines are little but numbers, as those of other formats
	// can be. It is chosen only if no other format matches.
	numbersOnly bool
	readText    readFunc

	matchesStart func(head []byte) bool
	readBinary   func(rows *jobtable.Reader, ctx context.Context, in *io.SectionReader, format string) error

	sharesFolder string // formats with the same word here may be mixed in one folder
	hasColumns   bool   // whether Options.Columns applies
	hasEligible  bool   // whether Options.Eligible can be met
}

func (f format) isBinary() bool { return f.readBinary != nil }

func (f format) isTextTable() bool { return f.readText == nil && f.readBinary == nil }

// Formats returns the names of the formats that can be read.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// findFormat returns the first format for which matches is true.
func findFormat(matches func(format) bool) (format, bool) {
	i := slices.IndexFunc(formats, matches)
	if i < 0 {
		return format{}, false
	}
	return formats[i], true
}

func formatNamed(name string) (format, bool) {
	return findFormat(func(f format) bool { return f.name == name })
}

// anyLine is the matchesLine of a format that each of its records shows.
func anyLine(matches func(line string) bool) func(string, []string) bool {
	return func(line string, _ []string) bool { return matches(line) }
}

// isSacctJSON is the matchesLine of sacct's JSON, which takes any JSON but Grid Engine's.
func isSacctJSON(line string, above []string) bool {
	return sacctjson.Recognize(line, above) && !sge.Recognize(line)
}

// readFunc adds the jobs of one file to the log in r. Reading from in fails once ctx is done.
type readFunc func(ctx context.Context, r *reader, in io.Reader) error

// fromRecords is for a format whose parser fills an [intake.Record] for each job.
func fromRecords(read func(*intake.Log, io.Reader) error) readFunc {
	return func(_ context.Context, r *reader, in io.Reader) error { return read(r.Log, in) }
}

// fromRows is for a format whose parser makes rows of a table with named columns.
func fromRows(read func(*jobtable.Reader, io.Reader) error) readFunc {
	return func(_ context.Context, r *reader, in io.Reader) error { return read(r.rows, in) }
}

// multiFileReader reads a format in which one job's records may lie in several files.
type multiFileReader interface {
	Read(in io.Reader) error // is called for each file
	Finish() error           // is called after the last
}

// acrossFiles is for a format with a [multiFileReader]. One is made for the whole log.
func acrossFiles[R multiFileReader](newReader func(*intake.Log) R) readFunc {
	return func(_ context.Context, r *reader, in io.Reader) error {
		if r.multiFile == nil {
			r.multiFile = newReader(r.Log)
		}
		return r.multiFile.Read(in)
	}
}
