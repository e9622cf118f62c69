package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracekit/plots/internal/canvas"
)

func polyline(points ...vg.Point) vg.Path {
	var path vg.Path
	path.Move(points[0])
	for _, p := range points[1:] {
		path.Line(p)
	}
	return path
}

// polygon goes on past its start, since vgtex does not close a path.
func polygon(corners ...vg.Point) vg.Path {
	return polyline(append(corners, corners[0], corners[1])...)
}

func rectangle(r vg.Rectangle) vg.Path {
	return polygon(r.Min, vg.Point{X: r.Max.X, Y: r.Min.Y}, r.Max, vg.Point{X: r.Min.X, Y: r.Max.Y})
}

func around(p vg.Point, dx, dy vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: p.X - dx, Y: p.Y - dy}, Max: vg.Point{X: p.X + dx, Y: p.Y + dy}}
}

// style is how a series looks. Its lengths are multiples of unit, which is an
// eighth of the font size.
type style struct {
	color   color.Color
	pattern int // from 0
	unit    vg.Length
}

var dashes = [][]vg.Length{nil, {4.5, 1.8}, {1.1, 1.4}, {5, 1.5, 1.1, 1.5}, {9, 2}, {2.4, 2.4},
	{4, 1.3, 1.1, 1.3, 1.1, 1.3}, {1.1, 3.2}, {9, 1.5, 2.4, 1.5}}

func (s style) pen(width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: s.color, Width: width * s.unit}
}

func (s style) line(mark Mark) draw.LineStyle {
	pen := s.pen(1.1)
	if mark == Guide {
		pen = s.pen(0.6)
	}
	for _, length := range dashes[s.pattern%len(dashes)] {
		pen.Dashes = append(pen.Dashes, length*s.unit)
	}
	return pen
}

func (s style) radius() vg.Length { return 1.5 * s.unit }

// markers draws discs, crosses, triangles, pluses, squares or diamonds.
func (s style) markers(on *canvas.Page, points ...vg.Point) {
	r := s.radius()
	pen := s.pen(0.5)
	var paths []vg.Path
	for _, p := range points {
		at := func(x, y vg.Length) vg.Point { return vg.Point{X: p.X + x*r, Y: p.Y + y*r} }
		var path vg.Path
		switch s.pattern % 6 {
		case 0:
			path.Move(at(1, 0))
			path.Arc(p, r, 0, 2*math.Pi)
			pen.Width = 0
		case 1:
			path = append(polyline(at(-0.9, -0.9), at(0.9, 0.9)), polyline(at(-0.9, 0.9), at(0.9, -0.9))...)
		case 2:
			path = polygon(at(0, 1.1), at(-1, -0.7), at(1, -0.7))
		case 3:
			path = append(polyline(at(-1.1, 0), at(1.1, 0)), polyline(at(0, -1.1), at(0, 1.1))...)
		case 4:
			path = rectangle(around(p, 0.8*r, 0.8*r))
		default:
			path = polygon(at(0, 1.1), at(-1.1, 0), at(0, -1.1), at(1.1, 0))
		}
		paths = append(paths, path)
	}
	on.Paint(pen, paths...)
}

// boxes fills rectangles, and parts those that are large enough with a white edge.
func (s style) boxes(on *canvas.Page, boxes ...vg.Rectangle) {
	edge := func(side vg.Length) vg.Length { return max(0, min(0.25*s.unit, (side-s.unit)/8)) }
	var paths []vg.Path
	for _, b := range boxes {
		inset := vg.Point{X: edge(b.Size().X), Y: edge(b.Size().Y)}
		b.Min = b.Min.Add(inset)
		b.Max = b.Max.Sub(inset)
		paths = append(paths, rectangle(b)[:4])
	}
	on.Paint(s.pen(0), paths...)
}

// trace is a series as it lies in its frame.
type trace struct {
	*Series
	style
	panel   string
	shown   []int // the indexes of the points that are drawn
	lines   [][]vg.Point
	bars    [][]vg.Point
	band    []vg.Point // the corners of a polygon
	markers []vg.Point
	boxes   []vg.Rectangle
}

func newTrace(s *Series, look style, x, y *scale) trace {
	t := trace{Series: s, style: look}
	frame := frameOf(x, y)
	atX := x.mapping()
	atY := y.mapping()
	points := make([]vg.Point, len(s.X))
	for i := range points {
		points[i] = vg.Point{X: atX(s.X[i]), Y: atY(s.Y[i])}
	}
	switch s.Mark {
	case Boxes:
		for i, p := range points {
			corner := vg.Point{X: atX(s.End[i]), Y: atY(0)}
			if len(s.Low) > 0 {
				corner.Y = atY(s.Low[i])
			}
			if box, ok := intersect(frame, p, corner); ok {
				t.boxes = append(t.boxes, box)
				t.shown = append(t.shown, i)
			}
		}
	case Points:
		t.shown = thinMarkers(points, frame, look.radius()/3)
		for _, i := range t.shown {
			if n := len(t.markers); n == 0 || distance(points[i], t.markers[n-1], t.markers[n-1]) > column {
				t.markers = append(t.markers, points[i])
			}
		}
	default:
		kept := thinLine(points, frame)
		t.follow(points, kept, frame, atY(0))
		t.shown = slices.DeleteFunc(kept, func(i int) bool { return !contains(frame, points[i]) })
		if s.Mark == Joined {
			for _, i := range t.shown {
				t.markers = append(t.markers, points[i])
			}
		} else if len(t.lines) == 0 && len(t.shown) > 0 { // a lone point makes no line
			t.markers = append(t.markers, points[t.shown[0]])
		}
	}
	t.addIntervals(points, x, y)
	return t
}

