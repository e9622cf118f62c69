// Package plots draws figures that are ready for print, as PDF, SVG, EPS, PNG or PGF.
//
// A [Figure] is plain data: axes, series and notes. [Draw] lays it out at a size,
// which settles ticks, thinning and the legend's place, and the [Drawing] writes
// itself or its points. The same figure always gives the same bytes.
//
// Text has no markup, so a name from a log is always shown as it stands. Unicode
// does the work instead: superscripts and subscripts (10⁻³, 𝑥ₘᵢₙ) are raised and
// lowered, and mathematical italics (𝑥) and lone Greek letters are set in italics.
package plots

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"time"
)

// Figure is one or more panels, stacked over a common X axis, with one legend.
type Figure struct {
	Title  string
	X      Axis
	Panels []Panel
	// Notes stand at the end of the legend, and stay when it is hidden.
	Notes []string
	// PanelWidth, if above 0, makes small multiples: the panels share one Y axis too, which is that
	// of the first, and as many stand in a row as can each be this many ems wide.
	PanelWidth float64
}

// Panel is a frame with series in it. Later series are drawn over earlier ones.
type Panel struct {
	Title  string
	Y      Axis
	Series []Series
}

// Axis says how values become positions and labels.
type Axis struct {
	Label string
	// Unit follows the label in brackets, unless the ticks carry units of their own.
	Unit string
	// Log makes the scale logarithmic. Values up to 0 then lie beyond its low end.
	Log bool
	// Min and Max fix the ends. An end that is nil follows the data.
	Min, Max *float64
	Ticks    Ticks
	// Origin, if set, is the moment of 0 on a linear axis of Seconds. The ticks are
	// then dates and times in its zone.
	Origin time.Time
	// Categories, if any, label the values 0, 1, 2 and so on, in place of ticks.
	Categories []string
}

// Ticks says what the values on an axis are.
type Ticks int

// The kinds of ticks.
const (
	Numbers   Ticks = iota
	Counts          // whole numbers
	Shares          // from 0 to 1, shown as percentages
	Seconds         // shown in minutes, hours or days where that reads better
	Durations       // Seconds whose ticks carry their units on a log axis too
)

// Series is a set of points, drawn in one way. All its slices but the nil ones have
// the same length. A point with a NaN is left out, and breaks a line.
type Series struct {
	// Name stands in the legend and in the CSV. Series of one name share a style and
	// an entry, and one without a name has none. Detail follows it in the legend.
	Name, Detail string
	Mark         Mark
	X, Y         []float64
	// Low and High, if both are set, give each point an error bar.
	Low, High []float64
	// Band draws Low and High as a pale area behind all series, in place of bars.
	Band bool
	// Left and Right, if both are set, give each point a horizontal error bar.
	Left, Right []float64
	// End holds the right edges of Boxes.
	End []float64
	// Labels are written in those Boxes that have room for them.
	Labels []string
	// Color is the next of the [Palette] if nil.
	Color color.Color
	// Pattern numbers the dashes or the marker from 1. At 0 it is the next one.
	Pattern int
	// Overlay keeps the series from widening the axes, as suits a fitted curve.
	Overlay bool
	// Unlisted keeps the series out of the legend, for one that a title or an axis names.
	Unlisted bool
}

// Mark is a way to draw a series.
type Mark int

// The marks.
const (
	Line      Mark = iota
	Points         // a marker at each point
	Steps          // each Y holds until the next X
	StepsUp        // Steps that rise from 0 and hold to the edge, as P(X ≤ x) does
	StepsDown      // each Y holds since the last X, and they end at 0, as P(X ≥ x) does
	Boxes          // filled from X to End, and from Low, or else 0, to Y
	Guide          // a thin line of reference; from X = −Inf to +Inf it spans the panel
	Joined         // Points with a Line through them
)

// Palette returns colour i, from 0, of a cycle that colour-blind readers can tell
// apart. The colours are those of Okabe and Ito, less the yellow that print loses.
func Palette(i int) color.Color {
	colors := [...]uint32{0x0072B2, 0xD55E00, 0x009E73, 0x000000, 0xCC79A7, 0xE69F00, 0x56B4E9}
	return rgb(colors[uint(i)%uint(len(colors))])
}

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xFF}
}

// ErrNoData is what [Draw] wraps when no point of a figure can be shown.
var ErrNoData = errors.New("there is nothing to draw")

func (f *Figure) check() error {
	if len(f.Panels) == 0 {
		return ErrNoData
	}
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if err := s.check(); err != nil {
				return fmt.Errorf("series %q: %w", s.Name, err)
			}
		}
	}
	return nil
}

func (s *Series) check() error {
	n := len(s.X)
	for _, length := range []int{len(s.Low), len(s.High), len(s.Left), len(s.Right), len(s.End), len(s.Labels)} {
		if len(s.Y) != n || length != 0 && length != n {
			return errors.New("its slices differ in length")
		}
	}
	switch {
	case s.Mark < Line || s.Mark > Joined || s.Pattern < 0:
		return errors.New("it has an unknown mark or pattern")
	case s.Mark == Boxes && len(s.End) != n:
		return errors.New("boxes need their End")
	}
	return nil
}

func (s *Series) hasBars() bool { return s.Mark != Boxes && len(s.Low) > 0 && len(s.High) > 0 }

func (s *Series) hasHorizontalBars() bool { return len(s.Left) > 0 && len(s.Right) > 0 }

func (s *Series) add(x, y float64) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, y)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
