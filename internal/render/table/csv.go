package table

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
)

// WriteCSV writes the titles and the rows of t, without its headings.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		record[i] = GuardCSV(column.Title)
	}
	if err := out.Write(record); err != nil {
		return err
	}

	rows := t.CSVRows
	if rows == nil {
		rows = slices.Values(t.rows)
	}
	for row := range rows {
		for i, c := range row {
			record[i] = c.text
			if !c.number {
				record[i] = GuardCSV(c.text)
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// GuardCSV puts an apostrophe before text that a spreadsheet would run as a formula.
func GuardCSV(text string) string {
	// Text that looks guarded is guarded again, so that the guard can be undone.
	if start := strings.TrimLeft(text, "' "); start != "" && strings.ContainsAny(start[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}
