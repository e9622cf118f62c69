package netcap

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A sender that sleeps between packets must win the CPU back each time. So load shows in how
// often it is late, for how long in all, and how long at worst; and in the spread of the other
// gaps, which narrows because a busy CPU need not wake first. Few features carry over best from
// one kind of load to another.
var senderFeatures = []string{"waiting", "late", "gap_p99", "gap_spread"}

// The kernel answers a ping ahead of any process, so the signs are fainter, and more are needed.
var (
	echoFeatures      = []string{"waiting", "late", "gap_p99", "gap_spread", "gap_deviation", "gap_detail"}
	roundTripFeatures = []string{
		"round_trip_p10", "round_trip_p50", "round_trip_p90", "round_trip_p99", "round_trip_spread",
		"round_trip_step",
	}
)

const (
	// ridge is the penalty on the squared weights of standardised features: a prior with a
	// standard deviation of 0.7. It shares weight among features that tell the same.
	ridge = 2
	// busyQuantile is the threshold among the energies when there are busy windows alone.
	busyQuantile = 0.05
)

var (
	errNoBusy      = errors.New("no labelled window is busy")
	errNoAvailable = errors.New("no labelled window is available")
	errNoGaps      = errors.New(
		"the median gap of every window is 0: the capture's clock is too coarse, or it has each packet twice",
	)
)

// example is a window to learn from.
type example struct {
	*Features
	busy bool
}

// learn makes the rule for windows of one size.
func learn(method Method, traffic Traffic, size int, examples []example) (rule, error) {
	examples = keep(examples, func(e example) bool { return e.MedianGap > 0 })
	if len(examples) == 0 {
		return rule{}, errNoGaps
	}
	r := rule{
		Window:    size,
		MedianGap: extent(examples, func(f *Features) float64 { return f.MedianGap }),
		Terms:     []term{},
	}
	names := senderFeatures
	if method == Profile && traffic == ICMP {
		names = echoFeatures
		if timed := keep(examples, func(e example) bool { return !math.IsNaN(e.RoundTrip50) }); 10*len(
			timed,
		) >= 9*len(examples) {
			examples = timed
			names = slices.Concat(names, roundTripFeatures)
			r.RoundTrip = new(extent(examples, func(f *Features) float64 { return f.RoundTrip50 }))
		}
	}
	switch busy := len(keep(examples, func(e example) bool { return e.busy })); {
	case busy == 0:
		return r, errNoBusy
	case method == Energy:
		r.learnThreshold(examples, busy)
	case busy == len(examples):
		return r, errNoAvailable
	default:
		for _, name := range names {
			r.Terms = append(r.Terms, newTerm(name, examples))
		}
		r.regress(examples, true)
	}
	return r, nil
}

// keep returns a new slice of the elements that pass a test.
func keep[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !test(v) })
}

func extent(examples []example, of func(*Features) float64) [2]float64 {
	r := [2]float64{math.Inf(1), math.Inf(-1)}
	for _, e := range examples {
		r = [2]float64{min(r[0], of(e.Features)), max(r[1], of(e.Features))}
	}
	return r
}

// learnThreshold finds the split with the fewest errors, and of those the widest. It lies
// midway between two energies, or just outside all of them. It reorders the examples.
func (r *rule) learnThreshold(examples []example, busy int) {
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(a.Energy, b.Energy) })
	energies := make([]float64, len(examples))
	for i, e := range examples {
		energies[i] = e.Energy
	}
	if busy == len(examples) {
		r.Threshold = quantile(energies, busyQuantile)
		return
	}
	wrong := len(examples) - busy // when all are called busy
	fewest, widest := wrong, 0.0
	r.Threshold = energies[0]
	for i, e := range examples {
		wrong--
		if e.busy {
			wrong += 2
		}
		width := 0.0
		split := math.Nextafter(e.Energy, math.Inf(1))
		if i+1 < len(energies) {
			width = energies[i+1] - e.Energy
			if width == 0 {
				continue
			}
			split = max(split, e.Energy+width/2)
		}
		if wrong < fewest || wrong == fewest && width > widest {
			fewest = wrong
			widest = width
			r.Threshold = split
		}
	}

	// How sure a verdict is follows from a logistic curve that is a half at the threshold.
	t := newTerm("energy", examples)
	t.Centre = math.Log(r.Threshold)
	r.Terms = []term{t}
	r.regress(examples, false)
	r.Terms[0].Weight = max(r.Terms[0].Weight, 0)
}

// newTerm standardises a feature.
func newTerm(name string, examples []example) term {
	f := findFeature(name)
	t := term{Feature: name, Floor: f.floor, field: f.field}
	logs := make([]float64, len(examples))
	for i, e := range examples {
		logs[i] = t.log(e.Features)
	}
	t.Centre, t.Scale = stat.PopMeanStdDev(logs, nil)
	if least := 1e-6; !(t.Scale > least) { // a constant feature
		t.Scale = least
	}
	return t
}

// regress sets the weights by Newton's method on the penalised likelihood, which is strictly concave.
func (r *rule) regress(examples []example, intercept bool) {
	n := len(r.Terms) + 1
	rows := mat.NewDense(len(examples), n, nil)
	for i, e := range examples {
		if intercept {
			rows.Set(i, 0, 1)
		}
		for j := range r.Terms {
			rows.Set(i, j+1, r.Terms[j].standard(e.Features))
		}
	}
	weights := mat.NewVecDense(n, nil)
	row := new(mat.VecDense)
	for range 100 {
		score := mat.NewVecDense(n, nil)
		information := mat.NewSymDense(n, nil)
		for j := range n {
			penalty := float64(ridge)
			if j == 0 {
				penalty = 1e-6 // the intercept is free, but must stay determined
			}
			score.SetVec(j, -penalty*weights.AtVec(j))
			information.SetSym(j, j, penalty)
		}
		for i, e := range examples {
			row.RowViewOf(rows, i)
			p := sigmoid(mat.Dot(row, weights))
			residual := -p
			if e.busy {
				residual++
			}
			score.AddScaledVec(score, residual, row)
			information.SymRankOne(information, p*(1-p), row)
		}
		var cholesky mat.Cholesky
		var step mat.VecDense
		if !cholesky.Factorize(information) || cholesky.SolveVecTo(&step, score) != nil {
			break
		}
		// Far from the top, a whole step can overshoot.
		length := step.Norm(2)
		weights.AddScaledVec(weights, 1/max(1, length), &step)
		if length < 1e-9 {
			break
		}
	}
	r.Intercept = weights.AtVec(0)
	for j := range r.Terms {
		r.Terms[j].Weight = weights.AtVec(j + 1)
	}
}
