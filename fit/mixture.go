package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// minSigma keeps a component of the mixture from collapsing onto one value.
const minSigma = 0.1

// The places of the mixture's parameters in a vector: the log-odds of the first
// component, then for each its mean and the logarithm of its deviation, in y.
const (
	logOdds = iota
	mu1
	sigma1
	mu2
	sigma2
)

// fitMixture fits a mixture of two lognormals. Its likelihood has many local maxima, so it
// searches a coarse histogram from about 20 starts, and the whole sample from the best of them.
func fitMixture(ctx context.Context, h *histogram) estimate {
	single := fitLognormal(ctx, h)
	if single.law == nil {
		single.freeParams = maxParams
		single.noFit = tooFewForMixture
		return single
	}

	best := searchMixture(ctx, h)
	e := best.estimate(h, mixtureParams(best.at, h))

	switch {
	case !(e.logLik > single.logLik+0.01):
		// The mixture contains the lognormal, unless that is narrower than a component may be.
		c, finite := single.law.(locationScale)
		if !finite || c.b <= 1/minSigma || math.IsNaN(e.logLik) {
			e = single
		}
		e.params = nil
		e.freeParams = maxParams
		e.noFit = "it does no better than one lognormal"
	case len(h.cells) <= maxParams:
		e.params = nil
		e.noFit = tooFewForMixture
	case !isInteriorMaximum(best):
		e.params = nil
		e.noFit = "one of its components diverges, or the data do not determine it"
	default:
		e.warmStart = func(ctx context.Context, h *histogram) (estimate, bool) {
			again := best
			again.runStages(ctx, h, roughGain)
			again = sortComponents(again)
			if !isInteriorMaximum(again) {
				return estimate{}, true
			}
			return estimate{law: again.law(again.at), params: mixtureParams(again.at, h)}, true
		}
	}
	return e
}

// searchMixture runs the searches from all starts, and returns the best.
func searchMixture(ctx context.Context, h *histogram) newtonSearch {
	searches := mixtureStarts(h)
	for _, stage := range h.stages() {
		for i := range searches {
			searches[i].run(ctx, stage, fineGain)
		}
		searches = bestSearches(searches, 1+1e-3*h.n)
	}

	// A level ridge often ends at a bound. Of searches that are equally good, take the one with
	// the fewest free parameters, which the data then identify.
	best := searches[0]
	for _, other := range searches {
		asGood := other.current.value > searches[0].current.value-0.01 && isInteriorMaximum(other)
		if asGood && (!isInteriorMaximum(best) || len(other.free()) < len(best.free())) {
			best = other
		}
	}
	return sortComponents(best)
}

// isInteriorMaximum reports whether a search has identified a maximum, with no parameter within 1 of
// a bound that is only there to keep it finite. minSigma is part of the model, and does not count.
func isInteriorMaximum(a newtonSearch) bool {
	for i, x := range a.at {
		held := a.lowest[i] == a.highest[i]
		nearHighest := x > a.highest[i]-1
		nearLowest := x < a.lowest[i]+1 && i != sigma1 && i != sigma2
		if !held && (nearHighest || nearLowest) {
			return false
		}
	}
	return a.identified()
}

const tooFewForMixture = "five parameters need at least six different values"

func mixtureParams(x vector, h *histogram) []parameter {
	shift := math.Log(h.centre)
	return []parameter{
		{name: "weight", value: x[logOdds], share: true},
		{name: "mu1", value: x[mu1] + shift},
		{name: "sigma1", value: x[sigma1], positive: true},
		{name: "mu2", value: x[mu2] + shift},
		{name: "sigma2", value: x[sigma2], positive: true},
	}
}

// sortComponents makes the component with the lower mu the first.
func sortComponents(a newtonSearch) newtonSearch {
	if a.at[mu1] <= a.at[mu2] {
		return a
	}

	from := [...]int{logOdds, mu2, sigma2, mu1, sigma1}
	sign := vector{-1, 1, 1, 1, 1}
	b := a
	for i, k := range from {
		b.at[i] = sign[i] * a.at[k]
		b.current.gradient[i] = sign[i] * a.current.gradient[k]
		b.lowest[i] = a.lowest[k] // the bounds of the log-odds are symmetric
		b.highest[i] = a.highest[k]
		for j, l := range from {
			b.current.hessian[i][j] = sign[i] * sign[j] * a.current.hessian[min(k, l)][max(k, l)]
		}
	}
	return b
}

// bestSearches keeps up to five of the best searches that have ended at different maxima, with
// log-likelihoods down to margin below the highest. The best comes first.
func bestSearches(searches []newtonSearch, margin float64) []newtonSearch {
	slices.SortStableFunc(searches, func(a, b newtonSearch) int {
		return cmp.Compare(b.current.value, a.current.value)
	})

	kept := searches[:1:1]
	for _, a := range searches[1:] {
		same := func(b newtonSearch) bool {
			return b.current.value-a.current.value < 0.01 &&
				len(a.free()) == len(b.free()) &&
				isInteriorMaximum(a) == isInteriorMaximum(b)
		}
		if len(kept) < 5 && a.current.value > kept[0].current.value-margin && !slices.ContainsFunc(kept, same) {
			kept = append(kept, a)
		}
	}
	return kept
}

