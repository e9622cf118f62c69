package site

import (
	"errors"
	"time"

	"tracekit/internal/render/units"
	"tracekit/replay/site/internal/schema"
)

// moment is how a site file has an instant: seconds on the log's clock, or a date.
var moment = schema.Type[Moment]{Parse: parseMoment, Format: formatMoment}

func parseMoment(text string) (Moment, error) {
	if clock, err := units.ParseDuration(text); err == nil {
		return Moment{Clock: clock}, nil
	}
	date, err := units.ParseDate(text, time.UTC)
	if err != nil || date.Year() < 1900 {
		return Moment{}, errors.New("write seconds on the log's clock, or a date such as 2024-03-13T09:30:00")
	}

	// A date that names its zone is the same instant wherever it is read.
	elsewhere, _ := units.ParseDate(text, time.FixedZone("", 3600))
	return Moment{Date: date, Local: !date.Equal(elsewhere)}, nil
}

func formatMoment(m Moment) (string, error) {
	switch {
	case m.Date.IsZero():
		return schema.Amount.Format(m.Clock.Seconds())
	case m.Date.Year() < 1900 || m.Date.Year() > 9999:
		return "", errors.New("a date must lie in the years 1900 to 9999")
	case m.Local:
		return m.Date.Format("2006-01-02T15:04:05.999999999"), nil
	}
	return m.Date.Format(time.RFC3339Nano), nil
}

// checkOrder refuses an end that is not after its start, where that is known without a log.
func checkOrder(start, end Moment) error {
	sameKind := start.Date.IsZero() == end.Date.IsZero() && start.Local == end.Local
	if sameKind && end.Clock <= start.Clock && !end.Date.After(start.Date) {
		return errors.New("write a time after the start")
	}
	return nil
}
