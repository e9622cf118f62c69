package cli

import (
	"math"

	"tracekit/internal/render/units"
	"tracekit/plots"
)

// figure shows the family of densities at one mean gap.
func (r *hierarchyResult) figure() plots.Figure {
	const decadesBelow, decadesAbove, perDecade = 3, 2, 40
	panel := plots.Panel{Y: plots.Axis{
		Label: "Probability density", Unit: "1/s", Log: true, Min: new(1e-5 / r.meanGap), Max: new(1e2 / r.meanGap),
	}}
	for tenths := 1; tenths <= 10; tenths++ {
		law := r.law(float64(tenths) / 10)
		s := plots.Series{Name: "β = " + units.Fixed(law.K, 1)}
		for k := -decadesBelow * perDecade; k <= decadesAbove*perDecade; k++ {
			x := r.meanGap * math.Pow(10, float64(k)/perDecade)
			s.X = append(s.X, x)
			s.Y = append(s.Y, law.Prob(x))
		}
		panel.Series = append(panel.Series, s)
	}
	return plots.Figure{
		X:      plots.Axis{Label: "Gap between submissions", Unit: "s", Log: true},
		Panels: []plots.Panel{panel},
		Notes:  []string{"Mean gap " + units.Short(r.meanGap) + " s"},
	}
}
