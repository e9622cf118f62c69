package plots

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// This file puts panels into rows and columns.

// MaxCurves is the most curves that a reader can tell apart in one panel. A [Distribution] or
// a [Replay] with more gets a panel for each.
const MaxCurves = 7

// smallPanel is the least width of a panel with one or two curves, in ems.
const smallPanel = 8

// spreadOut gives each group of series a panel of its own, in place of f's only one. A group's
// first series gives the title.
func (f *Figure) spreadOut(groups [][]Series) {
	y := f.Panels[0].Y
	f.Panels = nil
	f.PanelWidth = smallPanel
	for _, group := range groups {
		p := Panel{Title: group[0].Name, Y: y, Series: slices.Clone(group)}
		if detail := group[0].Detail; detail != "" {
			p.Title += ": " + detail
		}
		p.Series[0].Unlisted = true
		f.Panels = append(f.Panels, p)
	}
}

// panelGap is the room between two columns, in ems.
const panelGap = 1.3

// chooseColumns takes the fewest rows that fit, and then the fewest columns that fill them.
func (l *layout) chooseColumns() int {
	const axisWidth = 4 // about, in ems
	if !(l.PanelWidth > 0) {
		return 1
	}
	n := len(l.Panels)
	most := max(1, int((float64(l.textWidth()/l.normal.Size)-axisWidth+panelGap)/(l.PanelWidth+panelGap)))
	rows := (n + most - 1) / most
	return (n + rows - 1) / rows
}

func (l *layout) rows() int { return (len(l.Panels) + l.columns - 1) / l.columns }

func (l *layout) columnWidth() vg.Length {
	n := vg.Length(l.columns)
	return (l.x.to - l.x.from - (n-1)*panelGap*l.normal.Size) / n
}

// xOf returns the X scale of panel i.
func (l *layout) xOf(i int) *scale {
	x := l.x
	if l.columns > 1 {
		x.from += vg.Length(i%l.columns) * (l.columnWidth() + panelGap*l.normal.Size)
		x.to = x.from + l.columnWidth()
	}
	return &x
}

// reachesNextColumn reports whether the label of a tick comes too near the first of the next column.
func (l *layout) reachesNextColumn(k tick) bool {
	first := slices.IndexFunc(l.xTicks, func(k tick) bool { return k.lines != nil })
	if first < 0 || l.turned {
		return false
	}
	next := l.xTicks[first]
	end := l.xOf(0).mapping()(k.value) + l.normal.Width(k.lines...)/2
	start := l.xOf(1).mapping()(next.value) - l.normal.Width(next.lines...)/2
	return start-end < l.normal.Size/2
}

func (l *layout) frame(i int) vg.Rectangle { return frameOf(l.xOf(i), &l.ys[i]) }

// titleHeight returns the room for the titles of a row of panels.
func (l *layout) titleHeight(row int) vg.Length {
	var height vg.Length
	for i := row * l.columns; i < min((row+1)*l.columns, len(l.Panels)); i++ {
		height = max(height, l.block(l.normal, l.panelTitle(i)))
	}
	return height
}

// framesHeight returns the height of all rows of frames together, where that is ours to choose.
func (l *layout) framesHeight() vg.Length {
	rows := vg.Length(l.rows())
	single := min(0.59*l.page.X, max(0.38*l.page.X, 19*l.normal.Size))
	categories := vg.Length(len(l.Panels[0].Y.Categories))
	switch {
	case l.PanelWidth > 0 && categories > 0:
		return rows * max(1.4*categories+0.5, 4) * l.normal.Size
	case l.columns > 1:
		return rows * min(0.75*l.columnWidth(), single)
	case l.PanelWidth > 0:
		return single * max(1, 0.5*rows)
	}
	return single * max(1, 0.6*rows)
}
