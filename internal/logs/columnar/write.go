package columnar

import (
	"cmp"
	"fmt"
	"io"
)

// Column describes a column to write. Any of its values may be null.
type Column struct {
	Name string
	Kind Kind
}

// Writer writes a table. After an error, all its methods return that error.
type Writer struct {
	out     *sink
	encoder encoder
	closed  bool
}

// encoder is the part of a Writer that depends on the format.
type encoder interface {
	row([]Value) error
	close() error
}

// NewWriter starts a table in the format "csv", "parquet" or "arrow". CSV has no
// place for the metadata.
func NewWriter(w io.Writer, format string, columns []Column, metadata []Pair) (_ *Writer, err error) {
	t := &Writer{out: &sink{w: w}}
	defer t.keepFirstError(&err)
	switch format {
	case "csv":
		t.encoder, err = newCSV(t.out, columns)
	case "parquet":
		t.encoder, err = newParquet(t.out, columns, metadata)
	case "arrow":
		t.encoder, err = newArrow(t.out, columns, metadata)
	default:
		err = fmt.Errorf("a table cannot be written as %q", format)
	}
	return t, err
}

// Write writes a row, in which each value is null or of its column's kind.
func (t *Writer) Write(row []Value) (err error) {
	if t.out.err != nil {
		return t.out.err
	}
	defer t.keepFirstError(&err)
	return t.encoder.row(row)
}

// Close ends the table. It leaves the underlying writer open.
func (t *Writer) Close() (err error) {
	if t.out.err != nil || t.closed {
		return t.out.err
	}
	t.closed = true
	defer t.keepFirstError(&err)
	return t.encoder.close()
}

// keepFirstError makes *err the first thing that went wrong. It must be deferred.
func (t *Writer) keepFirstError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	t.out.err = cmp.Or(t.out.err, *err)
	*err = t.out.err
}

// sink keeps the first error of a writer, and its position.
type sink struct {
	w        io.Writer
	position int64
	err      error
}

func (s *sink) Write(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.w.Write(p)
		s.position += int64(n)
	}
	return n, s.err
}

// Seek tells the position, which is all that the Arrow writer seeks for.
func (s *sink) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, fmt.Errorf("cannot seek to %d in a stream", offset)
	}
	return s.position, nil
}
