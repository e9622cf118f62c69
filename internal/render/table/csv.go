package table

import (
	"encoding/csv"
	"io"
	"strings"
)

// WriteCSV writes the titles and the rows of t, without its headings.
func (t *Table) WriteCSV(w io.Writer) error {
	records := make([][]string, 1, 1+len(t.rows))
	for _, column := range t.Columns {
		records[0] = append(records[0], GuardCSV(column.Title))
	}
	for _, row := range t.rows {
		record := make([]string, len(row))
		for i, c := range row {
			record[i] = c.text
			if !c.number {
				record[i] = GuardCSV(c.text)
			}
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// GuardCSV puts an apostrophe before text that a spreadsheet would run as a formula.
func GuardCSV(text string) string {
	// Text that looks guarded is guarded again, so that the guard can be undone.
	if start := strings.TrimLeft(text, "' "); start != "" && strings.ContainsAny(start[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}
