package units

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

var errClock = errors.New("is not a duration such as 1-02:03:04, 26:03:04 or 93784")

// ParseClock reads a duration written as [D-][HH:]MM:SS[.mmm], or with its days
// spelled out as by Python, and returns seconds. The hours may pass 23.
func ParseClock(text string) (float64, error) {
	days, clock, hasDays := strings.Cut(text, "-")
	if before, after, ok := strings.Cut(text, " day"); ok {
		days = before
		clock = strings.TrimLeft(after, "s, +")
		hasDays = true
		if clock == "" {
			clock = "0:00:00"
		}
	} else if !hasDays {
		days = "0"
		clock = text
	}
	colons := strings.Count(clock, ":")
	d, err := strconv.ParseInt(days, 10, 32)
	if err != nil || colons < 1 || colons > 2 {
		return 0, errClock
	}
	var fraction float64
	if i := strings.IndexAny(clock, ".,"); i >= 0 {
		digits := clock[i+1:]
		if digits == "" || strings.Trim(digits, "0123456789") != "" {
			return 0, errClock
		}
		fraction, _ = strconv.ParseFloat("0."+digits, 64)
		clock = clock[:i]
	} else if hasDays && colons == 1 {
		clock += ":00" // D-HH:MM, as Slurm has it
	}
	var seconds uint64
	for first := true; ; first = false {
		part, rest, more := strings.Cut(clock, ":")
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil || !first && (n > 59 || len(part) != 2) {
			return 0, errClock
		}
		seconds = seconds*60 + n
		clock = rest
		if !more {
			return float64(d)*86400 + float64(seconds) + fraction, nil
		}
	}
}

// ParseZone reads a time zone: a name of the IANA database, or a fixed offset such
// as +09:00.
func ParseZone(text string) (*time.Location, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "UTC") {
		return time.UTC, nil
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, strings.TrimPrefix(text, "UTC")); err == nil {
			_, offset := t.Zone()
			return time.FixedZone(t.Format("-07:00"), offset), nil
		}
	}
	// A result must not depend on the reader's zone.
	if zone, err := time.LoadLocation(text); err == nil && text != "" && text != "Local" {
		return zone, nil
	}
	return nil, errors.New("name a time zone as Europe/Berlin, America/Chicago or UTC, or give its offset as +09:00")
}
