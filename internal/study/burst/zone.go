package burst

import (
	"time"

	"tracekit/job"
)

// zonePeriod is a part of the log's time in which the local clock is not changed, such as
// one summer.
type zonePeriod struct {
	from, to job.Time
	shift    job.Time // from the log's clock to the local one, which counts from a Monday's midnight
}

// zonePeriods divides the time from the first submit to the last at each change of the
// local clock. Without a calendar, that clock starts at the first submit.
func (a Arrivals) zonePeriods() []zonePeriod {
	// The Unix epoch is a Thursday. A further week keeps the clocks of western zones above 0.
	const sinceMonday = 3*job.Day + Week
	first := a.Times[0]
	last := a.Times[len(a.Times)-1]
	if a.Origin.IsZero() {
		return []zonePeriod{{from: first, to: last, shift: -first}}
	}

	toUnix := job.Time(a.Origin.UnixMilli()) - first
	var periods []zonePeriod
	for from := first; from < last; {
		date := time.UnixMilli(int64(from + toUnix)).In(a.Origin.Location())
		to := last
		if _, end := date.ZoneBounds(); !end.IsZero() {
			to = job.Time(end.UnixMilli()) - toUnix
			if to <= from { // as ZoneBounds has it on the last day of a leap year
				to = from + job.Hour
			}
			to = min(to, last)
		}

		_, offset := date.Zone()
		shift := toUnix + job.Time(offset)*job.Second + sinceMonday
		periods = append(periods, zonePeriod{from: from, to: to, shift: shift})
		from = to
	}
	return periods
}
