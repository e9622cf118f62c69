package replayview

import (
	"math"
	"slices"

	"tracekit/internal/study/breakdown"
	"tracekit/internal/view"
	"tracekit/replay"
)

// MeasureFields lists the measures under the names that JSON and CSV give them.
func MeasureFields(m replay.Measures, w replay.Weights) []view.Field {
	return slices.Concat(plainFields(m), lossFields(m.Loss(w)), deniedWorkField(m))
}

// TallyFields is MeasureFields with the reasons for denials.
func TallyFields(t breakdown.Tally, w replay.Weights) []view.Field {
	return append(MeasureFields(t.Measures, w), denialFields(t)...)
}

func tallyFieldNames() []string {
	return view.FieldNames(TallyFields(breakdown.Tally{}, replay.Weights{}))
}

// PartFields is TallyFields for a group or a stream, which has no loss of its own: the
// processors that it leaves idle are those that the others use.
func PartFields(t breakdown.Tally) []view.Field {
	none := math.NaN()
	m := t.Measures
	return slices.Concat(plainFields(m), lossFields(none, none, none), deniedWorkField(m), denialFields(t))
}

func plainFields(m replay.Measures) []view.Field {
	counts := []view.Field{
		{Name: "jobs", Value: float64(m.Jobs)},
		{Name: "killed", Value: float64(m.Killed)},
		{Name: "denied", Value: float64(m.Denied)},
	}
	machine := []view.Field{
		{Name: "mean_run", Value: m.MeanRun},
		{Name: "utilization", Value: m.Utilization},
		{Name: "preemptions", Value: float64(m.Preemptions)},
	}
	return slices.Concat(
		counts,
		spreadFields("wait", m.Wait),
		spreadFields("ef", m.ExpansionFactor),
		spreadFields("bounded_slowdown", m.BoundedSlowdown),
		machine,
		feedbackAndPredictionFields(m),
	)
}

func spreadFields(name string, s replay.Spread) []view.Field {
	return []view.Field{
		{Name: "mean_" + name, Value: s.Mean},
		{Name: "median_" + name, Value: s.Median},
		{Name: "p95_" + name, Value: s.P95},
		{Name: "max_" + name, Value: s.Max},
	}
}

func lossFields(wait, idle, denied float64) []view.Field {
	return []view.Field{
		{Name: "loss", Value: wait + idle + denied},
		{Name: "loss_wait", Value: wait},
		{Name: "loss_idle", Value: idle},
		{Name: "loss_denied", Value: denied},
	}
}

func deniedWorkField(m replay.Measures) []view.Field {
	return []view.Field{{Name: "denied_work", Value: m.DeniedWork}}
}

func denialFields(t breakdown.Tally) []view.Field {
	return []view.Field{
		{Name: "denied_too_wide", Value: float64(t.Denials[replay.TooWide])},
		{Name: "denied_empty_window", Value: float64(t.Denials[replay.EmptyWindow])},
		{Name: "denied_too_late", Value: float64(t.Denials[replay.TooLate])},
	}
}
