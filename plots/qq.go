package plots

import (
	"cmp"
	"errors"
	"math"
)

// quantiles has a series for each law. A quantile takes a search, so values too close
// together to be told apart are skipped.
func (Distribution) quantiles(t *tally) []Series {
	const steps = 2000
	var chosen []int
	last := len(t.values) - 1
	logit := func(i int) float64 { return math.Log(t.position(i) / (1 - t.position(i))) }
	smallest := cmp.Or(t.values[0]+t.half, t.values[min(1, last)])
	ratio := math.Pow((t.values[last]+t.half)/smallest, 1.0/steps)
	for i := range t.values {
		if n := len(chosen) - 1; n < 0 || i > last-keptTail ||
			t.values[i] > ratio*t.values[chosen[n]] || logit(i)-logit(chosen[n]) > logit(last)/steps {
			chosen = append(chosen, i)
		}
	}
	var series []Series
	for _, m := range t.laws() {
		s := t.curve(m)
		s.Mark = Points
		s.Overlay = false
		for _, i := range chosen {
			if x := m.Quantile(t.position(i)); finite(x) {
				s.add(x, t.values[i]+t.half)
			}
		}
		series = append(series, s)
	}
	return series
}

// withDiagonal adds the line of a perfect fit. It keeps the X axis near the data's
// own range, which a law that fits badly would leave by many decades.
func withDiagonal(series []Series, f *Figure) ([]Series, error) {
	x := &f.X
	observed := newExtent(Axis{Log: true})
	fitted := observed
	for _, s := range series {
		for i := range s.X {
			observed.add(s.Y[i])
			fitted.add(s.X[i])
		}
	}
	if observed.lo > observed.hi {
		return nil, errors.New("a Q–Q plot needs a model with a finite fit")
	}
	lo, hi := observed.lo/1000, observed.hi*1000
	if !x.Log {
		lo, hi = 0, 10*observed.hi
	}
	if x.Min == nil && x.Max == nil {
		if fitted.lo < lo || !x.Log {
			x.Min = &lo
		}
		if fitted.hi > hi {
			x.Max = &hi
		}
		if fitted.lo < lo || fitted.hi > hi {
			f.Notes = append(f.Notes, "Some fitted quantiles lie beyond the axis")
		}
	}
	diagonal := Series{Mark: Guide, Overlay: true, Pattern: 1}
	for _, v := range spread(lo, hi, x.Log, 200) { // it bends where only one axis is logarithmic
		diagonal.add(v, v)
	}
	return append(series, diagonal), nil
}
