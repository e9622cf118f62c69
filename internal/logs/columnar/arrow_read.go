package columnar

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// An IPC file starts and ends with arrowMagic. A stream starts with streamMagic.
const (
	arrowMagic  = "ARROW1"
	streamMagic = "\xff\xff\xff\xff"
)

var errFeather = errors.New(
	"this is a Feather file of version 1, which is not Arrow; save it again with a current pyarrow or R")

// records is what the library's readers of files and of streams share.
type records interface {
	Schema() *arrow.Schema
	Read() (arrow.Record, error)
}

func (f *File) openArrow(r *io.SectionReader) error {
	head, err := section(r, 0, 8)
	if err != nil {
		return err
	}
	var in records
	var c checker
	switch string(head[:4]) {
	case "FEA1":
		return finalError{error: errFeather}
	case streamMagic:
		in, err = f.openStream(r, &c)
	default:
		err = c.file(r)
		if err == nil {
			in, err = ipc.NewFileReader(r, ipc.WithAllocator(f.allocator()))
		}
	}
	if err != nil {
		return err
	}
	schema := in.Schema()
	for _, field := range schema.Fields() {
		f.Names = append(f.Names, field.Name)
	}
	f.Rows = c.rows
	f.Metadata = schema.Metadata().ToMap()
	f.noteZone(schema)
	f.batches = func(wanted []int, yield func(int, []vector) error) error {
		for {
			record, err := in.Read()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that ends too early
				return nil
			} else if err != nil {
				return err
			}
			columns := make([]vector, len(wanted))
			for k, i := range wanted {
				columns[k] = arrowVector(record.Column(i))
				if columns[k] == nil {
					return unsupported(badType, f.Names[i], record.Column(i).DataType())
				}
			}
			if err := yield(int(record.NumRows()), columns); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) openStream(r *io.SectionReader, c *checker) (*ipc.Reader, error) {
	if err := c.stream(r); err != nil {
		return nil, err
	}
	return ipc.NewReader(r, ipc.WithAllocator(f.allocator()))
}

func section(r *io.SectionReader, start, length int64) ([]byte, error) {
	if start < 0 || start+length > r.Size() {
		return nil, io.ErrUnexpectedEOF
	}
	b := make([]byte, length)
	_, err := r.ReadAt(b, start)
	return b, err
}

// arrowVector returns the values of a, or nil if it has a type that no job has.
func arrowVector(a arrow.Array) vector {
	values := arrowValues(a)
	if values == nil || a.NullN() == 0 {
		return values
	}
	return func(i int) Value {
		if a.IsNull(i) {
			return Value{}
		}
		return values(i)
	}
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) vector {
	return func(i int) Value { return Int(int64(values[i])) }
}

func counted[T ~int32 | ~int64](kind Kind, values []T, unit arrow.TimeUnit) vector {
	perSecond := int64(time.Second / unit.Multiplier())
	return func(i int) Value { return ticks(kind, int64(values[i]), perSecond) }
}

func unsigned(n uint64) Value {
	if n > math.MaxInt64 {
		return Number(float64(n))
	}
	return Int(int64(n))
}

func arrowValues(a arrow.Array) vector {
	switch a := a.(type) {
	case *array.Null:
		return func(int) Value { return Value{} }
	case *array.Int8:
		return integers(a.Int8Values())
	case *array.Int16:
		return integers(a.Int16Values())
	case *array.Int32:
		return integers(a.Int32Values())
	case *array.Int64:
		return integers(a.Int64Values())
	case *array.Uint8:
		return integers(a.Uint8Values())
	case *array.Uint16:
		return integers(a.Uint16Values())
	case *array.Uint32:
		return integers(a.Uint32Values())
	case *array.Uint64:
		return func(i int) Value { return unsigned(a.Value(i)) }
	case *array.Float32:
		return func(i int) Value { return Number(float64(a.Value(i))) }
	case *array.Float64:
		return func(i int) Value { return Number(a.Value(i)) }
	case *array.Decimal128:
		scale := a.DataType().(*arrow.Decimal128Type).Scale
		return func(i int) Value { return Number(a.Value(i).ToFloat64(scale)) }
	case *array.Timestamp:
		t := a.DataType().(*arrow.TimestampType)
		kind := Timestamp
		if t.TimeZone == "" {
			kind = LocalTime
		}
		return counted(kind, a.TimestampValues(), t.Unit)
	case *array.Date32:
		return func(i int) Value { return Value{Kind: LocalTime, Float: 86400 * float64(a.Value(i))} }
	case *array.Date64:
		return counted(LocalTime, a.Date64Values(), arrow.Millisecond)
	case *array.Duration:
		return counted(Duration, a.DurationValues(), a.DataType().(*arrow.DurationType).Unit)
	case *array.Time32: // what pyarrow makes of 02:00:00 in a CSV file
		return counted(Duration, a.Time32Values(), a.DataType().(*arrow.Time32Type).Unit)
	case *array.Time64:
		return counted(Duration, a.Time64Values(), a.DataType().(*arrow.Time64Type).Unit)
	case *array.Dictionary:
		if entries := arrowVector(a.Dictionary()); entries != nil {
			return func(i int) Value { return entries(a.GetValueIndex(i)) }
		}
	case interface{ Value(int) string }:
		return func(i int) Value { return String(a.Value(i)) }
	case interface{ ValueString(int) string }:
		return func(i int) Value { return String(a.ValueString(i)) }
	}
	return nil
}
