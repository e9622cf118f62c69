// Package delimited reads job tables that are text: CSV with any delimiter, the
// parsable and the fixed-width output of Slurm's sacct, and GWF.
package delimited

import (
	"strings"

	"tracekit/internal/logs/jobtable"
)

// Header is the line of a table that names its columns.
type Header struct {
	Index int // among the lines that were searched
	Names []string
	jobtable.Dialect

	Known  int  // how many of the names are familiar
	Submit bool // whether one stands for the submit time

	unnamed int   // columns after the last name
	absent  bool  // whether the names come from the user, as the table has no such line
	ruler   ruler // of a fixed-width table whose header is absent
}

// maxTitleLines is the most lines of other text above a header, comments aside.
const maxTitleLines = 20

// maxHeader is the most bytes of a header line.
const maxHeader = 1 << 20

// FindHeader returns the line among the first of a file that looks most like a
// header. It reports false if none has a familiar name or several cells.
func FindHeader(lines []string, chosen map[string]string) (best Header, found bool) {
	titles := 0
	for i, line := range lines {
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		h := parseHeader(line, next, chosen)
		h.Index = i
		if h.beats(best) {
			best = h
		}
		if !isComment(line) && !isEmptyRow(line) {
			titles++
			if titles > maxTitleLines || best.Submit && best.Known > 2 {
				break
			}
		}
	}
	return best, best.Known > 0 || len(best.Names) > 1
}

// beats reports whether h is the likelier header: it has more known names or, if neither has
// any, more cells.
func (h Header) beats(other Header) bool {
	if h.Known != other.Known {
		return h.Known > other.Known
	}
	return h.Known == 0 && len(h.Names) > len(other.Names)
}

// parseHeader reads line as a header, with the delimiter that makes most sense.
func parseHeader(line, next string, chosen map[string]string) (best Header) {
	try := func(names []string, d jobtable.Dialect) {
		columns := len(names)
		for len(names) > 0 && strings.TrimSpace(names[len(names)-1]) == "" {
			names = names[:len(names)-1]
		}
		for i := range names {
			names[i] = strings.Trim(names[i], " \t\"\u00a0")
		}
		h := Header{Names: names, Dialect: d, unnamed: columns - len(names)}
		h.Known, h.Submit = jobtable.Score(names, chosen)
		if h.beats(best) {
			best = h
		}
	}
	if len(line) > maxHeader {
		return best
	}
	if columns := parseRuler(next); len(columns) > 1 {
		names, _ := columns.cut(line, nil)
		try(names, jobtable.Dialect{Sacct: true, Fixed: true})
		if best.Known > 0 {
			return best
		}
	}
	var s splitter
	for _, delimiter := range "|,;\t" {
		try(s.split(line, delimiter, 0, nil), jobtable.Dialect{Delimiter: delimiter})
	}
	// A spreadsheet that does not know the bar takes the whole line for one cell.
	if bare := unwrap(line); strings.Contains(bare, "|") {
		try(strings.Split(bare, "|"), jobtable.Dialect{Delimiter: '|'})
	}
	// Words make a header only if the line below has as many.
	words := strings.Fields(strings.TrimPrefix(line, "#"))
	if best.Known == 0 && len(words) == len(strings.Fields(next)) {
		if known, _ := jobtable.Score(words, chosen); known > 0 {
			try(words, jobtable.Dialect{Delimiter: ' '})
		}
	}
	return best
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t\""), "#") }

func isEmptyRow(line string) bool { return strings.Trim(line, ",;|\" \t") == "" }
