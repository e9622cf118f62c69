package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tracekit/internal/files/outfile"
	"tracekit/internal/files/sink"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/job"
	"tracekit/swf"
)

// WriteOptions say how to write a log.
type WriteOptions struct {
	// Format is one of [WriteFormats]. Compression is "gz", "bz2", "xz", "zst", "lz4"
	// or none. [Save] and [Create] take what is missing from the file's name.
	Format, Compression string

	// Anonymize replaces IDs and names with numbers, in order of first appearance, and
	// keeps only the numbers, dates and time zone of the header. A [Writer] then leaves out
	// dependencies, as it cannot know the numbers of later jobs.
	Anonymize bool

	// The rest is for a [Writer], which cannot look ahead. [Save] and [Write] ignore it.

	// Header is what the log says about itself.
	Header job.Header
	// Like is a table whose names and details the jobs use, field by field. If it is nil,
	// all their names must be numbers, and they have no details.
	Like *job.Table
	// Limits makes room for MaxWait and MinDelay, even if no job in Like has them.
	Limits bool
}

// WriteFormats returns the names of the formats that can be written.
func WriteFormats() []string { return []string{"swf", "csv", "parquet", "arrow"} }

// For returns o with the format and the compression that a name such as log.csv.gz
// asks for, unless o has its own. It fails if there is then no format.
func (o WriteOptions) For(path string) (WriteOptions, error) {
	format, compression := sink.Extensions(path)
	o.Format = cmp.Or(o.Format, format)
	o.Compression = cmp.Or(o.Compression, compression)
	if !slices.Contains(WriteFormats(), o.Format) {
		return o, errors.New("the name must end in .swf, .csv, .parquet or .arrow; " +
			".gz, .zst, .xz, .bz2 or .lz4 may follow the first two")
	}
	return o, o.check()
}

func (o WriteOptions) check() error {
	switch {
	case !slices.Contains(WriteFormats(), o.Format):
		choices := strings.Join(WriteFormats(), ", ")
		return fmt.Errorf("a log cannot be written as %q; the formats are %s", o.Format, choices)
	case o.Compression != "" && o.Format != "swf" && o.Format != "csv":
		return fmt.Errorf("a file in the format %s is compressed inside, and other programs could not open it as .%s",
			o.Format, o.Compression)
	}
	return nil
}

// Writer writes a log job by job. Its memory does not grow with their number.
// It comes from [NewWriter] or [Create].
type Writer struct {
	options    WriteOptions
	shape      jobtable.Shape
	numbers    *numbering        // nil if all names stay
	anonymous  *anonymousDetails // nil if the details stay, or are not written
	compressor io.Closer
	write      func(*job.Job, *job.Details) error // nil unless the log is open
	close      func() error
	closeErr   error

	scratch    job.Job
	details    job.Details // of scratch
	origin     job.Time    // that is taken off each submit time
	lostLimits int
	notes      []string
}

// NewWriter starts a log in w. Call [Writer.Close] at the end.
func NewWriter(w io.Writer, options WriteOptions) (*Writer, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	out, err := sink.Compress(w, options.Compression)
	if err != nil {
		return nil, err
	}
	like := cmp.Or(options.Like, new(job.Table))
	options.Like = like
	lw := &Writer{options: options, shape: jobtable.ShapeOf(like), compressor: out}
	lw.shape.Limits = lw.shape.Limits || options.Limits

	header := options.Header
	written := lw.shape
	if options.Anonymize || options.Format == "swf" {
		lw.numbers = newNumbering(like, lw.shape, options.Anonymize)
		written = written.Numbered()
		header = lw.numbers.header(header)
	}
	if options.Format == "swf" {
		if header.Get("Version") == "" {
			header = append(job.Header{{Key: "Version", Value: swfVersion}}, header...)
		}
		text := swf.NewWriter(out, header, nil)
		lw.noteLostDetails()
		lw.write = func(j *job.Job, _ *job.Details) error { return text.Write(j) }
		lw.close = text.Flush
		return lw, nil
	}
	if options.Format == "csv" {
		lw.noteLostFacts(header)
	}
	names := like.Names()
	if options.Anonymize && like.HasDetails() {
		lw.anonymous = newAnonymousDetails(lw.numbers)
		names = &lw.anonymous.texts
	}
	rows, err := jobtable.NewWriter(out, options.Format, header, names, written)
	lw.write = rows.WriteJob
	lw.close = rows.Close
	return lw, err
}

func (w *Writer) noteLostDetails() {
	if lost := w.shape.DetailColumns(); lost != nil {
		w.notes = append(w.notes, "SWF has no place for "+words.Enumerate(lost)+"; the other formats keep them")
	}
}

