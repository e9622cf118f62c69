package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracekit/plots/internal/canvas"
)

// addIntervals lays out the error bars and the band of a series, whose points are given.
func (t *trace) addIntervals(points []vg.Point, x, y *scale) {
	frame := frameOf(x, y)
	atX := x.mapping()
	atY := y.mapping()
	addBar := func(from, to, arm vg.Point) {
		if !hasNaN(from.Add(to)) {
			bar := [][]vg.Point{{from, to}, {from.Sub(arm), from.Add(arm)}, {to.Sub(arm), to.Add(arm)}}
			t.bars = append(t.bars, clip(frame, bar...)...)
		}
	}

	isBand := t.hasBars() && t.Band && len(points) > 1
	if isBand {
		t.band = clipPolygon(frame, t.bandOutline(points, atY))
	}
	for _, i := range t.shown {
		p := points[i]
		if t.hasBars() && !isBand {
			addBar(vg.Point{X: p.X, Y: atY(t.Low[i])}, vg.Point{X: p.X, Y: atY(t.High[i])}, vg.Point{X: t.radius()})
		}
		if t.hasHorizontalBars() {
			addBar(vg.Point{X: atX(t.Left[i]), Y: p.Y}, vg.Point{X: atX(t.Right[i]), Y: p.Y}, vg.Point{Y: t.radius()})
		}
	}
}

// bandOutline runs along the high ends, and back along the low ones.
func (t *trace) bandOutline(points []vg.Point, atY func(float64) vg.Length) []vg.Point {
	var lows, highs []vg.Point
	for i, p := range points {
		low := vg.Point{X: p.X, Y: atY(t.Low[i])}
		high := vg.Point{X: p.X, Y: atY(t.High[i])}
		if !hasNaN(low.Add(high)) {
			lows = append(lows, low)
			highs = append(highs, high)
		}
	}
	slices.Reverse(lows)
	return append(highs, lows...)
}

// clipPolygon returns nil if no area is left.
func clipPolygon(frame vg.Rectangle, corners []vg.Point) []vg.Point {
	const fewest = 3
	if len(corners) < fewest {
		return nil
	}
	corners = (&draw.Canvas{Rectangle: frame}).ClipPolygonXY(corners)
	if len(corners) < fewest {
		return nil
	}
	return corners
}

// drawBands draws all areas before any edge. EPS knows no transparency, so it is by its edge
// that a band shows through a later one.
func drawBands(on *canvas.Page, traces []trace) {
	banded := slices.DeleteFunc(slices.Clone(traces), func(t trace) bool { return t.band == nil })
	for _, t := range banded {
		on.Paint(draw.LineStyle{Color: tint(t.color, 0.14)}, polygon(t.band...))
	}
	for _, t := range banded {
		on.Paint(draw.LineStyle{Color: tint(t.color, 0.45), Width: 0.3 * t.unit}, polygon(t.band...))
	}
}

// tint mixes a share of c into white.
func tint(c color.Color, share float64) color.Color {
	pale := color.NRGBAModel.Convert(c).(color.NRGBA)
	pale.A = uint8(share * 0xFF)
	return opaque(pale)
}
