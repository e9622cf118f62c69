package canvas

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"html"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgeps"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
	"gonum.org/v1/plot/vg/vgtex"

	"tracekit/internal/render/table"
)

// This file writes the formats for which gonum/plot has a canvas. Each draws the
// shapes, but none sets Greek, exponents and users' text rightly by itself.

// round keeps a hundredth of a point, which keeps files short and free of exponents.
func round(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*100))/100 + 0 }

func roundPoint(p vg.Point) vg.Point { return vg.Point{X: round(p.X), Y: round(p.Y)} }

func (p *Page) paintShapes(c vg.Canvas) {
	for _, s := range p.Shapes {
		path := slices.Clone(s.Path)
		for i := range path {
			path[i].Pos = roundPoint(path[i].Pos)
			path[i].Radius = round(path[i].Radius)
		}
		var dashes []vg.Length
		for _, length := range s.Dashes {
			dashes = append(dashes, round(length))
		}
		c.SetColor(s.Color)
		c.SetLineDash(dashes, 0)
		c.SetLineWidth(round(s.Width))
		if s.Width == 0 {
			c.Fill(path)
		} else {
			c.Stroke(path)
		}
	}
}

func (l Label) color() color.Gray {
	if l.Light {
		return color.Gray{Y: 0xFF}
	}
	return color.Gray{}
}

// paintOutlines draws the whole figure, with its text as shapes.
func (p *Page) paintOutlines(c vg.Canvas) {
	p.paintShapes(c)
	for _, l := range p.Labels {
		c.SetColor(l.color())
		c.Fill(l.Outline())
	}
}

// writeEdited writes what a canvas holds, as edit changes it.
func writeEdited(w io.Writer, c io.WriterTo, edit func(string) string) error {
	var b bytes.Buffer
	if _, err := c.WriteTo(&b); err != nil {
		return err
	}
	_, err := io.WriteString(w, edit(b.String()))
	return err
}

// WritePNG adds the chunk that gives the resolution, from which word processors and
// publishers' checks take the size.
func (p *Page) WritePNG(w io.Writer, dpi int) error {
	c := vgimg.NewWith(vgimg.UseWH(p.Size.X, p.Size.Y), vgimg.UseDPI(dpi))
	p.paintOutlines(c)
	const afterHeader = 33 // the bytes of the signature and the first chunk
	const inMetres = 1
	perMetre := uint32(math.Round(float64(dpi) / 0.0254))
	chunk := []byte("pHYs")
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre) // across
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre) // down
	chunk = append(chunk, inMetres)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
	return writeEdited(w, vgimg.PngCanvas{Canvas: c}, func(png string) string {
		return png[:afterHeader] + "\x00\x00\x00\x09" + string(chunk) + png[afterHeader:]
	})
}

// WriteEPS replaces the canvas's header, which is malformed and carries the date.
func (p *Page) WriteEPS(w io.Writer) error {
	c := vgeps.New(p.Size.X, p.Size.Y)
	p.paintOutlines(c)
	return writeEdited(w, c, func(eps string) string {
		_, body, _ := strings.Cut(eps, "%%EndComments\n")
		size := roundPoint(p.Size)
		return "%!PS-Adobe-3.0 EPSF-3.0\n%%Creator: tracekit\n" +
			fmt.Sprintf("%%%%BoundingBox: 0 0 %g %g\n", math.Ceil(size.X.Points()), math.Ceil(size.Y.Points())) +
			fmt.Sprintf("%%%%HiResBoundingBox: 0 0 %g %g\n", size.X, size.Y) +
			"%%EndComments\n1 setlinejoin" + body + "%%EOF\n"
	})
}

// svgWidths makes a browser that has no font like Helvetica scale another font to the
// widths that were laid out.
const svgWidths = `style="font-size-adjust: ch-width .556"`

