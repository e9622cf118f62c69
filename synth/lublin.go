package synth

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"

	"tracekit/job"
)

// This file has the model of Lublin and Feitelson (JPDC 2003), with their values for all jobs together.

// LublinModel names the [Gaps] of [Lublin], which follow a daily cycle. Its one parameter, "scale",
// multiplies them, and is 1 in the paper.
const LublinModel = "lublin"

// LublinProcs is the size of the machine that the paper gives its values for.
const LublinProcs = 128

// Lublin returns the model of Lublin and Feitelson (JPDC 2003) for a machine of at least 10
// processors. Time 0 is a midnight. Its jobs have no users and no requested times.
func Lublin(procs int) (Preset, error) {
	const fewest = 10 // the middle of the sizes then lies just above their lowest
	if procs < fewest || procs > math.MaxInt32 {
		return Preset{}, fmt.Errorf("the model of Lublin and Feitelson needs at least %d processors", fewest)
	}
	return Preset{
		Name:  "lublin",
		Procs: procs,
		Jobs:  10_000,
		Gaps:  Gaps{Model: LublinModel, Params: map[string]float64{"scale": 1}},
		Mix:   lublinMix{procs: procs},
		Paper: "Lublin and Feitelson (JPDC 2003)",
		Published: []string{
			"the models of size, run time and arrivals, with the values for all jobs together",
		},
	}, nil
}

// logGamma is a value whose logarithm has a gamma distribution, and is drawn again above a limit.
type logGamma struct {
	gamma
	limit float64
}

// kept returns the chance that a draw is within the limit.
func (l logGamma) kept() float64 { return mathext.GammaIncReg(l.shape, l.limit/l.scale) }

func (l logGamma) Quantile(p float64) float64 { return math.Exp(l.gamma.Quantile(p * l.kept())) }

// Mean needs a scale θ below 1. The density times eˣ is then that of a gamma with the scale
// θ/(1 − θ), times (1 − θ)^−shape.
func (l logGamma) Mean() float64 {
	tilted := l
	tilted.scale = l.scale / (1 - l.scale)
	return math.Pow(1-l.scale, -l.shape) * tilted.kept() / l.kept()
}

// lublinGaps are the paper's gaps, times this factor.
type lublinGaps float64

var paperGaps = logGamma{gamma: gamma{shape: 10.2303 * 1.0225, scale: 0.4871}, limit: 13}

func (g lublinGaps) Quantile(p float64) float64 { return float64(g) * paperGaps.Quantile(p) }
func (g lublinGaps) Mean() float64              { return float64(g) * paperGaps.Mean() }

// lublinCycle weighs each half hour by a gamma distribution, over a day that begins at 5:00.
func lublinCycle() *dailyCycle {
	const (
		slots = 48
		first = 11
	)
	cdf := func(x float64) float64 { return mathext.GammaIncReg(8.1737, x/3.9631) }
	weights := make([]float64, slots)
	for i := first; i < first+slots; i++ {
		weights[(i-1)%slots] = cdf(float64(i)+0.5) - cdf(float64(i)-0.5)
	}
	return newDailyCycle(weights)
}

// The shares of all jobs whose size is 1, and whose size is rounded to a power of two.
const (
	serialShare  = 0.244
	roundedShare = 0.576
)

// The run times of short and of long jobs, in seconds.
var (
	shortRuns = logGamma{gamma: gamma{shape: 4.2, scale: 0.94}, limit: 12}
	longRuns  = logGamma{gamma: gamma{shape: 312, scale: 0.03}, limit: 12}

	shortKept = shortRuns.kept()
	longKept  = longRuns.kept()
)

// shortShare returns the share of short jobs at a size. A run above the limit is drawn again
// from the start, so each kind counts by its chance of being kept.
func shortShare(size int) float64 {
	p := max(0, min(1, 0.78-0.0054*float64(size)))
	return p * shortKept / (p*shortKept + (1-p)*longKept)
}

type lublinMix struct{ procs int }

// size returns the size of a parallel job at the quantile u. Its binary logarithm is uniform on a
// lower range or an upper one, which ends at the machine's size.
func (m lublinMix) size(u float64, rounded bool) int {
	const (
		low        = 0.8
		upperWidth = 2.5
		lowerShare = 0.86
	)
	middle := math.Log2(float64(m.procs)) - upperWidth
	exponent := low + (middle-low)*u/lowerShare
	if u > lowerShare {
		exponent = middle + upperWidth*(u-lowerShare)/(1-lowerShare)
	}
	if rounded {
		exponent = math.Round(exponent)
	}
	return int(min(math.Round(math.Exp2(exponent)), float64(m.procs)))
}

func (m lublinMix) Draw(r *rand.Rand, j *job.Job) {
	kind := r.Float64()
	size := m.size(r.Float64(), kind < serialShare+roundedShare)
	if kind < serialShare {
		size = 1
	}
	runs := longRuns
	if r.Float64() < shortShare(size) {
		runs = shortRuns
	}

	*j = job.New()
	j.Run = job.Time(math.Round(runs.Quantile(r.Float64()))) * job.Second
	j.Procs = int32(size)
	j.RequestedProcs = int32(size)
	j.Status = job.Completed
}

// Work sums over evenly spaced quantiles of the size.
func (m lublinMix) Work(machine int) float64 {
	const steps = 20_000
	shortMean := shortRuns.Mean()
	longMean := longRuns.Mean()
	work := func(size int) float64 {
		if size > machine {
			return 0
		}
		short := shortShare(size)
		return float64(size) * (short*shortMean + (1-short)*longMean)
	}

	var parallel float64
	for i := range steps {
		u := (float64(i) + 0.5) / steps
		parallel += roundedShare*work(m.size(u, true)) + (1-serialShare-roundedShare)*work(m.size(u, false))
	}
	return serialShare*work(1) + parallel/steps
}
