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
		return Estimate{Mean: stat.Mean(plain, nil), Margin: math.NaN()}
	}
	n := float64(len(plain))
	mean, deviation := stat.MeanStdDev(plain, nil)
	return Estimate{
		Mean:   mean,
		Margin: distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n),
	}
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
	Setting  string // "beta", "policy", "procs" or "load"
	From, To int
}

// Pairs returns each cell after the one with the β before its own, and then after those
// with the first policy, the first machine and the first load.
//
// It goes by their places, as the cells are a grid of machine × load × β × policy. Their
// loads cannot tell, since they change with the machine.
func (p *Plan) Pairs() []Pair {
	machines := map[int]bool{}
	betas := map[float64]bool{}
	policies := map[string]bool{}
	for _, c := range p.Cells {
		machines[c.Procs] = true
		betas[c.Beta] = true
		policies[c.Policy] = true
	}
	perLoad := len(betas) * len(policies)
	if len(p.Cells) == 0 || len(p.Cells)%(len(machines)*perLoad) != 0 {
		return nil
	}
	perMachine := len(p.Cells) / len(machines)
	var pairs []Pair
	for _, axis := range []struct {
		setting      string
		step, period int
	}{{"beta", len(policies), perLoad}, {"policy", 1, len(policies)}, {"procs", perMachine, len(p.Cells)}, {"load", perLoad, perMachine}} {
		for i := range p.Cells {
			place := i % axis.period / axis.step
			if axis.setting == "beta" {
				place = min(place, 1)
			}
			if place > 0 {
				pairs = append(pairs, Pair{Setting: axis.setting, From: i - place*axis.step, To: i})
			}
		}
	}
	return pairs
}
