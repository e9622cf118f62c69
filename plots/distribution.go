package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/fit"
	"tracekit/internal/units"
)

// Kind is a way to show a distribution.
type Kind string

// The kinds. With a resolution r, a recorded k stands for the values from k − r/2 up
// to k + r/2, and data and models are compared at those edges.
const (
	CDF     Kind = "cdf"     // P(X ≤ k) at each k
	CCDF    Kind = "ccdf"    // P(X ≥ k) at each k
	Density Kind = "density" // a histogram whose area is 1
	Weibull Kind = "weibull" // ln(−ln S) at each upper edge, in which a stretched exponential is straight
	QQ      Kind = "qq"      // each upper edge against a model's quantile
)

// Sample is a set of values to draw, with the laws to lay over it.
type Sample struct {
	Name string
	// Values are 0, or between 1e-100 and 1e100, in any order.
	Values []float64
	// Options round the values and leave some out, as they do for a fit. Their
	// Models, if any, narrow down which of Fit's are drawn.
	Options fit.Options
	// Fit, if not nil, was made from these Values and Options.
	Fit *fit.Result
}

// Distribution describes a figure of how one quantity is distributed in some samples.
type Distribution struct {
	Kind    Kind
	Samples []Sample
	// X is the quantity's axis, with its label, unit, scale and range.
	X Axis
	// LogY makes the other axis logarithmic. The Weibull plot's never is.
	LogY bool
	// Noun names the values in notes, such as "gaps".
	Noun string
}

// Figure returns the figure, which is then free to be changed. The data of a single
// sample are grey beneath its laws. Several samples each have their colour.
func (d Distribution) Figure() (Figure, error) {
	d.Noun = cmp.Or(d.Noun, "values")
	y := Axis{Log: d.LogY}
	f := Figure{X: d.X}
	var draw func(*tally) []Series
	switch d.Kind {
	case CDF:
		f.X.Label, y.Label, draw = d.X.Label+" 𝑥", "𝑃(𝑋 ≤ 𝑥)", d.cumulative
	case CCDF:
		f.X.Label, y.Label, draw = d.X.Label+" 𝑥", "𝑃(𝑋 ≥ 𝑥)", d.cumulative
	case Density:
		y.Label, draw = "Probability density", d.density
		if d.X.Unit != "" {
			y.Unit = "per " + d.X.Unit
		}
	case Weibull:
		f.X.Label, y, draw = d.X.Label+" 𝑥", Axis{Label: "ln(−ln 𝑃(𝑋 > 𝑥))"}, d.weibull
	case QQ:
		y = Axis{Label: "Observed " + strings.ToLower(d.X.Label), Unit: d.X.Unit, Ticks: d.X.Ticks, Log: d.LogY}
		f.X.Label, draw = "Fitted quantile", d.quantiles
	default:
		return f, fmt.Errorf("unknown kind %q", d.Kind)
	}
	if !y.Log && d.Kind != Weibull {
		y.Min = new(0.0)
	}
	if err := d.X.check(); err != nil {
		return f, fmt.Errorf("x axis: %w", err)
	}

	tallies, err := d.tallies()
	if err != nil {
		return f, err
	}
	if d.X.Log && d.X.Min == nil && d.X.Max == nil && !slices.ContainsFunc(tallies, func(t *tally) bool { return t.zeros < t.n }) {
		d.X.Log, f.X.Log = false, false // zeros alone would leave a log axis empty
	}
	var series []Series
	for _, t := range tallies {
		t.x = d.X
		series = append(series, draw(t)...)
	}
	if d.Kind == CDF || d.Kind == CCDF {
		y.Max = new(overCertainty(tallies, y.Log))
	}
	if f.Notes = d.notes(tallies); d.Kind == QQ {
		if t := tallies[0]; t.index < 0 { // the data have no entry of their own
			f.Notes = slices.Insert(f.Notes, 0, t.data(Points).Name+": "+t.data(Points).Detail)
		}
		if series, err = withDiagonal(series, &f.X); err != nil {
			return f, err
		}
	} else if !f.X.Log && f.X.Min == nil && !slices.ContainsFunc(tallies, func(t *tally) bool { return t.Options.Min > 0 }) {
		f.X.Min = new(0.0)
	}
	f.Panels = []Panel{{Y: y, Series: series}}
	return f, nil
}

