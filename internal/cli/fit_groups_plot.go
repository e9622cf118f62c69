package cli

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/grouping"
	"tracekit/plots"
)

// drawnGroups returns the groups that a figure shows, and a note on the others.
func (l fittedLog) drawnGroups(by string) (groups []fittedGroup, notes []string) {
	groups = slices.DeleteFunc(slices.Clone(l.groups), func(g fittedGroup) bool {
		return g.beta() == nil && (g.unknown || !grouping.Ordered(by))
	})
	if !grouping.Ordered(by) && len(groups) > mostDrawn {
		return groups[:mostDrawn], []string{
			fmt.Sprintf("The %d busiest of %s", mostDrawn, units.Plural(len(l.groups), by)),
		}
	}
	if lacking := len(
		slices.DeleteFunc(slices.Clone(l.groups), func(g fittedGroup) bool { return g.beta() != nil }),
	); lacking > 0 {
		notes = []string{"No fit for " + units.Plural(lacking, "group")}
	}
	return groups, notes
}

// groupsFigure draws the β of each group, against that of all jobs. Months run from
// left to right. Other groups are listed from the top down, which leaves room for every name.
func (l fittedLog) groupsFigure(r fitRequest) (plots.Figure, error) {
	groups, notes := l.drawnGroups(r.by)
	sideways := r.by != "month"
	if sideways {
		slices.Reverse(groups)
	}
	names := plots.Axis{Label: capitalized(r.by)}
	value := plots.Axis{Label: "β of the " + r.of.Plural}
	if r.by == "size" {
		names.Label = "Jobs by processors × run time"
	}
	points := plots.Series{Name: "Each " + groupNoun(r.by), Mark: plots.Points, Color: plots.Palette(0), Pattern: 1}
	bars := plots.Series{Name: "95% interval", Color: plots.Palette(0), Pattern: 1}
	for i, g := range groups {
		names.Categories = append(names.Categories, shortGroupName(g.name))
		if beta, at, gap := g.beta(), float64(i), math.NaN(); beta != nil {
			points.X = append(points.X, at)
			points.Y = append(points.Y, beta.Value)
			points.Low = append(points.Low, beta.Low)
			points.High = append(points.High, beta.High)
			bars.X = append(bars.X, at, at, gap)
			bars.Y = append(bars.Y, beta.Low, beta.High, gap)
		}
	}
	if len(points.X) == 0 {
		return plots.Figure{}, fmt.Errorf("%w, as no group has a fit", plots.ErrNoData)
	}

	var series []plots.Series
	if beta := l.beta(); beta != nil {
		whole := level("All jobs", beta.Value)
		whole.Detail = units.Estimate(beta.Value, beta.Low, beta.High)
		whole.Color = color.Gray{Y: 0x70}
		whole.Pattern = 2
		series = append(series, whole)
	}
	if !sideways {
		points.Name += ", with its 95% interval"
		return plots.Figure{
			X:      names,
			Panels: []plots.Panel{{Y: value, Series: append(series, points)}},
			Notes:  notes,
		}, nil
	}
	points.Low, points.High = nil, nil // error bars are always upright
	series = append(series, points, bars)
	for i, s := range series {
		series[i].X, series[i].Y = s.Y, s.X
	}
	return plots.Figure{X: value, Panels: []plots.Panel{{Y: names, Series: series}}, Notes: notes}, nil
}
