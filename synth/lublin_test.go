package synth_test

import (
	"math"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/job"
	"tracekit/synth"
)

func lublinSpec(t *testing.T, procs, jobs int) synth.Spec {
	t.Helper()
	p, err := synth.Lublin(procs)
	if err != nil {
		t.Fatal(err)
	}
	return synth.Spec{Jobs: jobs, Gaps: p.Gaps, Mix: p.Mix, Seed: 1}
}

func valuesOf(log *job.Table, of func(*job.Job) float64) []float64 {
	var values []float64
	for _, j := range log.All() {
		values = append(values, of(j))
	}
	return values
}

// withinError fails unless want is within three standard errors of the mean of values. If want is
// itself the mean of a sample, others is its size, and else infinite.
func withinError(t *testing.T, what string, values []float64, want, others float64) {
	t.Helper()
	mean, deviation := stat.MeanStdDev(values, nil)
	if margin := 3 * deviation * math.Sqrt(1/float64(len(values))+1/others); math.Abs(mean-want) > margin {
		t.Errorf("%s is %.4g ± %.2g, want %.4g", what, mean, margin, want)
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func TestLublin(t *testing.T) {
	spec := lublinSpec(t, 256, 50_000)
	log := generate(t, spec)

	t.Run("gives the figures of the published sample", func(t *testing.T) {
		const sample = 10_000
		serial := func(j *job.Job) float64 { return indicator(j.Procs == 1) }
		powers := func(j *job.Job) float64 { return indicator(j.Procs > 1 && bits.OnesCount(uint(j.Procs)) == 1) }
		size := func(j *job.Job) float64 { return float64(j.Procs) }
		run := func(j *job.Job) float64 { return j.Run.Seconds() }
		withinError(t, "the serial share", valuesOf(log, serial), 0.249, sample)
		withinError(t, "the share of other powers of two", valuesOf(log, powers), 0.612, sample)
		withinError(t, "the mean size", valuesOf(log, size), 22.1, sample)
		withinError(t, "the mean run", valuesOf(log, run), 4863, sample)
	})

	t.Run("has the work and the rate that it states", func(t *testing.T) {
		withinError(t, "the mean area", valuesOf(log, (*job.Job).Area), spec.Mix.Work(256), math.Inf(1))
		var last job.Time
		gap := func(j *job.Job) float64 {
			defer func() { last = j.Submit }()
			return (j.Submit - last).Seconds()
		}
		withinError(t, "the mean gap", valuesOf(log, gap), spec.Gaps.Mean(), math.Inf(1))
	})

	t.Run("follows the daily cycle", func(t *testing.T) {
		// From 10:00 to 16:00 are the slots 20 to 31, which are the half hours 21 to 32.
		cdf := distuv.Gamma{Alpha: 8.1737, Beta: 1 / 3.9631}.CDF
		want := (cdf(32.5) - cdf(20.5)) / (cdf(58.5) - cdf(10.5))
		atMidday := func(j *job.Job) float64 {
			return indicator(j.Submit%job.Day >= 10*job.Hour && j.Submit%job.Day < 16*job.Hour)
		}
		// Gaps so long put each job at a time of day that is independent of the one before.
		sparse := lublinSpec(t, 256, 20_000)
		sparse.Gaps.Params["scale"] = 3000
		withinError(t, "the share at midday", valuesOf(generate(t, sparse), atMidday), want, math.Inf(1))
	})
}

func TestLublinJobsFitTheMachine(t *testing.T) {
	for _, procs := range []int{10, 100, 5000} {
		for _, j := range generate(t, lublinSpec(t, procs, 3000)).All() {
			if j.Procs < 1 || int(j.Procs) > procs || j.Run < job.Second || j.Run.Seconds() > math.Exp(12)+1 {
				t.Fatalf("on %d processors: %+v", procs, j)
			}
		}
	}
	if _, err := synth.Lublin(9); err == nil {
		t.Error("9 processors are taken")
	}
}

func TestLimitsLeaveTheJobsAsTheyAre(t *testing.T) {
	preset := synth.Presets()[0]
	spec := synth.Spec{Jobs: 5000, Gaps: preset.Gaps, Mix: preset.Mix, Seed: 1}
	plain := generate(t, spec)
	spec.MaxWait = &synth.Limits{From: 2, To: 4, TimesRequested: true}
	spec.MinDelay = &synth.Limits{From: 0, To: 600}
	limited := generate(t, spec)

	for i, j := range limited.All() {
		bare := *j
		bare.MaxWait = job.Unknown
		bare.MinDelay = job.Unknown
		if bare != *plain.At(i) || j.MaxWait < 2*j.RequestedTime || j.MaxWait > 4*j.RequestedTime {
			t.Fatalf("job %d is %+v", i, j)
		}
	}
	factor := func(j *job.Job) float64 { return j.MaxWait.Seconds() / j.RequestedTime.Seconds() }
	delay := func(j *job.Job) float64 { return j.MinDelay.Seconds() }
	withinError(t, "the mean factor", valuesOf(limited, factor), 3, math.Inf(1))
	withinError(t, "the mean delay", valuesOf(limited, delay), 300, math.Inf(1))
}
