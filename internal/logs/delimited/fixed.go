package delimited

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
)

// ruler has the columns of a fixed-width table, as the dashed line below its header shows them.
type ruler []span

// span is the place of a column in a line. The end is not part of it.
type span struct{ start, end int }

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
			columns = append(columns, span{start: i, end: i + 1})
		default:
			columns[len(columns)-1].end++
		}
	}
	return columns
}

func (r ruler) width() int { return r[len(r)-1].end }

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
				cell := letters[min(c.start, len(letters)):min(c.end, len(letters))]
				cells = append(cells, strings.TrimSpace(string(cell)))
			}
			return cells, true
		}
	}
	for _, c := range r {
		cell := line[min(c.start, len(line)):min(c.end, len(line))]
		cells = append(cells, strings.TrimSpace(cell))
	}
	return cells, fits(r, []byte(line))
}

// fits reports whether a blank follows each column of line, and nothing follows the last.
func fits[T byte | rune](r ruler, line []T) bool {
	for _, c := range r {
		if c.end < len(line) && line[c.end] != ' ' {
			return false
		}
	}
	return len(line) <= r.width()
}

// at returns the column at a position of a line, or else the one before it.
func (r ruler) at(position int) int {
	i := 0
	for i+1 < len(r) && r[i+1].start <= position {
		i++
	}
	return i
}

// lineEnds gives each line end the one byte that it had when sacct wrote it.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// splitFixed cuts a row of sacct's fixed-width table, which may go on over several lines.
func (r *reader) splitFixed(line string, text *intake.Text) error {
	// A line break in a name takes one place of its column.
	for len(line) < r.ruler.width() {
		next, more := text.Peek()
		if !more || len(line)+1+len(strings.TrimRight(next, " ")) > r.ruler.width() ||
			!r.layout.IsFreeText(r.ruler.at(len(line))) {
			break
		}
		line += lineEnds.Replace(text.Take())
	}
	line = strings.TrimRight(unwrap(strings.TrimRight(line, " ")), " ")
	var fits bool
	r.cells, fits = r.ruler.cut(line, r.cells[:0])
	if !fits {
		return errors.New("it does not fit the columns of the dashed line")
	}
	// The line ends in column i. If the column's name is aligned to the right, so is a whole value.
	i := r.ruler.at(len(line) - 1)
	end := r.ruler[i].end
	rightAligned := end <= len(r.header) && r.header[end-1] != ' '
	valueCut := rightAligned && len(line) < end

	// Editors trim the blanks of empty last columns, so those are missing only if they need a value.
	columnsMissing := i < len(r.ruler)-1 && !r.isStep() &&
		(text.LacksLineEnd() || !r.layout.Plausible(i+1, "") || r.layout.IsCutOff(""))
	if valueCut || columnsMissing {
		return fmt.Errorf("%w, in column %s", intake.ErrShort, lines.Quote(r.layout.Header[i]))
	}
	return nil
}

func (r *reader) isStep() bool { return strings.Contains(r.cells[0], ".") }
