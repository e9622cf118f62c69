package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"tracekit/internal/render/units"
	"tracekit/internal/study"
	"tracekit/internal/study/compare"
	"tracekit/job"
	"tracekit/synth"
)

// Recipe is one workload of an origin, but for its seed.
type Recipe struct {
	Spec  synth.Spec
	Procs int // job.Unknown if neither the origin nor the variant tells
	// MeanGap, in seconds, and the offered Load are averages over all seeds. Without the
	// machine's size, Load is NaN.
	MeanGap, Load float64
}

// Recipe settles the workload of a variant.
func (o *Origin) Recipe(v Variant) (Recipe, error) {
	procs := cmp.Or(v.Procs, o.Preset.Procs)
	mix, err := o.mixOn(procs)
	if err != nil {
		return Recipe{}, RequestError{Err: err}
	}
	// The load is the seconds for which a mean job would fill the machine, over the mean gap.
	machineSeconds := math.NaN()
	if procs != job.Unknown {
		machineSeconds = mix.Work(procs) / float64(procs)
	}
	if machineSeconds == 0 {
		machine := units.Plural(procs, "processor")
		return Recipe{}, fmt.Errorf("every job of %s is larger than %s; raise --procs", o.Preset.Name, machine)
	}

	meanGap := o.Request.MeanGap
	if v.Load > 0 {
		if procs == job.Unknown {
			return Recipe{}, LogError{Err: compare.MissingMachine(o.Log)}
		}
		meanGap = machineSeconds / v.Load
	}

	gaps, err := o.gaps(v.Beta, meanGap)
	if err != nil {
		return Recipe{}, RequestError{Err: err}
	}
	spec := synth.Spec{
		Jobs:       o.Jobs(),
		Gaps:       gaps,
		Mix:        mix,
		Resolution: o.Fitted.Resolution,
		MaxWait:    o.Request.MaxWait,
		MinDelay:   o.Request.MinDelay,
	}
	if err := spec.Check(); err != nil {
		return Recipe{}, RequestError{Err: err}
	}

	switch {
	case o.Request.FixesScale():
		meanGap = gaps.Mean()
	case meanGap == 0: // not gaps.Mean(), whose last digits would change with β
		meanGap = o.Preset.Gaps.Mean()
	}
	return Recipe{Spec: spec, Procs: procs, MeanGap: meanGap, Load: cmp.Or(v.Load, machineSeconds/meanGap)}, nil
}

// Warnings returns what is known to be doubtful before any job is drawn.
func (r Recipe) Warnings() []Warning {
	if r.Load >= 1 {
		return []Warning{Overload{Load: r.Load}}
	}
	return nil
}

// Generate hands each job to emit, as synth.Generate does, and counts it in done. Its
// warnings are about the jobs that were drawn.
func (r Recipe) Generate(
	ctx context.Context, seed uint64, done study.Tracker, emit func(*job.Job) error,
) ([]Warning, error) {
	var lastSubmit job.Time
	var tooWide int
	var work float64
	r.Spec.Seed = seed
	err := synth.Generate(ctx, r.Spec, func(j *job.Job) error {
		done.Add(1)
		lastSubmit = j.Submit
		if r.Procs != job.Unknown && replayedSize(j) > r.Procs {
			tooWide++
		} else {
			work += float64(replayedSize(j)) * replayedRun(j).Seconds()
		}
		return emit(j)
	})
	if err != nil {
		return nil, err
	}

	const (
		gapTolerance  = 0.2
		loadTolerance = 0.1
	)
	var warnings []Warning
	drawnMean := lastSubmit.Seconds() / float64(r.Spec.Jobs-1)
	drawnLoad := work / float64(r.Procs) / lastSubmit.Seconds()
	switch {
	case r.Spec.Jobs > 1 && math.Abs(drawnMean/r.MeanGap-1) > gapTolerance:
		warnings = append(warnings, DrawnMeanDiffers{Drawn: drawnMean})
	case lastSubmit > 0 && math.Abs(drawnLoad/r.Load-1) > loadTolerance:
		warnings = append(warnings, DrawnLoadDiffers{Drawn: drawnLoad})
	}
	if tooWide > 0 {
		warnings = append(warnings, TooWideJobs{Jobs: tooWide})
	}
	return warnings, nil
}

func replayedRun(j *job.Job) job.Time {
	if j.RequestedTime > 0 {
		return min(j.Run, j.RequestedTime)
	}
	return j.Run
}

func replayedSize(j *job.Job) int {
	if j.RequestedProcs > 0 {
		return int(j.RequestedProcs)
	}
	return int(j.Procs)
}
