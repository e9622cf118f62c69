package plots

import (
	"errors"
	"fmt"
	"math"

	"tracekit/fit"
)

// Estimates describes a figure of one parameter, with its interval, in each of some groups.
type Estimates struct {
	// Names and Params have an entry for each group. One whose Param is nil stays empty.
	Names  []string
	Params []*fit.Param
	// Whole, if not nil, is drawn as a line across the groups.
	Whole *fit.Param

	// Name and WholeName stand in the legend.
	Name, WholeName string
	// Groups labels the axis of the groups, and Value is that of the parameter.
	Groups string
	Value  Axis
	// Sideways lists the groups from the top down, which leaves room for every name.
	Sideways bool
}

// Figure returns the figure, which is then free to be changed.
func (e Estimates) Figure() (Figure, error) {
	if len(e.Names) != len(e.Params) {
		return Figure{}, errors.New("each group needs a name and a parameter")
	}
	groups := Axis{Label: e.Groups, Categories: make([]string, len(e.Names))}
	points := Series{Name: e.Name, Mark: Points, Color: Palette(0), Pattern: 1}
	bars := Series{Name: "95% interval", Color: Palette(0), Pattern: 1}
	for i, p := range e.Params {
		place := i
		if e.Sideways {
			place = len(e.Params) - 1 - i
		}
		groups.Categories[place] = e.Names[i]
		switch at := float64(place); {
		case p == nil:
		case e.Sideways:
			points.add(p.Value, at)
			bars.X, bars.Y = append(bars.X, p.Low, p.High, math.NaN()), append(bars.Y, at, at, math.NaN())
		default:
			points.add(at, p.Value)
			points.Low, points.High = append(points.Low, p.Low), append(points.High, p.High)
		}
	}
	if len(points.X) == 0 {
		return Figure{}, fmt.Errorf("%w, as no group has a fit", ErrNoData)
	}

	var series []Series
	if e.Whole != nil {
		whole := Series{Name: e.WholeName, Detail: estimate(*e.Whole), Mark: Guide, Color: rgb(0x707070), Pattern: 2,
			X: []float64{math.Inf(-1), math.Inf(1)}, Y: []float64{e.Whole.Value, e.Whole.Value}}
		if e.Sideways {
			whole.X, whole.Y = whole.Y, whole.X
		}
		series = append(series, whole)
	}
	if !e.Sideways {
		points.Name += ", with its 95% interval"
		return Figure{X: groups, Panels: []Panel{{Y: e.Value, Series: append(series, points)}}}, nil
	}
	return Figure{X: e.Value, Panels: []Panel{{Y: groups, Series: append(series, points, bars)}}}, nil
}
