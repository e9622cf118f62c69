package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// leastSigma keeps a component of the mixture from collapsing onto one value.
const leastSigma = 0.1

// The places of the mixture's parameters in a vector: the log-odds of the first
// component, then for each its mean and the logarithm of its deviation, in y.
const (
	odds = iota
	mu1
	sigma1
	mu2
	sigma2
)

// fitMixture fits a mixture of two lognormals. Its likelihood has many peaks, so it
// searches a sketch from many starts, and the whole sample from the best of them.
func fitMixture(ctx context.Context, h *histogram) estimate {
	single := fitLognormal(ctx, h)
	if single.law == nil {
		single.freeParams = mostParams
		single.noFit = tooFewForMixture
		return single
	}
	searches := mixtureStarts(h)
	for _, stage := range h.stages() {
		for i := range searches {
			searches[i].run(ctx, stage, fineGain)
		}
		searches = highestPeaks(searches, 1+1e-3*h.n)
	}

	// A ridge often leads to a peak on a bound, which is then the way to state it.
	a := searches[0]
	for _, other := range searches {
		if isPeak(other) && other.top.value > searches[0].top.value-0.01 &&
			(!isPeak(a) || len(other.free()) < len(a.free())) {
			a = other
		}
	}
	a = inOrder(a)
	e := a.estimate(h, mixtureParams(a.at, h))
	switch {
	case !(e.logLik > single.logLik+0.01):
		if c, ok := single.law.(curve); !ok || c.b <= 1/leastSigma || math.IsNaN(e.logLik) {
			e = single
		}
		e.params = nil
		e.freeParams = mostParams
		e.noFit = "it does no better than one lognormal"
	case len(h.cells) <= mostParams:
		e.params, e.noFit = nil, tooFewForMixture
	case !isPeak(a):
		e.params = nil
		e.noFit = "one of its components runs off, or the data do not settle it"
	default:
		e.follow = func(ctx context.Context, h *histogram) (estimate, bool) {
			b := a
			b.runStages(ctx, h, roughGain)
			b = inOrder(b)
			if !isPeak(b) {
				return estimate{}, true
			}
			return estimate{law: b.law(b.at), params: mixtureParams(b.at, h)}, true
		}
	}
	return e
}

// isPeak reports whether a search has settled, with no parameter near a bound that is
// only there to stop it from running off.
func isPeak(a ascent) bool {
	for i, x := range a.at {
		floor := i == sigma1 || i == sigma2
		if a.lowest[i] < a.highest[i] && (x > a.highest[i]-1 || x < a.lowest[i]+1 && !floor) {
			return false
		}
	}
	return a.settled()
}

const tooFewForMixture = "five parameters need at least six different values"

func mixtureParams(x vector, h *histogram) []parameter {
	shift := math.Log(h.centre)
	return []parameter{{name: "weight", value: x[odds], share: true},
		{name: "mu1", value: x[mu1] + shift}, {name: "sigma1", value: x[sigma1], positive: true},
		{name: "mu2", value: x[mu2] + shift}, {name: "sigma2", value: x[sigma2], positive: true}}
}

// inOrder makes the component with the lower mu the first.
func inOrder(a ascent) ascent {
	if a.at[mu1] <= a.at[mu2] {
		return a
	}
	from := [...]int{odds, mu2, sigma2, mu1, sigma1}
	sign := vector{-1, 1, 1, 1, 1}
	b := a
	for i, k := range from {
		b.at[i] = sign[i] * a.at[k]
		b.top.slope[i] = sign[i] * a.top.slope[k]
		b.lowest[i], b.highest[i] = a.lowest[k], a.highest[k] // those of the odds are symmetric
		for j, l := range from {
			b.top.bend[i][j] = sign[i] * sign[j] * a.top.bend[min(k, l)][max(k, l)]
		}
	}
	return b
}

// highestPeaks keeps the few best different searches, down to margin below the highest.
func highestPeaks(searches []ascent, margin float64) []ascent {
	slices.SortStableFunc(searches, func(a, b ascent) int { return cmp.Compare(b.top.value, a.top.value) })
	kept := searches[:1:1]
	for _, a := range searches[1:] {
		same := func(b ascent) bool {
			return b.top.value-a.top.value < 0.01 && len(a.free()) == len(b.free()) && isPeak(a) == isPeak(b)
		}
		if len(kept) < 5 && a.top.value > kept[0].top.value-margin && !slices.ContainsFunc(kept, same) {
			kept = append(kept, a)
		}
	}
	return kept
}

