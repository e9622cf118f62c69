package intake

import (
	"math"
	"time"

	"tracekit/job"
)

// Clock says what an [Instant] counts from.
type Clock uint8

// The clocks.
const (
	NoClock    Clock = iota // the instant is unknown
	OwnClock                // the log's own origin
	UnixClock               // 1970 in UTC
	LocalClock              // 1970 on the wall clock, which jumps twice a year
)

// Instant is a moment as a log writes it. The zero value is unknown.
type Instant struct {
	At    job.Time
	Clock Clock
}

// Unix returns the instant of a Unix time in seconds, where 0 stands for unknown.
func Unix(seconds int64) Instant {
	if seconds <= 0 {
		return Instant{}
	}
	return Instant{At: job.Time(min(seconds, int64(job.MaxTime/job.Second)+1)) * job.Second, Clock: UnixClock}
}

// The instants of a record, in the order in which they happen.
const (
	submitted = iota
	eligible
	started
	ended
	instants
)

// resolve puts the instants of r on the log's clock.
func (l *Log) resolve(r *Record) [instants]job.Time {
	// The two differ only for a local time in the hour that the wall clock repeats.
	var early, late [instants]job.Time
	for i, instant := range [instants]Instant{r.Submitted, r.Eligible, r.Start, r.End} {
		early[i] = instant.At
		late[i] = instant.At
		switch {
		case instant.Clock == NoClock:
			early[i] = job.Unknown
			late[i] = job.Unknown
		case instant.Clock != LocalClock:
		case l.Zone == nil:
			r.AddProblem(job.NoZone)
		default:
			var exists bool
			early[i], late[i], exists = l.zone.readings(instant.At)
			if !exists {
				r.AddProblem(job.ClockChange)
			}
		}
	}

	at := early
	if early != late {
		at = l.chooseReadings(r, early, late)
	}
	l.lastSubmit = at[submitted]
	return at
}

// chooseReadings takes the early or the late reading of each instant. It tries all 16 choices,
// and returns one with the fewest contradictions. For example, a job that is submitted at 02:50
// and starts at 02:10 was submitted before the clock went back, and started after.
//
// If several choices are as good, the record is counted as a problem, and the earliest wins
// unless the job before it shows that the clock has gone back.
func (l *Log) chooseReadings(r *Record, early, late [instants]job.Time) [instants]job.Time {
	best := early
	fewest := math.MaxInt
	ambiguous := false
	for choice := range 1 << instants {
		at := early
		for i := range at {
			if choice>>(instants-1-i)&1 == 1 {
				at[i] = late[i]
			}
		}

		n := r.contradictions(at)
		switch {
		case n < fewest:
			best = at
			fewest = n
			ambiguous = false
		case n == fewest && at != best:
			ambiguous = true
			if at[submitted] > best[submitted] && !l.keepsOrder(best[submitted]) && l.keepsOrder(at[submitted]) {
				best = at
			}
		}
	}

	if ambiguous {
		r.AddProblem(job.ClockChange)
	}
	return best
}

// keepsOrder reports whether a job with this submit time may follow the last one. Real logs are
// out of order by up to a minute.
func (l *Log) keepsOrder(submit job.Time) bool { return l.lastSubmit <= submit+job.Minute }

// contradictions scores a reading of r's instants: 3 for each event that is out of order, and 1
// each if the stated wait or run time is off by over ten minutes. So order counts for more.
func (r *Record) contradictions(at [instants]job.Time) int {
	n := 0
	var last job.Time
	for _, t := range at {
		if t == job.Unknown {
			continue
		}
		if t < last {
			n += 3
		}
		last = t
	}
	disagrees := func(duration, from, to job.Time) bool {
		return duration != job.Unknown && from != job.Unknown && to != job.Unknown &&
			max(to-from-duration, duration-to+from) > 10*job.Minute
	}
	if disagrees(r.Run, at[started], at[ended]) {
		n++
	}
	if disagrees(r.Wait, at[submitted], at[started]) {
		n++
	}
	return n
}

// zoneCache remembers a day of wall-clock time in which the zone's offset does not change.
type zoneCache struct {
	location         *time.Location
	from, to, offset job.Time
}

// readings returns the earliest and the latest Unix time at which the wall clock
// reads wall. If it skips that time, they are as if it had not yet been changed.
func (z *zoneCache) readings(wall job.Time) (early, late job.Time, exists bool) {
	if wall >= z.from && wall < z.to {
		return wall - z.offset, wall - z.offset, true
	}
	offset := func(at job.Time) job.Time {
		_, seconds := time.UnixMilli(int64(at)).In(z.location).Zone()
		return job.Time(seconds) * job.Second
	}
	before := offset(wall - job.Day)
	after := offset(wall + 2*job.Day)
	early = wall - before
	late = wall - after
	if before == after {
		z.from = wall
		z.to = wall + job.Day
		z.offset = before
	}
	holdsBefore := offset(early) == before
	holdsAfter := offset(late) == after
	switch {
	case holdsBefore && holdsAfter:
		return early, late, true
	case holdsAfter:
		return late, late, true
	default:
		return early, early, holdsBefore
	}
}
