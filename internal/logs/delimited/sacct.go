package delimited

import (
	"errors"
	"strings"

	"tracekit/internal/logs/intake"
)

var errRowsMerge = errors.New(
	"this row and the next cannot be separated; export the log without JobName and other free texts")

// splitSacct cuts a row of sacct -P or -p. Nothing is escaped there, so a free text such as the
// job's name may hold the delimiter or a line end.
func (r *reader) splitSacct(line string, text *intake.Text) error {
	r.cells = r.pieces(line, r.cells[:0])
	err := r.checkCells()
	for n := 0; n < maxRecordLines && len(line) < 1<<20; n++ {
		if next, more := text.Peek(); !more || !r.continues(line, err, next) {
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

// continues reports whether next is the rest of a free text in line, the row so far, for which
// checkCells gave err. If that is unclear it reports false, since joining two rows would lose a job.
func (r *reader) continues(line string, err error, next string) bool {
	columns := len(r.layout.Header)
	free := false
	for i := range min(len(r.cells), columns) {
		free = free || r.layout.IsFreeText(i)
	}
	if !free {
		return false
	}
	if len(r.cells) == 1 && errors.Is(err, intake.ErrShort) { // the rest of a first name looks like a whole row
		return next != r.header
	}
	if err == nil && strings.Count(next, string(r.layout.Delimiter)) >= columns-1 {
		return false // as for nearly all rows, which saves the work below
	}

	pieces := r.pieces(next, nil)
	switch {
	case r.completes(line, next, pieces):
		return true
	case err == nil:
		return r.layout.IsFreeText(columns-1) && len(pieces) <= r.mostPiecesOfText() && !r.startsRow(next, pieces)
	}
	return errors.Is(err, intake.ErrShort) && !r.startsRow(next, pieces)
}

// mostPiecesOfText returns how many pieces a further line of a last text may have. A line with more
// may be a broken row. That is easier to rule out if every row starts with a typed value, such as its ID.
func (r *reader) mostPiecesOfText() int {
	half := len(r.layout.Header) / 2
	if r.layout.Plausible(0, "?") {
		return min(3, half)
	}
	return half
}

// completes reports whether neither line nor next is a row, but the two together are.
func (r *reader) completes(line, next string, nextPieces []string) bool {
	return !r.cellsFit(nextPieces) && !r.cellsFit(r.pieces(line, nil)) &&
		r.cellsFit(splitPlain(line+"\n"+next, r.layout.Delimiter, nil))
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
		padded := r.layout.Delimiter == '|' && strings.HasSuffix(piece, " ") // as in a shell's a | b
		if padded || !r.layout.Plausible(i, piece) {
			return false
		}
		checked = checked || !r.layout.Plausible(i, "?")
	}
	return checked
}

func (r *reader) cellsFit(pieces []string) bool {
	return regroup(r.layout, pieces) != nil ||
		len(pieces) > 0 && pieces[len(pieces)-1] == "" && regroup(r.layout, pieces[:len(pieces)-1]) != nil
}
