package gapmodel_test

import (
	"math"
	"testing"

	"tracekit/fit"
	"tracekit/internal/study/gapmodel"
	"tracekit/job"
	"tracekit/synth"
	"tracekit/trace"
)

func TestFitFindsTheModelThatMadeTheLog(t *testing.T) {
	for _, c := range []struct {
		name       string
		x0, beta   float64
		resolution job.Time
		coarse     bool
	}{
		{name: "few gaps of 0", x0: 500, beta: 0.6, resolution: job.Second},
		{name: "most gaps are 0", x0: 0.5, beta: 0.25, resolution: job.Second},
		{name: "a busy log stamped in minutes", x0: 30, beta: 0.8, resolution: job.Minute, coarse: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			log := new(job.Table)
			spec := synth.Spec{
				Jobs:       100_000,
				Gaps:       synth.Stretched(c.x0, c.beta),
				Mix:        synth.Presets()[0].Mix,
				Resolution: c.resolution,
				Seed:       1,
			}
			if err := synth.Generate(t.Context(), spec, log.Add); err != nil {
				t.Fatal(err)
			}

			got, err := gapmodel.Fit(t.Context(), log, "")
			if err != nil {
				t.Fatal(err)
			}
			if got.Model != fit.StretchedExponential || got.Resolution != c.resolution || got.CoarseClock != c.coarse {
				t.Errorf("got %s at a step of %d ms; coarse: %t", got.Model, got.Resolution, got.CoarseClock)
			}
			// Where most gaps are 0, the default likelihood misses β by 5% or more.
			if math.Abs(got.Params["beta"]/c.beta-1) > 0.02 || math.Abs(got.Params["x0"]/c.x0-1) > 0.06 {
				t.Errorf("got the %s", got.Gaps)
			}
		})
	}
}

func TestEveryModelCanBeNamed(t *testing.T) {
	log, err := trace.Open(t.Context(), "../../../testdata/sample.swf", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range fit.Models() {
		got, err := gapmodel.Fit(t.Context(), log, name)
		if err != nil || got.Model != name || !(got.Mean() > 0) {
			t.Errorf("%s: got the %s, %v", name, got.Gaps, err)
		}
	}
}
