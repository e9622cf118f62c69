package netcapview

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"time"

	"tracekit/internal/study/nodes"
	"tracekit/netcap"
	"tracekit/plots"
)

// stateSeries has a series for each state.
type stateSeries struct{ available, unavailable, unknown plots.Series }

// newStateSeries returns empty series, each named by the prefix and its state.
func newStateSeries(mark plots.Mark, prefix string) *stateSeries {
	series := func(state netcap.State, c color.Color, pattern int) plots.Series {
		return plots.Series{Name: prefix + string(state), Mark: mark, Color: c, Pattern: pattern}
	}
	return &stateSeries{
		available:   series(netcap.Available, plots.Palette(0), 1),
		unavailable: series(netcap.Unavailable, plots.Palette(1), 2),
		unknown:     series(netcap.Unknown, color.Gray{Y: 0xb0}, 3),
	}
}

func (s *stateSeries) of(state netcap.State) *plots.Series {
	switch state {
	case netcap.Available:
		return &s.available
	case netcap.Unavailable:
		return &s.unavailable
	}
	return &s.unknown
}

// nonEmpty returns the series that have points, in the order of the legend.
func (s *stateSeries) nonEmpty() []plots.Series {
	all := []plots.Series{s.available, s.unavailable, s.unknown}
	return slices.DeleteFunc(all, func(s plots.Series) bool { return len(s.X) == 0 })
}

// Figure shows each labelled window against its load, marked by its verdict, with a panel for
// each hardware class. For the energy method it shows energies, and for the profile method the
// probabilities of being busy. For the idle method it shows the measured loads, in one panel.
func (r Evaluation) Figure() plots.Figure {
	f := plots.Figure{X: plots.Axis{Label: "CPU load", Ticks: plots.Shares, Min: new(-0.03), Max: new(1.03)}}
	if r.Calibration.Method == netcap.Idle {
		axis := f.X
		axis.Label = "Load by the beacon"
		series := append(r.trialPoints(nil), busyGuide(r.Calibration.BusyAt))
		f.Panels = []plots.Panel{{Y: axis, Series: series}}
	}
	for i := range r.Calibration.Models {
		model := &r.Calibration.Models[i]
		series := r.trialPoints(model)
		if len(series) == 0 {
			continue
		}
		axis := plots.Axis{Label: "Energy", Unit: "s²"}
		threshold := model.Threshold()
		if r.Calibration.Method == netcap.Profile {
			axis = plots.Axis{Label: "P(unavailable)", Ticks: plots.Shares, Min: new(-0.05), Max: new(1.05)}
			threshold = 0.5
		}
		series = append(series, busyGuide(r.Calibration.BusyAt), thresholdGuide(threshold))
		f.Panels = append(f.Panels, plots.Panel{Title: model.Class, Y: axis, Series: series})
	}
	return f
}

// trialPoints returns a point for each trial that the model judged. The idle method's model is nil.
func (r Evaluation) trialPoints(model *netcap.Model) []plots.Series {
	series := newStateSeries(plots.Points, "classified ")
	for _, t := range r.Trials {
		y := t.Energy
		switch r.Calibration.Method {
		case netcap.Profile:
			y = t.Verdict.Busy
		case netcap.Idle:
			y = float64(loadOf(t.Verdict.Load).Percent) / 100
		}
		if r.Calibration.Model(t.Class) == model && !math.IsNaN(y) {
			s := series.of(t.Verdict.State)
			s.X = append(s.X, t.Label.CPU/100)
			s.Y = append(s.Y, y)
		}
	}
	return series.nonEmpty()
}

func busyGuide(percent float64) plots.Series {
	return plots.Series{
		Name:    fmt.Sprintf("unavailable from %g%%", percent),
		Mark:    plots.Guide,
		Pattern: 3,
		Color:   plots.Palette(3),
		X:       []float64{percent / 100, percent / 100},
		Y:       []float64{math.Inf(-1), math.Inf(1)},
	}
}

func thresholdGuide(y float64) plots.Series {
	return plots.Series{
		Name:    "threshold",
		Mark:    plots.Guide,
		Pattern: 2,
		Color:   plots.Palette(3),
		X:       []float64{0, 1},
		Y:       []float64{y, y},
	}
}

// Figure shows the verdicts over time, with a row for each node that has a window. Time that
// is in no window stays blank.
func (r Classification) Figure() plots.Figure {
	const halfHeight = 0.4 // of a box, in rows
	origin := time.Unix(r.Start/1e9, 0).UTC()
	seconds := func(t int64) float64 { return float64(t-origin.UnixNano()) / 1e9 }

	series := newStateSeries(plots.Boxes, "")
	var rows []string // from the bottom up, so that the first node is on top
	for _, timeline := range slices.Backward(nodes.Timelines(r.Classification)) {
		y := float64(len(rows))
		rows = append(rows, timeline.Address.String())
		for _, period := range timeline.Periods {
			s := series.of(period.State)
			s.X = append(s.X, seconds(period.Start))
			s.End = append(s.End, seconds(period.End))
			s.Low = append(s.Low, y-halfHeight)
			s.Y = append(s.Y, y+halfHeight)
		}
	}

	axis := plots.Axis{Categories: rows, Min: new(-0.6), Max: new(float64(max(len(rows), 1)) - 0.4)}
	f := plots.Figure{
		X:      plots.Axis{Label: "Time (UTC)", Ticks: plots.Seconds, Origin: origin},
		Panels: []plots.Panel{{Y: axis, Series: series.nonEmpty()}},
	}
	if omitted := len(r.Nodes) - len(rows); omitted > 0 {
		f.Notes = []string{fmt.Sprintf("nodes with no window: %d", omitted)}
	}
	return f
}
