package hierarchyview

import (
	"math"

	"tracekit/internal/render/units"
	"tracekit/plots"
)

// Figure shows the densities for β = 0.1 to 1, all at one mean gap.
func (v View) Figure() plots.Figure {
	panel := plots.Panel{Y: plots.Axis{
		Label: "Probability density",
		Unit:  "1/s",
		Log:   true,
		Min:   new(1e-5 / v.MeanGap),
		Max:   new(1e2 / v.MeanGap),
	}}
	for tenths := 1; tenths <= 10; tenths++ {
		panel.Series = append(panel.Series, v.density(float64(tenths)/10))
	}
	return plots.Figure{
		X:      plots.Axis{Label: "Gap between submits", Unit: "s", Log: true},
		Panels: []plots.Panel{panel},
		Notes:  []string{"Mean gap " + units.Short(v.MeanGap) + " s"},
	}
}

// density runs from a thousandth of the mean gap to a hundred times it.
func (v View) density(beta float64) plots.Series {
	const pointsPerDecade = 40
	model := v.Model(beta)
	s := plots.Series{Name: "β = " + units.Fixed(beta, 1)}
	for k := -3 * pointsPerDecade; k <= 2*pointsPerDecade; k++ {
		x := v.MeanGap * math.Pow(10, float64(k)/pointsPerDecade)
		s.X = append(s.X, x)
		s.Y = append(s.Y, model.Prob(x))
	}
	return s
}