func frameOf(x, y *scale) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x.from, Y: y.from}, Max: vg.Point{X: x.to, Y: y.to}}
}

// intersect returns the part within frame of the box that has two opposite corners.
func intersect(frame vg.Rectangle, a, b vg.Point) (vg.Rectangle, bool) {
	r := vg.Rectangle{
		Min: vg.Point{X: max(frame.Min.X, min(a.X, b.X)), Y: max(frame.Min.Y, min(a.Y, b.Y))},
		Max: vg.Point{X: min(frame.Max.X, max(a.X, b.X)), Y: min(frame.Max.Y, max(a.Y, b.Y))},
	}
	return r, r.Min.X < r.Max.X && r.Min.Y < r.Max.Y
}

func clip(frame vg.Rectangle, lines ...[]vg.Point) [][]vg.Point {
	return (&draw.Canvas{Rectangle: frame}).ClipLinesXY(lines...)
}

// follow joins the kept points into lines or steps. Zero is the height of Y = 0.
func (t *trace) follow(points []vg.Point, kept []int, frame vg.Rectangle, zero vg.Length) {
	lines := [][]vg.Point{nil}
	for n, i := range kept {
		p := points[i]
		line := &lines[len(lines)-1]
		last := len(*line) - 1
		switch {
		case hasNaN(p):
			lines = append(lines, nil)
			continue
		case last < 0 && t.Mark == StepsUp:
			*line = append(*line, vg.Point{X: p.X, Y: zero})
		case last < 0 && t.Mark == StepsDown:
			*line = append(*line, vg.Point{X: min(p.X, frame.Min.X), Y: p.Y})
		case last < 0:
		case t.Mark == Steps || t.Mark == StepsUp:
			*line = append(*line, vg.Point{X: p.X, Y: (*line)[last].Y})
		case t.Mark == StepsDown:
			*line = append(*line, vg.Point{X: (*line)[last].X, Y: p.Y})
		}
		*line = append(*line, p)
		switch {
		case n < len(kept)-1:
		case t.Mark == StepsDown:
			*line = append(*line, vg.Point{X: p.X, Y: zero})
		case t.Mark == StepsUp:
			*line = append(*line, vg.Point{X: max(p.X, frame.Max.X), Y: p.Y})
		}
	}
	for _, line := range clip(frame, lines...) {
		line = slices.Compact(line)
		if len(line) > 1 {
			t.lines = append(t.lines, simplify(line))
		}
	}
}

func (t *trace) draw(on *canvas.Page, small canvas.Ruler) {
	t.style.boxes(on, t.boxes...)
	for _, line := range t.lines {
		on.Paint(t.line(t.Mark), polyline(line...))
	}
	var bars []vg.Path
	for _, bar := range t.bars {
		bars = append(bars, polyline(bar...))
	}
	on.Paint(t.pen(0.6), bars...)
	t.style.markers(on, t.markers...)
	if len(t.Labels) == 0 {
		return
	}
	dark := color.GrayModel.Convert(t.color).(color.Gray).Y < 128
	for n, box := range t.boxes {
		text := t.Labels[t.shown[n]]
		size := box.Size()
		if text != "" && size.Y > small.Height(1) && size.X > small.Width(text)+small.Size/2 {
			middle := box.Min.Add(size.Scale(0.5)).Sub(vg.Point{Y: canvas.CapHeight * small.Size / 2})
			label := canvas.Label{Text: text, At: middle, Size: small.Size, Align: canvas.Centre, Light: dark}
			on.Labels = append(on.Labels, label)
		}
	}
}

// touches reports whether anything of t lies in r.
func (t *trace) touches(r vg.Rectangle) bool {
	inside := func(p vg.Point) bool { return contains(r, p) }
	overlaps := func(b vg.Rectangle) bool {
		_, ok := intersect(r, b.Min, b.Max)
		return ok
	}
	return slices.ContainsFunc(t.markers, inside) || slices.ContainsFunc(t.boxes, overlaps) ||
		len(clip(r, t.lines...)) > 0 || len(clip(r, t.bars...)) > 0 || len(clipPolygon(r, t.band)) > 0
}
