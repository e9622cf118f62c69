package plots

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// scale is an axis with its range settled, and its place on the page.
type scale struct {
	Axis
	lo, hi   float64
	from, to vg.Length
}

// extent gathers the range of the values that an axis can show.
type extent struct {
	axis   Axis
	lo, hi float64
}

func newExtent(a Axis) extent { return extent{axis: a, lo: math.Inf(1), hi: math.Inf(-1)} }

func (e *extent) add(v float64) {
	if e.axis.shows(v) {
		e.lo = min(e.lo, v)
		e.hi = max(e.hi, v)
	}
}

// largest bounds the values that can be shown, so that no range overflows.
const largest = 1e150

func (a Axis) canShow(v float64) bool { return math.Abs(v) <= largest && (!a.Log || v >= 1/largest) }

// shows reports whether v can stand on a, and lies between its fixed ends.
func (a Axis) shows(v float64) bool {
	return a.canShow(v) && (a.Min == nil || v >= *a.Min) && (a.Max == nil || v <= *a.Max)
}

func (a Axis) check() error {
	for _, end := range []*float64{a.Min, a.Max} {
		switch {
		case end == nil:
		case a.Log && *end <= 0:
			return fmt.Errorf("a log axis cannot reach %g; keep its range above 0, or make it linear", *end)
		case !a.canShow(*end):
			return fmt.Errorf("%g is out of range", *end)
		}
	}
	if a.Min != nil && a.Max != nil && !(*a.Max-*a.Min > max(1e-12*math.Abs(*a.Max), 1/largest)) {
		return errors.New("its range must run from a lower value to a higher one")
	}
	return nil
}

// toScale chooses the range: the data with a small margin, within the fixed ends.
func (e extent) toScale() scale {
	a := e.axis
	if n := len(a.Categories); n > 0 && !a.Log {
		e.lo = min(e.lo, -0.45)
		e.hi = max(e.hi, float64(n)-0.55)
	}
	if a.Min != nil {
		e.lo = *a.Min
		e.hi = max(e.hi, *a.Min)
	}
	if a.Max != nil {
		e.lo = min(e.lo, *a.Max)
		e.hi = *a.Max
	}
	if e.lo > e.hi {
		e.lo, e.hi = 1, 1
	}
	s := scale{Axis: a}
	lo, hi := s.transform(e.lo), s.transform(e.hi)
	margin := 0.03 * (hi - lo)
	if hi-lo <= max(1e-12*math.Abs(hi), 1/largest) { // a single value
		margin = 1
		if !a.Log && math.Abs(hi) > 1/largest {
			margin = math.Abs(hi) / 2
		}
	}
	s.lo, s.hi = lo-margin, hi+margin
	if a.Log {
		s.lo = math.Pow(10, s.lo)
		s.hi = math.Pow(10, s.hi)
	}
	if a.Min != nil {
		s.lo = *a.Min
	}
	if a.Max != nil {
		s.hi = *a.Max
	}
	return s
}

func (s *scale) transform(v float64) float64 {
	if s.Log {
		return math.Log10(max(v, 0))
	}
	return v
}

// mapping returns the function from a value to its position. Values far outside,
// such as 0 on a log axis, stay finite, so that lines toward them can be clipped.
func (s *scale) mapping() func(float64) vg.Length {
	const far = 1e6
	lo, hi := s.transform(s.lo), s.transform(s.hi)
	return func(v float64) vg.Length {
		return s.from + (s.to-s.from)*vg.Length(max(-far, min(far, (s.transform(v)-lo)/(hi-lo))))
	}
}

func (s *scale) holds(v float64) bool { return v >= s.lo && v <= s.hi }

// caption returns the axis's label with its unit.
func (s *scale) caption() string {
	unit := s.Unit
	if s.Ticks == Seconds && !s.Log {
		unit = ""
		if !s.Origin.IsZero() && s.Unit != "" {
			unit = s.Origin.Location().String()
		}
	}
	if unit == "" || s.Label == "" {
		return s.Label
	}
	return s.Label + " (" + unit + ")"
}

// chooseScales finds the ranges of f's axes. A Y axis follows only those points that
// the X axis shows, and those from which a line leads into it.
func chooseScales(f *Figure) (x scale, ys []scale, err error) {
	if err := f.X.check(); err != nil {
		return x, nil, fmt.Errorf("x axis: %w", err)
	}
	xs := newExtent(f.X)
	shared := newExtent(f.Panels[0].Y)
	for _, p := range f.Panels {
		if err := p.Y.check(); err != nil {
			return x, nil, fmt.Errorf("y axis: %w", err)
		}
		y := newExtent(p.Y)
		for _, s := range p.Series {
			if !s.Overlay {
				s.widen(&xs, &y)
			}
		}
		ys = append(ys, y.toScale())
		shared.add(y.lo)
		shared.add(y.hi)
	}
	if f.PanelWidth > 0 {
		ys = slices.Repeat([]scale{shared.toScale()}, len(ys))
	}
	return xs.toScale(), ys, nil
}

func (s *Series) widen(x, y *extent) {
	for i := range s.X {
		if math.IsNaN(s.X[i]) || math.IsNaN(s.Y[i]) {
			continue
		}
		first, last := s.reach(i)
		if x.axis.Min != nil && last < *x.axis.Min || x.axis.Max != nil && first > *x.axis.Max ||
			s.Mark == Points && !x.axis.canShow(s.X[i]) {
			continue
		}
		x.add(s.X[i])
		y.add(s.Y[i])
		if len(s.Low) > 0 {
			y.add(s.Low[i])
		} else if s.Mark == Boxes || s.Mark == StepsUp || s.Mark == StepsDown {
			y.add(0)
		}
		if s.hasBars() {
			y.add(s.High[i])
		}
		if s.hasHorizontalBars() {
			x.add(s.Left[i])
			x.add(s.Right[i])
		}
		if s.Mark == Boxes {
			x.add(s.End[i])
		}
	}
}

// reach returns the range of X over which point i shapes what is drawn.
func (s *Series) reach(i int) (first, last float64) {
	before := s.X[max(i-1, 0)]
	after := s.X[min(i+1, len(s.X)-1)]
	switch s.Mark {
	case Points:
		return s.X[i], s.X[i]
	case Boxes:
		return s.X[i], s.End[i]
	case Steps, StepsUp:
		return s.X[i], after
	case StepsDown:
		return before, s.X[i]
	}
	return min(before, s.X[i], after), max(before, s.X[i], after)
}
