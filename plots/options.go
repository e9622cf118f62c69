package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Format is a kind of file, named by its extension without the dot.
type Format string

// The formats.
const (
	PDF Format = "pdf"
	SVG Format = "svg" // a lone element without ids or style sheets, so it can stand inside HTML
	EPS Format = "eps"
	PNG Format = "png"
	PGF Format = "pgf" // for \input in LaTeX, after \usepackage{pgf}
)

// Formats returns all formats.
func Formats() []Format { return []Format{PDF, SVG, EPS, PNG, PGF} }

// Size is the size of a figure on the page.
type Size struct {
	// Width and Height are in inches. A Height of 0 follows from the width, and grows
	// to hold further panels and a legend outside them.
	Width, Height float64
	// Font is the size of labels in points. At 0 it is 8, or more in a figure that is
	// wider than a page. Lines and markers scale with it.
	Font float64
}

// SingleColumn returns the size of one column in a two-column paper.
func SingleColumn() Size { return Size{Width: 3.5} }

// DoubleColumn returns the size that spans both columns.
func DoubleColumn() Size { return Size{Width: 7} }

// Slide returns the size that fills a 16:9 slide.
func Slide() Size { return Size{Width: 10, Height: 5.625, Font: 16} }

// Place is where a legend stands.
type Place string

// The places. Only a corner that is asked for can cover data.
const (
	Auto        Place = "auto" // a free spot in the panel, or else Below
	TopLeft     Place = "top-left"
	TopRight    Place = "top-right"
	BottomLeft  Place = "bottom-left"
	BottomRight Place = "bottom-right"
	Above       Place = "above"
	Below       Place = "below"
	Hidden      Place = "none"
)

// Places returns all places.
func Places() []Place {
	return []Place{Auto, TopLeft, TopRight, BottomLeft, BottomRight, Above, Below, Hidden}
}

// Options say how to draw a figure. The zero value is a single-column PDF.
type Options struct {
	Format Format
	Size   Size
	DPI    int // of a PNG; 300 if 0
	Legend Place
}

const (
	minInches  = 1
	maxInches  = 60
	minFont    = 4
	maxFont    = 100
	minDPI     = 30
	maxDPI     = 2400
	maxPixels  = 100e6
	pageInches = 7.5 // the widest text block of a paper
)

// Check reports options that no figure can be drawn with. [Draw] calls it too.
func (o Options) Check() error {
	o = o.withDefaults()
	within := func(v, least, most float64) bool { return v >= least && v <= most }
	s := o.Size
	switch {
	case !slices.Contains(Formats(), o.Format):
		return fmt.Errorf("unknown format %q", o.Format)
	case !slices.Contains(Places(), o.Legend):
		return fmt.Errorf("unknown place %q for the legend", o.Legend)
	case !within(s.Width, minInches, maxInches) || s.Height != 0 && !within(s.Height, minInches, maxInches):
		return fmt.Errorf("a figure's width and height must be from %d to %d inches", minInches, maxInches)
	case !within(s.Font, minFont, maxFont):
		return fmt.Errorf("the font size must be from %d to %d points", minFont, maxFont)
	case o.DPI < minDPI || o.DPI > maxDPI:
		return fmt.Errorf("the resolution must be from %d to %d dpi", minDPI, maxDPI)
	}
	return o.checkPixels(o.Size.Height)
}

func (o Options) checkPixels(height float64) error {
	if o.Format == PNG && o.Size.Width*height*float64(o.DPI*o.DPI) > maxPixels {
		return errors.New("the PNG would have over 100 million pixels; lower its size or dpi")
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Format = Format(strings.ToLower(string(cmp.Or(o.Format, PDF))))
	o.Legend = cmp.Or(o.Legend, Auto)
	o.DPI = cmp.Or(o.DPI, 300)
	s := &o.Size
	s.Width = cmp.Or(s.Width, SingleColumn().Width)
	if s.Font == 0 {
		s.Font = 8
		if s.Width > pageInches { // a slide or a poster, read from afar
			s.Font = max(8, math.Round(min(1.4*s.Width, 2.6*cmp.Or(s.Height, s.Width))))
		}
	}
	return o
}
