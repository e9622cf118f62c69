package table

import (
	"html/template"
	"slices"
	"strings"
)

// htmlDoc is parsed when it is needed, which few commands do.
const htmlDoc = `{{range .}}{{if .Rows}}<div class="table" tabindex="0"><table aria-label="{{.Text}}">
{{with .Titles}}<thead><tr>{{range . -}}
<th scope="col"{{if .Right}} class="right"{{end}}>{{.Text}}</th>{{end}}</tr></thead>
{{end}}<tbody>
{{range .Rows}}{{if .Heading}}<tr><th scope="rowgroup" colspan="{{len .Cells}}">{{.Heading}}</th></tr>
{{end}}<tr>{{range .Cells -}}
<td{{if .Right}} class="right"{{else if .Whole}} class="whole"{{end}}
{{- with .Seconds}} title="{{.}} s"{{end}}>{{.Text}}</td>{{end}}</tr>
{{end}}</tbody></table></div>
{{else if not .Table}}<p>{{.Text}}</p>
{{end}}{{end}}`

type htmlPart struct {
	Text   string // a paragraph, or a table's caption
	Table  bool
	Titles []htmlCell
	Rows   []htmlRow
}

type htmlRow struct {
	Heading string
	Cells   []htmlCell
}

type htmlCell struct {
	Text         string
	Seconds      string // as other formats have it, if Text has another unit
	Right, Whole bool
}

// HTML returns d as a part of a page. Each table stands in a div of the class
// "table". Cells have the class "right" if so aligned, or else "whole" if they hold a
// number or one short word, which a line should not break.
func (d *Doc) HTML() (template.HTML, error) {
	var parts []htmlPart
	for _, p := range d.parts {
		if p.table != nil {
			parts = append(parts, p.table.html())
		} else {
			parts = append(parts, htmlPart{Text: Printable(p.paragraph)})
		}
	}
	t, err := template.New("doc").Parse(htmlDoc)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.Execute(&b, parts)
	return template.HTML(b.String()), err
}

func (t *Table) html() htmlPart {
	part := htmlPart{Text: Printable(t.Caption), Table: true}
	hasUnits := slices.ContainsFunc(slices.Concat(t.rows...), func(c Cell) bool { return c.page != "" })
	if t.titled() {
		for _, c := range t.Columns {
			if hasUnits {
				c.Title = strings.Replace(c.Title, " (s)", "", 1)
			}
			part.Titles = append(part.Titles, htmlCell{Text: Printable(c.Title), Right: c.Right})
		}
	}
	for i, cells := range t.rows {
		row := htmlRow{Heading: Printable(t.headings[i])}
		for k, c := range cells {
			row.Cells = append(row.Cells, c.html(t.Columns[k]))
		}
		part.Rows = append(part.Rows, row)
	}
	return part
}

func (c Cell) html(column Column) htmlCell {
	const longestWhole = 20 // bytes; a longer label would hide its row on a phone
	cell := htmlCell{
		Text:  Printable(c.text),
		Right: column.Right,
		Whole: c.number || !strings.Contains(c.text, " ") && len(c.text) <= longestWhole,
	}
	if c.page != "" && c.page != c.text {
		cell.Seconds = cell.Text
		cell.Text = c.page
	}
	return cell
}
