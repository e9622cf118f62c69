// Package workloadview describes synthetic workloads: in notices, and in the header of their logs.
package workloadview

import (
	"fmt"
	"math"

	"tracekit/internal/render/units"
	"tracekit/internal/study/workload"
	"tracekit/internal/view/fitview"
	"tracekit/internal/view/replayview"
	"tracekit/synth"
)

// Warning puts a warning into words.
func Warning(warning workload.Warning) string {
	switch w := warning.(type) {
	case workload.FittedMeanDiffers:
		return fmt.Sprintf("the fitted model has a mean gap of %s s, but the log %s s; "+
			"--mean-gap %.4g keeps the log's rate, and --load sets the load",
			units.Short(w.Fitted), units.Short(w.Logged), w.Logged)
	case workload.Overload:
		return replayview.Overload(w.Load)
	case workload.DrawnMeanDiffers:
		return "the gaps that were drawn have a mean of " + units.Short(w.Drawn) + " s, so this log's load differs too"
	case workload.TooWideJobs:
		return "jobs larger than the machine, which a replay skips: " + units.Count(w.Jobs)
	}
	return ""
}

// MissingParam says which flags would complete a model.
func MissingParam(e *workload.MissingParamError) string {
	return fmt.Sprintf("the %s needs --%s, or --like to fit it to a log", fitview.Spoken(e.Model), e.Param)
}

// Notices say where the gaps and the jobs of a workload come from.
func Notices(o *workload.Origin, r workload.Recipe) []string {
	return []string{
		"gaps from the " + describeModel(r.Spec.Gaps),
		"jobs like those of " + o.Preset.Name + ", " + describeRate(r),
	}
}

func describeModel(g synth.Gaps) string {
	return fitview.Spoken(g.Model) + " with " + fitview.TimeParams(g.Params)
}

func describeRate(r workload.Recipe) string {
	text := fmt.Sprintf("at a mean gap of %s s", units.Short(r.MeanGap))
	if !math.IsNaN(r.Load) {
		text += fmt.Sprintf("; offered load %s of %s", units.Percent(r.Load), units.Plural(r.Procs, "processor"))
	}
	return text
}
