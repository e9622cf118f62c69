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
		return "the fitted model has " + units.Significant(w.Ratio, 2) + " times the log's mean gap, " +
			"so it fits badly; it is scaled to the load that is wanted"
	case workload.NoMeanGap:
		return "the fitted model has no finite mean gap, so it cannot keep the log's load; choose another --model"
	case workload.Overload:
		return replayview.Overload(w.Load)
	case workload.DrawnMeanDiffers:
		return "the gaps that were drawn have a mean of " + units.Short(w.Drawn) + " s, so this log's load differs too"
	case workload.DrawnLoadDiffers:
		return "by chance, this log has an offered load of " + units.Percent(w.Drawn) + "; more --jobs come closer"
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

// ModelName names a model of the gaps, to follow "the".
func ModelName(model string) string {
	if model == synth.LublinModel {
		return "model of Lublin and Feitelson"
	}
	return fitview.Spoken(model)
}

// Likeness says how a synthetic log compares with the real one, and what to use in its place.
func Likeness(l workload.Likeness) []string {
	var parts []string
	add := func(name string, synthetic, logged float64, write func(float64) string) {
		if !math.IsNaN(synthetic + logged) {
			parts = append(parts, fmt.Sprintf("%s %s against %s", name, write(synthetic), write(logged)))
		}
	}
	add("offered load", l.Synthetic.Load, l.Real.Load, units.Percent)
	add("mean gap", l.Synthetic.MeanGap, l.Real.MeanGap, units.Duration)
	add("mean wait under easy", l.Synthetic.MeanWait, l.Real.MeanWait, units.Duration)
	if ratio := l.Synthetic.MeanWait / l.Real.MeanWait; l.Real.MeanWait > 0 && ratio >= 0 {
		parts[len(parts)-1] += " (" + units.Significant(ratio, 2) + " times)"
	}

	const advice = "drawn jobs lose the log's cycles and bursts, which changes waits and can reverse a ranking " +
		"of policies; to compare policies on this log, use replay --resample 40"
	if len(parts) == 0 {
		return []string{advice}
	}
	jobs := units.Plural(l.Synthetic.Jobs, "synthetic job")
	return []string{jobs + " against the real log: " + strings.Join(parts, "; "), advice}
}

func describeModel(g synth.Gaps) string {
	if g.Model == synth.LublinModel {
		return ModelName(g.Model) + ", with its daily cycle"
	}
	return fitview.Spoken(g.Model) + " with " + fitview.TimeParams(g.Params)
}

func describeRate(r workload.Recipe) string {
	text := fmt.Sprintf("at a mean gap of %s s", units.Short(r.MeanGap))
	if !math.IsNaN(r.Load) {
		text += fmt.Sprintf("; offered load %s of %s", units.Percent(r.Load), units.Plural(r.Procs, "processor"))
	}
	return text
}
