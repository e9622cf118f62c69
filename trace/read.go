package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/source"
	"tracekit/internal/logs/delimited"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
	"tracekit/swf"
)

// reader reads the files of one log.
type reader struct {
	*intake.Log
	forced      string // the format, if the caller named it
	sacctFormat string // see [Options]

	rows      *jobtable.Reader
	multiFile multiFileReader // nil unless the log's format has one
	singleSWF *job.Table      // if the log is one SWF file, whose jobs are then not copied
	size      sizeWatch
}

func newReader(o Options) *reader {
	log := intake.New(intake.Options{
		SkipBad:   o.SkipBad,
		Zone:      o.Zone,
		Eligible:  o.Eligible,
		Columns:   o.Columns,
		DateOrder: o.DateOrder,
	})
	return &reader{
		Log:         log,
		forced:      o.Format,
		sacctFormat: o.SacctFormat,
		rows:        jobtable.NewReader(log),
		size:        sizeWatch{most: job.MaxJobs, onLarge: o.OnLarge, bytesRead: new(atomic.Int64)},
	}
}

// readFile recognises the format of one file, and adds its jobs.
//
// An error in looking at the file's start is ignored, since reading the file meets it again.
func (r *reader) readFile(ctx context.Context, in io.Reader) error {
	if file := randomAccess(in); file != nil {
		magic := make([]byte, magicSize)
		n, _ := file.ReadAt(magic, 0)
		if f, ok := binaryFormat(magic[:n]); ok {
			return r.readBinary(ctx, file, f)
		}
	}

	content, err := source.Open(ctx, countedReader{in: in, count: r.size.bytesRead})
	if err != nil {
		return err
	}
	defer content.Close()
	buffered := bufio.NewReaderSize(&watchedReader{in: content, log: r}, headSize)
	head, _ := buffered.Peek(headSize)
	if f, ok := binaryFormat(head); ok {
		return r.readBinaryStream(ctx, buffered, f, maxTemporaryFile)
	}

	if r.hasGrepPrefixes(head) {
		r.Note("the file names or line numbers that grep put before the lines are ignored")
		buffered = bufio.NewReaderSize(withoutGrepPrefixes(buffered), headSize)
		head, _ = buffered.Peek(headSize)
	}

	found, err := r.recognize(head)
	unknown := found.guessed && r.forced == ""
	switch {
	case unknown && r.Joined:
		return errNotALog
	case err != nil:
		return err
	case found.format.isTextTable():
		return r.readTextTable(buffered, found.header)
	}

	if err := r.setFormat(found.format); err != nil {
		return err
	}
	err = found.format.readText(ctx, r, buffered)
	if unknown && errors.Is(err, swf.ErrOtherFormat) {
		return fmt.Errorf("%w; nor is it in another of the formats (%s). It starts with %s",
			err, strings.Join(Formats(), ", "), lines.Quote(found.firstLine))
	}
	return err
}

func (r *reader) readTextTable(in io.Reader, header delimited.Header) error {
	name, err := delimited.Read(r.rows, in, header)
	if err != nil {
		return err
	}
	f, ok := formatNamed(name)
	if !ok {
		return nil // the file ended before its header, so it added nothing
	}
	return r.setFormat(f)
}

// setFormat checks that a file in the format f suits the options and the files before it.
// The first file gives the log its format.
func (r *reader) setFormat(f format) error {
	first, hasFirst := formatNamed(r.Table.Format)
	mayMix := f.sharesFolder != "" && f.sharesFolder == first.sharesFolder
	switch {
	case !hasFirst:
		r.Table.Format = f.name
	case f.name != first.name && !mayMix:
		return fmt.Errorf("its format is %s, but that of the files before it is %s; a folder must hold one log",
			f.name, first.name)
	}

	if len(r.Columns) > 0 && !f.hasColumns {
		r.Note("a log in the format " + f.name + " has no named columns, so none were chosen")
	}
	if r.Eligible && !f.hasEligible {
		return fmt.Errorf("a log in the format %s does not record when jobs became eligible", f.name)
	}
	return nil
}

// finish returns the log, once all its files are read.
func (r *reader) finish() (*job.Table, error) {
	if t := r.singleSWF; t != nil {
		t.Notes = r.Table.Notes
		if r.Zone != nil {
			t.Header = t.Header.With("TimeZoneString", r.Zone.String())
		}
		return t, nil
	}

	if err := r.rows.Finish(); err != nil {
		return nil, err
	}
	if r.multiFile != nil {
		if err := r.multiFile.Finish(); err != nil {
			return nil, err
		}
	}
	return r.Finish()
}
