package jobtable

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
)

// Reader adds the rows of tables to a log.
//
// Whether 03/04/2024 is in March, and whether 1,234 is above two, only other rows
// can tell. Such a row and those after it are held back until one does.
type Reader struct {
	log     *intake.Log
	style   style
	days    map[string]int64 // what dates have been read as
	current row
	held    []heldRow
	heldErr error // about the first held row
	folder  []FolderColumn
	cells   []columnar.Value // of a row and its folders

	lastID     string // of the last job of a Slurm table
	tasks      int    // that ranges of array tasks have stood for
	dayNumbers int    // submit times that look like a spreadsheet's day numbers
	rows       int    // that were added
	checks     crosscheck
	zeros      zeroColumns
	compact    compactDates
}

// style is what is known of how a log writes what can be read in several ways.
type style struct {
	orders  dateOrders // that its dates may have
	numbers lines.Notation
}

// ambiguous is the error of a value that cannot be read until the style is known.
type ambiguous struct{ error }

type heldRow struct {
	layout *Layout
	line   int
	cells  []columnar.Value // those that the layout uses
}

const maxHeld = 1_000_000

// NewReader returns a Reader that adds to log. Call [Reader.Finish] at the end.
func NewReader(log *intake.Log) *Reader {
	r := &Reader{log: log, days: map[string]int64{}}
	r.style.orders = ordersNamed(log.DateOrder)
	return r
}

// Log returns the log that r adds to.
func (r *Reader) Log() *intake.Log { return r.log }

// Layout works out what the columns of a table mean. Its error is [intake.Fatal].
func (r *Reader) Layout(header []string, d Dialect) (*Layout, error) {
	l, err := r.newLayout(header, d)
	var notes []string
	if err == nil {
		notes, err = l.checkColumns(r.log.Eligible)
	}
	if err != nil {
		return nil, intake.Fatal(err)
	}
	for _, note := range notes {
		r.log.Note(note)
	}
	r.log.AddUnusedColumns(l.unusedColumns())
	r.log.Overlaps = r.log.Overlaps || l.slurm
	return l, nil
}

// Add adds the row at a line of the whole log. An error makes the row malformed,
// unless it is [intake.Fatal].
func (r *Reader) Add(l *Layout, line int, cells []columnar.Value) error {
	if l.folder != nil {
		r.cells = append(append(r.cells[:0], cells...), l.folder...)
		cells = r.cells
	}
	if r.held == nil {
		before := r.style
		err := r.add(l, line, cells)
		if isAmbiguous(err) && r.style != before { // a later cell of the row has told
			err = r.add(l, line, cells)
		}
		if !isAmbiguous(err) {
			return err
		}
		r.heldErr = err
	}
	return r.hold(l, line, cells)
}

// hold keeps a row for later, and looks whether it shows the style. If so, the held rows are added.
func (r *Reader) hold(l *Layout, line int, cells []columnar.Value) error {
	before := r.style
	p := r.start(l, line, cells)
	p.styleOnly = true
	p.parse()
	if p.err != nil && !isAmbiguous(p.err) && (!l.slurm || !p.looksLikeStep()) {
		return p.err
	}
	held := heldRow{layout: l, line: line, cells: make([]columnar.Value, len(l.used))}
	for k, i := range l.used {
		held.cells[k] = cells[i]
		held.cells[k].Text = strings.Clone(cells[i].Text)
	}
	r.held = append(r.held, held)
	if r.style != before {
		return r.release()
	}
	if len(r.held) > maxHeld {
		return r.log.FatalAt(r.held[0].line, r.heldErr)
	}
	return nil
}

func (r *Reader) start(l *Layout, line int, cells []columnar.Value) *row {
	r.current = row{Reader: r, Layout: l, cells: cells, record: intake.NewRecord(line)}
	return &r.current
}

func isAmbiguous(err error) bool {
	_, is := errors.AsType[ambiguous](err)
	return is
}

// release adds the held rows, up to one that is still ambiguous.
func (r *Reader) release() error {
	var cells []columnar.Value
	for ; len(r.held) > 0; r.held = r.held[1:] {
		held := r.held[0]
		cells = slices.Grow(cells[:0], len(held.layout.names))[:len(held.layout.names)]
		for k, i := range held.layout.used {
			cells[i] = held.cells[k]
		}
		err := r.add(held.layout, held.line, cells)
		if isAmbiguous(err) {
			r.heldErr = err
			return nil
		}
		if err := r.log.Handle(held.line, err); err != nil {
			return err
		}
	}
	r.held = nil
	return nil
}

func (r *Reader) add(l *Layout, line int, cells []columnar.Value) error {
	p := r.start(l, line, cells)
	if l.slurm {
		return p.addSlurm()
	}
	p.parse()
	if p.err != nil {
		return p.err
	}
	if l.origin == slurmDatabase {
		return p.addFromDatabase()
	}
	if l.has(fAllocTRES) || l.has(fReqTRES) || l.has(fAllocGRES) || l.has(fReqGRES) || l.has(fSubmitLine) {
		p.readRequest()
	}
	return p.add()
}

// Finish fails if a row is still ambiguous, or the rows together show a wrong unit.
func (r *Reader) Finish() error {
	if r.held != nil {
		return r.log.FatalAt(r.held[0].line, r.heldErr)
	}
	if err := r.compact.check(); err != nil {
		return err
	}
	first, last := r.log.Table.Span()
	if 2*r.dayNumbers > r.rows && isDayNumber(first.Seconds()) && isDayNumber(last.Seconds()) {
		return fmt.Errorf("the submit times, such as %.3f, look like a spreadsheet's day numbers; "+
			"format the cells as dates with seconds, and save again. "+
			"If they are seconds, say so with --column submit=NAME:s", first.Seconds())
	}
	r.zeros.finish(r.log)
	return r.checks.finish(r.log)
}

// isDayNumber reports whether v is a day from 1985 to 2100 as spreadsheets count them.
func isDayNumber(v float64) bool { return v >= 31048 && v < 73051 }
