package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/fit"
	"tracekit/internal/render/units"
)

// Kind is a way to show a [Distribution] or a [Replay].
type Kind string

// The ways to show a distribution. With a resolution r, a recorded k stands for the
// values from k − r/2 up to k + r/2, and data and models are compared at those edges.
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
// sample are grey beneath its laws. Several samples each have their colour, and more than
// [MaxCurves] each have their panel.
func (d Distribution) Figure() (Figure, error) {
	f, err := d.inOnePanel()
	if err == nil && len(d.Samples) > MaxCurves && d.Kind != QQ {
		f.spreadOut(withTheirLaws(f.Panels[0].Series))
	}
	return f, err
}

// withTheirLaws groups each sample's series with the curves that follow it.
func withTheirLaws(series []Series) [][]Series {
	var groups [][]Series
	for _, s := range series {
		if !s.Overlay {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}

func (d Distribution) inOnePanel() (Figure, error) {
	d.Noun = cmp.Or(d.Noun, "values")
	y := Axis{Log: d.LogY}
	f := Figure{X: d.X}
	var draw func(*tally) []Series
	switch d.Kind {
	case CDF:
		f.X.Label = d.X.Label + " 𝑥"
		y.Label = "𝑃(𝑋 ≤ 𝑥)"
		draw = d.cumulative
	case CCDF:
		f.X.Label = d.X.Label + " 𝑥"
		y.Label = "𝑃(𝑋 ≥ 𝑥)"
		draw = d.cumulative
	case Density:
		y.Label = "Probability density"
		draw = d.density
		if d.X.Unit != "" {
			y.Unit = "per " + d.X.Unit
		}
	case Weibull:
		f.X.Label = d.X.Label + " 𝑥"
		y = Axis{Label: "ln(−ln 𝑃(𝑋 > 𝑥))"}
		draw = d.weibull
	case QQ:
		y = Axis{Label: "Observed " + strings.ToLower(d.X.Label), Unit: d.X.Unit, Ticks: d.X.Ticks, Log: d.LogY}
		f.X.Label = "Fitted quantile"
		draw = d.quantiles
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
	anyPositive := slices.ContainsFunc(tallies, func(t *tally) bool { return t.zeros < t.n })
	if d.X.Log && d.X.Min == nil && d.X.Max == nil && !anyPositive { // a log axis would be empty
		d.X.Log = false
		f.X.Log = false
	}
	var series []Series
	for _, t := range tallies {
		t.x = d.X
		series = append(series, draw(t)...)
	}
	if d.Kind == CDF || d.Kind == CCDF {
		y.Max = new(probabilityTop(tallies, y.Log))
	}
	f.Notes = d.notes(tallies)
	hasMin := slices.ContainsFunc(tallies, func(t *tally) bool { return t.Options.Min > 0 })
	if d.Kind == QQ {
		if t := tallies[0]; t.index < 0 { // the data have no entry of their own
			f.Notes = slices.Insert(f.Notes, 0, t.data(Points).Name+": "+t.data(Points).Detail)
		}
		series, err = withDiagonal(series, &f)
		if err != nil {
			return f, err
		}
	} else if !f.X.Log && f.X.Min == nil && !hasMin {
		f.X.Min = new(0.0)
	}
	f.Panels = []Panel{{Y: y, Series: series}}
	return f, nil
}

// probabilityTop returns a top for an axis of probability that leaves a margin over 1.
func probabilityTop(tallies []*tally, log bool) float64 {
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
		s.Color = Palette(t.index)
		s.Pattern = t.index + 1
		if t.x.Log && t.zeros > 0 {
			s.Detail = units.Percent(t.zeros/t.n) + " at 0"
		}
		return s
	}
	s.Detail = "𝑛 = " + units.Count(int(t.n))
	s.Pattern = 1
	if len(t.laws()) > 0 {
		s.Color = rgb(0xA8A8A8)
		if t.n < 100 { // few points need more ink
			s.Color = rgb(0x707070)
		}
	}
	return s
}

func (d Distribution) cumulative(t *tally) []Series {
	mark := StepsUp
	if d.Kind == CCDF {
		mark = StepsDown
	}
	if len(t.laws()) > 0 { // a curve should pass through points, not past the corners of steps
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

// spread returns n + 1 values from lo to hi, evenly spaced on a log or linear scale.
func spread(lo, hi float64, log bool, n int) []float64 {
	values := make([]float64, n+1)
	for i := range values {
		share := float64(i) / float64(n)
		if log {
			values[i] = lo * math.Pow(hi/lo, share)
		} else {
			values[i] = lo + (hi-lo)*share
		}
	}
	values[n] = hi
	return values
}