// overCertainty returns a top for an axis of probability that leaves a margin over 1.
func overCertainty(tallies []*tally, log bool) float64 {
	if !log {
		return 1.03
	}
	n := 2.0
	for _, t := range tallies {
		n = max(n, t.n)
	}
	return math.Pow(n, 0.03)
}

// tally is a sample, reduced to its different values.
type tally struct {
	Sample
	x        Axis
	values   []float64
	upTo     []float64 // how many are ≤ each value
	n, zeros float64   // that are drawn
	half     float64   // of the resolution
	index    int       // among several samples; −1 if alone
}

func (d Distribution) tallies() ([]*tally, error) {
	var tallies []*tally
	for i, s := range d.Samples {
		values, counts, err := fit.Tally(s.Values, s.Options)
		if err == nil && len(values) == 0 {
			err = fmt.Errorf("%w, as no %s are left", ErrNoData, d.Noun)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(s.Name, "sample"), err)
		}
		t := &tally{Sample: s, values: values, half: s.Options.Resolution / 2, index: i}
		for _, count := range counts {
			t.n += float64(count)
			t.upTo = append(t.upTo, t.n)
		}
		if values[0] == 0 {
			t.zeros = t.upTo[0]
		}
		if len(d.Samples) == 1 {
			t.index = -1
		}
		tallies = append(tallies, t)
	}
	if len(tallies) == 0 {
		return nil, ErrNoData
	}
	return tallies, nil
}

func (t *tally) below(i int) float64 {
	if i == 0 {
		return 0
	}
	return t.upTo[i-1]
}

// position is the share up to value i, less half a value, after Hazen. So the
// largest value too has a finite quantile.
func (t *tally) position(i int) float64 { return (t.upTo[i] - 0.5) / t.n }

// data returns an empty series for the sample itself.
func (t *tally) data(mark Mark) Series {
	s := Series{Name: cmp.Or(t.Name, "Data"), Mark: mark}
	if t.index >= 0 {
		s.Color, s.Pattern = Palette(t.index), t.index+1
		return s
	}
	if s.Detail, s.Pattern = "𝑛 = "+units.Count(int(t.n)), 1; len(t.laws()) > 0 {
		if s.Color = rgb(0xA8A8A8); t.n < 100 { // few points need more ink
			s.Color = rgb(0x707070)
		}
	}
	return s
}

// notes say what the figure cannot show: zeros, values left out, and laws without a fit.
func (d Distribution) notes(tallies []*tally) []string {
	var notes, hidden, dropped, ranges []string
	for _, t := range tallies {
		whose := ""
		if t.index >= 0 {
			whose = " in " + t.Name
		}
		if t.zeros > 0 && (d.X.Log || d.Kind == QQ && d.LogY) {
			hidden = append(hidden, units.Percent(t.zeros/t.n)+whose)
		}
		if zeros := t.droppedZeros(); zeros > 0 {
			dropped = append(dropped, units.Percent(float64(zeros)/float64(len(t.Values)))+whose)
		}
		if text := t.describeRange(d.X.Unit); text != "" && !slices.Contains(ranges, text) {
			ranges = append(ranges, text)
		}
		for _, m := range t.models() {
			if m.Params == nil {
				notes = append(notes, "No finite "+strings.ReplaceAll(m.Name, "-", " ")+" fit"+whose)
			}
		}
	}
	share := func(shares []string, remark string) {
		switch {
		case len(shares) == 0:
		case len(tallies) == 1:
			notes = append(notes, fmt.Sprintf("%s of %s are 0 (%s)", shares[0], d.Noun, remark))
		default:
			notes = append(notes, fmt.Sprintf("Zeros (%s): %s", remark, strings.Join(shares, ", ")))
		}
	}
	switch half := tallies[0].half; {
	case d.Kind != Weibull && d.Kind != QQ || half == 0:
		share(hidden, "off the axis")
	case slices.ContainsFunc(tallies, func(t *tally) bool { return t.half != half }):
		share(hidden, "drawn at half the resolution")
	default:
		share(hidden, "drawn at "+withUnit(units.Exact(half), d.X.Unit))
	}
	share(dropped, "left out")
	for _, text := range ranges {
		notes = append(notes, "Only "+d.Noun+text)
	}
	return notes
}

