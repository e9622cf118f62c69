package fit_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
	"tracekit/logstat"
)

var full = flag.Bool("full", false, "run the simulations at the size that docs/methods/fit.md reports")

func size(quick, whole int) int {
	if *full {
		return whole
	}
	return quick
}

// stamped adds up n gaps to timestamps, and floors those to whole seconds.
func stamped(random *rand.Rand, n int, gap func(now float64) float64) fit.Sample {
	s := fit.Sample{Gaps: true}
	now := random.Float64()
	for range n {
		next := now + gap(now)
		s.Values = append(s.Values, math.Floor(next)-math.Floor(now))
		s.Times = append(s.Times, math.Floor(now))
		now = next
	}
	return s
}

func weibull(random *rand.Rand, x0, beta float64) func(float64) float64 {
	return func(float64) float64 { return x0 * math.Pow(random.ExpFloat64(), 1/beta) }
}

// busyX0 makes a third of the gaps 0, at a beta of 0.5.
const busyX0 = 2.6

// dayByDay is a log of so many days, each of which has a rate of its own.
func dayByDay(random *rand.Rand, days int) fit.Sample {
	s := fit.Sample{Gaps: true}
	var now, x0, day float64
	for now < float64(days)*86400 {
		if now >= day*86400 {
			day = math.Floor(now/86400) + 1
			x0 = 600 * math.Exp(0.5*random.NormFloat64())
		}
		next := now + weibull(random, x0, 0.7)(now)
		s.Values = append(s.Values, math.Floor(next)-math.Floor(now))
		s.Times = append(s.Times, math.Floor(now))
		now = next
	}
	return s
}

func only(model string, floored bool, replicates int) fit.Options {
	return fit.Options{Resolution: 1, Floored: floored, Models: []string{model}, Bootstrap: replicates}
}

func TestFlooredLikelihoodHasNoBias(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := stamped(random, 400_000, weibull(random, 0.8, 0.5))
	beta := func(floored bool) float64 {
		return mustFit(t, s, only(fit.StretchedExponential, floored, 0)).Models[0].Param("beta").Value
	}
	testenv.Close(t, "floored beta", beta(true), 0.5, 0.005)
	if beta(false) < 0.515 {
		t.Errorf("the interval likelihood gives %v, so this sample shows nothing", beta(false))
	}
}

func TestCoverage(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	longLog := dayByDay(random, size(20_000, 100_000))
	long := mustFit(t, longLog, only(fit.StretchedExponential, false, 0)).Models[0].Params
	for _, c := range []struct {
		name    string
		floored bool
		truth   [2]float64
		sample  func() fit.Sample
	}{
		{
			name:   "independent",
			truth:  [2]float64{524, 0.57},
			sample: func() fit.Sample { return stamped(random, size(300, 2000), weibull(random, 524, 0.57)) },
		},
		{
			name:    "a third zeros",
			floored: true,
			truth:   [2]float64{busyX0, 0.5},
			sample:  func() fit.Sample { return stamped(random, size(300, 2000), weibull(random, busyX0, 0.5)) },
		},
		{
			name:   "day by day",
			truth:  [2]float64{long[0].Value, long[1].Value},
			sample: func() fit.Sample { return dayByDay(random, size(40, 60)) },
		},
	} {
		for _, replicates := range []int{0, size(20, 200)} {
			t.Run(fmt.Sprint(c.name, "/", replicates), func(t *testing.T) {
				logs := size(400, 1000)
				if replicates > 0 {
					logs = size(60, 400)
				}
				var covered [2]float64
				for i := range logs {
					o := only(fit.StretchedExponential, c.floored, replicates)
					o.Seed = uint64(i)
					for k, p := range mustFit(t, c.sample(), o).Models[0].Params {
						if p.Low <= c.truth[k] && c.truth[k] <= p.High {
							covered[k] += 1 / float64(logs)
						}
					}
				}
				t.Logf("of %d logs, x0 is covered in %.1f%% and beta in %.1f%%", logs, 100*covered[0], 100*covered[1])
				least, most := 0.90, 0.98
				if logs < 400 {
					least, most = 0.85, 0.999
				}
				if min(covered[0], covered[1]) < least || (covered[0]+covered[1])/2 > most {
					t.Errorf("coverage is %v", covered)
				}
			})
		}
	}
}

// The intervals of independent values are known, so resampling must reproduce them.
func TestPercentileIntervalsMatchTheory(t *testing.T) {
	s := fit.Sample{Values: stretchedSeconds()}
	slices.Sort(s.Values) // each value is then a block
	for _, model := range []string{fit.StretchedExponential, fit.Gamma} {
		plain := mustFit(t, s, only(model, false, 0)).Models[0]
		resampled := mustFit(t, s, only(model, false, 600)).Models[0]
		for i, p := range resampled.Params {
			want := plain.Params[i]
			if !resampled.Bootstrapped || p.Value != want.Value || p.Low == want.Low {
				t.Errorf("%+v, against %+v", p, want)
			}
			testenv.Close(t, p.Name+" error", p.SE, want.SE, 0.1)
			testenv.Close(t, p.Name+" lower arm", p.Value-p.Low, want.Value-want.Low, 0.2)
			testenv.Close(t, p.Name+" upper arm", p.High-p.Value, want.High-want.Value, 0.2)
		}
	}
}

