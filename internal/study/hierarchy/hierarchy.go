// Package hierarchy works out the hierarchy model of Kleban and Clearwater (SC 2003): how
// the gaps change with the number of levels of decision-making, while their mean stays.
package hierarchy

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/synth"
)

// PaperBetas returns the β of 4, 3 and 2 levels, cut to two digits as in the paper.
func PaperBetas() []float64 { return []float64{0.5, 0.57, 0.66} }

// Levels is synth.Levels without its rounding error, so that the β of 3 levels gives 3 again.
func Levels(alpha, beta float64) float64 {
	return math.Round(1e9*synth.Levels(alpha, beta)) / 1e9
}

// Settings say which hierarchies to work out. Times are in seconds.
type Settings struct {
	Alpha float64
	Betas []float64 // by default those of 4, 3 and 2 levels
	// RefX0 and RefBeta give the stretched exponential whose mean gap is kept.
	RefX0, RefBeta float64
	// Each row has the probability of a gap shorter than Below, and of one longer than Above.
	Below, Above float64
	Deciders     []float64 // at each level; by default 3, 4, 5 and 6
	FirstScale   float64   // the time scale of level 1; if 0, scales are multiples of it
}

// Result has a row for each hierarchy, and the time scales of their levels.
type Result struct {
	Settings   Settings
	MeanGap    float64
	Rows       []Row
	PaperRows  bool // whether the rows are the paper's
	TimeScales []TimeScales
}

// Row is the stretched exponential of one hierarchy. Levels is NaN for a β above 1.
type Row struct {
	Levels, Beta, X0 float64
	PBelow, PAbove   float64
}

// TimeScales has a scale for each level, from level 1. Each is 2^Deciders times the one before.
type TimeScales struct {
	Deciders float64
	Scales   []float64
}

// Compute works out the hierarchies.
func Compute(s Settings) *Result {
	r := &Result{
		Settings:  s,
		MeanGap:   synth.Stretched(s.RefX0, s.RefBeta).Mean(),
		PaperRows: len(s.Betas) == 0 && s.Alpha == synth.Alpha,
	}

	for _, beta := range s.Betas {
		r.addRow(Levels(s.Alpha, beta), beta)
	}
	if len(s.Betas) == 0 {
		r.addDefaultRows()
	}

	deciders := s.Deciders
	if len(deciders) == 0 {
		deciders = []float64{3, 4, 5, 6}
	}
	for _, n := range deciders {
		r.TimeScales = append(r.TimeScales, r.timeScales(n))
	}
	return r
}

// Model returns the stretched exponential that has the given β and the mean gap of r.
func (r *Result) Model(beta float64) distuv.Weibull {
	return distuv.Weibull{K: beta, Lambda: r.MeanGap / synth.Stretched(1, beta).Mean()}
}

func (r *Result) addDefaultRows() {
	for i, levels := range []float64{4, 3, 2} {
		beta := synth.Beta(r.Settings.Alpha, levels)
		if r.PaperRows {
			beta = PaperBetas()[i]
		}
		r.addRow(levels, beta)
	}
}

func (r *Result) addRow(levels, beta float64) {
	model := r.Model(beta)
	r.Rows = append(r.Rows, Row{
		Levels: levels,
		Beta:   beta,
		X0:     model.Lambda,
		PBelow: model.CDF(r.Settings.Below),
		PAbove: model.Survival(r.Settings.Above),
	})
}

// timeScales covers as many levels as the deepest row has, but at least 1 and at most 10.
func (r *Result) timeScales(deciders float64) TimeScales {
	const mostLevels = 10
	levels := 1
	for _, row := range r.Rows {
		if !math.IsNaN(row.Levels) {
			levels = max(levels, int(math.Round(row.Levels)))
		}
	}

	scale := 1.0
	if r.Settings.FirstScale > 0 {
		scale = r.Settings.FirstScale
	}
	t := TimeScales{Deciders: deciders}
	for range min(levels, mostLevels) {
		t.Scales = append(t.Scales, scale)
		scale *= math.Exp2(deciders)
	}
	return t
}
