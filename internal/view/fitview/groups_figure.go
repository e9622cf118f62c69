package fitview

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/fitting"
	"tracekit/internal/study/grouping"
	"tracekit/internal/view"
	"tracekit/plots"
)

// GroupsFigure draws the β of each group, against that of all jobs. Months run from left to
// right. Other groups are listed from the top down, which leaves room for every name.
func GroupsFigure(l Log, r fitting.Request) (plots.Figure, error) {
	groups, notes := drawnGroups(l.Groups, r.By)
	sideways := r.By != "month"
	if sideways {
		slices.Reverse(groups)
	}
	points := betaPoints(groups, r.By)
	if len(points.X) == 0 {
		return plots.Figure{}, fmt.Errorf("%w, as no group has a fit", plots.ErrNoData)
	}

	var series []plots.Series
	if beta := l.Beta(); beta != nil {
		whole := view.HorizontalGuide("All jobs", beta.Value)
		whole.Detail = withInterval(beta)
		whole.Color = color.Gray{Y: 0x70}
		whole.Pattern = 2
		series = append(series, whole)
	}

	x := groupAxis(groups, r.By)
	y := plots.Axis{Label: "β of the " + Plural(r.Of)}
	if sideways {
		bars := intervalLines(points) // error bars are always upright
		points.Low = nil
		points.High = nil
		series = append(series, points, bars)
		for i, s := range series {
			series[i].X, series[i].Y = s.Y, s.X
		}
		x, y = y, x
	} else {
		points.Name += ", with its 95% interval"
		series = append(series, points)
	}
	return plots.Figure{X: x, Panels: []plots.Panel{{Y: y, Series: series}}, Notes: notes}, nil
}

// drawnGroups returns the groups that a figure shows, and a note on the others. Of groups
// that follow each other, one without a fit keeps its place.
func drawnGroups(all []fitting.Group, by string) (groups []fitting.Group, notes []string) {
	ordered := grouping.Ordered(by)
	unfitted := 0
	for _, g := range all {
		if g.Beta() == nil {
			unfitted++
		}
		if g.Beta() != nil || ordered && !g.Unknown {
			groups = append(groups, g)
		}
	}
	switch {
	case !ordered && len(groups) > fitting.MostCompared:
		note := fmt.Sprintf("The %d busiest of %s", fitting.MostCompared, units.Plural(len(all), by))
		return groups[:fitting.MostCompared], []string{note}
	case unfitted > 0:
		return groups, []string{"No fit for " + units.Plural(unfitted, "group")}
	}
	return groups, nil
}

func groupAxis(groups []fitting.Group, by string) plots.Axis {
	axis := plots.Axis{Label: words.Capitalize(by)}
	if by == "size" {
		axis.Label = "Jobs by processors × run time"
	}
	for _, g := range groups {
		axis.Categories = append(axis.Categories, shortGroupName(g.Name))
	}
	return axis
}

func betaPoints(groups []fitting.Group, by string) plots.Series {
	points := plots.Series{Name: "Each " + groupNoun(by), Mark: plots.Points, Color: plots.Palette(0), Pattern: 1}
	for i, g := range groups {
		if beta := g.Beta(); beta != nil {
			points.X = append(points.X, float64(i))
			points.Y = append(points.Y, beta.Value)
			points.Low = append(points.Low, beta.Low)
			points.High = append(points.High, beta.High)
		}
	}
	return points
}

// intervalLines draws the intervals of points as one line, which a NaN breaks after each.
func intervalLines(points plots.Series) plots.Series {
	lines := plots.Series{Name: "95% interval", Color: points.Color, Pattern: points.Pattern}
	for i, x := range points.X {
		lines.X = append(lines.X, x, x, math.NaN())
		lines.Y = append(lines.Y, points.Low[i], points.High[i], math.NaN())
	}
	return lines
}
