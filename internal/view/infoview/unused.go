package infoview

import (
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/job"
)

// addUnusedColumns names the columns that were not read, and the flags that would read likely ones.
func (l Log) addUnusedColumns(d *table.Doc) {
	const most = 40
	if len(l.Unused) == 0 {
		return
	}

	var names, flags []string
	for _, column := range l.Unused {
		names = append(names, lines.Quote(column.Name))
		if column.Field != "" && len(flags) < most {
			flags = append(flags, columnFlag(column))
		}
	}
	if len(names) > most {
		names = append(names[:most], "and "+units.Count(len(names)-most)+" more")
	}
	d.Paragraph("Columns that were not used: " + strings.Join(names, ", ") + ".")
	if flags != nil {
		d.Paragraph("If their names mean what they seem to, read them with: " + strings.Join(flags, ", "))
	}
}

// columnFlag returns the flag that reads a column as its likely field, quoted for a shell.
func columnFlag(column job.UnusedColumn) string {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
	value := column.Field + "=" + column.Name
	if strings.Trim(strings.ToLower(column.Name), plain) != "" {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return "--column " + value
}

type unusedColumnJSON struct {
	Name  string        `json:"name"`
	Field view.Optional `json:"likely_field"`
}

func (l Log) unusedColumnsJSON() []unusedColumnJSON {
	columns := make([]unusedColumnJSON, len(l.Unused))
	for i, column := range l.Unused {
		columns[i] = unusedColumnJSON{Name: column.Name, Field: view.Optional(column.Field)}
	}
	return columns
}
