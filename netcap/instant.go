package netcap

import (
	"strconv"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/netcap/internal/csvfile"
)

// maxEpochSeconds is in the year 2255. Its nanoseconds still fit an int64.
const maxEpochSeconds = 9e9

// noZone marks a time that names no zone. No real zone has an offset of one second.
var noZone = time.FixedZone("", 1)

// parseInstant reads seconds since 1970, or a date with a zone, as nanoseconds since 1970.
func parseInstant(row csvfile.Row, column string) (int64, error) {
	// 1710320400.25 is read digit by digit. A float64 could move a packet across a span's edge.
	text := row.Decimal(column)
	whole, fraction, _ := strings.Cut(text, ".")
	if whole != "" && strings.Trim(whole+fraction, "0123456789") == "" {
		seconds, err := strconv.ParseInt(whole, 10, 64)
		if err != nil || seconds > maxEpochSeconds {
			return 0, row.Invalid(column,
				"is too large for seconds since 1970; if it is milliseconds or less, divide it")
		}
		nanoseconds, err := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
		return seconds*1e9 + nanoseconds, err
	}

	// numpy writes 19 digits before an exponent. A spreadsheet's 1.71E+09 is wrong by weeks.
	if seconds, err := lines.ParseNumber(text); err == nil {
		mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
		if len(mantissa) <= 10 || seconds < 0 || seconds > maxEpochSeconds {
			return 0, row.Invalid(column, "is not seconds since 1970 with all their digits")
		}
		microseconds := int64(seconds*1e6 + 0.5)
		return microseconds * 1e3, nil
	}

	t, err := units.ParseDate(asRFC3339(row.Text(column)), noZone)
	switch {
	case err != nil:
		return 0, row.Invalid(column, "is not a time; write seconds since 1970, or 2024-03-13T09:30:00.5Z")
	case t.Location() == noZone:
		return 0, row.Invalid(column, "has no time zone; add Z for UTC, or an offset such as +01:00")
	case t.Unix() < 0 || t.Unix() > maxEpochSeconds:
		return 0, row.Invalid(column, "is outside the years of a capture")
	}
	return t.UnixNano(), nil
}

// asRFC3339 rewrites the fractions and offsets of date(1), PostgreSQL and others:
// "09:30:00,5 +01" becomes "09:30:00.5+01:00".
func asRFC3339(text string) string {
	text = strings.ToUpper(text)
	text = strings.Replace(text, ",", ".", 1)
	text = strings.Replace(text, " UTC", "Z", 1)
	text = strings.Replace(text, " +", "+", 1)
	text = strings.Replace(text, " -", "-", 1)

	sign := strings.LastIndexAny(text, "+-")
	colon := strings.LastIndex(text, ":")
	if colon < 0 || sign < colon {
		return text
	}
	switch offset := text[sign+1:]; len(offset) {
	case len("01"):
		return text + ":00"
	case len("0100"):
		return text[:sign+1] + offset[:2] + ":" + offset[2:]
	}
	return text
}

func formatInstant(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339) }
