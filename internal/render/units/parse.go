// Package units reads and writes durations, shares, dates and rounded numbers as
// people type and read them.
package units

import (
	"errors"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

var suffixes = []struct {
	text    string
	seconds float64
}{
	{text: "ms", seconds: 1e-3}, // before "s", which it ends in
	{text: "min", seconds: 60},
	{text: "s", seconds: 1},
	{text: "m", seconds: 60},
	{text: "h", seconds: 3600},
	{text: "d", seconds: 86400},
	{text: "w", seconds: 7 * 86400},
}

// ParseSeconds reads a number from 0 up, which a unit of time may follow.
func ParseSeconds(text string) (float64, error) {
	number := strings.ToLower(strings.TrimSpace(text))
	unit := 1.0
	for _, suffix := range suffixes {
		if rest, ok := strings.CutSuffix(number, suffix.text); ok {
			number = strings.TrimSpace(rest)
			unit = suffix.seconds
			break
		}
	}
	v, err := lines.ParseNumber(number)
	switch {
	case err != nil:
		return 0, errors.New("write a duration as 90, 90s, 15m, 2h or 7d")
	case v < 0:
		return 0, errors.New("it cannot be negative")
	case v*unit > 1e100 || v != 0 && v*unit < 1e-100:
		return 0, errors.New("it is out of range")
	}
	return v * unit, nil
}

// ParseDuration is [ParseSeconds] for a time that a job can hold.
func ParseDuration(text string) (job.Time, error) {
	seconds, err := ParseSeconds(text)
	if err != nil {
		return 0, err
	}
	t, ok := job.FromSeconds(seconds)
	if !ok {
		return 0, errors.New("it is out of range: the longest time is about 3,000 years")
	}
	return t, nil
}

// ParsePercent reads a number that a percent sign may follow, and tells whether one
// did. Both "70" and "70 %" give 70.
func ParsePercent(text string) (v float64, marked bool, err error) {
	number, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err = lines.ParseNumber(strings.TrimSpace(number))
	return v, marked, err
}

// ParseRatio reads a number or a percentage. Both "0.8" and "80%" give 0.8.
func ParseRatio(text string) (float64, error) {
	v, marked, err := ParsePercent(text)
	if marked {
		v /= 100
	}
	return v, err
}

// ParseShare reads a share from 0 to 1, written as 15% or 0.15. A bare 1 could
// mean either, and is refused.
func ParseShare(text string) (float64, error) {
	v, err := ParseRatio(text)
	if err != nil || v < 0 || v > 1 || v == 1 && !strings.Contains(text, "%") {
		return 0, errors.New("write a share as 15% or 0.15, up to 100%")
	}
	return v, nil
}

var dateLayouts = []string{
	"2006-1-2", "2006-1-2 15:04", "2006-1-2 15:04:05", "2006-1-2 15:04Z07:00", "2006-1-2 15:04:05Z07:00",
	"2006-1", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
}

// ParseDate reads a date that starts with its year or spells out its month. One
// without an offset is taken to be in zone.
func ParseDate(text string, zone *time.Location) (time.Time, error) {
	text = strings.NewReplacer("/", "-", ",", "").Replace(strings.TrimSpace(text))
	if len(text) > 10 && text[10] == 'T' {
		text = text[:10] + " " + text[11:]
	}
	for _, layout := range dateLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("write a date with its year first, as 2024-03-13 or 2024-03-13T09:30")
}
