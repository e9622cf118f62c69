package canvas

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/vg"

	"tracekit/internal/render/table"
)

// Label is a line of text on the page.
type Label struct {
	Text    string
	At      vg.Point // on the baseline
	Size    vg.Length
	Align   vg.Length // the share of its width that comes before At
	Upright bool      // turned to read upward
	Light   bool      // white, on a dark box
}

// The values of [Label.Align].
const (
	Left   = 0
	Centre = 0.5
	Right  = 1
)

// These are shares of the font size.
const (
	CapHeight  = 0.72
	lineHeight = 1.25
)

// run is a piece of text in one style.
type run struct {
	text   string
	italic bool
	level  int // 1 if raised, −1 if lowered
}

func (r run) size(base vg.Length) vg.Length {
	if r.level != 0 {
		return 0.75 * base
	}
	return base
}

func (r run) rise(base vg.Length) vg.Length {
	return base * [...]vg.Length{-0.18, 0, 0.38}[r.level+1]
}

// runs splits text by style, and puts ordinary characters for the styled ones, many
// of which the font lacks.
func runs(text string) []run {
	const raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
	const lowered = "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ"
	letters := []rune(norm.NFC.String(table.Printable(text)))
	inWord := func(i int) bool {
		return i >= 0 && i < len(letters) && (unicode.IsLower(letters[i]) || unicode.IsUpper(letters[i])) &&
			!strings.ContainsRune(lowered, letters[i])
	}
	var list []run
	for i, c := range letters {
		if c == 0xFFFE || c == 0xFFFF { // no characters, and XML refuses them
			c = unicode.ReplacementChar
		}
		r := run{text: norm.NFKC.String(string(c))}
		switch {
		case strings.ContainsRune(raised, c):
			r.level = 1
		case strings.ContainsRune(lowered, c):
			r.level = -1
		case c >= '𝐴' && c <= '𝑧' || c == 'ℎ':
			r.italic = true
		default:
			r.text = string(c)
			r.italic = c >= 'α' && c <= 'ω' && !inWord(i-1) && !inWord(i+1)
		}
		if n := len(list) - 1; n >= 0 && list[n].italic == r.italic && list[n].level == r.level {
			list[n].text += r.text
		} else {
			list = append(list, r)
		}
	}
	return list
}

// typeface is Liberation Sans, which has the widths of Helvetica and Arial. It is
// parsed only when a figure is drawn.
var typeface = sync.OnceValue(func() map[bool]*sfnt.Font {
	// The files are part of the program, and every test of a figure reads them.
	regular, _ := sfnt.Parse(liberationsansregular.TTF)
	italic, _ := sfnt.Parse(liberationsansitalic.TTF)
	return map[bool]*sfnt.Font{false: regular, true: italic}
})

// em is the size at which glyphs are read, so that their coordinates are whole.
const em fixed.Int26_6 = 2048

// printable returns the text of r, with the code point for what the font lacks.
func (r run) printable() string {
	var b strings.Builder
	for _, c := range r.text {
		if glyph, _ := typeface()[r.italic].GlyphIndex(nil, c); glyph != 0 && c <= 0xFFFF {
			b.WriteRune(c)
		} else {
			fmt.Fprintf(&b, "[U+%04X]", c)
		}
	}
	return b.String()
}

// glyphs calls visit, if it is not nil, with each glyph's outline and its offset
// along the line. It returns the width of r.
func (r run) glyphs(base vg.Length, visit func(sfnt.Segments, vg.Length)) vg.Length {
	var buffer sfnt.Buffer
	var x vg.Length
	font := typeface()[r.italic]
	for _, c := range r.printable() {
		glyph, _ := font.GlyphIndex(&buffer, c)
		if visit != nil {
			segments, _ := font.LoadGlyph(&buffer, glyph, em, nil)
			visit(segments, x)
		}
		advance, _ := font.GlyphAdvance(&buffer, glyph, em, 0)
		x += vg.Length(advance) * r.size(base) / vg.Length(em)
	}
	return x
}

func textWidth(text string, size vg.Length) vg.Length {
	var width vg.Length
	for _, r := range runs(text) {
		width += r.glyphs(size, nil)
	}
	return width
}

// place returns the point that lies so far along the baseline from l.At, and above it.
func (l Label) place(along, above vg.Length) vg.Point {
	if l.Upright {
		return l.At.Add(vg.Point{X: -above, Y: along})
	}
	return l.At.Add(vg.Point{X: along, Y: above})
}

// Outline returns the shapes of l's glyphs.
func (l Label) Outline() vg.Path {
	var path vg.Path
	start := -l.Align * textWidth(l.Text, l.Size)
	for _, r := range runs(l.Text) {
		scale := r.size(l.Size) / vg.Length(em)
		start += r.glyphs(l.Size, func(segments sfnt.Segments, offset vg.Length) {
			var pen vg.Point
			for _, s := range segments {
				at := func(i int) vg.Point {
					along := start + offset + scale*vg.Length(s.Args[i].X)
					above := r.rise(l.Size) - scale*vg.Length(s.Args[i].Y)
					return l.place(along, above)
				}
				switch s.Op {
				case sfnt.SegmentOpMoveTo:
					path.Move(at(0))
				case sfnt.SegmentOpLineTo:
					path.Line(at(0))
				default: // TrueType's curves are quadratic, which vgeps would bend
					pull := at(0).Scale(2.0 / 3)
					path.CubeTo(pen.Scale(1.0/3).Add(pull), at(1).Scale(1.0/3).Add(pull), at(1))
				}
				pen = path[len(path)-1].Pos
			}
		})
	}
	return path
}

// Ruler measures text of one size.
type Ruler struct {
	Size vg.Length
	// Slack multiplies widths. It allows for a format whose text is set in a font that is not ours.
	Slack vg.Length
}

// Width returns the width of the widest line.
func (r Ruler) Width(lines ...string) vg.Length {
	var width vg.Length
	for _, line := range lines {
		width = max(width, r.Slack*textWidth(line, r.Size))
	}
	return width
}

// Height returns the height of so many lines.
func (r Ruler) Height(lines int) vg.Length { return vg.Length(lines) * lineHeight * r.Size }

// Wrap breaks text into lines no wider than width, after a comma or else a word.
func (r Ruler) Wrap(text string, width vg.Length) []string {
	var lines []string
	rest := []rune(strings.Join(strings.Fields(text), " "))
	for len(rest) > 0 {
		end := 0
		space := 0 // the best place to break so far; one after a comma stays best until the line is twice as long
		for ; end < len(rest); end++ {
			if rest[end] == ' ' && (rest[end-1] == ',' || space == 0 || rest[space-1] != ',' || 2*space < end) {
				space = end
			}
			if end > 0 && r.Width(string(rest[:end+1])) > width {
				if space > 0 {
					end = space
				}
				break
			}
		}
		lines = append(lines, string(rest[:end]))
		rest = []rune(strings.TrimLeft(string(rest[end:]), " "))
	}
	return lines
}
