package sweepview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view/replayview"
	"tracekit/plots"
)

// This file draws a measure against the load, the machine's size or β.

// curve is the cells that differ only in the setting on the x axis.
type curve struct {
	name  string
	cells []int
}

// curveGroup is the curves of one panel.
type curveGroup struct {
	title  string
	curves []curve
}

// groupCurves puts the policies side by side, in a panel for each value of the other settings.
// With one policy, those values are side by side instead. Too many curves get a panel each.
func groupCurves(p *sweep.Plan, x sweep.Setting) []curveGroup {
	var groups []curveGroup
	for _, cells := range p.Curves(x) {
		first := p.Cells[cells[0]]
		title, name := otherSettings(p, first, x).String(), first.Policy
		if !p.Varies(sweep.Policy) && title != "" {
			title, name = "", title
		}
		i := slices.IndexFunc(groups, func(g curveGroup) bool { return g.title == title })
		if i < 0 {
			i = len(groups)
			groups = append(groups, curveGroup{title: title})
		}
		groups[i].curves = append(groups[i].curves, curve{name: name, cells: cells})
	}
	if len(groups) == 0 || len(groups[0].curves) <= plots.MaxCurves {
		return groups
	}

	var single []curveGroup
	for _, g := range groups {
		for _, c := range g.curves {
			title := label{set: g.title, policy: c.name}.String()
			single = append(single, curveGroup{title: title, curves: []curve{c}})
		}
	}
	return single
}

// otherSettings names all that varies but the policy and x.
func otherSettings(p *sweep.Plan, c sweep.Cell, x sweep.Setting) label {
	l := label{set: variedIn(p.Cells).changes(c, "")}
	if x != sweep.Beta && p.Varies(sweep.Beta) {
		l.beta = "β = " + units.Short(c.Beta)
	}
	if x != sweep.Procs && p.Varies(sweep.Procs) {
		l.machine = units.Plural(c.Procs, "processor")
	}
	if x != sweep.Load && p.Varies(sweep.Load) {
		l.change = "load " + units.Percent(c.Load)
	}
	return l
}

func (v View) curveFigure(x sweep.Setting, m compare.Measure) plots.Figure {
	const panelWidth = 10 // ems
	groups := groupCurves(&v.Plan, x)
	f := plots.Figure{X: settingAxis(x), Notes: append(v.bandNotes(), v.denialNotes()...)}
	var all []plots.Series
	for _, g := range groups {
		p := plots.Panel{Title: g.title}
		for _, c := range g.curves {
			s := v.curveSeries(c, x, m)
			s.Unlisted = len(groups) > 1 && len(g.curves) == 1
			p.Series = append(p.Series, s)
		}
		all = append(all, p.Series...)
		f.Panels = append(f.Panels, p)
	}

	y := replayview.MeasureAxis(m)
	y.Log = spansDecades(all)
	if !y.Log {
		y.Min = new(0.0)
	}
	for i := range f.Panels {
		f.Panels[i].Y = y
	}
	if len(groups) > plots.MaxCurves {
		f.PanelWidth = smallPanel
	} else if len(groups) > 1 {
		f.PanelWidth = panelWidth
	}
	return f
}

func settingAxis(x sweep.Setting) plots.Axis {
	switch x {
	case sweep.Load:
		return plots.Axis{Label: "Offered load", Ticks: plots.Shares}
	case sweep.Procs:
		return plots.Axis{Label: "Processors", Ticks: plots.Counts}
	}
	return plots.Axis{Label: "β"}
}

func settingValue(c sweep.Cell, x sweep.Setting) float64 {
	switch x {
	case sweep.Load:
		return c.Load
	case sweep.Procs:
		return float64(c.Procs)
	}
	return c.Beta
}

func (v View) curveSeries(c curve, x sweep.Setting, m compare.Measure) plots.Series {
	s := plots.Series{Name: c.name, Mark: plots.Joined}
	if c.name == v.Plan.Cells[c.cells[0]].Policy {
		s = replayview.PolicySeries(c.name, plots.Joined)
	}
	at := func(cell int) float64 { return settingValue(v.Plan.Cells[cell], x) }
	byX := func(a, b int) int { return cmp.Compare(at(a), at(b)) }

	s.Band = v.differing > 0
	for _, cell := range slices.SortedFunc(slices.Values(c.cells), byX) {
		e := v.Estimate(cell, string(m))
		s.X = append(s.X, at(cell))
		s.Y = append(s.Y, e.Mean)
		if s.Band {
			s.Low = append(s.Low, e.Low)
			s.High = append(s.High, e.High)
		}
	}
	return s
}

// spansDecades reports whether all means lie above 0, and so far apart that a linear axis would hide most.
func spansDecades(series []plots.Series) bool {
	const far = 20
	lowest, highest := math.Inf(1), 0.0
	for _, s := range series {
		for _, y := range slices.DeleteFunc(slices.Clone(s.Y), math.IsNaN) {
			lowest = min(lowest, y)
			highest = max(highest, y)
		}
	}
	return lowest > 0 && highest > far*lowest
}

func (v View) bandNotes() []string {
	n := v.Plan.Repeats
	switch {
	case v.differing == 0:
		return nil
	case v.Plan.Resampled:
		return []string{fmt.Sprintf("Bands: %s intervals from %d draws", replayview.CoverageText(n), n)}
	case v.Plan.Phases:
		return []string{fmt.Sprintf("Bands: 95%% intervals of the mean of %d phases", n)}
	}
	return []string{fmt.Sprintf("Bands: 95%% intervals of the mean of %d repeats", n)}
}
