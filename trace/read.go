package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/source"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/delimited"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/internal/logs/lsf"
	"tracekit/internal/logs/pbs"
	"tracekit/internal/logs/sacctjson"
	"tracekit/job"
	"tracekit/swf"
)

// reader reads the files of one log.
type reader struct {
	*intake.Log
	forced string // the format, if the caller named it
	rows   *jobtable.Reader
	pbs    *pbs.Reader
	whole  *job.Table // if the log is one SWF file
}

func newReader(o Options) *reader {
	log := intake.New(
		intake.Options{
			SkipBad:   o.SkipBad,
			Zone:      o.Zone,
			Eligible:  o.Eligible,
			Columns:   o.Columns,
			DateOrder: o.DateOrder,
		},
	)
	return &reader{Log: log, forced: o.Format, rows: jobtable.NewReader(log), pbs: pbs.NewReader(log)}
}

func (r *reader) file(ctx context.Context, in io.Reader) error {
	if whole := randomAccess(in); whole != nil {
		magic := make([]byte, 8)
		n, _ := whole.ReadAt(magic, 0) // a failure will show again
		if format := columnar.Recognize(magic[:n]); format != "" {
			return r.stored(ctx, whole, format)
		}
	}
	content, err := source.OpenLog(ctx, in)
	if err != nil {
		return err
	}
	defer content.Close()
	buffered := bufio.NewReaderSize(content, headSize)
	head, _ := buffered.Peek(headSize) // likewise
	if format := columnar.Recognize(head); format != "" {
		return r.spooled(ctx, buffered, format)
	}
	kind, err := recognize(head, r.forced, r.Columns)
	if r.Joined && kind.guessed && r.forced == "" {
		return errStranger
	} else if err != nil {
		return err
	}
	return r.text(ctx, buffered, kind)
}

func (r *reader) text(ctx context.Context, in io.Reader, k kind) (err error) {
	if k.format != table {
		if err := r.setFormat(k.format); err != nil {
			return err
		}
	}
	switch k.format {
	case "swf":
		t, err := swf.Read(ctx, in, swf.Options{SkipBad: r.SkipBad})
		if r.Joined {
			return r.AddSWF(t, err)
		}
		r.whole = t
		if err != nil && k.guessed && r.forced == "" && errors.Is(err, swf.ErrOtherFormat) {
			return fmt.Errorf(
				"%w; nor is it the output of sacct, a PBS, LSF or GWF log, or a table with a header. It starts with %s",
				err,
				lines.Quote(k.start),
			)
		}
		return err
	case "sacct-json":
		return sacctjson.Read(r.rows, in)
	case "pbs":
		return r.pbs.Read(in)
	case "lsf":
		return lsf.Read(r.Log, in)
	case "gwf":
		return delimited.ReadGWF(r.rows, in)
	}
	format, err := delimited.Read(r.rows, in, k.header)
	if err != nil {
		return err
	}
	return r.setFormat(format)
}

func (r *reader) setFormat(format string) error {
	slurm := func(format string) bool { return format == "sacct" || format == "sacct-json" }
	switch first := r.Table.Format; {
	case first == "":
		r.Table.Format = format
	case first != format && (!slurm(first) || !slurm(format)):
		return fmt.Errorf(
			"its format is %s, but that of the files before it is %s; a folder must hold one log",
			format,
			first,
		)
	}
	if len(r.Columns) > 0 && (format == "swf" || format == "lsf" || format == "pbs") {
		r.Note("a log in the format " + format + " has no named columns, so none were chosen")
	}
	if r.Eligible && (format == "swf" || format == "lsf" || format == "gwf") {
		return fmt.Errorf("a log in the format %s does not record when jobs became eligible", format)
	}
	return nil
}

func (r *reader) stored(ctx context.Context, in *io.SectionReader, format string) error {
	if r.forced != "" && r.forced != format {
		return fmt.Errorf("the file's format is %s, not %s", format, r.forced)
	}
	if err := r.setFormat(format); err != nil {
		return err
	}
	return r.rows.ReadStored(ctx, in, format)
}

// spooled reads a Parquet or Arrow file that comes as a stream.
func (r *reader) spooled(ctx context.Context, in io.Reader, format string) error {
	file, err := os.CreateTemp("", "tracekit-*."+format)
	if err != nil {
		return err
	}
	defer os.RemoveAll(file.Name())
	defer file.Close()
	_ = os.Remove(file.Name()) // where an open file can be, so that a kill leaves nothing
	size, err := io.Copy(file, in)
	if err != nil {
		return err
	}
	return r.stored(ctx, io.NewSectionReader(file, 0, size), format)
}

// randomAccess returns the rest of r, or nil if it can only be read in order.
func randomAccess(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, err := file.Seek(0, io.SeekEnd)
	if _, back := file.Seek(start, io.SeekStart); err != nil || back != nil || end <= start {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

func (r *reader) finish() (*job.Table, error) {
	if t := r.whole; t != nil {
		t.Notes = r.Table.Notes
		if r.Zone != nil {
			t.Header = t.Header.With("TimeZoneString", r.Zone.String())
		}
		return t, nil
	}
	if err := errors.Join(r.rows.Finish(), r.pbs.Finish()); err != nil {
		return nil, err
	}
	return r.Finish()
}
