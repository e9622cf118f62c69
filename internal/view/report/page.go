// Package report writes results as one HTML page that needs no other file, no network
// and no script. Whatever text it is given stays text.
package report

import (
	"bytes"
	_ "embed" // for the page's template
	"html/template"
	"io"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/plots"
)

// Page is a report.
type Page struct {
	Title    string
	Findings []Finding
	Sections []*Section
	// Footer says how the page was made, and Command makes it again.
	Footer, Command string
}

// Finding is a sentence or two, with the section that has the details.
type Finding struct {
	Text    string
	Section *Section
}

// Section is a result, followed by its figures.
type Section struct {
	ID, Title string
	Docs      []*table.Doc
	// Command, if there is one, prints the result.
	Command string
	Figures []Figure
}

// Figure is a drawing with the command that redraws it.
type Figure struct {
	Caption, Command string
	SVG              template.HTML
}

// Say adds a paragraph.
func (s *Section) Say(text string) {
	d := new(table.Doc)
	d.Paragraph(text)
	s.Docs = append(s.Docs, d)
}

// Draw adds a figure, at the size that a command gives it by default. That is as wide
// as a phone, and two of them fill a wide page.
func (s *Section) Draw(f plots.Figure, caption, command string) error {
	drawing, err := plots.Draw(f, plots.Options{Format: plots.SVG})
	if err != nil {
		return err
	}
	var svg bytes.Buffer
	if err := drawing.Write(&svg); err != nil {
		return err
	}
	image := template.HTML(svg.String()) // plots has escaped its text
	s.Figures = append(s.Figures, Figure{Caption: caption, Command: command, SVG: image})
	return nil
}

//go:embed page.html
var page string

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	functions := template.FuncMap{"printable": table.Printable, "split": strings.Split}
	t, err := template.New("page").Funcs(functions).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
