package columnar

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// decodeRows is the number of rows that are decoded at a time.
const decodeRows = 1024

type parquetFile struct {
	*File
	in *file.Reader
}

func (f *File) openParquet(r *io.SectionReader) error {
	if head, err := section(r, 0, 4); err == nil && string(head) == "PARE" {
		return finalError{error: errors.New("the Parquet file is encrypted; save it again without encryption")}
	}
	properties := parquet.NewReaderProperties(f.allocator())
	properties.BufferedStreamEnabled = true // or each column of a row group is held whole
	in, err := file.NewParquetReader(r, file.WithReadProps(properties))
	if err != nil {
		return err
	}
	p := parquetFile{File: f, in: in}
	meta := in.MetaData()
	for i := range meta.Schema.NumColumns() {
		f.Names = append(f.Names, meta.Schema.Column(i).Path())
	}
	for _, pair := range meta.KeyValueMetadata() {
		f.Metadata[pair.GetKey()] = pair.GetValue()
	}
	if err := cmp.Or(p.declareWriter(), f.declareSpark()); err != nil {
		return err
	}
	p.declareInt96()
	f.Rows = in.NumRows()
	f.batches = p.batches
	return nil
}

// declareWriter notes the schema that the writer had in memory: Arrow's, or else that of pandas.
func (p parquetFile) declareWriter() error {
	encoded, ok := p.Metadata["ARROW:schema"]
	if !ok {
		return p.declarePandas()
	}
	b, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}

	var c checker
	if err := c.stream(io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))); err != nil {
		return err
	}
	if c.schema.Bytes == nil {
		return errNoSchema
	}
	p.declareArrow(c.schema)
	return nil
}

// declareInt96 settles the INT96 timestamps that no schema describes. Spark and Hive, which write
// with parquet-mr, store UTC. Impala stores local times, and pyarrow and DuckDB read them as such.
func (p parquetFile) declareInt96() {
	meta := p.in.MetaData()
	for i, name := range p.Names {
		kind := p.declared[name].kind
		switch {
		case meta.Schema.Column(i).PhysicalType() != parquet.Types.Int96, kind == Timestamp, kind == LocalTime:
		case strings.HasPrefix(meta.GetCreatedBy(), "parquet-mr"):
			p.declared[name] = declared{kind: Timestamp}
		default:
			p.declared[name] = declared{kind: LocalTime}
			p.ZoneUnsaid = append(p.ZoneUnsaid, i)
		}
	}
}

func (p parquetFile) batches(wanted []int, yield func(int, []vector) error) error {
	buffers := make([][]Value, len(wanted))
	columns := make([]vector, len(wanted))
	for k := range wanted {
		buffers[k] = make([]Value, decodeRows)
		columns[k] = func(i int) Value { return buffers[k][i] }
	}
	var total int64
	for g := range p.in.NumRowGroups() {
		group := p.in.RowGroup(g)
		total += group.NumRows()
		if group.NumRows() == 0 {
			continue
		}
		decoders := make([]decoder, len(wanted))
		for k, i := range wanted {
			var err error
			decoders[k], err = p.decoder(group, i)
			if p.skips(i, err) {
				decoders[k] = func(values []Value) error {
					clear(values)
					return nil
				}
			} else if err != nil {
				return err
			}
		}
		for left := group.NumRows(); left > 0; left -= decodeRows {
			rows := int(min(left, decodeRows))
			for k, decode := range decoders {
				if err := decode(buffers[k][:rows]); err != nil {
					return fmt.Errorf("column %q: %w", p.Names[wanted[k]], err)
				}
			}
			if err := yield(rows, columns); err != nil {
				return err
			}
		}
	}
	if total != p.Rows {
		return fmt.Errorf("it has %d of its %d rows", total, p.Rows)
	}
	return nil
}

// decoder fills its argument with the next values of a column.
type decoder func([]Value) error

// These are in the format, but not in the library.
const (
	lz4Raw          = compress.Compression(7)
	byteStreamSplit = parquet.Encoding(9)
)