// mixtureStarts returns searches that have yet to run.
func mixtureStarts(h *histogram) []newtonSearch {
	var starts []newtonSearch
	for _, split := range []float64{0.03, 0.15, 0.35, 0.5, 0.65, 0.85, 0.97} { // side by side
		starts = append(starts, mixtureStart(h, split, 0, split, split))
	}
	starts = append(starts, mixtureStart(h, 0.5, 0.25, 0.75, 0)) // a narrow one in the middle of a wide one
	for lo := 0.0; lo < 0.95; lo += 0.1 {
		starts = append(starts, mixtureStart(h, 0.1, lo, lo+0.1, 0)) // a spike on a wide one
	}
	if h.cells[0].value != 0 {
		return starts
	}

	// A component may hold only zeros and ones, or zeros alone. Many would do that
	// equally well, and these are the narrowest.
	zeros := h.cells[0].count / h.n
	edge := h.cells[0].hi
	zerosAndOnes := mixtureStart(h, zeros/2, 0, zeros, zeros)
	zerosAndOnes.hold(sigma1, math.Log(minSigma))
	zerosAndOnes.at[mu1] = edge - minSigma

	onlyZeros := zerosAndOnes
	onlyZeros.hold(mu1, edge-1)
	if h.floored {
		onlyZeros.hold(mu1, edge-20) // any longer gap would now and then span a tick
	}
	return append(starts, zerosAndOnes, onlyZeros)
}

// mixtureStart returns a search whose first component has the given weight, and the moments of the
// values between the shares lo1 and hi1 of the sample. The second has those from lo2 up.
func mixtureStart(h *histogram, weight, lo1, hi1, lo2 float64) newtonSearch {
	least := math.Log(minSigma)
	a := newtonSearch{
		size:    maxParams,
		law:     newMixtureLaw,
		lowest:  vector{logOdds: -30, mu1: -1e3, sigma1: least, mu2: -1e3, sigma2: least},
		highest: vector{logOdds: 30, mu1: 1e3, sigma1: 7, mu2: 1e3, sigma2: 7},
	}
	a.at[logOdds] = math.Log(weight / (1 - weight))
	a.at[mu1], a.at[sigma1] = h.moments(lo1, hi1)
	a.at[mu2], a.at[sigma2] = h.moments(lo2, 1)
	return a
}

// moments returns the mean of y, and the logarithm of its deviation, for the values
// between two shares of the sample.
func (h *histogram) moments(lo, hi float64) (mean, logDeviation float64) {
	var below, sum, squares float64
	for _, c := range h.cells {
		if share := min(hi, below+c.count/h.n) - max(lo, below); share > 0 {
			width := min(c.width, 2)
			y := c.hi - width/2
			sum += share * y
			squares += share * (y*y + width*width/12)
		}
		below += c.count / h.n
	}

	mean = sum / (hi - lo)
	return mean, math.Log(max(squares/(hi-lo)-mean*mean, 2*minSigma*minSigma)) / 2
}

// mixtureLaw is weight × the first lognormal + (1 − weight) × the second.
type mixtureLaw struct {
	components [2]locationScale
	weight     float64 // of the first
	logWeights [2]float64
}

func newMixtureLaw(x vector) differentiableLaw {
	m := &mixtureLaw{
		weight:     logistic(x[logOdds]),
		logWeights: [2]float64{-logAdd(0, -x[logOdds]), -logAdd(0, x[logOdds])},
	}
	for i, mu := range [...]int{mu1, mu2} {
		b := math.Exp(-x[mu+1]) // 1/sigma
		m.components[i] = locationScale{standardLaw: normal{}, a: -x[mu] * b, b: b}
	}
	return m
}

// logistic returns the share that has the log-odds x.
func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func (m *mixtureLaw) logMass(s span) float64 {
	return logAdd(m.logWeights[0]+m.components[0].logMass(s), m.logWeights[1]+m.components[1].logMass(s))
}

// differentiate weights each component's derivatives by its share of the cell's probability.
// With shares s and gradients g, the Hessian also gets s₁·s₂·(g₁ − g₂)(g₁ − g₂)ᵀ.
func (m *mixtureLaw) differentiate(d *derivatives, c *cell, scratch *term) {
	var terms [2]term
	for i, component := range m.components {
		*scratch = term{value: m.logWeights[i]}
		component.addCell(scratch, 1, c)
		terms[i] = *scratch
	}

	*d = derivatives{value: logAdd(terms[0].value, terms[1].value)}
	shares := [2]float64{math.Exp(terms[0].value - d.value), math.Exp(terms[1].value - d.value)}
	d.gradient[logOdds] = shares[0] - m.weight
	d.hessian[logOdds][logOdds] = -m.weight * (1 - m.weight)

	difference := vector{logOdds: 1} // g₁ − g₂
	for i, mu := range [...]int{mu1, mu2} {
		share := shares[i]
		if share == 0 {
			continue
		}

		// From a = −mu/sigma and b = 1/sigma to mu and ln sigma, by the chain rule.
		t := &terms[i]
		a, b := m.components[i].a, m.components[i].b
		sigma := mu + 1
		byMu := -b * t.a
		bySigma := -a*t.a - b*t.b

		d.gradient[mu] = share * byMu
		d.gradient[sigma] = share * bySigma
		d.hessian[mu][mu] = share * b * b * t.aa
		d.hessian[mu][sigma] = share * b * (a*t.aa + b*t.ab + t.a)
		d.hessian[sigma][sigma] = share * (a*a*t.aa + 2*a*b*t.ab + b*b*t.bb - bySigma)

		sign := float64(1 - 2*i)
		difference[mu] = sign * byMu
		difference[sigma] = sign * bySigma
	}

	for i := range maxParams {
		for k := i; k < maxParams; k++ {
			d.hessian[i][k] += shares[0] * shares[1] * difference[i] * difference[k]
		}
	}
}