// mixtureStarts returns searches that have yet to run.
func mixtureStarts(h *histogram) []ascent {
	least := math.Log(leastSigma)
	var starts []ascent
	// add starts with one component for the values between two shares of the sample,
	// and one for those from a third share up.
	add := func(weight, lo1, hi1, lo2 float64) *ascent {
		a := ascent{size: mostParams, law: newMixtureLaw,
			lowest: vector{-30, -1e3, least, -1e3, least}, highest: vector{30, 1e3, 7, 1e3, 7}}
		a.at[odds] = math.Log(weight / (1 - weight))
		a.at[mu1], a.at[sigma1] = h.moments(lo1, hi1)
		a.at[mu2], a.at[sigma2] = h.moments(lo2, 1)
		starts = append(starts, a)
		return &starts[len(starts)-1]
	}
	for _, split := range []float64{0.03, 0.15, 0.35, 0.5, 0.65, 0.85, 0.97} { // side by side
		add(split, 0, split, split)
	}
	add(0.5, 0.25, 0.75, 0) // a core within a halo
	for lo := 0.0; lo < 0.95; lo += 0.1 {
		add(0.1, lo, lo+0.1, 0) // a spike on a broad base
	}
	if zeros := h.cells[0].count / h.n; h.cells[0].value == 0 {
		// A component may hold only zeros and ones, or zeros alone. Many would do
		// that equally well, and these are the narrowest.
		edge := h.cells[0].hi
		a := add(zeros/2, 0, zeros, zeros)
		a.at[mu1] = edge - leastSigma
		a.hold(sigma1, least)
		a = add(zeros/2, 0, zeros, zeros)
		a.hold(sigma1, least)
		a.hold(mu1, edge-1)
		if h.floored {
			a.hold(mu1, edge-20) // any longer gap would now and then span a tick
		}
	}
	return starts
}

// moments returns the mean of y, and the logarithm of its deviation, for the values
// between two shares of the sample.
func (h *histogram) moments(lo, hi float64) (mean, logDeviation float64) {
	var below, sum, squares float64
	for _, c := range h.cells {
		if share := min(hi, below+c.count/h.n) - max(lo, below); share > 0 {
			width := min(c.width, 2)
			y := c.hi - width/2
			sum = sum + share*y
			squares = squares + share*(y*y+width*width/12)
		}
		below += c.count / h.n
	}
	mean = sum / (hi - lo)
	return mean, math.Log(max(squares/(hi-lo)-mean*mean, 2*leastSigma*leastSigma)) / 2
}

// mixtureLaw draws from one of two lognormals.
type mixtureLaw struct {
	curves     [2]curve
	weight     float64 // of the first
	logWeights [2]float64
}

func newMixtureLaw(x vector) smooth {
	m := &mixtureLaw{weight: logistic(x[odds]), logWeights: [2]float64{-logAdd(0, -x[odds]), -logAdd(0, x[odds])}}
	for i, mu := range [...]int{mu1, mu2} {
		b := math.Exp(-x[mu+1])
		m.curves[i] = curve{shape: normal{}, a: -x[mu] * b, b: b}
	}
	return m
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

func (m *mixtureLaw) logMass(s span) float64 {
	return logAdd(m.logWeights[0]+m.curves[0].logMass(s), m.logWeights[1]+m.curves[1].logMass(s))
}

func (m *mixtureLaw) differentiate(j *jet, c *cell, scratch *term) {
	var terms [2]term
	for i, component := range m.curves {
		*scratch = term{value: m.logWeights[i]}
		component.addCell(scratch, 1, c)
		terms[i] = *scratch
	}
	*j = jet{value: logAdd(terms[0].value, terms[1].value)}
	shares := [2]float64{math.Exp(terms[0].value - j.value), math.Exp(terms[1].value - j.value)}
	j.slope[odds] = shares[0] - m.weight
	j.bend[odds][odds] = -m.weight * (1 - m.weight)
	apart := vector{odds: 1} // the first component's slopes, less the second's
	for i, mu := range [...]int{mu1, mu2} {
		if shares[i] == 0 {
			continue
		}
		t := &terms[i]
		a := m.curves[i].a
		b := m.curves[i].b
		share := shares[i]
		sigma := mu + 1
		byMu := -b * t.a
		bySigma := -a*t.a - b*t.b
		sign := float64(1 - 2*i)
		j.slope[mu], j.slope[sigma], apart[mu], apart[sigma] = share*byMu, share*bySigma, sign*byMu, sign*bySigma
		j.bend[mu][mu] = share * b * b * t.aa
		j.bend[mu][sigma] = share * b * (a*t.aa + b*t.ab + t.a)
		j.bend[sigma][sigma] = share * (a*a*t.aa + 2*a*b*t.ab + b*b*t.bb - bySigma)
	}
	for i := range mostParams {
		for k := i; k < mostParams; k++ {
			j.bend[i][k] += shares[0] * shares[1] * apart[i] * apart[k]
		}
	}
}
