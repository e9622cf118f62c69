package table

import (
	"html/template"
	"strings"
)

// htmlDoc is parsed when it is needed, which few commands do.
const htmlDoc = `{{range .}}{{if .Rows}}<div class="table" tabindex="0"><table aria-label="{{.Text}}">
{{with .Titles}}<thead><tr>{{range . -}}
<th scope="col"{{if .Right}} class="right"{{end}}>{{.Text}}</th>{{end}}</tr></thead>
{{end}}<tbody>
{{range .Rows}}{{if .Heading}}<tr><th scope="rowgroup" colspan="{{len .Cells}}">{{.Heading}}</th></tr>
{{end}}<tr>{{range .Cells -}}
<td{{if .Right}} class="right"{{else if .Whole}} class="whole"{{end}}>{{.Text}}</td>{{end}}</tr>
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
	Right, Whole bool
}

// HTML returns d as a part of a page. Each table stands in a div of the class
// "table". Cells have the class "right" if so aligned, or else "whole" if they hold a
// number or one word, which a line should not break.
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
	if t.titled() {
		for _, c := range t.Columns {
			part.Titles = append(part.Titles, htmlCell{Text: Printable(c.Title), Right: c.Right})
		}
	}
	for i, cells := range t.rows {
		row := htmlRow{Heading: Printable(t.headings[i])}
		for k, c := range cells {
			row.Cells = append(row.Cells, htmlCell{
				Text:  Printable(c.text),
				Right: t.Columns[k].Right,
				Whole: c.number || !strings.Contains(c.text, " "),
			})
		}
		part.Rows = append(part.Rows, row)
	}
	return part
}
