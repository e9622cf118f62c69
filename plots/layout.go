package plots

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracekit/plots/internal/canvas"
)

// layout places the parts of a figure on the page.
type layout struct {
	*Figure
	normal, small, large canvas.Ruler
	unit                 vg.Length // an eighth of the font size
	page                 vg.Point
	autoHeight           bool // whether the height is ours to choose

	columns   int
	x         scale // it spans all columns; see [layout.xOf]
	ys        []scale
	xTicks    []tick
	turned    bool // whether the labels of xTicks read upward
	timeMarks []tick
	yTicks    [][]tick
	yCaptions [][]string
	traces    []trace
}

var errTooSmall = errors.New(
	"the figure is too small for its text; make it larger, or its font, labels or legend smaller",
)

// These are multiples of [layout.unit].
const (
	edge       = 2 // the page's margin
	tickLength = 3
	tickGap    = 2 // between a tick and its label
	partGap    = 3 // between a frame, its titles and the legend
)

func newLayout(f *Figure, o Options) (*layout, error) {
	size := vg.Length(o.Size.Font)
	slack := vg.Length(1)
	if o.Format == PGF {
		slack = canvas.TeXSlack
	}
	l := &layout{
		Figure:     f,
		unit:       size / 8,
		autoHeight: o.Size.Height == 0,
		normal:     canvas.Ruler{Size: size, Slack: slack},
		small:      canvas.Ruler{Size: size * 7 / 8, Slack: slack},
		large:      canvas.Ruler{Size: size * 9 / 8, Slack: slack},
		page:       vg.Point{X: vg.Length(o.Size.Width) * vg.Inch, Y: vg.Length(o.Size.Height) * vg.Inch},
	}
	l.columns = l.chooseColumns()
	var err error
	l.x, l.ys, err = chooseScales(f)
	return l, err
}

func (l *layout) textWidth() vg.Length { return l.page.X - 2*edge*l.unit }

func (l *layout) title() []string { return l.large.Wrap(l.Title, l.textWidth()) }

// centredWidth is the room for a line that is centred under the frames.
func (l *layout) centredWidth() vg.Length { return 2*(l.page.X-edge*l.unit) - l.x.from - l.x.to }

func (l *layout) xCaption() []string { return l.normal.Wrap(l.x.caption(), l.centredWidth()) }

func (l *layout) panelTitle(i int) []string { return l.normal.Wrap(l.Panels[i].Title, l.columnWidth()) }

// block returns the height of some lines, with a gap if there are any.
func (l *layout) block(r canvas.Ruler, lines []string) vg.Length {
	if len(lines) == 0 {
		return 0
	}
	return r.Height(len(lines)) + partGap*l.unit/2
}

// xTickDepth returns how far the X axis's ticks and their labels reach below it.
func (l *layout) xTickDepth() vg.Length {
	var depth vg.Length
	for _, k := range l.xTicks {
		if l.turned {
			depth = max(depth, l.normal.Width(k.lines...))
		} else {
			depth = max(depth, l.normal.Height(len(k.lines)))
		}
	}
	return depth + (tickLength+tickGap)*l.unit
}

func (l *layout) timeMarkHeight() vg.Length {
	if len(l.timeMarks) == 0 {
		return 0
	}
	return tickLength*l.unit + l.small.Height(1)
}

// arrange places the frames, and leaves room for a legend above or below them. Ticks
// need the frames and the margins need the ticks, so it repeats until they agree.
func (l *layout) arrange(above, below vg.Length) error {
	l.x.from = 2 * l.normal.Size
	l.x.to = l.page.X - (edge+1)*l.unit
	for range 8 {
		if l.columnWidth() < 5*l.normal.Size {
			return errTooSmall
		}
		l.chooseXTicks()
		if err := l.stackPanels(above, below); err != nil {
			return err
		}
		from, to := l.sideMargins()
		if from <= l.x.from && to >= l.x.to {
			break
		}
		l.x.from = max(l.x.from, from)
		l.x.to = min(l.x.to, to)
	}
	return nil
}

func (l *layout) chooseXTicks() {
	x := l.xOf(0)
	t := ticker{scale: x, Ruler: l.normal, stacked: false}
	l.xTicks = t.ticks()
	l.turned = false
	l.timeMarks = nil
	if len(l.X.Categories) > 0 {
		turned := ticker{scale: x, Ruler: l.normal, stacked: true}.ticks()
		if len(turned) > len(l.xTicks) {
			l.xTicks = turned
			l.turned = true
		}
	} else if l.X.Log && l.X.Ticks == Seconds && l.columnWidth() > 10*l.normal.Size {
		l.timeMarks = ticker{scale: x, Ruler: l.small, stacked: false}.timeMarks()
	}
}

