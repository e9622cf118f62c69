package columnar

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// groupRows is the number of rows that are held before they are written.
const groupRows = 1 << 16

type parquetEncoder struct {
	out     *file.Writer
	columns []parquetBuffer
}

// parquetBuffer holds one column of a row group.
type parquetBuffer struct {
	defined  []int16 // 0 for null, else 1
	integers []int64
	floats   []float64
	texts    []parquet.ByteArray
	bytes    []byte // behind texts
}

func newParquet(w io.Writer, columns []Column, pairs []Pair) (encoder, error) {
	var fields schema.FieldList
	for _, c := range columns {
		var logical schema.LogicalType = schema.NoLogicalType{}
		physical := parquet.Types.Double
		switch c.Kind {
		case Text:
			logical = schema.StringLogicalType{}
			physical = parquet.Types.ByteArray
		case Integer:
			physical = parquet.Types.Int64
		}
		node, err := schema.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Optional, logical, physical, -1, -1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, node)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	meta := metadata.NewKeyValueMetadata()
	for _, pair := range pairs {
		err = errors.Join(err, meta.Append(pair.Key, pair.Value))
	}
	if err != nil {
		return nil, err
	}
	// Of the codecs that all readers have, zstd is the one with a checksum. It finds
	// repeated values as well as a dictionary does, and faster. The library sets it up
	// anew for each page, so a column of a row group is one batch, and thus one page.
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithCompressionLevel(1),
		parquet.WithDictionaryDefault(false),
		parquet.WithBatchSize(groupRows),
		// With pages of version 1, the time grows with the square of the runs of nulls.
		parquet.WithDataPageVersion(parquet.DataPageV2),
	)
	out := file.NewParquetWriter(w, root, file.WithWriterProps(properties), file.WithWriteMetadata(meta))
	return &parquetEncoder{out: out, columns: make([]parquetBuffer, len(columns))}, nil
}

func (e *parquetEncoder) row(values []Value) error {
	for i := range values {
		c := &e.columns[i]
		v := &values[i]
		defined := int16(1)
		switch v.Kind {
		case Null:
			defined = 0
		case Text:
			c.bytes = append(c.bytes, v.Text...)
			c.texts = append(c.texts, c.bytes[len(c.bytes)-len(v.Text):])
		case Integer:
			c.integers = append(c.integers, int64(v.Float))
		default:
			c.floats = append(c.floats, v.Float)
		}
		c.defined = append(c.defined, defined)
	}
	if len(e.columns[0].defined) < groupRows {
		return nil
	}
	return e.flush()
}

func (e *parquetEncoder) flush() error {
	group := e.out.AppendRowGroup()
	for i, c := range e.columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		switch chunk := chunk.(type) {
		case *file.ByteArrayColumnChunkWriter:
			_, err = chunk.WriteBatch(c.texts, c.defined, nil)
		case *file.Int64ColumnChunkWriter:
			_, err = chunk.WriteBatch(c.integers, c.defined, nil)
		case *file.Float64ColumnChunkWriter:
			_, err = chunk.WriteBatch(c.floats, c.defined, nil)
		}
		err = errors.Join(err, chunk.Close())
		if err != nil {
			return err
		}
		e.columns[i] = parquetBuffer{
			defined:  c.defined[:0],
			integers: c.integers[:0],
			floats:   c.floats[:0],
			texts:    c.texts[:0],
			bytes:    c.bytes[:0],
		}
	}
	return group.Close()
}

func (e *parquetEncoder) close() error {
	if len(e.columns[0].defined) > 0 {
		if err := e.flush(); err != nil {
			return err
		}
	}
	return e.out.Close()
}
