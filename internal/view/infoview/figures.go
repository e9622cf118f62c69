package infoview

import (
	"fmt"
	"slices"

	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/burst"
	"tracekit/internal/view"
	"tracekit/plots"
)

// Arrivals are the submit times of one file, for a figure.
type Arrivals struct {
	burst.Arrivals
	Path, Name string
}

// LogError says why one of the logs of a figure cannot be drawn. Its text lacks the path.
type LogError struct{ Path, Reason string }

func (e *LogError) Error() string { return e.Reason }

// cannotMeasure explains an empty measure: by the reason, unless the jobs are too few.
func (a Arrivals) cannotMeasure(measure, reason string) error {
	if len(a.Times) < burst.MinJobs {
		reason = fmt.Sprintf("that takes %d jobs, not %d", burst.MinJobs, len(a.Times))
	}
	return &LogError{Path: a.Path, Reason: "cannot measure the " + measure + ": " + reason}
}

// CorrelationFigure draws the autocorrelation of the gaps of each log.
func CorrelationFigure(logs []Arrivals) (plots.Figure, error) {
	panel := plots.Panel{Y: plots.Axis{Label: "Rank correlation of gaps"}}
	var chance float64
	for _, l := range logs {
		correlations := l.Autocorrelation()
		if len(correlations) == 0 {
			return plots.Figure{}, l.cannotMeasure("autocorrelation", "all gaps are equal")
		}
		curve := plots.Series{Name: l.Name}
		for _, c := range correlations {
			curve.X = append(curve.X, float64(c.Lag))
			curve.Y = append(curve.Y, c.Value)
		}
		panel.Series = append(panel.Series, curve)
		chance = correlations[0].Chance
	}

	if len(logs) == 1 {
		const name = "Independent gaps (95%)"
		panel.Series = append(panel.Series, view.HorizontalGuide(name, chance), view.HorizontalGuide(name, -chance))
	} else {
		panel.Series = append(panel.Series, view.HorizontalGuide("Independent gaps", 0))
	}
	x := plots.Axis{Label: "Lag", Unit: "jobs", Log: true, Ticks: plots.Counts}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}}, nil
}

// DispersionFigure draws the index of dispersion of each log. One log is drawn beside its
// gaps, shuffled with the seed, and the range of Poisson arrivals.
func DispersionFigure(logs []Arrivals, seed uint64) (plots.Figure, error) {
	panel := plots.Panel{Y: plots.Axis{Label: "Index of dispersion", Log: true}}
	for _, l := range logs {
		list := l.Dispersion()
		if len(list) == 0 {
			return plots.Figure{}, l.cannotMeasure("dispersion", "the submits are too close together, or too sparse")
		}
		curve := indexCurve(l.Name, list)
		if slices.Contains(curve.Y, 0) { // as for arrivals like clockwork
			panel.Y.Log = false
		}
		panel.Series = append(panel.Series, curve)

		if len(logs) == 1 {
			shuffled := l.Arrivals
			shuffled.Times = arrivals.Shuffle(l.Times, seed)
			low, high := poissonRange(list)
			panel.Series = append(panel.Series, indexCurve("Its gaps shuffled", shuffled.Dispersion()), low, high)
		}
	}
	if len(logs) > 1 {
		panel.Series = append(panel.Series, view.HorizontalGuide("Poisson", 1))
	}
	x := plots.Axis{Label: "Length of a window", Unit: "s", Ticks: plots.Seconds, Log: true}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}}, nil
}

func indexCurve(name string, list []burst.Dispersion) plots.Series {
	curve := plots.Series{Name: name}
	for _, d := range list {
		curve.X = append(curve.X, d.Window.Seconds())
		curve.Y = append(curve.Y, d.Index)
	}
	return curve
}

func poissonRange(list []burst.Dispersion) (low, high plots.Series) {
	low = plots.Series{Name: "Poisson (95%)", Mark: plots.Guide}
	high = low
	for _, d := range list {
		low.X = append(low.X, d.Window.Seconds())
		low.Y = append(low.Y, d.Low)
		high.X = append(high.X, d.Window.Seconds())
		high.Y = append(high.Y, d.High)
	}
	return low, high
}