func (l *layout) stackPanels(above, below vg.Length) error {
	n := vg.Length(l.rows())
	top := edge*l.unit + l.block(l.large, l.title()) + above + max(l.timeMarkHeight(), l.normal.Size/2)
	bottom := edge*l.unit + below + l.block(l.normal, l.xCaption()) + l.xTickDepth()
	between := 1.4 * l.normal.Size
	if l.PanelWidth > 0 {
		between = l.normal.Size
	}
	taken := top + bottom + (n-1)*between
	for row := range l.rows() {
		taken += l.titleHeight(row)
	}
	if l.autoHeight {
		l.page.Y = vg.Length(math.Ceil(float64(taken + l.framesHeight())))
	}
	height := (l.page.Y - taken) / n
	if height < 3*l.normal.Size || l.page.Y > maxInches*vg.Inch {
		return errTooSmall
	}
	l.yTicks = nil
	l.yCaptions = nil
	at := l.page.Y - top
	for i := range l.ys {
		y := &l.ys[i]
		y.to = at - l.titleHeight(i/l.columns)
		y.from = y.to - height
		if (i+1)%l.columns == 0 {
			at = y.from - between
		}
		l.yTicks = append(l.yTicks, ticker{scale: y, Ruler: l.normal, stacked: true}.ticks())
		l.yCaptions = append(l.yCaptions, l.normal.Wrap(y.caption(), height+l.normal.Size))
	}
	if l.PanelWidth > 0 { // one caption serves all
		clear(l.yCaptions)
		l.yCaptions[0] = l.normal.Wrap(l.ys[0].caption(), n*height+l.normal.Size)
	}
	return nil
}

// sideMargins returns the furthest that the frames may reach, given the labels.
func (l *layout) sideMargins() (from, to vg.Length) {
	var caption, labels vg.Length
	for i := range l.ys {
		caption = max(caption, l.block(l.normal, l.yCaptions[i]))
		for _, k := range l.yTicks[i] {
			labels = max(labels, l.normal.Width(k.lines...))
		}
	}
	margin := edge * l.unit
	from = margin + caption + labels + (tickLength+tickGap+2)*l.unit
	to = l.x.to
	inFirst := l.xOf(0).mapping()
	inLast := l.xOf(l.columns - 1).mapping()
	for _, k := range slices.Concat(l.xTicks, l.timeMarks) {
		half := l.normal.Width(k.lines...) / 2
		if l.turned {
			half = l.normal.Size / 2
		}
		if over := inLast(k.value) + half + margin - l.page.X; over > 0 {
			to = min(to, l.x.to-over-l.unit)
		}
		if over := margin + half - inFirst(k.value); over > 0 {
			from = max(from, l.x.from+over+l.unit)
		}
	}
	return from, to
}

// trace lays the series into the frames.
func (l *layout) trace(styles [][]style) {
	l.traces = nil
	for i, p := range l.Panels {
		for j := range p.Series {
			t := newTrace(&p.Series[j], styles[i][j], l.xOf(i), &l.ys[i])
			t.panel = p.Title
			if t.panel == "" {
				t.panel = p.Y.Label
			}
			l.traces = append(l.traces, t)
		}
	}
}

// draw draws all but the legend.
func (l *layout) draw(on *canvas.Page) {
	on.Paint(draw.LineStyle{Color: color.White}, rectangle(vg.Rectangle{Max: l.page}))
	drawBands(on, l.traces)
	for i := range l.ys {
		l.drawGrid(on, i)
	}
	for i := range l.traces {
		l.traces[i].draw(on, l.small)
	}
	for i := range l.ys {
		l.drawFrame(on, i)
	}
	middle := (l.x.from + l.x.to) / 2
	title := l.title()
	titleX := min(middle, l.page.X-edge*l.unit-l.large.Width(title...)/2)
	on.Write(l.large, title, vg.Point{X: titleX, Y: l.page.Y - edge*l.unit}, canvas.Centre)

	bottom := l.ys[len(l.ys)-1].from
	for i := len(l.ys) - l.columns; i < len(l.ys); i++ {
		l.drawXLabels(on, i)
	}
	on.Write(l.normal, l.xCaption(), vg.Point{X: middle, Y: bottom - l.xTickDepth() - l.unit}, canvas.Centre)
	for i := range l.columns {
		at := l.xOf(i).mapping()
		for _, k := range l.timeMarks {
			on.Write(l.small, k.lines, vg.Point{X: at(k.value), Y: l.ys[0].to + l.timeMarkHeight()}, canvas.Centre)
		}
	}
}

