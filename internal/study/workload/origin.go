// Package workload makes synthetic workloads like a log or a preset.
//
// An Origin is what they are modelled on. Origin.Recipe settles one workload, with its β,
// load and machine, and Recipe.Generate draws its jobs.
package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"tracekit/internal/study/gapmodel"
	"tracekit/job"
	"tracekit/synth"
)

// Request says how workloads differ from their origin. What is 0 stays as the origin has it.
type Request struct {
	Model   string             // of the gaps
	Params  map[string]float64 // those of the model that are given, other than β
	MeanGap float64            // in seconds
	Jobs    int
	Axes
}

// Origin is the log or the preset that workloads are modelled on.
type Origin struct {
	Preset  synth.Preset // for a log, one that is made of it
	Request Request
	Log     *job.Table     // empty for a preset
	Fitted  gapmodel.Model // zero for a preset
	// Warnings are about the log.
	Warnings []Warning
}

// PresetNames returns the names that FromPreset takes.
func PresetNames() []string {
	var names []string
	for _, p := range synth.Presets() {
		names = append(names, p.Name)
	}
	return names
}

// FromPreset returns the named preset as an origin, or else the first preset.
func FromPreset(name string, r Request) *Origin {
	presets := synth.Presets()
	o := &Origin{Preset: presets[0], Request: r, Log: new(job.Table)}
	for _, p := range presets {
		if p.Name == name {
			o.Preset = p
		}
	}
	return o
}

// FromLog fits the model to the gaps of a log, whose jobs are to be drawn whole.
func FromLog(ctx context.Context, name string, log *job.Table, r Request) (*Origin, error) {
	mix, err := synth.Resample(log)
	if err != nil {
		return nil, err
	}
	fitted, err := gapmodel.Fit(ctx, log, r.Model)
	if err != nil {
		return nil, fmt.Errorf("cannot fit the gaps: %w", err)
	}

	o := &Origin{
		Preset:  synth.Preset{Name: name, Procs: log.Header.Procs(), Jobs: log.Len(), Gaps: fitted.Gaps, Mix: mix},
		Request: r,
		Log:     log,
		Fitted:  fitted,
	}
	const tolerance = 0.05
	usesFittedMean := !r.FixesScale() && r.MeanGap == 0 && len(r.Loads) == 0
	if usesFittedMean && math.Abs(fitted.Mean()/fitted.LogMeanGap-1) > tolerance {
		o.Warnings = append(o.Warnings, FittedMeanDiffers{Fitted: fitted.Mean(), Logged: fitted.LogMeanGap})
	}
	return o, nil
}

// IsLog reports whether o is a log, rather than a preset.
func (o *Origin) IsLog() bool { return o.Log.Len() > 0 }

// Jobs returns the number of jobs in each workload.
func (o *Origin) Jobs() int { return cmp.Or(o.Request.Jobs, o.Preset.Jobs) }
