package grid

import (
	"cmp"
	"fmt"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/workload"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/synth"
)

// Source is where the jobs of a sweep come from: Generated or *Logged.
type Source interface {
	// log returns the log that is replayed or imitated, or an empty one.
	log() *job.Table
	// settings returns all of the source that changes a result and that cells do not tell.
	// A stored sweep is resumed only if they are the same.
	settings() map[string]string
	// cell settles a variant, but for its policy.
	cell(workload.Variant, Request) (sweep.Cell, cell, error)
	// resizedCell has the arrivals of that cell, on a machine of another size.
	resizedCell(v workload.Variant, r Request, procs int) (sweep.Cell, cell, error)
}

// Generated draws a new workload for each repeat.
type Generated struct{ Origin *workload.Origin }

func (g Generated) log() *job.Table { return g.Origin.Log }

func (g Generated) settings() map[string]string {
	o := g.Origin
	settings := map[string]string{"jobs": fmt.Sprint(o.Jobs()), "model": o.Request.Model}
	for name, value := range o.Request.Params {
		settings[name] = fmt.Sprint(value)
	}
	if o.IsLog() {
		settings["log"] = digestJobs(o.Log)
	} else {
		settings["preset"] = o.Preset.Name
	}
	// Version 0.1.0 fitted such a log at a finer step. Its folders lack this setting, and so
	// are not resumed with other gaps than they began with.
	if o.Fitted.CoarseClock {
		settings["resolution"] = fmt.Sprintf("%g s", o.Fitted.Resolution.Seconds())
	}
	return settings
}

func (g Generated) cell(v workload.Variant, r Request) (sweep.Cell, cell, error) {
	recipe, err := g.Origin.Recipe(v)
	if err != nil {
		return sweep.Cell{}, cell{}, err
	}
	if recipe.Procs == job.Unknown {
		return sweep.Cell{}, cell{}, workload.LogError{Err: compare.MissingMachine(g.Origin.Log)}
	}

	planned := sweep.Cell{
		Beta:    recipe.Spec.Gaps.Params["beta"],
		X0:      recipe.Spec.Gaps.Params["x0"],
		MeanGap: recipe.MeanGap,
		Load:    recipe.Load,
		Procs:   recipe.Procs,
	}
	options := replay.Options{Procs: recipe.Procs, ExactEstimates: r.Policies.Exact}
	return planned, cell{spec: &recipe.Spec, options: options}, nil
}

func (g Generated) resizedCell(v workload.Variant, r Request, procs int) (sweep.Cell, cell, error) {
	planned, c, err := g.cell(v, r)
	if err == nil && procs != v.Procs {
		planned.Load = c.spec.Mix.Work(procs) / float64(procs) / planned.MeanGap
		planned.Procs = procs
		c.options.Procs = procs
	}
	return planned, c, err
}

// Logged replays the jobs of a log as they are.
type Logged struct {
	Log      *job.Table
	Selected job.Selection // how the jobs were picked
	Resample bool          // whether each repeat is a draw of its weeks instead

	// New sets these from the first cell.
	Jobs     int // that can be replayed
	Warnings []compare.Warning
	blocks   *synth.Blocks // nil unless it is resampled
}

func (l *Logged) log() *job.Table { return l.Log }

func (l *Logged) settings() map[string]string { return map[string]string{"log": digestJobs(l.Log)} }

func (l *Logged) cell(v workload.Variant, r Request) (sweep.Cell, cell, error) {
	options := replay.Options{Procs: v.Procs, Load: v.Load, ExactEstimates: r.Policies.Exact}
	w, err := compare.NewWorkload(l.Log, options)
	if err != nil {
		return sweep.Cell{}, cell{}, workload.LogError{Err: err}
	}
	if l.Jobs == 0 {
		l.describe(w, options)
		l.Warnings = append(l.Warnings, r.Policies.UserNotes(w)...)
	}
	if l.Resample && l.blocks == nil {
		l.blocks, err = synth.NewBlocks(w.Table())
		if err != nil {
			return sweep.Cell{}, cell{}, workload.LogError{Err: err}
		}
	}

	gaps := w.Len() - 1
	span := w.Job(gaps).Submit - w.Job(0).Submit
	planned := sweep.Cell{MeanGap: span.Seconds() / float64(gaps), Load: w.Load(), Procs: w.Procs()}
	return planned, cell{blocks: l.blocks, options: options}, nil
}

func (l *Logged) resizedCell(v workload.Variant, r Request, procs int) (sweep.Cell, cell, error) {
	resized := workload.Variant{Procs: procs, Load: v.Load}
	if v.Load > 0 && procs != v.Procs {
		before, _, beforeErr := l.cell(workload.Variant{Procs: v.Procs}, r)
		after, _, afterErr := l.cell(workload.Variant{Procs: procs}, r)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return sweep.Cell{}, cell{}, err
		}
		resized.Load = after.Load / (before.Load / v.Load)
	}
	return l.cell(resized, r)
}

func (l *Logged) describe(w *replay.Workload, options replay.Options) {
	l.Jobs = w.Len()
	if skipped := w.Skipped(); skipped.NoRun+skipped.ZeroRun+skipped.NoProcs > 0 {
		l.Warnings = append(l.Warnings, compare.SkippedJobs{Skipped: skipped})
	}
	l.Warnings = append(l.Warnings, compare.Cautions(w, options, l.Selected)...)
}
