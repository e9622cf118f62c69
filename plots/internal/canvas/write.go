package plots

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

func (d *Drawing) paintShapes(c vg.Canvas) {
	for _, s := range d.shapes {
		path := slices.Clone(s.path)
		for i := range path {
			path[i].Pos, path[i].Radius = roundPoint(path[i].Pos), round(path[i].Radius)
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

func (l label) color() color.Gray {
	if l.light {
		return color.Gray{Y: 0xFF}
	}
	return color.Gray{}
}

// paintOutlines draws the whole figure, with its text as shapes.
func (d *Drawing) paintOutlines(c vg.Canvas) {
	d.paintShapes(c)
	for _, l := range d.labels {
		c.SetColor(l.color())
		c.Fill(l.outline())
	}
}

// amend writes what a canvas holds, as edit changes it.
func amend(w io.Writer, c io.WriterTo, edit func(string) string) error {
	var b bytes.Buffer
	if _, err := c.WriteTo(&b); err != nil {
		return err
	}
	_, err := io.WriteString(w, edit(b.String()))
	return err
}

// writePNG adds the chunk that gives the resolution, from which word processors and
// publishers' checks take the size.
func (d *Drawing) writePNG(w io.Writer) error {
	c := vgimg.NewWith(vgimg.UseWH(d.page.X, d.page.Y), vgimg.UseDPI(d.options.DPI))
	d.paintOutlines(c)
	const afterHeader, inMetres = 33, 1
	perMetre := uint32(math.Round(float64(d.options.DPI) / 0.0254))
	chunk := append(
		binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("pHYs"), perMetre), perMetre),
		inMetres,
	)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
	return amend(w, vgimg.PngCanvas{Canvas: c}, func(png string) string {
		return png[:afterHeader] + "\x00\x00\x00\x09" + string(chunk) + png[afterHeader:]
	})
}

// writeEPS replaces the canvas's header, which is malformed and carries the date.
func (d *Drawing) writeEPS(w io.Writer) error {
	c := vgeps.New(d.page.X, d.page.Y)
	d.paintOutlines(c)
	return amend(w, c, func(eps string) string {
		_, body, _ := strings.Cut(eps, "%%EndComments\n")
		return fmt.Sprintf(
			"%%!PS-Adobe-3.0 EPSF-3.0\n%%%%Creator: tracekit\n%%%%BoundingBox: 0 0 %g %g\n"+
				"%%%%HiResBoundingBox: 0 0 %g %g\n%%%%EndComments\n1 setlinejoin%s%%%%EOF\n",
			math.Ceil(float64(round(d.page.X))),
			math.Ceil(float64(round(d.page.Y))),
			round(d.page.X),
			round(d.page.Y),
			body,
		)
	})
}

// svgWidths has a browser without Helvetica or its likes scale another font to the
// widths that were laid out.
const svgWidths = `style="font-size-adjust: ch-width .556"`

// writeSVG keeps each label as one element of text, which can be searched and edited.
func (d *Drawing) writeSVG(w io.Writer) error {
	c := vgsvg.New(d.page.X, d.page.Y)
	d.paintShapes(c)
	var texts strings.Builder
	for _, l := range d.labels {
		x := round(l.at.X)
		y := round(d.page.Y - l.at.Y)
		fmt.Fprintf(&texts, `<text x="%g" y="%g" font-size="%g" text-anchor="%s"`, x, y, round(l.size),
			[...]string{"start", "middle", "end"}[int(2*l.align)])
		if l.upright {
			fmt.Fprintf(&texts, ` transform="rotate(-90 %g %g)"`, x, y)
		}
		if l.light {
			texts.WriteString(` fill="#FFFFFF"`)
		}
		texts.WriteString(">")
		var rise vg.Length
		for _, r := range runs(l.text) {
			var attributes string
			if r.rise(l.size) != rise {
				attributes = fmt.Sprintf(` dy="%g"`, round(rise-r.rise(l.size)))
				rise = r.rise(l.size)
			}
			if r.level != 0 {
				attributes += fmt.Sprintf(` font-size="%g"`, round(r.size(l.size)))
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
	return amend(w, c, func(svg string) string {
		_, svg, _ = strings.Cut(svg, "<svg")
		return `<svg stroke-linejoin="round"` + strings.TrimSuffix(svg, "</svg>\n") +
			`<g font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" ` + svgWidths + ` fill="#000000" xml:space="preserve">` + "\n" +
			texts.String() + "</g>\n</svg>\n"
	})
}

// texSlack is how much wider than ours the text of a LaTeX document tends to be.
const texSlack = 1.1

// texPreamble defines \tracekitfit, which narrows text that is wider still.
const texPreamble = `% Drawn by tracekit. Needs \usepackage{pgf}; include it with \input.
\begin{pgfpicture}
\pgfsetroundjoin
\def\tracekitfit#1#2{\sbox0{#2}\ifdim\wd0>#1\resizebox{#1}{\height}{\usebox0}\else\usebox0\fi}%
`

// writePGF leaves the text to LaTeX, which sets it in the document's own font.
func (d *Drawing) writePGF(w io.Writer) error {
	c := vgtex.New(d.page.X, d.page.Y)
	d.paintShapes(c)
	var texts strings.Builder
	for _, l := range d.labels {
		options := [...]string{",left", "", ",right"}[int(2*l.align)]
		options += fmt.Sprintf(`,at={\pgfpoint{%gpt}{%gpt}}`, round(l.at.X), round(l.at.Y))
		if l.upright {
			options += ",rotate=90"
		}
		fmt.Fprintf(
			&texts,
			`\pgftext[base%s]{\color[gray]{%d}\fontsize{%gpt}{%[3]gpt}\selectfont\tracekitfit{%gpt}{%s}}`+"\n",
			options,
			l.color().Y/0xFF,
			round(l.size),
			round(texSlack*textWidth(l.text, l.size)+l.size/4),
			latex(l.text),
		)
	}
	return amend(w, c, func(pgf string) string {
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
			fmt.Fprintf(
				&b,
				`$%s{\mathrm{%s}}$`,
				map[int]string{1: "^", -1: "_"}[r.level],
				strings.ReplaceAll(r.text, "−", "-"),
			)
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
