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
	Findings []Findings
	Sections []*Section
	// Footer says how the page was made, and Command makes it again.
	Footer, Command string
}

// Findings are those for one kind of reader.
type Findings struct {
	Title string
	List  []Finding
}

// Finding is a sentence or two, with the section that has the details.
type Finding struct {
	Text    string
	Section *Section
}

// Section is a result, followed by its figures.
type Section struct {
	ID, Title string
	Parts     []Part
	Figures   []Figure
}

// Part is text and tables, or else a command that prints those above it.
type Part struct {
	Doc     *table.Doc
	Command string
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
	s.Add(d)
}

// Add adds text and tables.
func (s *Section) Add(d *table.Doc) { s.Parts = append(s.Parts, Part{Doc: d}) }

// Redo adds the command that prints what the section has so far.
func (s *Section) Redo(command string) { s.Parts = append(s.Parts, Part{Command: command}) }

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
