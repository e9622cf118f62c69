package delimited

import (
	"bufio"
	"encoding/csv"
	"strings"

	"tracekit/internal/logs/jobtable"
)

// splitter cuts a record into cells.
type splitter struct {
	text   strings.Reader
	buffer *bufio.Reader
}

// split appends the cells of a record to cells. Quotes work as in CSV. If they break
// its rules, a lenient reading is taken if it gives want cells, and otherwise quotes are only text.
func (s *splitter) split(record string, delimiter rune, want int, cells []string) []string {
	if !strings.Contains(record, `"`) {
		return splitPlain(record, delimiter, cells)
	}
	if delimiter == ' ' {
		record = strings.TrimSpace(record)
	}
	for _, lazy := range []bool{false, true} {
		if s.buffer == nil {
			s.buffer = bufio.NewReader(nil)
		}
		s.text.Reset(record)
		s.buffer.Reset(&s.text)
		r := csv.NewReader(s.buffer)
		r.Comma = delimiter
		r.LazyQuotes = lazy
		r.TrimLeadingSpace = delimiter != '\t'
		if quoted, err := r.Read(); err == nil && (!lazy || len(quoted) == want) {
			return append(cells, quoted...)
		}
	}
	return splitPlain(record, delimiter, cells)
}

// maxCells is where splitting stops, and leaves the rest in one cell.
const maxCells = jobtable.MaxColumns + maxExtra + 1

func splitPlain(record string, delimiter rune, cells []string) []string {
	if delimiter == ' ' {
		for word := range strings.FieldsSeq(record) {
			cells = append(cells, word)
			if len(cells) == maxCells {
				break
			}
		}
		return cells
	}
	start := 0
	for i := 0; i < len(record) && len(cells) < maxCells; i++ {
		if record[i] == byte(delimiter) {
			cells = append(cells, record[start:i])
			start = i + 1
		}
	}
	return append(cells, record[start:])
}

// endsInQuotes reports whether line ends inside a quoted cell, given whether it
// starts inside one.
func endsInQuotes(line string, delimiter rune, inside bool) bool {
	mayOpen := !inside // at the start of a cell, or after the first of two quotes
	for _, r := range line {
		switch {
		case r == '"' && (inside || mayOpen):
			inside = !inside
			mayOpen = true
		case !inside:
			mayOpen = r == delimiter || r == ' ' && mayOpen
		}
	}
	return inside
}

// unwrap undoes what a spreadsheet does to a line whose delimiter it does not know:
// it pads it with empty cells, and may put it in quotes.
func unwrap(line string) string {
	line = strings.TrimRight(line, ",;\t")
	if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
		if inner := line[1 : len(line)-1]; !strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
			return strings.ReplaceAll(inner, `""`, `"`)
		}
	}
	return line
}
