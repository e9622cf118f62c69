package usageview

import (
	"encoding/json"
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/usage"
	"tracekit/internal/view"
	"tracekit/logstat"
)

// Forecast is the view.Result of the expected waits in the log at Path.
type Forecast struct {
	Path string
	usage.Forecast
}

// Doc returns the result for people.
func (v Forecast) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.headline())
	t := &table.Table{
		Caption: "Expected waits in " + view.ShortName(v.Path) + ".",
		Columns: table.Columns(3, "partition", "size", "requested time", "jobs", "half within", "9 in 10 within"),
		Keys:    3,
	}
	if v.ByQueue {
		t.Columns[0].Title = "queue"
	}
	if !slices.ContainsFunc(v.Waits, func(w logstat.ExpectedWait) bool { return w.Partition != "" }) {
		t.Columns = slices.Delete(t.Columns, 0, 1)
		t.Keys--
	}
	for _, w := range v.Waits {
		names := []table.Cell{table.Text(label(w.Partition)), table.Text(label(w.Size)), table.Text(label(w.Length))}
		t.Row(append(names[len(names)-t.Keys:],
			table.Number(units.Count(w.Jobs)),
			table.Number(units.Duration(w.Median)),
			table.Number(units.Duration(w.P90)),
		)...)
	}
	d.Table(t)

	if v.Check.Jobs > 0 {
		d.Paragraph(fmt.Sprintf("Checked on %s, each with what was known before its submit: %s waited no longer "+
			"than the first figure, and %s no longer than the second.", units.Plural(v.Check.Jobs, "later job"),
			units.Percent(v.Check.WithinMedian), units.Percent(v.Check.WithinP90)))
	}
	for _, note := range v.Warnings() {
		d.Paragraph(note)
	}
	return d
}

func (v Forecast) headline() string {
	if v.Job.Procs == 0 || len(v.Waits) > 1 {
		return "These are the waits to expect, going by the jobs that started in the log's last 180 days."
	}
	w := v.Waits[0]
	return fmt.Sprintf("Half of such jobs start within %s, and nine in ten within %s.",
		units.Duration(w.Median), units.Duration(w.P90))
}

// Warnings returns what a reader of the result should know.
func (v Forecast) Warnings() []string {
	notes := []string{}
	if v.Widened {
		notes = append(notes, `Where a row says "any", too few jobs were like this one, so a wider class stands in.`)
	}
	switch v.Verdict {
	case usage.Unchecked:
		notes = append(notes, "The log is too short to check these figures on later jobs.")
	case usage.TooLow:
		notes = append(notes, "In this log, later jobs often waited longer than expected, so allow for more.")
	case usage.TooHigh:
		notes = append(notes, "In this log, more than nine in ten later jobs stayed within the second figure.")
	}
	if v.Check.Loss > v.Check.PlainLoss {
		notes = append(notes, "On later jobs of this log, one figure for all jobs did better than these.")
	}
	return notes
}

type forecastJSON struct {
	view.Provenance
	File     string         `json:"file"`
	Waits    []expectedJSON `json:"expected_waits"`
	Level    float64        `json:"level"`
	Check    checkJSON      `json:"check"`
	Warnings []string       `json:"warnings"`
}

type expectedJSON struct {
	Partition view.Optional `json:"partition"`
	Size      view.Optional `json:"size"`
	Length    view.Optional `json:"length"`
	Jobs      int           `json:"jobs"`
	Median    float64       `json:"median_wait"`
	P90       float64       `json:"p90_wait"`
}

type checkJSON struct {
	Jobs           int         `json:"jobs"`
	WithinMedian   view.Number `json:"within_median"`
	WithinP90      view.Number `json:"within_p90"`
	Loss           view.Number `json:"loss"`
	PlainWithinP90 view.Number `json:"plain_within_p90"`
	PlainLoss      view.Number `json:"plain_loss"`
}

// WriteJSON encodes one object.
func (v Forecast) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := forecastJSON{Provenance: p, File: v.Path, Level: v.Level, Warnings: v.Warnings()}
	result.Check = checkJSON{
		Jobs:           v.Check.Jobs,
		WithinMedian:   view.Number(v.Check.WithinMedian),
		WithinP90:      view.Number(v.Check.WithinP90),
		Loss:           view.Number(v.Check.Loss),
		PlainWithinP90: view.Number(v.Check.PlainWithinP90),
		PlainLoss:      view.Number(v.Check.PlainLoss),
	}
	for _, w := range v.Waits {
		result.Waits = append(result.Waits, expectedJSON{
			Partition: view.Optional(w.Partition),
			Size:      view.Optional(w.Size),
			Length:    view.Optional(w.Length),
			Jobs:      w.Jobs,
			Median:    w.Median,
			P90:       w.P90,
		})
	}
	return e.Encode(result)
}

// CSV has a row for each class.
func (v Forecast) CSV() *table.Table {
	t := &table.Table{Columns: table.Columns(0, "partition", "size", "length", "jobs", "median_wait", "p90_wait")}
	for _, w := range v.Waits {
		t.Row(table.Text(w.Partition), table.Text(w.Size), table.Text(w.Length),
			table.Int(w.Jobs), table.Float(w.Median), table.Float(w.P90))
	}
	return t
}
