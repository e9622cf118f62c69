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

var errNoSchema = errors.New("its schema is missing")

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
	if string(head[:4]) == "FEA1" {
		return finalError{error: errFeather}
	}
	in, err := f.openRecords(r, string(head[:4]) == streamMagic)
	if err != nil {
		return err
	}

	schema := in.Schema()
	for _, field := range schema.Fields() {
		f.Names = append(f.Names, field.Name)
	}
	f.Metadata = schema.Metadata().ToMap()
	if err := f.declareSpark(); err != nil {
		return err
	}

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
				columns[k], err = f.arrowColumn(f.Names[i], record.Column(i))
				if f.skips(i, err) {
					columns[k] = func(int) Value { return Value{} }
				} else if err != nil {
					return err
				}
			}
			if err := yield(int(record.NumRows()), columns); err != nil {
				return err
			}
		}
	}
	return nil
}

// openRecords checks an IPC file or stream, notes its rows and its schema, and hands it to the library.
func (f *File) openRecords(r *io.SectionReader, isStream bool) (records, error) {
	var c checker
	check := c.file
	if isStream {
		check = c.stream
	}
	if err := check(r); err != nil {
		return nil, err
	}
	if c.schema.Bytes == nil {
		return nil, errNoSchema
	}
	f.Rows = c.rows

	lacking := f.declareArrow(c.schema)
	for i := range lacking {
		lacking[i] += c.schemaStart
	}
	r = io.NewSectionReader(masked{file: r, positions: lacking}, 0, r.Size())
	if isStream {
		return ipc.NewReader(r, ipc.WithAllocator(f.allocator()))
	}
	return ipc.NewFileReader(r, ipc.WithAllocator(f.allocator()))
}

// arrowColumn returns the values of a column, as its type and the file's metadata describe them.
func (f *File) arrowColumn(name string, a arrow.Array) (vector, error) {
	d := f.declared[name]
	if d.unreadable != "" {
		return nil, unsupported(badType, name, d.unreadable)
	}

	values := arrowValues(a)
	switch a := a.(type) {
	case *array.Int64:
		if d.kind == Duration {
			values = func(i int) Value { return ticks(Duration, a.Value(i), d.perSecond) }
		}
	case *array.Timestamp:
		if d.kind == Timestamp {
			values = counted(Timestamp, a.TimestampValues(), a.DataType().(*arrow.TimestampType).Unit)
		}
	}
	if values == nil {
		return nil, unsupported(badType, name, a.DataType().String())
	}
	return withNulls(a, values), nil
}

func section(r *io.SectionReader, start, length int64) ([]byte, error) {
	if start < 0 || start+length > r.Size() {
		return nil, io.ErrUnexpectedEOF
	}
	b := make([]byte, length)
	_, err := r.ReadAt(b, start)
	return b, err
}

// withNulls returns values, but null where a is.
func withNulls(a arrow.Array, values vector) vector {
	if a.NullN() == 0 {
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

// arrowValues returns the values of a, or nil if it has a type that no job has. It ignores nulls.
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
	case *array.Decimal256:
		scale := a.DataType().(*arrow.Decimal256Type).Scale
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
	case *array.MonthDayNanoInterval: // the INTERVAL of DuckDB
		return func(i int) Value {
			v := a.Value(i)
			return interval(v.Months, v.Days, ticks(Duration, v.Nanoseconds, 1e9))
		}
	case *array.DayTimeInterval:
		return func(i int) Value {
			v := a.Value(i)
			return interval(0, v.Days, ticks(Duration, int64(v.Milliseconds), 1e3))
		}
	case *array.Time32: // what pyarrow makes of 02:00:00 in a CSV file
		return counted(Duration, a.Time32Values(), a.DataType().(*arrow.Time32Type).Unit)
	case *array.Time64:
		return counted(Duration, a.Time64Values(), a.DataType().(*arrow.Time64Type).Unit)
	case *array.Dictionary:
		if entries := arrowValues(a.Dictionary()); entries != nil {
			entries = withNulls(a.Dictionary(), entries)
			return func(i int) Value { return entries(a.GetValueIndex(i)) }
		}
	case interface{ Value(int) string }:
		return func(i int) Value { return String(a.Value(i)) }
	case interface{ ValueString(int) string }:
		return func(i int) Value { return String(a.ValueString(i)) }
	}
	return nil
}
