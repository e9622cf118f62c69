package delimited

import (
	"errors"
	"strings"

	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
)

var errRowsMerge = errors.New(
	"this row and the next cannot be told apart; export the log without JobName and other free texts")

// splitSacct cuts a row of sacct -P or -p. Nothing is escaped there, so a free text such as the
// job's name may hold the delimiter or a line end.
func (r *reader) splitSacct(line string, text *intake.Text) error {
	r.cells = r.pieces(line, r.cells[:0])
	err := r.checkCells()
	for n := 0; n < maxRecordLines && len(line) < 1<<20; n++ {
		if next, more := text.Peek(); !more || !r.continues(err, next) {
			break
		}
		line += text.Take()
		r.cells = splitPlain(line, r.layout.Delimiter, r.cells[:0])
		if len(r.cells) >= 2*len(r.layout.Header)-1 {
			return r.log.FatalAt(text.Line, errRowsMerge)
		}
		err = r.checkCells()
		if err == nil && regroup(r.layout, r.cells) == nil {
			err = errors.New("it does not fit the header's columns")
		}
	}
	return err
}

func (r *reader) pieces(line string, cells []string) []string {
	if r.layout.Delimiter == '|' {
		line = unwrap(line)
	}
	return splitPlain(line, r.layout.Delimiter, cells)
}

// continues reports whether next is the rest of a free text in the row so far, for which
// checkCells gave err. If that is unclear it reports false, since joining two rows would lose a job.
func (r *reader) continues(err error, next string) bool {
	columns := len(r.layout.Header)
	free := false
	for i := range min(len(r.cells), columns) {
		free = free || r.layout.IsFreeText(i)
	}
	switch {
	case err == nil:
		if !r.layout.IsFreeText(columns - 1) {
			return false
		}
		pieces := r.pieces(next, nil)
		return len(pieces) <= min(3, columns/2) && !r.startsRow(next, pieces)
	case !errors.Is(err, intake.ErrShort) || !free:
		return false
	case len(r.cells) == 1: // the row starts with a name, so its rest looks like a whole row
		return next != r.header
	}
	return !r.startsRow(next, r.pieces(next, nil))
}

// startsRow reports whether line is the start of a row of sacct, or a header, rather
// than the rest of a name.
func (r *reader) startsRow(line string, pieces []string) bool {
	if len(pieces) >= len(r.layout.Header) && (r.cellsFit(pieces) || !strings.ContainsAny(line, "0123456789")) {
		return true
	}
	// It may be a row that is itself broken or cut, after its ID and other fixed columns.
	checked := false
	for i, piece := range pieces[:min(len(pieces)-1, len(r.layout.Header))] {
		if r.layout.IsFreeText(i) {
			break
		}
		if !r.layout.Plausible(i, piece) {
			return false
		}
		checked = checked || !r.layout.Plausible(i, "?")
	}
	return checked
}

func (r *reader) cellsFit(pieces []string) bool {
	return regroup(r.layout, pieces) != nil ||
		pieces[len(pieces)-1] == "" && regroup(r.layout, pieces[:len(pieces)-1]) != nil
}

// maxExtra is the most delimiters that may stand inside the cells of a row of sacct.
const maxExtra = 500

// regroup joins the pieces of a row of sacct whose free texts hold the delimiter, so
// that every column gets a plausible value. It returns nil if there is no such way.
// For the header JobID|JobName|State, the pieces 7, a, b and FAILED become 7, a|b and FAILED.
//
// It searches depth first, longest text first. As it remembers what failed, it tries each
// pair of a column and a count of used pieces once.
func regroup(l *jobtable.Layout, pieces []string) []string {
	extra := len(pieces) - len(l.Header)
	if extra < 0 || extra > maxExtra {
		return nil
	}
	cells := make([]string, len(l.Header))
	failed := map[[2]int]bool{}
	// fit fills the cells from column i on, when those before have taken used extra pieces.
	var fit func(i, used int) bool
	fit = func(i, used int) bool {
		if i == len(cells) {
			return used == extra
		}
		if failed[[2]int{i, used}] {
			return false
		}
		take := 0
		if l.IsFreeText(i) || l.IsList(i) {
			take = extra - used
		}
		for ; take >= 0; take-- {
			parts := pieces[i+used : i+used+take+1]
			if l.Plausible(i, parts[0]) && fit(i+1, used+take) {
				cells[i] = strings.Join(parts, string(l.Delimiter))
				if take == 0 || l.MayJoin(i, cells[i]) {
					return true
				}
			}
		}
		failed[[2]int{i, used}] = true
		return false
	}
	if !fit(0, 0) {
		return nil
	}
	return cells
}
