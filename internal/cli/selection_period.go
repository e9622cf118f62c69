package cli

import (
	"fmt"
	"strconv"
	"time"

	"tracekit/internal/render/units"
	"tracekit/internal/study/leadin"
	"tracekit/job"
)

const minuteLayout = "2006-01-02 15:04"

func describePeriod(t *job.Table) string {
	first, last := t.Span()
	text := "the log spans " + units.Duration((last - first).Seconds())
	if start, ok := t.Date(first); ok {
		end, _ := t.Date(last)
		text += fmt.Sprintf(", from %s to %s", start.Format(minuteLayout), end.Format(minuteLayout))
	}
	return text
}

// moment is a date, or a duration from a log's first submit, as it was typed.
type moment string

func parseMoment(text string) (moment, error) {
	_, notDuration := units.ParseDuration(text)
	if _, notDate := units.ParseDate(text, time.UTC); notDate != nil && notDuration != nil {
		return "", fmt.Errorf("%w, or a duration as 90s, 2h or 7d", notDate)
	}
	return moment(text), nil
}

// on puts m on the clock of t. An empty m gives otherwise.
func (m moment) on(t *job.Table, otherwise job.Time) (job.Time, error) {
	if m == "" {
		return otherwise, nil
	}
	if duration, err := units.ParseDuration(string(m)); err == nil {
		first, _ := t.Span()
		return first + duration, nil
	}
	origin, ok := t.Date(0)
	if !ok {
		return 0, fmt.Errorf(
			"the log has no dates, as its header lacks UnixStartTime; in place of %s, give a duration from the first submit, such as 30d",
			m,
		)
	}
	date, err := units.ParseDate(string(m), origin.Location())
	return job.Time(date.UnixMilli() - origin.UnixMilli()), err
}

// describeStart cautions against a log whose first jobs stretch its span. It is empty for others.
func describeStart(t *job.Table) string {
	if t.Format == "swf" { // an archive's log is studied as it is
		return ""
	}
	first, _ := t.Span()
	if l := leadin.Strays(t); l.Jobs > 0 {
		return fmt.Sprintf(
			"the log has %s submitted over ten years before the rest, as if for an unknown date; --from %dd leaves that out",
			units.Plural(l.Jobs, "job"),
			(l.Until-first)/job.Day,
		)
	}
	l := leadin.Stragglers(t)
	if l.Jobs == 0 {
		return ""
	}
	from := fmt.Sprintf("%dh", (l.Until-first)/job.Hour)
	if date, ok := t.Date(l.Until); ok {
		from = date.Format(time.DateOnly)
	}
	return fmt.Sprintf("no job ends in the first %s, whose %s may be left over from before the export; "+
		"that stretches the span and lowers the load, which --from %s avoids", units.Duration((l.Until - first).Seconds()), units.Plural(l.Jobs, "job"), from)
}

// doubt cautions against a plain number, which is seconds, if it would also be a year,
// a day or a Unix time within the log. It is empty otherwise.
func (m moment) doubt(t *job.Table) string {
	n, err := strconv.ParseInt(string(m), 10, 64)
	if err != nil {
		return ""
	}
	first, last := t.Span()
	start, dated := t.Date(first)
	end, _ := t.Date(last)
	meant := time.Unix(n, 0).In(start.Location())
	for _, layout := range []string{"2006", "20060102"} {
		if date, err := time.Parse(layout, string(m)); err == nil {
			meant = date
		}
	}
	if !dated || meant.Year() < start.Year() || meant.Year() > end.Year()+1 {
		return ""
	}
	return fmt.Sprintf(
		"%s is read as seconds from the first submit; write a date as %s",
		m,
		meant.Format(time.DateOnly),
	)
}
