package jobtable

import (
	"fmt"
	"math"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// Plain numbers are taken for seconds. This file finds the columns in which the rest
// of the rows shows that they are not.

// tally counts the rows in which a column could be checked, and those that speak against it.
type tally struct {
	rows, odd int
	column    string
	factor    float64 // that the last odd row lacks
}

// crosscheck has a tally for each field that can be checked.
type crosscheck struct{ wait, run, limit tally }

func (c *crosscheck) add(p *row) {
	r := &p.record
	count := func(t *tally, f field, stated, implied job.Time, odd bool) {
		if stated == job.Unknown || implied == job.Unknown || max(stated, implied) < job.Minute ||
			p.columns[f].unit != 0 {
			return
		}
		if v := p.raw(f); v.Kind == columnar.Duration || strings.Contains(v.Text, ":") {
			return
		}
		t.rows++
		if odd {
			t.odd = t.odd + 1
			t.column = p.Header[p.columns[f].index]
			t.factor = float64(implied) / float64(max(stated, 1))
		}
	}
	// Suspensions and clock changes make for smaller factors than any two units do.
	apart := func(a, b job.Time) bool { return max(a, b) > 20*min(a, b) }
	wait := between(r.Submitted, r.Start)
	run := between(r.Start, r.End)
	count(&c.wait, fWait, r.Wait, wait, apart(r.Wait, wait))
	count(&c.run, fRun, r.Run, run, apart(r.Run, run))
	run = max(run, r.Run)
	if r.RequestedTime > 0 {
		count(&c.limit, fRequestedTime, r.RequestedTime, run, run > 2*r.RequestedTime+job.Minute)
	}
}

func between(a, b intake.Instant) job.Time {
	if a.Clock == intake.NoClock || a.Clock != b.Clock || b.At < a.At {
		return job.Unknown
	}
	return b.At - a.At
}

// finish fails if most waits or runs contradict their instants. Jobs may outrun their
// requests, so that only gets a note.
func (c *crosscheck) finish(log *intake.Log) error {
	const contradiction = "read as seconds, the column %s contradicts %s in %d of %d rows; " +
		"give its unit, as in --column %s=NAME:%s, or :s to insist"
	if t := c.run; 2*t.odd > t.rows {
		return fmt.Errorf(
			contradiction,
			lines.Quote(t.column),
			"start and end",
			t.odd,
			t.rows,
			fRun,
			nearestUnit(t.factor),
		)
	}
	if t := c.wait; 2*t.odd > t.rows {
		return fmt.Errorf(
			contradiction,
			lines.Quote(t.column),
			"submit and start",
			t.odd,
			t.rows,
			fWait,
			nearestUnit(t.factor),
		)
	}
	if t := c.limit; 10*t.odd > t.rows {
		log.Note(
			fmt.Sprintf(
				"%d of %d jobs ran for over twice their %s; if that is in minutes, say so with --column %s=NAME:min",
				t.odd,
				t.rows,
				lines.Quote(t.column),
				fRequestedTime,
			),
		)
	}
	return nil
}

// nearestUnit names the unit that is closest to so many seconds.
func nearestUnit(seconds float64) string {
	best := timeUnits[0]
	for _, unit := range timeUnits {
		if math.Abs(math.Log(unit.seconds/seconds)) < math.Abs(math.Log(best.seconds/seconds)) {
			best = unit
		}
	}
	return strings.Fields(best.words)[0]
}
