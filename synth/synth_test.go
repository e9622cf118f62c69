package synth_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/replay"
	"tracekit/synth"
	"tracekit/trace"
)

func generate(t *testing.T, s synth.Spec) *job.Table {
	t.Helper()
	table := new(job.Table)
	if err := synth.Generate(t.Context(), s, table.Add); err != nil {
		t.Fatal(err)
	}
	return table
}

type params = map[string]float64

// refit draws a workload and fits its own model to it.
func refit(t *testing.T, g synth.Gaps, jobs int, floored bool) *fit.Model {
	t.Helper()
	log := generate(t, synth.Spec{Jobs: jobs, Gaps: g, Mix: synth.Presets()[0].Mix, Seed: 1})
	options := fit.Options{Resolution: 1, Floored: floored, Models: []string{g.Model}}
	result, err := fit.Fit(t.Context(), logstat.SampleOf(log, logstat.Gap).Sample, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Model(g.Model)
}

func checkScaling(t *testing.T, g synth.Gaps) {
	t.Helper()
	before := g.Mean()
	scaled, err := g.WithMean(77)
	if err != nil || math.Abs(scaled.Mean()-77) > 1e-9 || g.Mean() != before {
		t.Errorf("%s scales to %s, %v", g, scaled, err)
	}
}

func TestFittingGivesBackTheModel(t *testing.T) {
	for _, g := range []synth.Gaps{
		synth.Stretched(524, 0.57),
		synth.Stretched(422.91, 0.5),
		{Model: fit.Lognormal, Params: params{"mu": 4.5, "sigma": 1.8}},
		{Model: fit.Exponential, Params: params{"mean": 300}},
		{Model: fit.PowerLaw, Params: params{"xmin": 1000, "alpha": 2.5}},
	} {
		for _, p := range refit(t, g, 200000, false).Params {
			tolerance := 0.01
			if p.Name == "x0" {
				tolerance = 0.02
			}
			testenv.Close(t, g.String()+": "+p.Name, p.Value, g.Params[p.Name], tolerance)
		}
		checkScaling(t, g)
	}
}

func TestFittingGivesBackGammaAndMixture(t *testing.T) {
	mixture := params{"weight": 0.6, "mu1": -0.5, "sigma1": 0.7, "mu2": 4, "sigma2": 2}
	for _, g := range []synth.Gaps{
		{Model: fit.Gamma, Params: params{"shape": 0.1, "scale": 3000}},
		{Model: fit.LognormalMixture, Params: mixture},
	} {
		fitted := refit(t, g, 50000, true)
		if len(fitted.Params) != len(g.Params) {
			t.Fatalf("%s: got %+v", g, fitted)
		}
		for _, p := range fitted.Params {
			if !(math.Abs(p.Value-g.Params[p.Name]) < 3.5*p.IndependentSE) {
				t.Errorf("%s: %+v", g, p)
			}
		}
		checkScaling(t, g)
	}
}

func TestPresetsMatchThePublishedMeans(t *testing.T) {
	for i, want := range [][4]float64{{415, 8920, 3.3e6, 846}, {71, 3511, 3.72e5, 391}} {
		p := synth.Presets()[i]
		table := generate(t, synth.Spec{Jobs: 500000, Gaps: p.Gaps, Mix: p.Mix})
		var sums [4]float64
		for _, j := range table.All() {
			sums = [4]float64{
				sums[0] + float64(j.Procs),
				sums[1] + j.Run.Seconds(),
				sums[2] + j.Area(),
				j.Submit.Seconds(),
			}
			if j.Run <= 0 || j.RequestedTime < j.Run || j.Width() > p.Procs {
				t.Fatalf("%+v", j)
			}
		}
		for k, what := range []string{"processors", "run", "area", "gap"} {
			testenv.Close(t, p.Name+" mean "+what, sums[k]/500000, want[k], 0.015)
		}
		testenv.Close(t, p.Name+" work", p.Mix.Work(p.Procs), want[2], 1e-9)
	}
}

func TestResampledJobsAreWholeAndPaired(t *testing.T) {
	log, err := trace.Open(t.Context(), "../testdata/sample.swf", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	mix, err := synth.Resample(log)
	if err != nil {
		t.Fatal(err)
	}
	key := func(j *job.Job) string { return fmt.Sprint(j.Procs, j.Run, j.RequestedTime, j.User, j.Queue) }
	known := map[string]bool{}
	for _, j := range log.All() {
		known[key(j)] = j.Run > 0
	}
	a := generate(t, synth.Spec{Jobs: 2000, Gaps: synth.Stretched(1e4, 1), Mix: mix, Seed: 5})
	b := generate(t, synth.Spec{Jobs: 2000, Gaps: synth.Stretched(1e4, 0.5), Mix: mix, Seed: 5})
	for i := 1; i < a.Len(); i++ {
		// The same quantile u of both laws: x0·E and x0·E².
		e := (a.At(i).Submit - a.At(i-1).Submit).Seconds() / 1e4
		if gap := (b.At(i).Submit - b.At(i-1).Submit).Seconds(); !known[key(a.At(i))] || key(a.At(i)) != key(b.At(i)) ||
			math.Abs(gap-1e4*e*e) > 2+2*e {
			t.Fatalf("job %d: %+v and %+v", i, a.At(i), b.At(i))
		}
	}

	w, err := replay.NewWorkload(log, replay.Options{Procs: 64})
	if err != nil {
		t.Fatal(err)
	}
	first, last := w.Table().Span()
	replayed := w.Load() * 64 * (last - first).Seconds() / float64(w.Len())
	testenv.Close(t, "work as a replay sees it", mix.Work(64), replayed, 1e-9)
}

func TestBadSpecs(t *testing.T) {
	for want, g := range map[string]synth.Gaps{
		"beta is 0":          synth.Stretched(1, 0),
		"x0 is NaN":          synth.Stretched(math.NaN(), 1),
		"alpha is 1":         {Model: fit.PowerLaw, Params: params{"xmin": 1, "alpha": 1}},
		"has the parameters": {Model: fit.Lognormal, Params: params{"mu": 1}},
		"unknown model":      {},
		"would pass":         synth.Stretched(1e9, 1),
		"pass the limit":     {Model: fit.PowerLaw, Params: params{"xmin": 1, "alpha": 1.01}},
	} {
		spec := synth.Spec{Jobs: 1000, Gaps: g, Mix: synth.Presets()[0].Mix}
		err := synth.Generate(t.Context(), spec, new(job.Table).Add)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// One more level of decision-making, at the same mean gap.
func Example() {
	preset := synth.Presets()[0]
	gaps, err := synth.Stretched(1, synth.Beta(synth.Alpha, 4)).WithMean(preset.Gaps.Mean())
	if err != nil {
		fmt.Println(err)
	}
	var jobs job.Table
	spec := synth.Spec{Jobs: 1000, Gaps: gaps, Mix: preset.Mix}
	if err := synth.Generate(context.Background(), spec, jobs.Add); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%d jobs, x0 = %.2f s\n", jobs.Len(), gaps.Params["x0"])
	// Output: 1000 jobs, x0 = 422.91 s
}
