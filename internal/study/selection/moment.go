package selection

import (
	"fmt"
	"strconv"
	"time"

	"tracekit/internal/render/units"
	"tracekit/job"
)

// Moment is a date, or a duration from a log's first submit, as it was typed.
type Moment string

// ParseMoment checks that text is a date or a duration.
func ParseMoment(text string) (Moment, error) {
	_, notDuration := units.ParseDuration(text)
	_, notDate := units.ParseDate(text, time.UTC)
	if notDate != nil && notDuration != nil {
		return "", fmt.Errorf("%w, or a duration as 90s, 2h or 7d", notDate)
	}
	return Moment(text), nil
}

// On puts m on the clock of t. An empty m gives otherwise.
func (m Moment) On(t *job.Table, otherwise job.Time) (job.Time, error) {
	if m == "" {
		return otherwise, nil
	}
	if duration, err := units.ParseDuration(string(m)); err == nil {
		first, _ := t.Span()
		return first + duration, nil
	}
	origin, ok := t.Date(0)
	if !ok {
		return 0, fmt.Errorf("the log has no dates, as its header lacks UnixStartTime; "+
			"in place of %s, give a duration from the first submit, such as 30d", m)
	}
	date, err := units.ParseDate(string(m), origin.Location())
	return job.Time(date.UnixMilli() - origin.UnixMilli()), err
}

// likelyDate returns the date that a plain number may have been meant as. A plain number
// is seconds, but 2024, 20240305 and 1709596800 also name a moment in a log of that year.
func (m Moment) likelyDate(t *job.Table) (time.Time, bool) {
	n, err := strconv.ParseInt(string(m), 10, 64)
	if err != nil {
		return time.Time{}, false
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
	return meant, dated && meant.Year() >= start.Year() && meant.Year() <= end.Year()+1
}