func (p parquetFile) decoder(group *file.RowGroupReader, i int) (decoder, error) {
	column := p.in.MetaData().Schema.Column(i)
	chunk, err := group.MetaData().ColumnChunk(i)
	if err != nil {
		return nil, err
	}
	if codec := chunk.Compression(); codec == lz4Raw || codec == compress.Codecs.Lz4 || codec == compress.Codecs.Lzo {
		const badCodec = "column %q is compressed with %s, which cannot be read; " +
			"save the file with snappy, zstd or gzip"
		return nil, unsupported(badCodec, p.Names[i], codec.String())
	}
	for _, encoding := range chunk.Encodings() {
		if encoding == byteStreamSplit {
			const badEncoding = "column %q has the encoding %s, which cannot be read; save the file without it"
			return nil, unsupported(badEncoding, p.Names[i], encoding.String())
		}
	}
	if column.MaxRepetitionLevel() > 0 {
		return nil, unsupported(badType, p.Names[i], "List")
	}
	d := p.declared[column.Path()]
	if _, isDecimal := column.LogicalType().(*schema.DecimalLogicalType); d.unreadable != "" && !isDecimal {
		return nil, unsupported(badType, p.Names[i], d.unreadable)
	}
	pages, err := group.GetColumnPageReader(i)
	if err != nil {
		return nil, err
	}
	checked := &checkedPages{PageReader: pages, maxLevel: column.MaxDefinitionLevel()}
	switch in := file.NewColumnReader(column, checked, p.allocator(), p.in.BufferPool()).(type) {
	case *file.Int32ColumnChunkReader:
		value := p.integerValues(column)
		return decode(in, in.ReadBatch, func(n int32) Value { return value(int64(n)) }), nil
	case *file.Int64ColumnChunkReader:
		return decode(in, in.ReadBatch, p.integerValues(column)), nil
	case *file.Int96ColumnChunkReader:
		timestamp := func(t parquet.Int96) Value { return ticks(d.kind, t.ToTime().UnixMicro(), 1e6) }
		return decode(in, in.ReadBatch, timestamp), nil
	case *file.Float32ColumnChunkReader:
		return decode(in, in.ReadBatch, func(v float32) Value { return Number(float64(v)) }), nil
	case *file.Float64ColumnChunkReader:
		return decode(in, in.ReadBatch, Number), nil
	case *file.ByteArrayColumnChunkReader:
		if t, ok := column.LogicalType().(*schema.DecimalLogicalType); ok {
			return decode(in, in.ReadBatch, func(b parquet.ByteArray) Value { return decimal(b, t.Scale()) }), nil
		}
		return decode(in, in.ReadBatch, func(b parquet.ByteArray) Value { return String(string(b)) }), nil
	case *file.FixedLenByteArrayColumnChunkReader:
		if t, ok := column.LogicalType().(*schema.DecimalLogicalType); ok {
			scaled := func(b parquet.FixedLenByteArray) Value { return decimal(b, t.Scale()) }
			return decode(in, in.ReadBatch, scaled), nil
		}
		if column.ConvertedType() == schema.ConvertedTypes.Interval {
			return decode(in, in.ReadBatch, parquetInterval), nil
		}
	}
	return nil, unsupported(badType, p.Names[i], column.PhysicalType().String())
}

// parquetInterval reads an INTERVAL: months, days and milliseconds, of four bytes each.
func parquetInterval(b parquet.FixedLenByteArray) Value {
	months := int32(binary.LittleEndian.Uint32(b))
	days := int32(binary.LittleEndian.Uint32(b[4:]))
	milliseconds := int64(binary.LittleEndian.Uint32(b[8:]))
	return interval(months, days, ticks(Duration, milliseconds, 1e3))
}

// decode returns the decoder of a column of T. Parquet stores only the values that are not null,
// and for each row a level that says whether it has one.
func decode[T any](
	in file.ColumnChunkReader,
	read func(int64, []T, []int16, []int16) (int64, int, error),
	value func(T) Value,
) decoder {
	stored := make([]T, decodeRows)
	levels := make([]int16, decodeRows)
	defined := in.Descriptor().MaxDefinitionLevel()
	return func(values []Value) error {
		rows, _, err := read(int64(len(values)), stored, levels, nil)
		if err == nil && rows != int64(len(values)) {
			err = cmp.Or(in.Err(), io.ErrUnexpectedEOF)
		}
		if err != nil {
			return err
		}
		next := stored
		for i := range values {
			values[i] = Value{}
			if levels[i] == defined {
				values[i] = value(next[0])
				next = next[1:]
			}
		}
		return nil
	}
}

// integerValues returns what the integers of a column stand for.
func (p parquetFile) integerValues(column *schema.Column) func(int64) Value {
	perSecond := map[schema.TimeUnitType]int64{
		schema.TimeUnitMillis: 1e3,
		schema.TimeUnitMicros: 1e6,
		schema.TimeUnitNanos:  1e9,
	}
	counting := func(kind Kind, perSecond int64) func(int64) Value {
		return func(n int64) Value { return ticks(kind, n, perSecond) }
	}
	d := p.declared[column.Path()]
	switch t := column.LogicalType().(type) {
	case *schema.TimestampLogicalType:
		if t.IsAdjustedToUTC() || d.kind == Timestamp {
			return counting(Timestamp, perSecond[t.TimeUnit()])
		}
		return counting(LocalTime, perSecond[t.TimeUnit()])
	case *schema.TimeLogicalType:
		return counting(Duration, perSecond[t.TimeUnit()])
	case schema.DateLogicalType:
		return func(n int64) Value { return Value{Kind: LocalTime, Float: 86400 * float64(n)} }
	case *schema.DecimalLogicalType:
		return func(n int64) Value { return Number(float64(n) / math.Pow10(int(t.Scale()))) }
	case *schema.IntLogicalType:
		if !t.IsSigned() {
			mask := uint64(math.MaxUint64) >> (64 - t.BitWidth())
			return func(n int64) Value { return unsigned(uint64(n) & mask) }
		}
	}
	if d.kind == Duration {
		return counting(Duration, d.perSecond)
	}
	return Int
}

// decimal returns the value of a big-endian integer in two's complement, scaled.
func decimal(b []byte, scale int32) Value {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	v, _ := n.Float64()
	return Number(v / math.Pow10(int(scale)))
}
