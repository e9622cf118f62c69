package cli

import (
	"fmt"
	"time"

	"tracekit/internal/units"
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
		return 0, fmt.Errorf("the log has no dates, as its header lacks UnixStartTime; in place of %s, give a duration from the first submit, such as 30d", m)
	}
	date, err := units.ParseDate(string(m), origin.Location())
	return job.Time(date.UnixMilli() - origin.UnixMilli()), err
}
