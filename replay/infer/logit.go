package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// logit is a model of the choices (a conditional logit). Each option is the first with a chance in
// proportion to e to the power of its score, and the first one starts.
type logit struct {
	choices []choice
	// values has, by term, a value for each option of each choice: less the mean of the choice,
	// and over the term's scale.
	values [][]float64
	scales []float64
}

const (
	// strayShare of the choices are taken to be made by rules that we do not see. So a few held
	// jobs that were passed for days do not decide the weights.
	strayShare = 0.1
	// ridge keeps the weights finite where an order is followed without fault.
	ridge = 0.0002
)

// fitted is the best weights for some of the terms.
type fitted struct {
	terms         []int
	weights       []float64
	logLikelihood float64
}

func newLogit(choices []choice, terms []term) *logit {
	m := &logit{choices: choices}
	for _, t := range terms {
		var values []float64
		for _, c := range choices {
			for _, j := range c.options {
				values = append(values, t.value(j, c.at))
			}
			own := values[len(values)-len(c.options):]
			floats.AddConst(-floats.Sum(own)/float64(len(own)), own)
		}
		scale := max(floats.Norm(values, 2)/math.Sqrt(float64(len(values))), 1e-6)
		floats.Scale(1/scale, values)
		m.values = append(m.values, values)
		m.scales = append(m.scales, scale)
	}
	return m
}

func (m *logit) scores(terms []int, weights []float64) []float64 {
	scores := make([]float64, len(m.values[0]))
	for i, k := range terms {
		floats.AddScaled(scores, weights[i], m.values[k])
	}
	return scores
}

// evaluate returns the log-likelihood, and its slope in the score of each option.
func (m *logit) evaluate(terms []int, weights []float64) (logLikelihood float64, slopes []float64) {
	slopes = m.scores(terms, weights)
	rest := slopes
	for _, c := range m.choices {
		own := rest[:len(c.options)]
		rest = rest[len(own):]

		top := slices.Max(own)
		var all, started, count float64
		for i := range own {
			own[i] = math.Exp(own[i] - top)
			all += own[i]
			if c.started[i] {
				started += own[i]
				count++
			}
		}
		likelihood := (1-strayShare)*started/all + strayShare*count/float64(len(own))
		logLikelihood += math.Log(likelihood)

		for i := range own {
			surprise := -started / all
			if c.started[i] {
				surprise++
			}
			own[i] *= (1 - strayShare) * surprise / all / likelihood
		}
	}
	return logLikelihood - ridge*floats.Dot(weights, weights), slopes
}

// fit climbs from the given weights.
func (m *logit) fit(terms []int, weights []float64) fitted {
	best := fitted{terms: terms, weights: weights}
	var slopes []float64
	best.logLikelihood, slopes = m.evaluate(terms, weights)
	if len(terms) == 0 {
		return best
	}

	count := float64(len(m.choices))
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			var logLikelihood float64
			logLikelihood, slopes = m.evaluate(terms, x)
			if logLikelihood > best.logLikelihood {
				best.weights = slices.Clone(x)
				best.logLikelihood = logLikelihood
			}
			return -logLikelihood / count
		},
		Grad: func(gradient, x []float64) { // is called right after Func, for the same x
			for i, k := range terms {
				gradient[i] = (2*ridge*x[i] - floats.Dot(slopes, m.values[k])) / count
			}
		},
	}
	settings := &optimize.Settings{GradientThreshold: 1e-4, FuncEvaluations: 80}
	method := &optimize.BFGS{Linesearcher: &optimize.MoreThuente{}}
	_, _ = optimize.Minimize(problem, weights, settings, method) // if it gives up, the best so far will do
	return best
}

// promise estimates, by term, what adding it would gain (Rao's score test).
func (m *logit) promise(f fitted) []float64 {
	_, slopes := m.evaluate(f.terms, f.weights)
	gains := make([]float64, len(m.values))
	for k, values := range m.values {
		var sum, squares float64
		first := 0
		for _, c := range m.choices {
			end := first + len(c.options)
			slope := floats.Dot(slopes[first:end], values[first:end])
			sum += slope
			squares += slope * slope
			first = end
		}
		gains[k] = sum * sum / (2*squares + 1e-6)
	}
	return gains
}

// hits says for each choice whether the option that an order puts first did start.
type hits []bool

func (m *logit) hits(f fitted) hits {
	var h hits
	scores := m.scores(f.terms, f.weights)
	for _, c := range m.choices {
		h = append(h, c.started[floats.MaxIdx(scores[:len(c.options)])])
		scores = scores[len(c.options):]
	}
	return h
}

func (h hits) share() float64 {
	count := 0
	for _, isHit := range h {
		if isHit {
			count++
		}
	}
	return float64(count) / float64(len(h))
}

// clearlyBeat reports whether h wins by more than chance (McNemar's test), and by enough to matter.
func (h hits) clearlyBeat(other hits) bool {
	var wins, losses float64
	for i := range h {
		switch {
		case h[i] && !other[i]:
			wins++
		case other[i] && !h[i]:
			losses++
		}
	}
	return wins-losses > max(2*math.Sqrt(wins+losses), 0.02*float64(len(h)))
}
