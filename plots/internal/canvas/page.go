// Package canvas holds a page of shapes and text, and writes it as PDF, SVG, EPS, PNG or PGF.
// It also measures text. It knows nothing of axes or data.
package canvas

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Page collects what is drawn. Its origin is at the bottom left. All labels lie over all shapes.
type Page struct {
	Size   vg.Point
	Title  string // for a PDF's properties
	Shapes []Shape
	Labels []Label
}

// Shape is a path on the page, filled if its width is 0 and else stroked.
type Shape struct {
	Path vg.Path
	draw.LineStyle
}

// maxJoined is the most paths in one shape. TeX takes quadratic time over a shape.
const maxJoined = 50

// Paint adds paths in one style.
func (p *Page) Paint(style draw.LineStyle, paths ...vg.Path) {
	for some := range slices.Chunk(paths, maxJoined) {
		p.Shapes = append(p.Shapes, Shape{Path: slices.Concat(some...), LineStyle: style})
	}
}

// Write adds lines of text, downward from a point.
func (p *Page) Write(r Ruler, lines []string, top vg.Point, align vg.Length) {
	for i, line := range lines {
		at := top.Sub(vg.Point{Y: r.Height(i) + r.Size})
		p.Labels = append(p.Labels, Label{Text: line, At: at, Size: r.Size, Align: align})
	}
}
