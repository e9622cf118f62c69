package replayview

import (
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/replay"
)

// This file shows what follows from users' earlier jobs: feedback, and predicted run times.

const feedbackExplained = "Users react, so a slow policy also shows as later submits than in the log (lateness), " +
	"and as fewer jobs a day. The waits and the loss leave that out."

// AddFeedbackAndPrediction adds a table for each of the two that the runs have.
func AddFeedbackAndPrediction(d *table.Doc, path string, e compare.Experiment, runs []compare.Run) {
	if e.Setup.Settings.Feedback != nil {
		d.Table(feedbackTable(path, e, runs))
		d.Paragraph(feedbackExplained)
	}
	predicted := slices.DeleteFunc(slices.Clone(runs), func(run compare.Run) bool { return !isPredicted(run.Measures) })
	if len(predicted) > 0 {
		d.Table(predictionTable(path, e, predicted))
	}
}

func isPredicted(m replay.Measures) bool { return m.Prediction != replay.Prediction{} }

func feedbackTable(path string, e compare.Experiment, runs []compare.Run) *table.Table {
	titles := []string{"feedback", "mean lateness (d)", "jobs a day"}
	t := newTable(path, e.Workload, "Lateness and throughput", titles)
	for _, run := range runs {
		t.Row(table.Text(run.Label()), latenessCell(run), throughputCell(run))
	}
	return t
}

func latenessCell(run compare.Run) table.Cell {
	return table.Number(units.Fixed(run.MeanLateness/job.Day.Seconds(), 2))
}

func throughputCell(run compare.Run) table.Cell { return table.Number(units.Fixed(run.Throughput, 1)) }

func predictionTable(path string, e compare.Experiment, runs []compare.Run) *table.Table {
	titles := []string{"estimates", "mean error (s)", "accuracy", "too short"}
	t := newTable(path, e.Workload, "Errors of the estimates", titles)
	addRow := func(name string, e replay.EstimateError, tooShort float64) {
		t.Row(
			table.Text(name),
			table.Number(units.Fixed(e.Mean, 0)),
			table.Number(units.Percent(e.Accuracy)),
			table.Number(units.Percent(tooShort)),
		)
	}
	for _, run := range runs {
		addRow(run.Label(), run.Prediction.Estimates, run.Prediction.TooShort)
	}
	addRow("as requested", runs[0].Prediction.Requests, 0)
	return t
}

func feedbackAndPredictionFields(m replay.Measures) []view.Field {
	p := m.Prediction
	ifPredicted := func(value float64) float64 {
		if !isPredicted(m) {
			return math.NaN()
		}
		return value
	}
	return []view.Field{
		{Name: "throughput", Value: m.Throughput},
		{Name: "mean_lateness", Value: m.MeanLateness},
		{Name: "estimate_error", Value: ifPredicted(p.Estimates.Mean)},
		{Name: "estimate_accuracy", Value: ifPredicted(p.Estimates.Accuracy)},
		{Name: "estimates_too_short", Value: ifPredicted(p.TooShort)},
		{Name: "request_error", Value: ifPredicted(p.Requests.Mean)},
		{Name: "request_accuracy", Value: ifPredicted(p.Requests.Accuracy)},
	}
}

func jobsWithoutUser(w compare.JobsWithoutUser) string {
	text := "The user is unknown for " + units.Plural(w.Jobs, "job") + "."
	if w.Predicted {
		text += " Their estimates rest on their requests alone."
	}
	if w.Feedback {
		text += " They are submitted as logged."
	}
	return text
}

func sessionsWithoutWaits(w compare.SessionsWithoutWaits) string {
	return "The log records no wait for " + units.Plural(w.Jobs, "job") + ". " +
		"Feedback takes it as 0, so think times are too long, and lateness is too high."
}
