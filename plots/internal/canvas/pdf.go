package canvas

import (
	"io"
	"slices"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"

	"tracekit/internal/render/table"
)

// WritePDF goes straight to the library beneath vgpdf. That canvas knows only
// Latin-1 and embeds whole fonts, while this gives searchable Greek and a subset.
func (p *Page) WritePDF(w io.Writer) error {
	size := fpdf.SizeType{Wd: p.Size.X.Points(), Ht: p.Size.Y.Points()}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetProducer("tracekit", false)
	if p.Title != "" {
		doc.SetTitle(run{text: table.Printable(p.Title)}.printable(), true)
	}
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	page := pdfPage{Fpdf: doc, height: p.Size.Y}
	for _, s := range p.Shapes {
		page.shape(s)
	}
	for _, l := range p.Labels {
		page.label(l)
	}
	return doc.Output(w)
}

type pdfPage struct {
	*fpdf.Fpdf
	height vg.Length
}

// xy counts from the top, as fpdf does.
func (p pdfPage) xy(at vg.Point) (x, y float64) { return at.X.Points(), (p.height - at.Y).Points() }

func (p pdfPage) shape(s Shape) {
	r, g, b, _ := s.Color.RGBA()
	operator := "F"
	if s.Width == 0 {
		p.SetFillColor(int(r>>8), int(g>>8), int(b>>8))
	} else {
		var dashes []float64
		for _, length := range s.Dashes {
			dashes = append(dashes, length.Points())
		}
		operator = "D"
		p.SetDrawColor(int(r>>8), int(g>>8), int(b>>8))
		p.SetLineWidth(s.Width.Points())
		p.SetDashPattern(dashes, 0)
	}
	for _, part := range s.Path {
		x, y := p.xy(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			p.MoveTo(x, y)
		case vg.ArcComp: // always a whole circle
			p.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, 0, 360)
		default:
			p.LineTo(x, y)
		}
	}
	p.DrawPath(operator)
}

func (p pdfPage) label(l Label) {
	x, y := p.xy(l.At)
	if l.Upright {
		p.TransformBegin()
		p.TransformRotate(90, x, y)
		defer p.TransformEnd()
	}
	x -= (l.Align * textWidth(l.Text, l.Size)).Points()
	grey := int(l.color().Y)
	p.SetFillColor(grey, grey, grey)
	p.SetTextColor(grey, grey, grey)
	for _, r := range runs(l.Text) {
		style := ""
		file := liberationsansregular.TTF
		if r.italic {
			style = "I"
			file = liberationsansitalic.TTF
		}
		if p.GetFontDesc(pdfFamily, style).Ascent == 0 { // not added yet
			p.AddUTF8FontFromBytes(pdfFamily, style, slices.Clone(file)) // which it writes to
		}
		p.SetFont(pdfFamily, style, r.size(l.Size).Points())
		p.Text(x, y-r.rise(l.Size).Points(), r.printable())
		x += r.glyphs(l.Size, nil).Points()
	}
}

const pdfFamily = "LiberationSans"
