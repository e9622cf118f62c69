package intake

import (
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
//
// In the hour that the wall clock repeats, a local time has two readings. Those
// win that keep the job's events in order and agree with its stated wait and run.
// If that leaves a choice, the record is counted, and the order of the jobs decides.
func (l *Log) resolve(r *Record) [instants]job.Time {
	var early, late [instants]job.Time
	for i, instant := range [instants]Instant{r.Submitted, r.Eligible, r.Start, r.End} {
		early[i], late[i] = instant.At, instant.At
		switch {
		case instant.Clock == NoClock:
			early[i], late[i] = job.Unknown, job.Unknown
		case instant.Clock != LocalClock:
		case l.Zone == nil:
			r.Fault(job.NoZone)
		default:
			var exists bool
			early[i], late[i], exists = l.zone.readings(instant.At)
			if !exists {
				r.Fault(job.ClockChange)
			}
		}
	}
	best := early
	if early != late {
		least, doubt := -1, false
		for choice := range 1 << instants {
			at := early
			for i := range at {
				if choice>>(instants-1-i)&1 == 1 {
					at[i] = late[i]
				}
			}
			switch n := r.contradictions(at); {
			case least < 0 || n < least:
				best = at
				least = n
				doubt = false
			case n == least && at != best:
				doubt = true
				// A little disorder is usual; a step back by most of an hour is the clock's.
				if at[submitted] > best[submitted] && l.lastSubmit > best[submitted]+job.Minute &&
					l.lastSubmit <= at[submitted]+job.Minute {
					best = at
				}
			}
		}
		if doubt {
			r.Fault(job.ClockChange)
		}
	}
	l.lastSubmit = best[submitted]
	return best
}

// contradictions counts what speaks against a reading of r's instants.
func (r *Record) contradictions(at [instants]job.Time) int {
	n, last := 0, job.Time(0)
	for _, t := range at {
		if t == job.Unknown {
			continue
		}
		if t < last {
			n += 3 // this outweighs both durations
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

// zoneCache remembers a stretch of wall-clock time that is far from any change.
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
	early, late = wall-before, wall-after
	if before == after {
		z.from = wall
		z.to = wall + job.Day
		z.offset = before
	}
	switch holdsBefore, holdsAfter := offset(early) == before, offset(late) == after; {
	case holdsBefore && holdsAfter:
		return early, late, true
	case holdsAfter:
		return late, late, true
	default:
		return early, early, holdsBefore
	}
}
