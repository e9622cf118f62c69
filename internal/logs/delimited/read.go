package delimited

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

var (
	errBadRuler    = errors.New("the dashed line below the header is damaged; export the log again")
	errOpenQuote   = errors.New("a quote is opened and never closed; close or remove it")
	errStrayQuotes = errors.New("a quote is opened and not closed within the row; close or remove it")
)

type reader struct {
	rows   *jobtable.Reader
	log    *intake.Log
	layout *jobtable.Layout
	header string // the line that gave the layout
	ruler  ruler
	quoted bool // whether the header's names are in quotes

	// unnamed counts the columns after the header's last name. A row without them sets it to 0,
	// so that a later cell too many is taken for a fault, and not for one of theirs.
	unnamed int

	splitter splitter
	cells    []string
	values   []columnar.Value
}

// Read adds the rows of the table in r, whose header is its line h.Index, from 0.
// It returns the name of the table's format.
func Read(rows *jobtable.Reader, in io.Reader, h Header) (format string, err error) {
	r := reader{rows: rows, log: rows.Log()}
	if h.absent {
		r.ruler = h.ruler
		r.layout, err = rows.Layout(h.Names, h.Dialect)
		if err != nil {
			return "", err
		}
	}

	headerLine := r.log.Line(0) + h.Index + 1
	err = r.log.Scan(in, func(line string, text *intake.Text) error {
		switch {
		case r.layout == nil && text.Line >= headerLine:
			return r.start(h, line, text)
		case isEmptyRow(line):
			return nil
		case r.layout == nil:
			if !isComment(line) && !strings.HasPrefix(strings.TrimPrefix(line, `"`), "sep=") {
				r.log.Count(job.Title, text.Line)
			}
			return nil
		}
		return r.record(line, text)
	})
	if err != nil || r.layout == nil {
		return "", err
	}
	if h.Delimiter == '\t' {
		return r.layout.Format("tsv"), nil
	}
	return r.layout.Format("csv"), nil
}

// start takes line for the header of the rows that follow.
func (r *reader) start(h Header, line string, text *intake.Text) (err error) {
	if len(line) > maxHeader {
		const tooLong = "the header is longer than the limit of %d MiB; check that this is the right file"
		return r.log.FatalAt(text.Line, fmt.Errorf(tooLong, maxHeader>>20))
	}
	r.ruler = nil
	if h.Fixed {
		next, _ := text.Peek()
		r.ruler = parseRuler(next)
		if len(r.ruler) < len(h.Names) {
			return r.log.FatalAt(text.Line, errBadRuler)
		}
		r.ruler = r.ruler[:len(h.Names)]
		text.Take()
	}
	if !h.Fixed && len(line) > 1<<10 { // recognition may have seen only its start
		whole := parseHeader(line, "", r.log.Columns)
		if len(whole.Names) > len(h.Names) && whole.Delimiter == h.Delimiter {
			h.Names = whole.Names
			h.unnamed = whole.unnamed
		}
	}
	r.header = line
	r.unnamed = h.unnamed
	r.quoted = strings.Contains(unwrap(line), `"`)
	r.layout, err = r.rows.Layout(h.Names, h.Dialect)
	return err
}

// record reads a row, or the header of another export that was joined to the first.
func (r *reader) record(line string, text *intake.Text) error {
	if line == r.header && r.ruler == nil {
		return nil
	}
	next, _ := text.Peek()
	startsWithDigit := line[0] >= '0' && line[0] <= '9' // as nearly all rows do, which saves the search
	if !startsWithDigit && r.layout.Slurm() && !strings.ContainsAny(line, "0123456789") {
		if h := parseHeader(line, next, r.log.Columns); h.Known > 1 {
			return r.start(h, line, text)
		}
	}
	err := r.row(line, text)
	if err == nil {
		return nil
	}
	// A row may start with a spreadsheet's #N/A.
	if isComment(line) && (len(r.cells) != len(r.layout.Header) || strings.HasPrefix(line, "# ")) {
		return nil
	}
	if !strings.ContainsAny(line, "0123456789") {
		if h := parseHeader(line, next, r.log.Columns); h.Submit && h.Known > 1 {
			return r.start(h, line, text)
		}
	}
	return err
}

func (r *reader) row(line string, text *intake.Text) error {
	var err error
	switch {
	case r.ruler != nil:
		err = r.splitFixed(line, text)
	case r.isUnquotedSacct(line):
		err = r.splitSacct(line, text)
	default:
		err = r.splitCSV(line, text)
	}
	if err != nil {
		return err
	}
	if next, more := text.Peek(); r.layout.IsTotal(r.cells[0]) && (!more || isEmptyRow(next)) {
		r.log.Count(job.Total, text.Line)
		return nil
	}
	if text.LacksLineEnd() && r.layout.IsCutOff(r.cells[len(r.layout.Header)-1]) {
		return intake.ErrShort
	}
	r.values = r.values[:0]
	for _, cell := range r.cells[:len(r.layout.Header)] {
		r.values = append(r.values, columnar.String(cell))
	}
	err = r.rows.Add(r.layout, text.Line, r.values)
	if err == nil {
		text.Record()
	}
	return err
}

