package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"

	"tracekit/plots/internal/canvas"
)

// entry is a series in the legend, or a note if it has no colour.
type entry struct {
	name, detail string
	mark         Mark
	style
}

// assignStyles gives each series its look, and lists the legend's entries.
func assignStyles(f *Figure, unit vg.Length) (styles [][]style, entries []entry) {
	named := map[string]style{}
	listed := map[string]bool{}
	next := 0
	for _, p := range f.Panels {
		var looks []style
		for _, s := range p.Series {
			look, known := named[s.Name]
			switch {
			case known:
			case s.Mark == Guide:
				look = style{color: rgb(0x555555), pattern: 1, unit: unit}
			default:
				look = style{color: Palette(next), pattern: next, unit: unit}
				if s.Color == nil {
					next++
				}
			}
			if s.Color != nil {
				look.color = opaque(s.Color)
			}
			if s.Pattern > 0 {
				look.pattern = s.Pattern - 1
			}
			if !known && s.Name != "" {
				named[s.Name] = look
			}
			if s.Name != "" && !s.Unlisted && !listed[s.Name] {
				listed[s.Name] = true
				entries = append(entries, entry{name: s.Name, detail: s.Detail, mark: s.Mark, style: look})
			}
			looks = append(looks, look)
		}
		styles = append(styles, looks)
	}
	return styles, entries
}

// opaque returns c as it looks on white, since EPS knows no transparency.
func opaque(c color.Color) color.Color {
	r, g, b, a := c.RGBA()
	paper := 0xFFFF - a
	return color.RGBA{R: uint8((r + paper) >> 8), G: uint8((g + paper) >> 8), B: uint8((b + paper) >> 8), A: 0xFF}
}

// legend is entries and notes, arranged from a top left corner at the origin.
type legend struct {
	canvas.Ruler
	cells  []cell
	extent vg.Point
}

type cell struct {
	entry
	lines  []string
	offset vg.Point // rightward and downward
}

// These are in ems.
const (
	keyWidth  = 2.4 // of the sample of a line
	keyIndent = 2.9 // from the start of that to its name
	columnGap = 1.4
)

// newLegend arranges entries in at most so many columns, with the notes beneath.
func newLegend(r canvas.Ruler, entries []entry, notes []string, width vg.Length, columns int) legend {
	l := legend{Ruler: r}
	indent := keyIndent * r.Size
	for some := range slices.Chunk(entries, max(1, (len(entries)+columns-1)/columns)) {
		at := vg.Point{X: l.extent.X}
		if at.X > 0 {
			at.X += columnGap * r.Size
		}
		for _, e := range some {
			lines := r.Wrap(e.name, width-indent)
			if e.detail != "" {
				lines = r.Wrap(e.name+": "+e.detail, width-indent)
				if len(lines) > 1 {
					lines = append(r.Wrap(e.name+":", width-indent), r.Wrap(e.detail, width-indent)...)
				}
			}
			l.add(cell{entry: e, lines: lines, offset: at}, indent)
			at.Y += r.Height(len(lines))
		}
	}
	for _, note := range notes {
		l.add(cell{lines: r.Wrap(note, width), offset: vg.Point{Y: l.extent.Y}}, 0)
	}
	return l
}

func (l *legend) add(c cell, indent vg.Length) {
	l.cells = append(l.cells, c)
	l.extent.X = max(l.extent.X, c.offset.X+indent+l.Width(c.lines...))
	l.extent.Y = max(l.extent.Y, c.offset.Y+l.Height(len(c.lines)))
}

// widestLegend arranges the entries in as many columns as width holds.
func widestLegend(r canvas.Ruler, entries []entry, notes []string, width vg.Length) legend {
	columns := 1
	for n := 2; n <= min(len(entries), 8); n++ {
		if newLegend(r, entries, nil, width, n).extent.X <= width {
			columns = n
		}
	}
	return newLegend(r, entries, notes, width, columns)
}

func (l legend) draw(on *canvas.Page, topLeft vg.Point) {
	for _, c := range l.cells {
		at := vg.Point{X: topLeft.X + c.offset.X, Y: topLeft.Y - c.offset.Y - 0.95*l.Size}
		if c.color != nil {
			half := vg.Point{X: keyWidth * l.Size / 2}
			middle := at.Add(half).Add(vg.Point{Y: 0.33 * l.Size})
			switch c.mark {
			case Points:
				c.markers(on, middle)
			case Joined:
				on.Paint(c.line(c.mark), polyline(middle.Sub(half), middle.Add(half)))
				c.markers(on, middle)
			case Boxes:
				c.boxes(on, around(middle, 0.7*half.X, 0.42*l.Size))
			default:
				on.Paint(c.line(c.mark), polyline(middle.Sub(half), middle.Add(half)))
			}
			at.X += keyIndent * l.Size
		}
		for _, line := range c.lines {
			on.Labels = append(on.Labels, canvas.Label{Text: line, At: at, Size: l.Size})
			at.Y -= l.Height(1)
		}
	}
}

// spot returns the legend's box in a frame, at shares of the way from its bottom left.
func (l legend) spot(frame vg.Rectangle, share vg.Point) (box vg.Rectangle, fits bool) {
	margin := vg.Point{X: 0.7 * l.Size, Y: 0.6 * l.Size}
	free := frame.Size().Sub(l.extent).Sub(margin.Scale(2))
	box.Min = frame.Min.Add(margin).Add(vg.Point{X: share.X * free.X, Y: share.Y * free.Y})
	box.Max = box.Min.Add(l.extent)
	return box, free.X >= 0 && free.Y >= 0
}

// padded returns the outline around the legend's box, widened by so many ems.
func (l legend) padded(box vg.Rectangle, more vg.Length) vg.Rectangle {
	gap := vg.Point{X: 0.3 + more, Y: 0.2 + more}.Scale(l.Size)
	return vg.Rectangle{Min: box.Min.Sub(gap), Max: box.Max.Add(gap)}
}

var corners = map[Place]vg.Point{TopLeft: {Y: 1}, TopRight: {X: 1, Y: 1}, BottomLeft: {}, BottomRight: {X: 1}}

// freeSpot looks for a place that no trace comes near: in the corners, then along the edges.
func (l legend) freeSpot(frame vg.Rectangle, traces []trace) (vg.Rectangle, bool) {
	shares := []vg.Point{corners[TopRight], corners[TopLeft], corners[BottomLeft], corners[BottomRight]}
	for _, s := range []vg.Length{0.5, 0.25, 0.75} {
		shares = append(shares, vg.Point{X: 1, Y: s}, vg.Point{Y: s}, vg.Point{X: s, Y: 1}, vg.Point{X: s})
	}
	for _, share := range shares {
		box, fits := l.spot(frame, share)
		near := l.padded(box, 0.3)
		if fits && !slices.ContainsFunc(traces, func(t trace) bool { return t.touches(near) }) {
			return box, true
		}
	}
	return vg.Rectangle{}, false
}
