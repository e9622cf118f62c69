// Package workloadview describes synthetic workloads: in notices, and in the header of their logs.
package workloadview

import (
	"fmt"
	"math"
	"strings"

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
		return "jobs wider than the machine, which a replay skips: " + units.Count(w.Jobs)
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

// params has those of all models, in the order of a table of fits.
var params = []struct{ name, symbol, unit string }{
	{name: "x0", symbol: "x0", unit: " s"},
	{name: "beta", symbol: "β"},
	{name: "mu", symbol: "μ"},
	{name: "sigma", symbol: "σ"},
	{name: "mean", symbol: "mean", unit: " s"},
	{name: "alpha", symbol: "α"},
	{name: "xmin", symbol: "xmin", unit: " s"},
	{name: "shape", symbol: "k"},
	{name: "scale", symbol: "θ", unit: " s"},
	{name: "weight", symbol: "w"},
	{name: "mu1", symbol: "μ1"},
	{name: "sigma1", symbol: "σ1"},
	{name: "mu2", symbol: "μ2"},
	{name: "sigma2", symbol: "σ2"},
}

func describeModel(g synth.Gaps) string {
	var parts []string
	for _, p := range params {
		if value, has := g.Params[p.name]; has {
			parts = append(parts, p.symbol+" = "+units.Short(value)+p.unit)
		}
	}
	return fitview.Spoken(g.Model) + " with " + strings.Join(parts, ", ")
}

func describeRate(r workload.Recipe) string {
	text := fmt.Sprintf("at a mean gap of %s s", units.Short(r.MeanGap))
	if !math.IsNaN(r.Load) {
		text += fmt.Sprintf("; offered load %s of %s", units.Percent(r.Load), units.Plural(r.Procs, "processor"))
	}
	return text
}
