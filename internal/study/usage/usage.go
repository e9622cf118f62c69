// Package usage measures what a machine was used for, by the schedule that its log records.
package usage

import (
	"context"
	"math"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/internal/study/selection"
	"tracekit/job"
	"tracekit/logstat"
)

// Result is the usage of a log's selected jobs.
type Result struct {
	*logstat.Usage
	By    []string
	Log   selection.Log
	Procs int // the machine's size, in the unit of the jobs' sizes; or job.Unknown
	Notes []Note
}

// Measure cuts the usage by some of logstat.UsageFields. The log's header gives the machine's size.
func Measure(ctx context.Context, log selection.Log, by []string) (Result, error) {
	options := logstat.UsageOptions{By: by, Procs: log.Header.Procs(), Selection: log.Request.Selection}
	u, err := logstat.MeasureUsage(ctx, log.Offered, options)
	if err != nil {
		return Result{}, err
	}
	r := Result{Usage: u, By: by, Log: log, Procs: log.Header.Procs()}

	countProcessors(&u.Total, log.ProcsPerUnit())
	for i := range u.Rows {
		countProcessors(&u.Rows[i], log.ProcsPerUnit())
	}
	r.addNotes()
	return r, nil
}

// countProcessors corrects core-hours where the jobs' sizes count nodes.
func countProcessors(row *logstat.UsageRow, procsPerUnit int) {
	for _, hours := range []*float64{&row.CoreHours, &row.FailedCoreHours, &row.TimedOutCoreHours} {
		*hours *= float64(procsPerUnit)
	}
}

// PeriodField returns the index in By of the field that is a period, or −1.
func (r Result) PeriodField() int {
	return slices.IndexFunc(r.By, func(field string) bool { return slices.Contains(accounting.CalendarUnits, field) })
}

// Records reports whether any row has a name under field i of By.
func (r Result) Records(i int) bool {
	return slices.ContainsFunc(r.Rows, func(row logstat.UsageRow) bool { return row.Names[i] != "" })
}

// FittingUnit returns a period of which a log has enough to compare, and few enough to read.
func FittingUnit(log selection.Log) string {
	first, last := log.Span()
	switch span := last - first; {
	case span > 3*365*job.Day:
		return "quarter"
	case span > 60*job.Day:
		return "month"
	case span > 14*job.Day:
		return "week"
	}
	return "day"
}

// fullest returns the highest utilization of any period, or of all time, summed over the other fields.
func (r Result) fullest() float64 {
	if math.IsNaN(r.Total.Utilization) {
		return math.NaN()
	}
	byStart := map[job.Time]float64{}
	highest := 0.0
	for i := range r.Rows {
		if row := &r.Rows[i]; row.From < row.To {
			byStart[row.From] += row.Utilization
			highest = max(highest, byStart[row.From])
		}
	}
	return highest
}
