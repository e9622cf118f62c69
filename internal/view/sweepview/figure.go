package sweepview

import (
	"tracekit/internal/study/sweep"
	"tracekit/plots"
)

// MaxCurves is the most cells that one figure can tell apart.
const MaxCurves = 18

// Figure shows the CDFs of the wait and of the expansion factor, with a curve for each cell.
func (v View) Figure() plots.Figure {
	waits := cdfPanel("P(wait in s ≤ 𝑥)")
	expansion := cdfPanel("P(expansion factor ≤ 𝑥)")
	for i, cell := range v.Plan.Cells {
		name := v.varies.label(cell).String()
		waits.Series = append(waits.Series, cdfSeries(name, v.Outcomes[i].Waits))
		expansion.Series = append(expansion.Series, cdfSeries(name, v.Outcomes[i].Expansion))
	}
	return plots.Figure{X: plots.Axis{Label: "𝑥", Log: true}, Panels: []plots.Panel{waits, expansion}}
}

func cdfPanel(label string) plots.Panel {
	return plots.Panel{Y: plots.Axis{Label: label, Min: new(0.0), Max: new(1.0)}}
}

func cdfSeries(name string, h sweep.Histogram) plots.Series {
	edges, shares := h.CDF()
	return plots.Series{Name: name, X: edges, Y: shares}
}
