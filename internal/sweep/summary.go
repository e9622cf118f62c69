package sweep

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Merge returns the outcome of each cell, from those of all pieces.
func (p *Plan) Merge(outcomes map[Piece]Outcome) []Outcome {
	cells := make([]Outcome, len(p.Cells))
	for _, piece := range p.Pieces() {
		cells[piece.Cell].extend(outcomes[piece])
	}
	return cells
}

// Estimate is a mean over repeats, with half the width of its 95% interval. That is
// NaN for a single repeat.
type Estimate struct {
	Mean, Margin float64
}

// EstimateOf estimates the mean of values, by Student's t.
func EstimateOf(values []Value) Estimate {
	plain := make([]float64, len(values))
	for i, v := range values {
		plain[i] = float64(v)
	}
	if len(plain) < 2 {
		return Estimate{stat.Mean(plain, nil), math.NaN()}
	}
	n := float64(len(plain))
	mean, deviation := stat.MeanStdDev(plain, nil)
	return Estimate{mean, distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)}
}

// Difference estimates the mean of to − from, repeat by repeat.
func Difference(from, to []Value) Estimate {
	differences := make([]Value, min(len(from), len(to)))
	for i := range differences {
		differences[i] = to[i] - from[i]
	}
	return EstimateOf(differences)
}

// Pair is two cells that differ in one setting.
type Pair struct {
	Setting  string // "beta" or "policy"
	From, To int
}

// Pairs returns each cell after the one with the β before its own, and then each after
// the one with the first policy.
func (p *Plan) Pairs() []Pair {
	type machine struct {
		load  float64
		procs int
	}
	type others struct {
		machine
		policy string
		beta   float64
	}
	var byBeta, byPolicy []Pair
	lastBeta, firstPolicy := map[others]int{}, map[others]int{}
	for i, c := range p.Cells {
		m := machine{c.Load, c.Procs}
		if from, ok := lastBeta[others{machine: m, policy: c.Policy}]; ok {
			byBeta = append(byBeta, Pair{"beta", from, i})
		}
		lastBeta[others{machine: m, policy: c.Policy}] = i
		if from, ok := firstPolicy[others{machine: m, beta: c.Beta}]; ok {
			byPolicy = append(byPolicy, Pair{"policy", from, i})
		} else {
			firstPolicy[others{machine: m, beta: c.Beta}] = i
		}
	}
	return append(byBeta, byPolicy...)
}
