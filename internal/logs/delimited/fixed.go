package delimited

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
)

// ruler has the start and the end of each column of a fixed-width table.
type ruler [][2]int

// parseRuler reads the dashed line below a header. It returns nil for any other.
func parseRuler(line string) ruler {
	line = strings.TrimRight(strings.ReplaceAll(line, "\u00a0", " "), " \t,;")
	if strings.Trim(line, "- ") != "" {
		return nil
	}
	var columns ruler
	for i := range len(line) {
		switch {
		case line[i] == ' ':
		case i == 0 || line[i-1] == ' ':
			columns = append(columns, [2]int{i, i + 1})
		default:
			columns[len(columns)-1][1]++
		}
	}
	return columns
}

func (r ruler) width() int { return r[len(r)-1][1] }

// cut appends the cells of a line to cells, and reports whether the line keeps to
// the columns. sacct counts bytes; a program that has rewritten its table may have
// counted letters.
func (r ruler) cut(line string, cells []string) ([]string, bool) {
	if !fits(r, []byte(line)) {
		line = strings.ReplaceAll(line, "\u00a0", " ") // it has been through a web page
	}
	if !fits(r, []byte(line)) && utf8.RuneCountInString(line) != len(line) && len(line) < 8*r.width() {
		if letters := []rune(line); fits(r, letters) {
			for _, c := range r {
				cells = append(
					cells,
					strings.TrimSpace(string(letters[min(c[0], len(letters)):min(c[1], len(letters))])),
				)
			}
			return cells, true
		}
	}
	for _, c := range r {
		cells = append(cells, strings.TrimSpace(line[min(c[0], len(line)):min(c[1], len(line))]))
	}
	return cells, fits(r, []byte(line))
}

func fits[T byte | rune](r ruler, line []T) bool {
	for _, c := range r {
		if c[1] < len(line) && line[c[1]] != ' ' {
			return false
		}
	}
	return len(line) <= r.width()
}

// at returns the column at a position of a line, or else the one before it.
func (r ruler) at(position int) int {
	i := 0
	for i+1 < len(r) && r[i+1][0] <= position {
		i++
	}
	return i
}

func (r *reader) splitFixed(line string, text *intake.Text) error {
	// A line break in a name takes one place of its column.
	for len(line) < r.ruler.width() {
		next, more := text.Peek()
		if !more || len(line)+1+len(strings.TrimRight(next, " ")) > r.ruler.width() ||
			!r.layout.Free(r.ruler.at(len(line))) {
			break
		}
		line += "\n" + strings.TrimLeft(text.Take(), "\r\n")
	}
	line = strings.TrimRight(unwrap(strings.TrimRight(line, " ")), " ")
	var fits bool
	r.cells, fits = r.ruler.cut(line, r.cells[:0])
	if !fits {
		return errors.New("it does not keep to the columns of the dashed line")
	}
	// A value ends where its column does, unless the column's name does not.
	i := r.ruler.at(len(line) - 1)
	end := r.ruler[i][1]
	ragged := len(line) < end && end <= len(r.header) && r.header[end-1] != ' '
	if ragged ||
		i < len(r.ruler)-1 && (text.Unended() || !r.layout.Plausible(i+1, "") || r.layout.Cut("")) && !r.isStep() {
		return fmt.Errorf("%w, in column %s", intake.ErrShort, lines.Quote(r.layout.Header[i]))
	}
	return nil
}

func (r *reader) isStep() bool { return strings.Contains(r.cells[0], ".") }
