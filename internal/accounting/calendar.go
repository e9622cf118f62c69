package accounting

import (
	"fmt"
	"slices"
	"time"

	"tracekit/job"
)

// CalendarUnits are the periods that a [Calendar] can have.
var CalendarUnits = []string{"year", "quarter", "month", "week", "day"}

// unitLengths has the months of each unit, if it has whole ones, and its days in a log without dates.
var unitLengths = map[string]struct{ months, days int }{
	"year":    {months: 12, days: 365},
	"quarter": {months: 3, days: 90},
	"month":   {months: 1, days: 30},
	"week":    {days: 7},
	"day":     {days: 1},
}

// Calendar cuts a log's time into periods, which are numbered from 0. They begin at midnight in the
// log's zone, and weeks on Monday. A log without dates is cut every so many days from its first submit.
type Calendar struct {
	unit   string
	edges  []job.Time // of each period its start, and then the end of the last
	origin time.Time  // when the log's clock read 0; zero without dates
	first  job.Time   // the first submit
}

// NewCalendar returns the periods of one of the [CalendarUnits] that cover a part of t's time.
func NewCalendar(t *job.Table, unit string, cover Period) *Calendar {
	c := &Calendar{unit: unit}
	c.origin, _ = t.Date(0)
	edge := c.datedEdges
	if c.origin.IsZero() {
		c.first, _ = t.Span()
		edge = c.undatedEdges
	}

	nth := edge(cover.From)
	c.edges = []job.Time{nth(0), nth(1)}
	for c.edges[c.Len()] < cover.To {
		c.edges = append(c.edges, nth(len(c.edges)))
	}
	return c
}

// undatedEdges returns the start of the nth period after the one that holds from.
func (c *Calendar) undatedEdges(from job.Time) func(n int) job.Time {
	length := job.Time(unitLengths[c.unit].days) * job.Day
	start := from - (from-c.first)%length
	return func(n int) job.Time { return start + job.Time(n)*length }
}

// datedEdges is undatedEdges for a log with dates. It counts days in UTC, where none is skipped.
func (c *Calendar) datedEdges(from job.Time) func(n int) job.Time {
	length := unitLengths[c.unit]
	year, month, day := c.date(from).Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if length.months > 0 {
		start = start.AddDate(0, -(int(month)-1)%length.months, 1-day)
		return func(n int) job.Time { return c.midnight(start.AddDate(0, n*length.months, 0)) }
	}

	sinceMonday := (int(start.Weekday()) + 6) % 7
	start = start.AddDate(0, 0, -sinceMonday%length.days)
	return func(n int) job.Time { return c.midnight(start.AddDate(0, 0, n*length.days)) }
}

// midnight returns when a date begins in the log's zone. Where summer time skips midnight, that is
// when the clock is changed.
func (c *Calendar) midnight(date time.Time) job.Time {
	local := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, c.origin.Location())
	if local.Day() != date.Day() && local.Hour() > 0 {
		_, local = local.ZoneBounds()
	}
	return job.Time(local.UnixMilli() - c.origin.UnixMilli())
}

func (c *Calendar) date(at job.Time) time.Time {
	return time.UnixMilli(c.origin.UnixMilli() + int64(at)).In(c.origin.Location())
}

// Len returns the number of periods.
func (c *Calendar) Len() int { return len(c.edges) - 1 }

// Period returns the whole of period i.
func (c *Calendar) Period(i int) Period { return Period{From: c.edges[i], To: c.edges[i+1]} }

// Index returns the period that holds a moment, which the calendar must cover.
func (c *Calendar) Index(at job.Time) int {
	next, _ := slices.BinarySearch(c.edges, at+1)
	return next - 1
}

// Name returns 2023, 2023-Q1, 2023-01, 2023-W01 or 2023-01-31, or without dates "days 31–60".
// Weeks have the numbers of ISO 8601.
func (c *Calendar) Name(i int) string {
	p := c.Period(i)
	if c.origin.IsZero() {
		lastDay := (p.To - c.first) / job.Day
		if c.unit == "day" {
			return fmt.Sprintf("day %d", lastDay)
		}
		return fmt.Sprintf("days %d–%d", (p.From-c.first)/job.Day+1, lastDay)
	}

	date := c.date(p.From)
	switch c.unit {
	case "year":
		return date.Format("2006")
	case "quarter":
		return fmt.Sprintf("%d-Q%d", date.Year(), (date.Month()+2)/3)
	case "month":
		return date.Format("2006-01")
	case "week":
		year, week := date.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	}
	return date.Format(time.DateOnly)
}
