package cli

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"time"

	"tracekit/netcap"
	"tracekit/plots"
)

// stateLooks gives each state its look, in the order of the legend.
func stateLooks() []plots.Series {
	return []plots.Series{
		{Name: string(netcap.Available), Color: plots.Palette(0), Pattern: 1},
		{Name: string(netcap.Unavailable), Color: plots.Palette(1), Pattern: 2},
		{Name: string(netcap.Unknown), Color: color.Gray{Y: 0xb0}, Pattern: 3},
	}
}

func stateSeries(series []plots.Series, state netcap.State) *plots.Series {
	return &series[max(0, slices.IndexFunc(series, func(s plots.Series) bool { return s.Name == string(state) }))]
}

func withoutEmpty(series []plots.Series) []plots.Series {
	return slices.DeleteFunc(series, func(s plots.Series) bool { return len(s.X) == 0 })
}

// trialsFigure shows each labelled window against its load, marked by its verdict, with a panel
// for each hardware class. For the energy method it shows energies with the threshold, and for
// the profile method the probabilities of being busy.
func trialsFigure(e *netcap.Evaluation, c *netcap.Calibration) plots.Figure {
	f := plots.Figure{X: plots.Axis{Label: "CPU load", Ticks: plots.Shares, Min: new(-0.03), Max: new(1.03)}}
	for i := range c.Models {
		m := &c.Models[i]
		panel := plots.Panel{Title: m.Class, Y: plots.Axis{Label: "Energy", Unit: "s²"}, Series: stateLooks()}
		threshold := m.Threshold()
		if c.Method == netcap.Profile {
			panel.Y = plots.Axis{Label: "Chance of busy", Ticks: plots.Shares, Min: new(-0.05), Max: new(1.05)}
			threshold = 0.5
		}
		for _, t := range e.Trials {
			y := t.Energy
			if c.Method == netcap.Profile {
				y = t.Verdict.Busy
			}
			if c.Model(t.Class) == m && !math.IsNaN(y) {
				s := stateSeries(panel.Series, t.Verdict.State)
				s.X = append(s.X, t.Label.CPU/100)
				s.Y = append(s.Y, y)
			}
		}
		panel.Series = withoutEmpty(panel.Series)
		if len(panel.Series) == 0 {
			continue
		}
		for j := range panel.Series {
			panel.Series[j].Mark, panel.Series[j].Name = plots.Points, "judged "+panel.Series[j].Name
		}
		panel.Series = append(
			panel.Series,
			plots.Series{
				Name:    fmt.Sprintf("busy from %g%%", c.BusyAt),
				Mark:    plots.Guide,
				Pattern: 3,
				Color:   plots.Palette(3),
				X:       []float64{c.BusyAt / 100, c.BusyAt / 100},
				Y:       []float64{math.Inf(-1), math.Inf(1)},
			},
			plots.Series{
				Name:    "threshold",
				Mark:    plots.Guide,
				Pattern: 2,
				Color:   plots.Palette(3),
				X:       []float64{0, 1},
				Y:       []float64{threshold, threshold},
			},
		)
		f.Panels = append(f.Panels, panel)
	}
	return f
}

// mostDistinctRows is how many rows of a timeline the eye tells apart.
const mostDistinctRows = 40

// statesFigure shows the verdicts on each node's windows over time, with a row for each node
// that has any. Time that is in no window stays blank. Many rows would blur, so then they are
// ordered by how busy they are.
func statesFigure(c *netcap.Classification) plots.Figure {
	origin := time.Unix(c.Start/1e9, 0).UTC()
	seconds := func(t int64) float64 { return float64(t-origin.UnixNano()) / 1e9 }
	panel := plots.Panel{Series: stateLooks()}
	nodes := slices.DeleteFunc(slices.Clone(c.Nodes), func(n netcap.Node) bool { return len(n.History) == 0 })
	if len(nodes) > mostDistinctRows {
		busy := func(n netcap.Node) float64 { return float64(n.Windows.Unavailable) / float64(n.Windows.Total()) }
		slices.SortStableFunc(nodes, func(a, b netcap.Node) int { return cmp.Compare(busy(a), busy(b)) })
	}
	for _, n := range slices.Backward(nodes) { // the first node is on top
		row := float64(len(panel.Y.Categories))
		panel.Y.Categories = append(panel.Y.Categories, n.Address.String())
		for i, w := range n.History {
			s := stateSeries(panel.Series, w.State)
			// Windows that follow closely are one box, or have no crack between them.
			start := w.Start
			if before := n.History[max(0, i-1)]; i > 0 && w.Start-before.End < (w.End-w.Start)/4 {
				start = before.End
				if before.State == w.State {
					s.End[len(s.End)-1] = seconds(w.End)
					continue
				}
			}
			s.X = append(s.X, seconds(start))
			s.Y = append(s.Y, row+0.4)
			s.Mark, s.End, s.Low = plots.Boxes, append(s.End, seconds(w.End)), append(s.Low, row-0.4)
		}
	}
	panel.Series = withoutEmpty(panel.Series)
	panel.Y.Min = new(-0.6)
	panel.Y.Max = new(float64(cmp.Or(len(panel.Y.Categories), 1)) - 0.4)
	f := plots.Figure{
		X:      plots.Axis{Label: "Time (UTC)", Ticks: plots.Seconds, Origin: origin},
		Panels: []plots.Panel{panel},
	}
	if without := len(c.Nodes) - len(panel.Y.Categories); without > 0 {
		f.Notes = []string{fmt.Sprintf("nodes with no window: %d", without)}
	}
	return f
}