func (t *tally) droppedZeros() (zeros int) {
	if !t.Options.DropZeros && t.Options.Min == 0 {
		return 0
	}
	for _, v := range t.Values {
		if v == 0 || v < t.half {
			zeros++
		}
	}
	return zeros
}

func (t *tally) describeRange(unit string) (text string) {
	if t.Options.Min > 0 {
		text = " from " + withUnit(units.Exact(t.Options.Min), unit)
	}
	if t.Options.Max > 0 {
		text += " up to " + withUnit(units.Exact(t.Options.Max), unit)
	}
	return text
}

func (d Distribution) cumulative(t *tally) []Series {
	mark, laws := StepsUp, t.laws()
	if d.Kind == CCDF {
		mark = StepsDown
	}
	if len(laws) > 0 { // a curve should pass through points, not past the corners of steps
		mark = Points
	}
	data := t.data(mark)
	for i, v := range t.values {
		if d.Kind == CDF {
			data.add(v, t.upTo[i]/t.n)
		} else {
			data.add(v, (t.n-t.below(i))/t.n)
		}
	}
	return t.overlay(data, 0, func(m *fit.Model, k float64) float64 {
		if d.Kind == CCDF {
			return m.Probability(k-t.half, math.Inf(1))
		}
		return cdf(m, k+t.half)
	})
}

func cdf(m *fit.Model, x float64) float64 {
	if m.Name == fit.PowerLaw {
		return 1 - m.Probability(x, math.Inf(1))
	}
	return m.Probability(0, x)
}

func (Distribution) weibull(t *tally) []Series {
	data := t.data(Points)
	for i, v := range t.values {
		data.add(v+t.half, math.Log(-math.Log1p(-t.position(i))))
	}
	return t.overlay(data, t.half, func(m *fit.Model, k float64) float64 {
		if below := cdf(m, k+t.half); below < 0.5 {
			return math.Log(-math.Log1p(-below))
		}
		return math.Log(-math.Log(m.Probability(k+t.half, math.Inf(1))))
	})
}

// quantiles has a series for each law. A quantile takes a search, so values too close
// together to be told apart are passed over.
func (Distribution) quantiles(t *tally) []Series {
	const steps = 2000
	var chosen []int
	last := len(t.values) - 1
	logit := func(i int) float64 { return math.Log(t.position(i) / (1 - t.position(i))) }
	smallest := cmp.Or(t.values[0]+t.half, t.values[min(1, last)])
	ratio := math.Pow((t.values[last]+t.half)/smallest, 1.0/steps)
	for i := range t.values {
		if n := len(chosen) - 1; n < 0 || i > last-farTail ||
			t.values[i] > ratio*t.values[chosen[n]] || logit(i)-logit(chosen[n]) > logit(last)/steps {
			chosen = append(chosen, i)
		}
	}
	var series []Series
	for _, m := range t.laws() {
		s := t.curve(m)
		if s.Mark, s.Overlay = Points, false; t.index >= 0 {
			s.Pattern = t.index + len(series) + 1
		}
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
func withDiagonal(series []Series, x *Axis) ([]Series, error) {
	observed := newExtent(Axis{Log: true})
	fitted := observed
	for _, s := range series {
		for i := range s.X {
			observed.add(s.Y[i])
			fitted.add(s.X[i])
		}
	}
	if observed.lo > observed.hi {
		return nil, errors.New("a Q–Q plot needs a law with a finite fit")
	}
	lo, hi := observed.lo/10, observed.hi*10
	if !x.Log {
		lo, hi = 0, 2*observed.hi
	}
	if x.Min == nil && x.Max == nil {
		if fitted.lo < lo || !x.Log {
			x.Min = &lo
		}
		if fitted.hi > hi {
			x.Max = &hi
		}
	}
	diagonal := Series{Mark: Guide, Overlay: true, Pattern: 1}
	for _, v := range spread(lo, hi, x.Log, 200) { // it bends where only one axis is logarithmic
		diagonal.add(v, v)
	}
	return append(series, diagonal), nil
}

// spread returns n + 1 values from lo to hi, evenly spaced on a log or linear scale.
func spread(lo, hi float64, log bool, n int) []float64 {
	values := make([]float64, n+1)
	for i := range values {
		if share := float64(i) / float64(n); log {
			values[i] = lo * math.Pow(hi/lo, share)
		} else {
			values[i] = lo + (hi-lo)*share
		}
	}
	values[n] = hi
	return values
}
