package table

import (
	"slices"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/mitchellh/go-wordwrap"
)

// Width is the number of columns at which text is wrapped.
const Width = 100

// Text returns d for a terminal.
func (d *Doc) Text() string { return d.render(wrap, (*Table).text) }

// A relation stays on one line with both its sides.
// Printable leaves no NUL in a text, so that can stand for the spaces meanwhile.
var relations = strings.NewReplacer(" = ", "\x00=\x00", " < ", "\x00<\x00", " > ", "\x00>\x00",
	" ≤ ", "\x00≤\x00", " ≥ ", "\x00≥\x00", " ± ", "\x00±\x00")

func wrap(paragraph string) string {
	return strings.ReplaceAll(wordwrap.WrapString(relations.Replace(Printable(paragraph)), Width), "\x00", " ")
}

// minColumnWidth is the least width to which a column is wrapped.
const minColumnWidth = 16

// text wraps a table's widest column of text if it would pass [Width]. If that cannot
// be enough, the last columns go below the others, with those that name the rows again.
func (t *Table) text() string {
	total := -2  // the width so far; two blanks stand between columns
	fitting := 0 // how many columns fit, if the widest is wrapped
	widest := 0  // the index of the widest column of text
	widestWidth := 0
	for i, column := range t.Columns {
		width := text.StringWidth(column.Title)
		words := false
		for _, row := range t.rows {
			width = max(width, text.StringWidth(row[i].plain()))
			words = words || !row[i].number && row[i].text != ""
		}
		total += width + 2
		if words && width > widestWidth {
			widest = i
			widestWidth = width
		}
		if total-max(widestWidth-minColumnWidth, 0) <= Width {
			fitting = i + 1
		}
	}
	switch keys := max(t.Keys, 1); {
	case fitting > keys && fitting < len(t.Columns):
		return t.columns(keys, fitting).text() + "\n\n" + t.columns(fitting, len(t.Columns)).text()
	case total > Width && widestWidth > minColumnWidth:
		return t.wrapped(widest, max(widestWidth-(total-Width), minColumnWidth)).aligned()
	}
	return t.aligned()
}

// columns returns the columns that name the rows of t, and those from one up to another.
func (t *Table) columns(from, to int) *Table {
	keys := max(t.Keys, 1)
	part := &Table{Columns: slices.Concat(t.Columns[:keys], t.Columns[from:to]), Keys: keys, headings: t.headings}
	for _, row := range t.rows {
		part.Row(slices.Concat(row[:keys], row[from:to])...)
	}
	return part
}

// wrapped returns t with further rows for what passes a width in one column.
func (t *Table) wrapped(column, width int) *Table {
	fit := &Table{Columns: t.Columns}
	for i, row := range t.rows {
		if heading, ok := t.headings[i]; ok {
			fit.Heading(heading)
		}
		cells := slices.Clone(row)
		for line := range strings.SplitSeq(text.WrapSoft(Printable(row[column].text), width), "\n") {
			cells[column] = Text(strings.TrimRight(line, " "))
			fit.Row(cells...)
			clear(cells)
		}
	}
	return fit
}

func (t *Table) aligned() string {
	w := t.writer(Cell.plain)
	style := pretty.StyleDefault
	style.Options = pretty.OptionsNoBordersAndSeparators
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft = ""
	style.Box.PaddingRight = "  "
	w.SetStyle(style)

	rendered := strings.Split(w.Render(), "\n")
	titleLines := len(rendered) - len(t.rows)
	var lines []string
	for i, line := range rendered {
		if heading, ok := t.headings[i-titleLines]; ok {
			lines = append(lines, "", wrap(heading))
		}
		line = strings.TrimRight(line, " ")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// writer hands the table to go-pretty, with a line for the titles and for each row.
func (t *Table) writer(content func(Cell) string) pretty.Writer {
	w := pretty.NewWriter()
	var titles pretty.Row
	var configs []pretty.ColumnConfig
	for i, column := range t.Columns {
		align := text.AlignLeft
		if column.Right {
			align = text.AlignRight
		}
		titles = append(titles, content(Text(column.Title)))
		configs = append(configs, pretty.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align})
	}
	w.AppendHeader(titles)
	w.SetColumnConfigs(configs)
	for _, cells := range t.rows {
		var row pretty.Row
		for _, c := range cells {
			row = append(row, content(c))
		}
		w.AppendRow(row)
	}
	return w
}

// Markdown returns d as GitHub's Markdown.
func (d *Doc) Markdown() string { return d.render(escapeMarkdown, (*Table).markdown) }

func (t *Table) markdown() string {
	// Markdown cannot span columns, so a heading becomes a row with one bold cell.
	flat := Table{Columns: t.Columns}
	for i, row := range t.rows {
		if heading, ok := t.headings[i]; ok {
			flat.Row(Bold(Text(heading)))
		}
		flat.Row(slices.Clone(row)...)
	}
	return flat.writer(Cell.markdown).RenderMarkdown()
}

func (c Cell) markdown() string {
	text := c.text
	if !c.number {
		text = escapeMarkdown(text)
	}
	if c.bold {
		return "**" + text + "**"
	}
	return text
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "#", `\#`, "~", `\~`, "$", `\$`,
	"< ", "< ", "<", "&lt;", ">", "&gt;", "&", "&amp;", "|", "&#124;")

func escapeMarkdown(s string) string { return markdownEscapes.Replace(Printable(s)) }