// isUnquotedSacct reports whether line is as sacct wrote it, so that a quote in it is only text.
func (r *reader) isUnquotedSacct(line string) bool {
	if !r.layout.Slurm() || r.quoted {
		return false
	}
	return r.layout.Sacct || r.layout.Delimiter != ' ' && !strings.Contains(line, `"`)
}

// checkCells checks that the row has the header's cells, and after them only empty ones.
func (r *reader) checkCells() error {
	want := len(r.layout.Header)
	for len(r.cells) > want && strings.TrimSpace(r.cells[len(r.cells)-1]) == "" && !r.layout.Sacct {
		r.cells = r.cells[:len(r.cells)-1]
	}
	have := len(r.cells)
	switch {
	case have == want:
		return nil
	case have < want:
		return fmt.Errorf("%w, with %d of the header's %d columns", intake.ErrShort, have, want)
	case r.layout.Slurm():
		if cells := regroup(r.layout, r.cells); cells != nil {
			pieces := r.cells
			r.cells = cells
			return checkOneWay(r.layout, pieces, cells)
		}
		if r.layout.Sacct && strings.TrimSpace(r.cells[have-1]) == "" { // as under sacct -p
			r.cells = r.cells[:have-1]
			return r.checkCells()
		}
	}
	return fmt.Errorf("it has %d cells, but the header names %d", have, want)
}

// maxRecordLines is the most lines that one row may span.
const maxRecordLines = 1000

// splitCSV cuts a row in which quotes work as in CSV, so that a cell may span lines.
func (r *reader) splitCSV(line string, text *intake.Text) error {
	want := len(r.layout.Header)
	if !r.continuesInQuotes(line, text) {
		r.cells = r.splitter.split(line, r.layout.Delimiter, want, r.cells[:0])
		r.dropUnnamed(text.Line)
		return r.checkCells()
	}

	record, err := r.joinQuotedLines(line, text)
	if err != nil {
		return err
	}
	r.cells = r.splitter.split(record, r.layout.Delimiter, want, r.cells[:0])
	joinsRows := r.joinsRows()
	r.dropUnnamed(text.Line)
	if len(r.cells) != want || joinsRows {
		return r.log.FatalAt(text.Line, errStrayQuotes)
	}
	return nil
}

// dropUnnamed removes the cells of the columns after the header's last name. A spreadsheet saves
// such columns if any cell in them was ever used.
func (r *reader) dropUnnamed(line int) {
	named := len(r.layout.Header)
	if len(r.cells) == named {
		r.unnamed = 0
	}
	if r.unnamed == 0 || len(r.cells) != named+r.unnamed {
		return
	}

	if strings.TrimSpace(strings.Join(r.cells[named:], "")) != "" {
		if r.layout.Slurm() { // where a free text may hold the delimiter
			return
		}
		r.log.Count(job.Extra, line)
	}
	r.cells = r.cells[:named]
}

// continuesInQuotes reports whether a quoted cell of line goes on in the next line. A single
// quote mark is only text if this line and the next each have all their cells without it.
func (r *reader) continuesInQuotes(line string, text *intake.Text) bool {
	if !strings.Contains(line, `"`) || !endsInQuotes(line, r.layout.Delimiter, false) {
		return false
	}
	complete := func(line string) bool {
		cells := strings.Count(line, string(r.layout.Delimiter)) + 1
		return cells == len(r.layout.Header)+r.unnamed
	}
	next, more := text.Peek()
	return !complete(line) || more && !complete(next)
}

// joinQuotedLines returns line with those that follow, up to one that ends outside quotes.
func (r *reader) joinQuotedLines(line string, text *intake.Text) (string, error) {
	var record strings.Builder
	record.WriteString(line)
	for n := 0; ; n++ {
		_, more := text.Peek()
		if !more && n == 0 {
			return "", fmt.Errorf("%w, inside quotes", intake.ErrShort)
		}
		if !more || n == maxRecordLines || record.Len() > lines.MaxLength {
			return "", r.log.FatalAt(text.Line, errOpenQuote)
		}

		rest := text.Take()
		record.WriteString(rest)
		if !endsInQuotes(rest, r.layout.Delimiter, true) {
			return record.String(), nil
		}
	}
}

// joinsRows reports whether a cell holds the end of one row and the start of another, as the
// text between two stray quotes does. It then has a line end, and the delimiters of whole rows.
func (r *reader) joinsRows() bool {
	if len(r.cells) <= 3 {
		return false
	}
	for _, cell := range r.cells {
		firstLine, _, _ := strings.Cut(cell, "\n")
		delimiters := strings.Count(cell, string(r.layout.Delimiter))
		wholeRows := delimiters > 0 && delimiters%(len(r.cells)-1) == 0
		if wholeRows && strings.ContainsAny(cell, "\r\n") && strings.ContainsAny(firstLine, "0123456789") {
			return true
		}
	}
	return false
}
