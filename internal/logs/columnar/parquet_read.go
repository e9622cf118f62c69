package columnar

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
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
	// durations has the unit of each column of durations. Parquet has no such type,
	// so pandas stores integers, and the unit in an Arrow schema in the metadata.
	durations map[string]arrow.TimeUnit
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
	p := parquetFile{File: f, in: in, durations: map[string]arrow.TimeUnit{}}
	meta := in.MetaData()
	for i := range meta.Schema.NumColumns() {
		f.Names = append(f.Names, meta.Schema.Column(i).Path())
	}
	for _, pair := range meta.KeyValueMetadata() {
		f.Metadata[pair.GetKey()] = pair.GetValue()
	}
	if encoded, ok := f.Metadata["ARROW:schema"]; ok {
		if err := p.readArrowSchema(encoded); err != nil {
			return err
		}
	}
	f.Rows = in.NumRows()
	f.batches = p.batches
	return nil
}

func (p parquetFile) readArrowSchema(encoded string) error {
	b, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	stream, err := p.openStream(io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b))), new(checker))
	if err != nil {
		return err
	}
	p.noteZone(stream.Schema())
	for _, field := range stream.Schema().Fields() {
		if t, ok := field.Type.(*arrow.DurationType); ok {
			p.durations[field.Name] = t.Unit
		}
	}
	return nil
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
			if err != nil {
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
		return nil, unsupported(badCodec, p.Names[i], codec)
	}
	for _, encoding := range chunk.Encodings() {
		if encoding == byteStreamSplit {
			const badEncoding = "column %q has the encoding %s, which cannot be read; save the file without it"
			return nil, unsupported(badEncoding, p.Names[i], encoding)
		}
	}
	if column.MaxRepetitionLevel() > 0 {
		return nil, unsupported(badType, p.Names[i], schema.ListLogicalType{})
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
	case *file.Int96ColumnChunkReader: // the timestamps of Spark, which are in UTC
		timestamp := func(t parquet.Int96) Value { return ticks(Timestamp, t.ToTime().UnixMicro(), 1e6) }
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
	}
	return nil, unsupported(badType, p.Names[i], column.PhysicalType())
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
	if unit, ok := p.durations[column.Path()]; ok {
		return counting(Duration, int64(time.Second/unit.Multiplier()))
	}
	switch t := column.LogicalType().(type) {
	case *schema.TimestampLogicalType:
		if t.IsAdjustedToUTC() {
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
