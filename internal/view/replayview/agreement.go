package replayview

import (
	"fmt"
	"math"

	"tracekit/internal/render/units"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
)

// AgreementFigures is a clause with the ratio of the mean waits, and the rank correlation.
func AgreementFigures(a *agreement.Agreement) string {
	if a.Recorded == 0 {
		return "no job waited in the log, and the replay's mean wait is " + units.Duration(a.Replayed)
	}
	text := units.Fixed(a.MeanRatio(), 2) + " times the log's mean wait"
	if !math.IsNaN(a.RankCorrelation) {
		text += ", rank correlation " + units.Fixed(a.RankCorrelation, 2)
	}
	return text
}

// agreementLine is empty if no run can be compared with the log.
func (v Policies) agreementLine() string {
	a := v.Agreement
	if a.Agreement == nil {
		return ""
	}
	run := a.Policy
	if a.Procs != v.Experiment.Workload.Procs() {
		run += " on " + units.Count(a.Procs)
	}
	return fmt.Sprintf("Agreement of %s: %s.", run, AgreementFigures(a.Agreement))
}

// AgreementJSON is the value of the key "agreement".
func AgreementJSON(a *agreement.Agreement) view.Object {
	var o view.Object
	o.AddFields([]view.Field{
		{Name: "mean_ratio", Value: a.MeanRatio()},
		{Name: "rank_correlation", Value: a.RankCorrelation},
		{Name: "copied_share", Value: a.CopiedShare},
		{Name: "long_waits_matched", Value: a.LongWaitsMatched},
		{Name: "recorded_mean_wait", Value: a.Recorded},
		{Name: "compared_jobs", Value: float64(a.Jobs)},
		{Name: "ranked_jobs", Value: float64(a.RankedJobs)},
	})

	months := make([]view.Object, len(a.Months))
	for i, month := range a.Months {
		view.Add(&months[i], "month", month.Name)
		view.Add(&months[i], "compared_jobs", view.Number(month.Jobs))
		view.Add(&months[i], "mean_ratio", view.Number(month.MeanRatio()))
	}
	view.Add(&o, "months", months)
	return o
}

const siteAdvice = " Add --site auto to learn the site's rules from the log, and replay under them."

func sizeMayBeChanged(w compare.SizeMayBeChanged) string {
	const text = "This replay agrees badly with the log, whose recorded peak is %s. " +
		"If %s is not the machine's real size, the effect of that change is likely overstated."
	return fmt.Sprintf(text, units.Plural(w.Peak, "processor"), units.Count(w.Procs)) + siteAdvice
}

func effectUnreliable(w compare.EffectUnreliable) string {
	if w.TooLong {
		return "On the recorded machine, this replay has much longer waits than the log. " +
			"So the effect of another machine size is not reliable, and is likely overstated." + siteAdvice
	}
	return "On the recorded machine, this replay agrees badly with the log: jobs also waited for other things than " +
		"processors, such as limits and outages. So the effect of another machine size is likely overstated." +
		siteAdvice
}