// uniformSample has too many of each value for any tail to pass as a power law.
func uniformSample(random *rand.Rand, n int) fit.Sample {
	var s fit.Sample
	for range n {
		s.Values = append(s.Values, float64(1+random.IntN(20)))
	}
	return s
}

func TestPValues(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	n := size(1000, 20_000)
	replicates := size(39, 99)
	busy := func() fit.Sample { return stamped(random, n, weibull(random, busyX0, 0.5)) }
	longBusy := func() fit.Sample { return stamped(random, 5000, weibull(random, busyX0, 0.5)) }
	flat := func() fit.Sample { return uniformSample(random, 5000) }
	withoutZeros := only(fit.StretchedExponential, false, replicates)
	withoutZeros.DropZeros = true
	pareto := func() fit.Sample {
		var s fit.Sample
		for range size(200, 500) {
			s.Values = append(s.Values, math.Exp(random.ExpFloat64()/1.5))
		}
		return s
	}
	for _, c := range []struct {
		name    string
		sample  func() fit.Sample
		options fit.Options
		isTrue  bool
	}{
		{"floored", busy, only(fit.StretchedExponential, true, replicates), true},
		{"interval", busy, only(fit.StretchedExponential, false, replicates), true},
		{"without zeros", busy, withoutZeros, true},
		{"power law", pareto, fit.Options{Models: []string{fit.PowerLaw}, Bootstrap: replicates}, true},
		{"false lognormal", longBusy, only(fit.Lognormal, true, replicates), false},
		{"false power law", flat, fit.Options{Models: []string{fit.PowerLaw}, Bootstrap: replicates}, false},
		{"false exponential", busy, only(fit.Exponential, false, replicates), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			logs := size(40, 200)
			if !c.isTrue {
				logs /= 8
			}
			var ps []float64
			var rejected, fromUniform float64
			for i := range logs {
				c.options.Seed = uint64(i)
				ps = append(ps, mustFit(t, c.sample(), c.options).Model(c.options.Models[0]).Goodness.P)
			}
			slices.Sort(ps)
			for i, p := range ps {
				fromUniform = max(fromUniform, math.Abs(p-(float64(i)+0.5)/float64(logs)))
				if p <= 0.05 {
					rejected += 1 / float64(logs)
				}
			}
			t.Logf(
				"of %d logs, %.1f%% have p ≤ 0.05; the median is %.3f, and the distance from uniform %.3f",
				logs,
				100*rejected,
				ps[logs/2],
				fromUniform,
			)
			uniform := fromUniform < 1.63/math.Sqrt(float64(logs))
			if c.options.Models[0] == fit.PowerLaw { // its test errs on the side of the law
				uniform = rejected < 0.1 && ps[0] < 0.3
			}
			if c.isTrue && !uniform || !c.isTrue && rejected < 0.99 {
				t.Errorf("p-values: %v", ps)
			}
		})
	}
}

func TestBootstrapDependsOnTheSeedAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	s := stamped(random, 1000, weibull(random, 30, 0.6))
	run := func(cores int, seed uint64) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var steps atomic.Int32
		r := mustFit(
			t,
			s,
			fit.Options{
				Resolution: 1,
				Models:     fit.Models(),
				Bootstrap:  20,
				Seed:       seed,
				Progress:   func() { steps.Add(1) },
			},
		)
		if steps.Load() != 20 || r.Replicates != 20 {
			t.Errorf("%d steps, %d replicates", steps.Load(), r.Replicates)
		}
		var text string
		for _, name := range fit.Models() {
			text += fmt.Sprintln(r.Model(name).Params, *r.Model(name).Goodness)
		}
		return text
	}
	if one := run(1, 1); one != run(5, 1) || one == run(1, 2) {
		t.Errorf("on one core:\n%son five:\n%swith another seed:\n%s", one, run(5, 1), run(1, 2))
	}
}

func TestBootstrapStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var steps atomic.Int32
	o := only(fit.Lognormal, false, fit.MaxBootstrap)
	o.Progress = func() { steps.Add(1); cancel() }
	if _, err := fit.Fit(ctx, fit.Sample{Values: stretchedSeconds()}, o); !errors.Is(err, context.Canceled) ||
		int(steps.Load()) > runtime.GOMAXPROCS(0) {
		t.Errorf("got %v after %d replicates", err, steps.Load())
	}
}

func TestFailedResamplesKeepTheUsualInterval(t *testing.T) {
	s := expand("1x6 2x3 3 6")
	o := noZeros
	o.Models = []string{fit.StretchedExponential}
	plain := mustFit(t, s, o).Models[0]
	o.Bootstrap = 200
	r := mustFit(t, s, o)
	if m := r.Models[0]; m.Bootstrapped || !slices.Equal(m.Params, plain.Params) ||
		r.Warnings[len(r.Warnings)-1].Kind != "failed-replicates" {
		t.Errorf("%+v, %v", m, r.Warnings)
	}
}

func BenchmarkBootstrap(b *testing.B) {
	gaps := logstat.SampleOf(testenv.Log(b, "SDSC-BLUE"), logstat.Gap).Sample
	for b.Loop() {
		mustFit(b, gaps, only(fit.StretchedExponential, false, 1000))
	}
}
