package fit

import (
	"cmp"
	"math"
	"slices"
)

// undecided is the p-value above which a comparison has no winner.
const undecided = 0.1

// specialCase names the simpler model that a model contains, if any.
func specialCase(model string) string {
	switch model {
	case StretchedExponential, Gamma:
		return Exponential
	case LognormalMixture:
		return Lognormal
	}
	return ""
}

// rank sets r.Best and r.Verdict. The estimates are those of r.Models.
func (r *Result) rank(estimates []estimate, h *histogram, b *blocks) {
	order := make([]int, len(estimates))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(r.Models[i].AIC, r.Models[j].AIC) })
	if len(order) == 0 || r.Models[order[0]].Params == nil {
		return
	}
	best := estimates[order[0]]
	r.Best = r.Models[order[0]].Name

	for _, i := range order[1:] {
		c := Comparison{Model: r.Best, Rival: r.Models[i].Name}
		switch {
		case specialCase(c.Rival) == c.Model:
			continue // the same law with parameters to spare is no rival
		case specialCase(c.Model) == c.Rival && c.Rival == Exponential:
			c.wald(best, b) // Vuong's test does not hold for a law and its own special case
		default:
			// That includes the mixture against one lognormal, since no single parameter tells them apart.
			// If the lognormal is true, a lead L has an error of about √(2L), so p errs on the high side.
			c.vuong(best, estimates[i], float64(best.freeParams-estimates[i].freeParams), h, b)
		}
		r.Verdict = &c
		return
	}
}

// wald tests whether the model's beta or shape differs from 1, where it is the exponential.
func (c *Comparison) wald(model estimate, b *blocks) {
	i := slices.IndexFunc(model.params, func(p parameter) bool { return p.name == "beta" || p.name == "shape" })
	logShape := model.params[i]
	c.decide(math.Abs(logShape.value), logShape.standardError(b), math.Sqrt(logShape.variance), b)
}

// vuong tests whether the model's log-likelihood, less a penalty, differs from the rival's.
// With d the difference for one value, z = (Σd − penalty) / the standard error of Σd.
//
// Likelihoods that are equal up to rounding are undecided, whatever the penalty. Both models may
// then be the same law, for which the standard error is only rounding error, and z means nothing.
func (c *Comparison) vuong(model, rival estimate, penalty float64, h *histogram, b *blocks) {
	differences := make([]float64, len(h.cells))
	for i := range differences {
		differences[i] = model.pointwise[i] - rival.pointwise[i]
	}
	lead := h.total(differences)
	if math.Abs(lead) <= h.logLikTolerance() {
		c.Z = 0
		c.IndependentZ = 0
		c.P = 1
		return
	}

	var squares float64
	for i, cell := range h.cells {
		deviation := differences[i] - lead/h.n
		squares += cell.count * deviation * deviation
	}
	variance := b.variance(differences)
	if h.n < fewValues {
		variance = max(variance, squares)
	}

	c.decide(lead-penalty, math.Sqrt(variance), math.Sqrt(squares), b)
}

// decide sets Z, P and the winner from the model's lead. If an error is 0 or NaN, there is no test:
// the numbers are NaN, and neither wins.
func (c *Comparison) decide(lead, standardError, independentError float64, b *blocks) {
	c.Z = math.NaN()
	c.P = math.NaN()
	c.IndependentZ = math.NaN()
	if !(standardError > 0 && independentError > 0) {
		return
	}

	c.Z = lead / standardError
	c.IndependentZ = lead / independentError
	if math.IsNaN(c.Z) {
		return
	}

	c.P = 2 * b.student().Survival(math.Abs(c.Z))
	switch {
	case c.P > undecided:
	case c.Z > 0:
		c.Winner = c.Model
	default:
		c.Winner = c.Rival
	}
}
