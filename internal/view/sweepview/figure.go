package sweepview

import (
	"fmt"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view/replayview"
	"tracekit/plots"
)

// The kinds of figure, beside plots.Waits and plots.Expansion, which each have one of the two CDFs.
const (
	CDFs   plots.Kind = "cdfs" // those of the wait and of the expansion factor, a curve for each cell
	ByLoad plots.Kind = "load" // a measure against the offered load
	BySize plots.Kind = "size" // against the machine's size
	ByBeta plots.Kind = "beta" // against β
)

// Kinds returns all kinds of figure.
func Kinds() []plots.Kind {
	return []plots.Kind{ByLoad, BySize, ByBeta, CDFs, plots.Waits, plots.Expansion}
}

// settingOf gives the setting on the x axis, for the kinds that have one there.
var settingOf = map[plots.Kind]sweep.Setting{ByLoad: sweep.Load, BySize: sweep.Procs, ByBeta: sweep.Beta}

// maxPanels is the most that one figure has room for.
const maxPanels = 30

// Drawing says which figure to draw of a sweep.
type Drawing struct {
	Kind    plots.Kind      // empty for the one that suits the plan
	Measure compare.Measure // empty if none is asked for
}

// Settle chooses what is left open. It fails if the figure cannot be drawn for the plan.
func (d Drawing) Settle(p *sweep.Plan) (Drawing, error) {
	switch {
	case d.Kind != "":
	case p.Varies(sweep.Load):
		d.Kind = ByLoad
	case p.Varies(sweep.Procs):
		d.Kind = BySize
	case p.Varies(sweep.Beta) && d.Measure != "":
		d.Kind = ByBeta
	case len(p.Cells) > plots.MaxCurves:
		d.Kind = plots.Waits
	default:
		d.Kind = CDFs
	}

	setting, hasCurves := settingOf[d.Kind]
	panels := len(p.Cells)
	if hasCurves {
		panels = len(groupCurves(p, setting))
	}
	switch {
	case hasCurves && !p.Varies(setting):
		return d, fmt.Errorf("the figure needs several values of --%s", setting)
	case !hasCurves && d.Measure != "":
		return d, fmt.Errorf("--measure is drawn against a list of --load, --procs or --beta, not in the figure %s",
			d.Kind)
	case d.Kind == CDFs && panels > plots.MaxCurves:
		return d, fmt.Errorf("the figure cdfs can show %d cells, not %d; choose --plot-kind waits or expansion",
			plots.MaxCurves, panels)
	case panels > maxPanels:
		return d, fmt.Errorf("a figure can show %d panels, not %d; shorten the lists, or drop --plot",
			maxPanels, panels)
	}
	if d.Measure == "" {
		d.Measure = compare.MeanWait
	}
	return d, nil
}

// Figure draws a Drawing that is settled.
func (v View) Figure(d Drawing) plots.Figure {
	if setting, ok := settingOf[d.Kind]; ok {
		return v.curveFigure(setting, d.Measure)
	}
	waits := v.cdfPanel(func(o sweep.Outcome) sweep.Histogram { return o.Waits })
	expansion := v.cdfPanel(func(o sweep.Outcome) sweep.Histogram { return o.Expansion })

	f := plots.Figure{X: plots.NewReplay(d.Kind).X, Notes: v.denialNotes()}
	switch d.Kind {
	case plots.Waits:
		f.Panels = []plots.Panel{waits}
	case plots.Expansion:
		f.Panels = []plots.Panel{expansion}
	default:
		waits.Title = "Wait"
		expansion.Title = "Expansion factor"
		f.Panels = []plots.Panel{waits, expansion}
		f.X = plots.Axis{Label: "Wait in seconds, or expansion factor", Log: true}
		f.PanelWidth = 20 // ems: side by side only across a page
	}
	if len(v.Plan.Cells) > plots.MaxCurves {
		f.Panels = panelForEach(f.Panels[0])
		f.PanelWidth = smallPanel
	}
	return f
}

// smallPanel is the least width of a panel among many, in ems.
const smallPanel = 8

func panelForEach(all plots.Panel) []plots.Panel {
	var panels []plots.Panel
	for _, s := range all.Series {
		s.Unlisted = true
		panels = append(panels, plots.Panel{Title: s.Name, Y: all.Y, Series: []plots.Series{s}})
	}
	return panels
}

func (v View) cdfPanel(histogram func(sweep.Outcome) sweep.Histogram) plots.Panel {
	const top = 1.03 // which keeps a curve at 100% clear of the frame
	y := plots.Axis{Label: "Cumulative share of jobs", Ticks: plots.Shares, Min: new(0.0), Max: new(top)}
	p := plots.Panel{Y: y}
	for i, cell := range v.Plan.Cells {
		s := plots.Series{Name: v.varies.label(cell).String()}
		if v.varies.policy {
			s.Color, s.Pattern = replayview.PolicyStyle(cell.Policy)
		}
		if policies := v.Plan.Curves(sweep.Policy); len(policies) > 1 { // several curves have this colour
			s.Pattern = i/len(policies[0]) + 1
		}
		s.X, s.Y = histogram(v.Outcomes[i]).CDF()
		p.Series = append(p.Series, s)
	}
	return p
}

func (v View) denialNotes() []string {
	if v.deniesJobs() {
		return []string{"Denied jobs are left out"}
	}
	return nil
}