func (w *Writer) noteLostFacts(header job.Header) {
	var lost []string
	if procs := header.Procs(); procs != job.Unknown {
		lost = append(lost, fmt.Sprintf("the machine's size (%d)", procs))
	}
	if start := header.Get("UnixStartTime"); start != "" && start != "0" {
		lost = append(lost, "the date at which its clock starts")
	}
	if zone := header.Get("TimeZoneString"); zone != "" && zone != "UTC" {
		lost = append(lost, "the time zone")
	}
	if len(lost) > 0 {
		facts := strings.Join(lost, " and ")
		w.notes = append(w.notes, "CSV has no place for the log's header, with "+facts+"; the other formats keep it")
	} else if len(header.With("UnixStartTime", "").With("TimeZoneString", "")) > 0 {
		w.notes = append(w.notes, "CSV has no place for the log's header; the other formats keep it")
	}
}

// Write writes one job.
func (w *Writer) Write(j *job.Job) error {
	if w.write == nil {
		return errors.New("the log is not open for writing")
	}
	w.scratch = *j
	j = &w.scratch
	for i, name := range intake.Names(j) {
		if *name < job.Unknown && !w.shape.Texts[i] {
			return fmt.Errorf("a job's %s is a text, but in the table WriteOptions.Like it is always a number",
				intake.NameFields[i])
		}
	}
	if (j.MaxWait != job.Unknown || j.MinDelay != job.Unknown) && (w.options.Format == "swf" || !w.shape.Limits) {
		w.lostLimits++
	}
	if w.options.Like.HasDetails() {
		w.details = w.options.Like.Details(j)
	}
	if w.anonymous != nil {
		w.anonymous.apply(j.ID, &w.details)
	}
	if w.numbers != nil {
		w.numbers.apply(j)
	}
	if j.Submit != job.Unknown {
		j.Submit -= w.origin
	}
	return w.write(j, &w.details)
}

// Close ends the log. It leaves the underlying writer open. Further calls return the same.
func (w *Writer) Close() error {
	if w.write != nil {
		w.write = nil
		w.closeErr = cmp.Or(w.close(), w.compressor.Close())
	}
	return w.closeErr
}

// Notes tells, in words for the user, what the format could not keep so far.
func (w *Writer) Notes() []string {
	notes := slices.Clone(w.notes)
	if w.numbers != nil {
		notes = append(notes, w.numbers.notes()...)
	}
	if w.anonymous != nil {
		notes = append(notes, w.anonymous.notes()...)
	}
	if w.lostLimits > 0 {
		jobs := units.Plural(w.lostLimits, "job")
		notes = append(notes, "the log has no place for max_wait and min_delay, which are lost for "+jobs)
	}
	return notes
}

// Create writes the jobs that fill gives to the named file: whole, or on an error not
// at all. It returns the writer's [Writer.Notes].
func Create(
	ctx context.Context,
	path string,
	options WriteOptions,
	fill func(*Writer) error,
) (notes []string, err error) {
	return toFile(ctx, path, options, func(w io.Writer, options WriteOptions) ([]string, error) {
		return stream(w, options, fill)
	})
}

// Save is [Write] to the named file, which is written whole or not at all.
func Save(ctx context.Context, path string, t *job.Table, options WriteOptions) (notes []string, err error) {
	return toFile(ctx, path, options, func(w io.Writer, options WriteOptions) ([]string, error) {
		return Write(ctx, w, t, options)
	})
}

func toFile(
	ctx context.Context,
	path string,
	options WriteOptions,
	write func(io.Writer, WriteOptions) ([]string, error),
) (notes []string, err error) {
	options, err = options.For(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	err = outfile.Write(ctx, path, func(w io.Writer) error {
		notes, err = write(w, options)
		return err
	})
	return notes, err
}

func stream(w io.Writer, options WriteOptions, fill func(*Writer) error) ([]string, error) {
	out, err := NewWriter(w, options)
	if err != nil {
		return nil, err
	}
	if err := fill(out); err != nil {
		return nil, err
	}
	return out.Notes(), out.Close()
}

// Write writes all of t to w, and returns the writer's [Writer.Notes].
//
// SWF gets a header that fits the jobs. A scheduler's log, whose times are dates, is
// put in submit order and starts at 0, as SWF asks. Any other keeps its order and clock.
// The jobs of a table without IDs are numbered from 1.
func Write(ctx context.Context, w io.Writer, t *job.Table, options WriteOptions) (notes []string, err error) {
	var origin job.Time
	var addIDs bool
	options.Header = t.Header
	options.Limits = false
	if options.Format == "swf" {
		t, options.Header, origin = forSWF(t)
		hasID := func(j *job.Job) bool { return j.ID != job.Unknown }
		addIDs = t.Format != "swf" && t.Format != "" && t.Filter(hasID).Len() == 0
	}
	options.Like = t
	return stream(w, options, func(out *Writer) error {
		out.origin = origin
		if out.anonymous != nil {
			out.anonymous.jobs = numberJobs(t)
		}
		for i, j := range t.All() {
			if i%4096 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if addIDs {
				numbered := *j
				numbered.ID = job.Name(i + 1)
				j = &numbered
			}
			if err := out.Write(j); err != nil {
				return err
			}
		}
		return nil
	})
}