// drawXLabels writes the labels of the ticks below panel i.
func (l *layout) drawXLabels(on *canvas.Page, i int) {
	at := l.xOf(i).mapping()
	bottom := l.ys[i].from
	for _, k := range l.xTicks {
		if i%l.columns < l.columns-1 && l.reachesNextColumn(k) {
			continue
		}
		start := vg.Point{X: at(k.value), Y: bottom - (tickLength+tickGap/2)*l.unit}
		if l.turned {
			start = start.Add(vg.Point{X: canvas.CapHeight * l.normal.Size / 2, Y: -l.unit})
			label := canvas.Label{Text: k.lines[0], At: start, Size: l.normal.Size, Align: canvas.Right, Upright: true}
			on.Labels = append(on.Labels, label)
		} else {
			on.Write(l.normal, k.lines, start, canvas.Centre)
		}
	}
}

func (l *layout) drawGrid(on *canvas.Page, i int) {
	x, y := l.xOf(i), &l.ys[i]
	atX, atY := x.mapping(), y.mapping()
	var grid []vg.Path
	for _, k := range l.xTicks {
		if k.lines != nil {
			grid = append(grid, polyline(vg.Point{X: atX(k.value), Y: y.from}, vg.Point{X: atX(k.value), Y: y.to}))
		}
	}
	for _, k := range l.yTicks[i] {
		if k.lines != nil {
			grid = append(grid, polyline(vg.Point{X: x.from, Y: atY(k.value)}, vg.Point{X: x.to, Y: atY(k.value)}))
		}
	}
	on.Paint(draw.LineStyle{Color: rgb(0xE6E6E6), Width: 0.4 * l.unit}, grid...)
}

// drawFrame draws panel i's frame, its ticks and the text of its Y axis.
func (l *layout) drawFrame(on *canvas.Page, i int) {
	x, y := l.xOf(i), &l.ys[i]
	size := l.normal.Size
	atX, atY := x.mapping(), y.mapping()
	paths := []vg.Path{rectangle(frameOf(x, y))}
	mark := func(k tick, from, outward vg.Point) {
		length := tickLength * l.unit
		if k.lines == nil {
			length *= 0.55
		}
		paths = append(paths, polyline(from, from.Add(outward.Scale(length))))
	}
	for _, k := range l.xTicks {
		mark(k, vg.Point{X: atX(k.value), Y: y.from}, vg.Point{Y: -1})
	}
	titleTop := y.to + l.block(l.normal, l.panelTitle(i))
	if i < l.columns {
		for _, k := range l.timeMarks {
			mark(k, vg.Point{X: atX(k.value), Y: y.to}, vg.Point{Y: 1})
		}
		titleTop += l.timeMarkHeight()
	}
	on.Write(l.normal, l.panelTitle(i), vg.Point{X: x.from, Y: titleTop}, canvas.Left)
	for _, k := range l.yTicks[i] {
		mark(k, vg.Point{X: x.from, Y: atY(k.value)}, vg.Point{X: -1})
		if k.lines != nil && i%l.columns == 0 {
			at := vg.Point{X: x.from - (tickLength+tickGap)*l.unit, Y: atY(k.value) - canvas.CapHeight*size/2}
			on.Labels = append(on.Labels, canvas.Label{Text: k.lines[0], At: at, Size: size, Align: canvas.Right})
		}
	}
	on.Paint(draw.LineStyle{Color: color.Black, Width: 0.5 * l.unit}, paths...)
	middle := (y.from + y.to) / 2
	if l.PanelWidth > 0 {
		middle = (l.ys[len(l.ys)-1].from + y.to) / 2
	}
	for n, line := range l.yCaptions[i] {
		at := vg.Point{X: edge*l.unit + l.normal.Height(n) + 0.85*size, Y: middle}
		label := canvas.Label{Text: line, At: at, Size: size, Align: canvas.Centre, Upright: true}
		on.Labels = append(on.Labels, label)
	}
}
