// Package table writes results as aligned text, Markdown, LaTeX or CSV. Whatever
// text it is given stays text in each of them.
package table

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Cell is one entry of a table.
type Cell struct {
	text   string
	tex    string // if set, what LaTeX gets in place of the escaped text
	page   string // if set, what a page shows in place of the text
	number bool
	bold   bool
}

// Text returns a cell of any text, a user's included.
func Text(text string) Cell { return Cell{text: text} }

// Number returns a cell of one or more numbers that we have formatted, perhaps
// with units. It is not for a user's text.
func Number(text string) Cell { return Cell{text: text, number: true} }

// Int returns a cell with all digits of n, and nothing else.
func Int(n int) Cell { return Number(strconv.Itoa(n)) }

// Float returns a cell with all digits of v. It is empty unless v is finite.
func Float(v float64) Cell {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Cell{}
	}
	if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
		return Number(strconv.FormatFloat(v, 'e', -1, 64))
	}
	return Number(strconv.FormatFloat(v, 'f', -1, 64))
}

// WithUnit is for a number in a column whose title has "(s)". On a page, where tables stand among
// sentences, the cell shows this text instead, which has a unit as those do.
func (c Cell) WithUnit(text string) Cell {
	c.page = text
	return c
}

// Symbol returns c after a symbol, such as a parameter's, which tex spells for
// LaTeX's math mode.
func Symbol(symbol, tex string, c Cell) Cell {
	return Cell{text: symbol + " = " + c.text, tex: "$" + tex + "$ = " + c.latex(), number: c.number}
}

// Bold returns c with emphasis. In plain text, that is a star before it.
func Bold(c Cell) Cell {
	c.bold = true
	return c
}

// plain returns the cell's text for a terminal.
func (c Cell) plain() string {
	if c.bold {
		return "*" + Printable(c.text)
	}
	return Printable(c.text)
}

// Indented returns a cell of any text, for a row that belongs to the one above it.
func Indented(text string) Cell { return Cell{text: "  " + text, tex: `\quad ` + EscapeLaTeX(text)} }

// Column describes a column.
type Column struct {
	Title string
	Right bool // whether it is aligned to the right
}

// Columns returns columns with the given titles, the first so many aligned to the
// left and the rest to the right.
func Columns(left int, titles ...string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		columns[i] = Column{Title: title, Right: i >= left}
	}
	return columns
}

// Table is a grid of cells, whose rows may be grouped under headings.
type Table struct {
	Caption string // for LaTeX
	Label   string // for LaTeX's \ref, such as tab:fits; not for a user's text
	Columns []Column
	// Keys is the number of leading columns that name a row, if that is more than one.
	Keys int
	// CSVRows, if not nil, yields whole rows as [Table.WriteCSV] needs them, so that few are in memory.
	CSVRows iter.Seq[[]Cell]

	rows     [][]Cell
	headings map[int]string // by the row that they stand above
}

// Row adds a row. Cells that it lacks are empty.
func (t *Table) Row(cells ...Cell) {
	row := make([]Cell, len(t.Columns))
	copy(row, cells)
	t.rows = append(t.rows, row)
}

// Heading puts text across the table, above the next row.
func (t *Table) Heading(text string) {
	if t.headings == nil {
		t.headings = map[int]string{}
	}
	t.headings[len(t.rows)] = text
}

// Doc is a result for people to read: paragraphs and tables, in order.
type Doc struct {
	parts []part
}

type part struct {
	paragraph string
	table     *Table
}

// Paragraph adds text.
func (d *Doc) Paragraph(text string) { d.parts = append(d.parts, part{paragraph: text}) }

// Table adds a table.
func (d *Doc) Table(t *Table) { d.parts = append(d.parts, part{table: t}) }

// render joins the parts, with blank lines between them.
func (d *Doc) render(paragraph func(string) string, table func(*Table) string) string {
	parts := make([]string, len(d.parts))
	for i, p := range d.parts {
		if p.table != nil {
			parts[i] = table(p.table)
		} else {
			parts[i] = paragraph(p.paragraph)
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// Printable returns text on one line, and without anything that a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
