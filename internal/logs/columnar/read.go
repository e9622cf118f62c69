package columnar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/memory"
)

// IsParquet reports whether a file that starts with head is Parquet, encrypted or not.
func IsParquet(head []byte) bool { return startsWith(head, "PAR1", "PARE") }

// IsArrow reports whether a file that starts with head is an Arrow file or stream, or Feather.
func IsArrow(head []byte) bool { return startsWith(head, arrowMagic, streamMagic, "FEA1") }

func startsWith(head []byte, magics ...string) bool {
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// File is a Parquet or Arrow table that is open for reading.
type File struct {
	Names    []string // of the columns
	Metadata map[string]string
	Zone     string // the first that a timestamp column names
	Rows     int64  // as the file claims
	// ZoneUnsaid lists the timestamp columns of which nothing says whether they are in UTC. They
	// are read as local times.
	ZoneUnsaid []int
	// Skip, if set, is asked about a wanted column that is valid but cannot be read. If it agrees,
	// the column is null in all rows, and no error. It may be asked more than once.
	Skip func(column int, cause error) bool

	format   string
	size     int64
	declared map[string]declared // by the name of a column
	// batches calls yield with the wanted columns of each batch of rows.
	batches func(wanted []int, yield func(rows int, columns []vector) error) error
}

// vector returns the value in a row of one column of a batch.
type vector func(row int) Value

// finalError is an error that [File.explain] passes on as it is, since it is not about damage.
type finalError struct{ error }

func (r finalError) Unwrap() error { return r.error }

// unsupported returns the error for a column that is valid, but cannot be read.
func unsupported(format, column, what string) error {
	return finalError{error: fmt.Errorf(format, column, what)}
}

// skips reports whether err says that a column is unsupported, and [File.Skip] agrees to do without it.
func (f *File) skips(column int, err error) bool {
	return f.Skip != nil && errors.As(err, new(finalError)) && f.Skip(column, err)
}

const badType = "column %q has the type %s, which cannot be read; save it as numbers, timestamps or text"

var errNewType = errors.New("a column has a type that cannot be read, such as VARIANT or GEOMETRY; " +
	"save the file without that column")

// Open reads the description of the table in r, which has the given format.
func Open(r *io.SectionReader, format string) (_ *File, err error) {
	f := &File{format: format, size: r.Size(), Metadata: map[string]string{}, declared: map[string]declared{}}
	defer f.explain(&err)
	if format == "parquet" {
		return f, f.openParquet(r)
	}
	return f, f.openArrow(r)
}

// explain turns a panic or an error of the library into one for the user. It must
// be deferred.
func (f *File) explain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
		if cause == "invalid logical type" { // the library's words for one that is newer than it
			*err = finalError{error: errNewType}
		}
	}
	if *err != nil && !errors.As(*err, new(finalError)) {
		name := map[string]string{"parquet": "Parquet", "arrow": "Arrow"}[f.format]
		*err = fmt.Errorf("the %s file is damaged or cut off (%w); fetch or write it again", name, *err)
	}
}

// checkDensity refuses more rows than a file of this size could tell apart: 100 for each byte.
func (f *File) checkDensity(rows int64) error {
	if rows > 2_000_000 && rows > 100*f.size {
		const tooDense = "the file claims %d rows in %d bytes, so it is damaged or a decompression bomb; " +
			"check that this is the right file"
		return finalError{error: fmt.Errorf(tooDense, rows, f.size)}
	}
	return nil
}

// Scan calls visit for each row, with the values of the wanted columns at their
// indexes. The row and its texts are valid only during the call.
func (f *File) Scan(ctx context.Context, wanted []int, visit func(row []Value) error) (err error) {
	defer f.explain(&err)
	row := make([]Value, len(f.Names))
	total := int64(0)
	return f.batches(wanted, func(rows int, columns []vector) error {
		total += int64(rows)
		if err := f.checkDensity(max(total, f.Rows)); err != nil {
			return err
		}
		for i := range rows {
			if i%4096 == 0 && ctx.Err() != nil {
				return finalError{error: ctx.Err()}
			}
			for k, column := range columns {
				row[wanted[k]] = column(i)
			}
			if err := visit(row); err != nil {
				return finalError{error: err}
			}
		}
		return nil
	})
}

// allocator refuses a buffer that a file of its size cannot fill. Running out of
// memory would end the program.
type allocator struct {
	*memory.GoAllocator
	limit int
}

func (f *File) allocator() allocator {
	return allocator{GoAllocator: memory.NewGoAllocator(), limit: int(min(64<<20+1000*f.size, 2<<30+f.size))}
}

func (a allocator) check(size int) {
	if size > a.limit {
		//nolint:forbidigo // an Allocator has no other way to fail; File.explain recovers
		panic(fmt.Sprintf("it asks for a buffer of %d bytes", size))
	}
}

func (a allocator) Allocate(size int) []byte {
	a.check(size)
	return a.GoAllocator.Allocate(size)
}

func (a allocator) Reallocate(size int, b []byte) []byte {
	a.check(size)
	return a.GoAllocator.Reallocate(size, b)
}
