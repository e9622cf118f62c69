package columnar

import (
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// batchRows is the number of rows in a record batch, as in pyarrow's Feather files.
const batchRows = 1 << 16

type arrowEncoder struct {
	out   *ipc.FileWriter
	batch *array.RecordBuilder
	rows  int
}

func newArrow(w io.WriteSeeker, columns []Column, pairs []Pair) (encoder, error) {
	types := map[Kind]arrow.DataType{
		Text:    arrow.BinaryTypes.String,
		Integer: arrow.PrimitiveTypes.Int64,
		Float:   arrow.PrimitiveTypes.Float64,
	}
	var fields []arrow.Field
	for _, c := range columns {
		fields = append(fields, arrow.Field{Name: c.Name, Type: types[c.Kind], Nullable: true})
	}
	var keys, values []string
	for _, pair := range pairs {
		keys = append(keys, pair.Key)
		values = append(values, pair.Value)
	}
	meta := arrow.NewMetadata(keys, values)
	schema := arrow.NewSchema(fields, &meta)
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(schema), ipc.WithZstd())
	return &arrowEncoder{out: out, batch: array.NewRecordBuilder(memory.NewGoAllocator(), schema)}, err
}

func (e *arrowEncoder) row(values []Value) error {
	for i, column := range e.batch.Fields() {
		v := &values[i]
		if v.Kind == Null {
			column.AppendNull()
			continue
		}
		switch column := column.(type) {
		case *array.StringBuilder:
			column.Append(v.Text)
		case *array.Int64Builder:
			column.Append(int64(v.Float))
		case *array.Float64Builder:
			column.Append(v.Float)
		}
	}
	e.rows++
	if e.rows < batchRows {
		return nil
	}
	defer e.batch.Reserve(batchRows)
	return e.flush()
}

func (e *arrowEncoder) flush() error {
	e.rows = 0
	record := e.batch.NewRecord()
	defer record.Release()
	return e.out.Write(record)
}

func (e *arrowEncoder) close() error {
	if e.rows > 0 {
		if err := e.flush(); err != nil {
			return err
		}
	}
	return e.out.Close()
}
