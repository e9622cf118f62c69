// Package usageview shows what a machine was used for, and how long a job can expect to wait: as
// sentences, tables, JSON, CSV and figures.
package usageview

import (
	"fmt"
	"math"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/usage"
	"tracekit/internal/view"
	"tracekit/job"
)

// Answer is the view.Result of the usage of the log at Path.
type Answer struct {
	Path string
	usage.Result
}

// Doc returns the result for people.
func (v Answer) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(strings.TrimSpace(v.Headline() + " " + v.Losses()))
	v.AddTables(d)
	for _, note := range v.Warnings() {
		d.Paragraph(note)
	}
	return d
}

// Headline says how much was used.
func (v Answer) Headline() string {
	total := v.Total
	jobs := units.Plural(total.Jobs, "job")
	if selection := v.Log.Request.Text; selection != "" {
		jobs += " of " + selection
	}
	if math.IsNaN(total.CoreHours) {
		return fmt.Sprintf("The log has %s, %s.", jobs, v.period())
	}

	used := units.Amount(total.CoreHours) + " core-hours"
	if total.GPUHours > 0 {
		used += " and " + units.Amount(total.GPUHours) + " GPU-hours"
	}
	text := fmt.Sprintf("%s, %s used %s", words.Capitalize(v.period()), jobs, used)
	if !math.IsNaN(total.Utilization) {
		text += fmt.Sprintf(": a utilization of %s on %s", units.Percent(total.Utilization), v.machine())
	}
	return text + "."
}

// Losses says how much went to jobs that did not complete. It is empty if none did, or that is unknown.
func (v Answer) Losses() string {
	total := v.Total
	if !(total.FailedCoreHours+total.TimedOutCoreHours > 0) {
		return ""
	}
	return fmt.Sprintf("Jobs that failed took %s of the core-hours, and jobs that timed out %s.",
		units.Percent(total.FailedCoreHours/total.CoreHours), units.Percent(total.TimedOutCoreHours/total.CoreHours))
}

func (v Answer) machine() string {
	if v.Log.ProcsPerUnit() > 1 {
		return units.Plural(v.Procs, "node")
	}
	return units.Plural(v.Procs, "processor")
}

func (v Answer) period() string {
	from, dated := v.Log.Date(v.Total.From)
	if !dated {
		return "over " + units.Duration((v.Total.To - v.Total.From).Seconds())
	}
	return fmt.Sprintf("from %s to %s (%s)", v.moment(v.Total.From), v.moment(v.Total.To), from.Location())
}

// moment writes a date, or else the time from the first submit.
func (v Answer) moment(at job.Time) string {
	if date, dated := v.Log.Date(at); dated {
		return date.Format(view.MinuteLayout)
	}
	first, _ := v.Log.Whole.Span()
	return units.Duration((at - first).Seconds()) + " into the log"
}
