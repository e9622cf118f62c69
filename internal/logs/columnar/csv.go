package columnar

import (
	"encoding/csv"
	"io"
	"strconv"

	"tracekit/internal/render/table"
)

type csvEncoder struct {
	out   *csv.Writer
	cells []string
}

func newCSV(w io.Writer, columns []Column) (encoder, error) {
	e := &csvEncoder{out: csv.NewWriter(w)}
	for _, column := range columns {
		e.cells = append(e.cells, table.GuardCSV(column.Name))
	}
	return e, e.out.Write(e.cells)
}

func (e *csvEncoder) row(values []Value) error {
	for i, v := range values {
		whole := int64(v.Float)
		switch {
		case v.Kind == Null:
			e.cells[i] = ""
		case v.Kind == Text:
			e.cells[i] = table.GuardCSV(v.Text)
		case float64(whole) == v.Float && whole < 1<<53:
			e.cells[i] = strconv.FormatInt(whole, 10)
		default:
			e.cells[i] = strconv.FormatFloat(v.Float, 'f', -1, 64)
		}
	}
	return e.out.Write(e.cells)
}

func (e *csvEncoder) close() error {
	e.out.Flush()
	return e.out.Error()
}
