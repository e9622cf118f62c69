// Package workload makes synthetic workloads like a log or a preset.
//
// An Origin is what they are modelled on. Origin.Recipe settles one workload, with its β,
// load and machine, and Recipe.Generate draws its jobs.
package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
	// MaxWait and MinDelay are nil unless each job is to get a limit of its own.
	MaxWait, MinDelay *synth.Limits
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

// Lublin is the name of the preset whose jobs depend on the machine's size.
const Lublin = "lublin"

func presets() []synth.Preset {
	lublin, _ := synth.Lublin(synth.LublinProcs) // a size that it takes
	return append(synth.Presets(), lublin)
}

// PresetNames returns the names that FromPreset takes.
func PresetNames() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.Name)
	}
	return names
}

// FromPreset returns the named preset as an origin, or else the first preset.
func FromPreset(name string, r Request) *Origin {
	all := presets()
	named := slices.IndexFunc(all, func(p synth.Preset) bool { return p.Name == name })
	return &Origin{Preset: all[max(named, 0)], Request: r, Log: new(job.Table)}
}

// mixOn returns the jobs that come to a machine of the given size.
func (o *Origin) mixOn(procs int) (synth.Mix, error) {
	if o.IsLog() || o.Preset.Name != Lublin {
		return o.Preset.Mix, nil
	}
	p, err := synth.Lublin(procs)
	return p.Mix, err
}

// FromLog fits the model to the gaps of a log, whose jobs are to be drawn whole. It scales
// the model to keep the log's offered load.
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
	// Only jobs that take work are drawn, so it is their rate that gives the log's load.
	working := log.Filter(func(j *job.Job) bool { return j.Area() > 0 })
	first, last := working.Span()
	meanGap := cmp.Or((last-first).Seconds()/float64(working.Len()), fitted.LogMeanGap)
	scaled, err := fitted.WithMean(meanGap)
	if err != nil {
		o.Warnings = append(o.Warnings, NoMeanGap{})
		return o, nil //nolint:nilerr // the model serves as it was fitted, and the warning says so
	}
	o.Preset.Gaps = scaled

	const far = 1.5
	if ratio := fitted.Mean() / meanGap; !r.FixesScale() && (ratio > far || ratio < 1/far) {
		o.Warnings = append(o.Warnings, FittedMeanDiffers{Ratio: ratio})
	}
	return o, nil
}

// IsLog reports whether o is a log, rather than a preset.
func (o *Origin) IsLog() bool { return o.Log.Len() > 0 }

// Jobs returns the number of jobs in each workload.
func (o *Origin) Jobs() int { return cmp.Or(o.Request.Jobs, o.Preset.Jobs) }