// WriteSVG keeps each label as one element of text, which can be searched and edited.
func (p *Page) WriteSVG(w io.Writer) error {
	c := vgsvg.New(p.Size.X, p.Size.Y)
	p.paintShapes(c)
	var texts strings.Builder
	for _, l := range p.Labels {
		x := round(l.At.X)
		y := round(p.Size.Y - l.At.Y)
		fmt.Fprintf(&texts, `<text x="%g" y="%g" font-size="%g" text-anchor="%s"`, x, y, round(l.Size),
			[...]string{"start", "middle", "end"}[int(2*l.Align)])
		if l.Upright {
			fmt.Fprintf(&texts, ` transform="rotate(-90 %g %g)"`, x, y)
		}
		if l.Light {
			texts.WriteString(` fill="#FFFFFF"`)
		}
		texts.WriteString(">")
		var rise vg.Length
		for _, r := range runs(l.Text) {
			var attributes string
			if r.rise(l.Size) != rise {
				attributes = fmt.Sprintf(` dy="%g"`, round(rise-r.rise(l.Size)))
				rise = r.rise(l.Size)
			}
			if r.level != 0 {
				attributes += fmt.Sprintf(` font-size="%g"`, round(r.size(l.Size)))
			}
			if r.italic {
				attributes += ` font-style="italic"`
			}
			if attributes == "" {
				texts.WriteString(html.EscapeString(r.text))
			} else {
				fmt.Fprintf(&texts, "<tspan%s>%s</tspan>", attributes, html.EscapeString(r.text))
			}
		}
		texts.WriteString("</text>\n")
	}
	return writeEdited(w, c, func(svg string) string {
		_, svg, _ = strings.Cut(svg, "<svg")
		return `<svg stroke-linejoin="round"` + strings.TrimSuffix(svg, "</svg>\n") +
			`<g font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" ` + svgWidths +
			` fill="#000000" xml:space="preserve">` + "\n" +
			texts.String() + "</g>\n</svg>\n"
	})
}

// TeXSlack is how much wider than ours the text of a LaTeX document tends to be.
const TeXSlack = 1.1

// texPreamble defines \tracekitfit, which narrows text that is wider still.
const texPreamble = `% Drawn by tracekit. Needs \usepackage{pgf}; include it with \input.
\begin{pgfpicture}
\pgfsetroundjoin
\def\tracekitfit#1#2{\sbox0{#2}\ifdim\wd0>#1\resizebox{#1}{\height}{\usebox0}\else\usebox0\fi}%
`

// pgfText sets a label. It takes the options, the grey, the font size, the most width, and the text.
const pgfText = `\pgftext[base%s]{\color[gray]{%d}\fontsize{%gpt}{%[3]gpt}\selectfont\tracekitfit{%gpt}{%s}}` + "\n"

// WritePGF leaves the text to LaTeX, which sets it in the document's own font.
func (p *Page) WritePGF(w io.Writer) error {
	c := vgtex.New(p.Size.X, p.Size.Y)
	p.paintShapes(c)
	var texts strings.Builder
	for _, l := range p.Labels {
		options := [...]string{",left", "", ",right"}[int(2*l.Align)]
		options += fmt.Sprintf(`,at={\pgfpoint{%gpt}{%gpt}}`, round(l.At.X), round(l.At.Y))
		if l.Upright {
			options += ",rotate=90"
		}
		room := round(TeXSlack*textWidth(l.Text, l.Size) + l.Size/4)
		fmt.Fprintf(&texts, pgfText, options, l.color().Y/0xFF, round(l.Size), room, latex(l.Text))
	}
	return writeEdited(w, c, func(pgf string) string {
		_, pgf, _ = strings.Cut(pgf, "\\begin{pgfpicture}\n")
		pgf = strings.NewReplacer("  ", "", "\n\n", "\n").Replace(strings.TrimSuffix(pgf, "\\end{pgfpicture}\n"))
		return texPreamble + pgf + texts.String() + "\\end{pgfpicture}%\n"
	})
}

func latex(text string) string {
	var b strings.Builder
	for _, r := range runs(text) {
		escaped := table.EscapeLaTeX(r.text)
		switch {
		case r.level != 0:
			script := map[int]string{1: "^", -1: "_"}[r.level]
			fmt.Fprintf(&b, `$%s{\mathrm{%s}}$`, script, strings.ReplaceAll(r.text, "−", "-"))
		case r.italic && r.text[0] < 0x80 && r.text == escaped:
			b.WriteString("$" + escaped + "$")
		case r.italic && len([]rune(r.text)) == 1 && r.text != "ο":
			b.WriteString(`$\` + greekNames[[]rune(r.text)[0]-'α'] + "$")
		default: // the dollar of text mode would bring in a bitmap font
			b.WriteString(strings.ReplaceAll(escaped, `\$`, `$\$$`))
		}
	}
	return b.String()
}

var greekNames = [...]string{
	"alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
	"nu", "xi", "", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
}
