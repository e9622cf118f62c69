package submitline

import (
	"strconv"
	"strings"
	"time"

	"tracekit/job"
)

var delayUnits = map[string]job.Time{
	"":       job.Second,
	"second": job.Second,
	"minute": job.Minute,
	"hour":   job.Hour,
	"day":    job.Day,
	"week":   7 * job.Day,
}

// Delay reads a value of --begin such as now, now+90 or now+2hours.
func Delay(begin string) (job.Time, bool) {
	begin = strings.ToLower(begin)
	if begin == "now" {
		return 0, true
	}

	amount, isDelay := strings.CutPrefix(begin, "now+")
	word := strings.TrimLeft(amount, "0123456789")
	unit, isUnit := delayUnits[strings.TrimSuffix(word, "s")]
	count, err := strconv.ParseInt(strings.TrimSuffix(amount, word), 10, 32)
	if !isDelay || !isUnit || err != nil {
		return job.Unknown, false
	}
	return min(job.Time(count)*unit, job.MaxTime), true
}

// Date reads a value of --begin such as 2024-03-13T09:30, as the time since 1970 on the wall clock.
func Date(begin string) (job.Time, bool) {
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, begin); err == nil {
			return job.FromSeconds(float64(t.Unix()))
		}
	}
	return job.Unknown, false
}
