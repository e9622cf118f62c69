package plots

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/fit"
	"tracekit/internal/render/units"
)

// This file lays fitted laws over a sample.

// models returns the models that are asked for, whether or not they have a fit.
func (t *tally) models() []*fit.Model {
	var models []*fit.Model
	for _, name := range fit.Models() {
		if t.Fit.Model(name) != nil && (len(t.Options.Models) == 0 || slices.Contains(t.Options.Models, name)) {
			models = append(models, t.Fit.Model(name))
		}
	}
	return models
}

// laws returns the models that can be drawn.
func (t *tally) laws() []*fit.Model {
	return slices.DeleteFunc(t.models(), func(m *fit.Model) bool { return m.Params == nil })
}

// curve returns an empty series for a law. Over a lone sample, it looks the same in
// every figure.
func (t *tally) curve(m *fit.Model) Series {
	name := strings.ReplaceAll(m.Name, "-", " ")
	i := slices.Index(fit.Models(), m.Name)
	s := Series{
		Name:    strings.ToUpper(name[:1]) + name[1:],
		Detail:  t.parameters(m),
		Color:   Palette(i),
		Pattern: i + 1,
		Overlay: true,
	}
	if t.index >= 0 {
		laws := t.laws()
		s.Name = t.Name + ", " + name
		s.Color = Palette(t.index)
		s.Pattern = t.index*len(laws) + slices.Index(laws, m) + 1
	}
	return s
}

func (t *tally) parameters(m *fit.Model) string {
	var parts []string
	for _, p := range m.Params {
		text := estimate(p)
		switch p.Name {
		case "x0":
			text = "𝑥₀ = " + withUnit(text, t.x.Unit)
		case "mean":
			text = "mean = " + withUnit(text, t.x.Unit)
		case "scale":
			text = "θ = " + withUnit(text, t.x.Unit)
		default:
			text = strings.NewReplacer("alpha", "α", "beta", "β", "mu", "μ", "sigma", "σ", "shape", "𝑘", "weight", "𝑤",
				"1", "₁", "2", "₂").Replace(p.Name) + " = " + text
		}
		parts = append(parts, text)
	}
	if m.Name == fit.PowerLaw {
		xmin := units.Exact(t.Fit.Tail.Xmin)
		if t.half == 0 {
			xmin = typeset(units.Short(t.Fit.Tail.Xmin))
		}
		parts = append(parts, "𝑥ₘᵢₙ = "+withUnit(xmin, t.x.Unit))
	}
	return strings.Join(parts, ", ")
}

// estimate writes the digits that the interval allows, as a table of the fit does.
func estimate(p fit.Param) string {
	value, _, _ := strings.Cut(units.Estimate(p.Value, p.Low, p.High), " ")
	return typeset(value)
}

// typeset turns -1.5e-7 into −1.5×10⁻⁷.
func typeset(number string) string {
	mantissa, exponent, _ := strings.Cut(number, "e")
	if power, err := strconv.Atoi(exponent); err == nil {
		return minus(mantissa) + "×" + powerOfTen(power)
	}
	return minus(number)
}

func withUnit(number, unit string) string { return strings.TrimSpace(number + " " + unit) }

// overlay returns data with a curve for each law. That has height(k) at k + shift,
// for values k that the sample could hold, over the sample's range or the tail's.
func (t *tally) overlay(data Series, shift float64, height func(m *fit.Model, k float64) float64) []Series {
	const steps = 400
	series := []Series{data}
	last := len(t.values) - 1
	for _, m := range t.laws() {
		lo, hi := t.values[0], t.values[last]
		if m.Name == fit.PowerLaw {
			lo = t.Fit.Tail.Xmin
		}
		ks := []float64{lo, hi}
		if lo == 0 && t.x.Log {
			lo = 2 * t.half
		}
		if t.x.Min != nil {
			lo = max(lo, *t.x.Min-2*t.half)
		}
		if t.x.Max != nil {
			hi = min(hi, *t.x.Max+2*t.half)
		}
		if lo < hi {
			ks = append(ks, spread(lo, hi, t.x.Log, steps)...)
		}
		if t.half > 0 {
			for i, k := range ks {
				ks[i] = math.Round(k/t.Options.Resolution) * t.Options.Resolution
			}
		}
		slices.Sort(ks)
		s := t.curve(m)
		for _, k := range slices.Compact(ks) {
			if y := height(m, k); finite(y) && (k+shift > 0 || !t.x.Log) {
				s.add(k+shift, y)
			}
		}
		series = append(series, s)
	}
	return series
}
