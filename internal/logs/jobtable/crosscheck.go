package jobtable

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// Plain numbers are taken for seconds. This file finds the columns in which the other cells of
// the rows show that they are not: a run time of 90 beside a start and an end 90 minutes apart.

// tally counts the rows in which a column could be checked, and those that conflict with it.
type tally struct {
	rows      int
	conflicts int
	column    string
	factor    float64 // the implied value over the stated one, in the last conflict
}

// crosscheck has a tally for each field that can be checked.
type crosscheck struct {
	wait, run, limit  tally
	longWait, longRun tally // a conflict is a time of over a year
}

func (c *crosscheck) add(p *row) {
	// Suspensions and clock changes make for smaller factors than any two units do.
	farApart := func(a, b job.Time) bool { return max(a, b) > 20*min(a, b) }

	r := &p.record
	wait := between(r.Submitted, r.Start)
	run := between(r.Start, r.End)
	c.wait.add(p, fWait, r.Wait, wait, farApart(r.Wait, wait))
	c.run.add(p, fRun, r.Run, run, farApart(r.Run, run))
	c.longWait.add(p, fWait, r.Wait, r.Wait, r.Wait > year)
	c.longRun.add(p, fRun, r.Run, r.Run, r.Run > year)

	if r.RequestedTime > 0 {
		run = max(run, r.Run)
		c.limit.add(p, fRequestedTime, r.RequestedTime, run, run > 2*r.RequestedTime+job.Minute)
	}
}

// add counts a row, unless its times are too short to tell or the unit of the field is certain.
func (t *tally) add(p *row, f field, stated, implied job.Time, conflict bool) {
	if stated == job.Unknown || implied == job.Unknown || max(stated, implied) < job.Minute {
		return
	}
	cell := p.raw(f)
	if p.columns[f].unit != 0 || cell.Kind == columnar.Duration || strings.Contains(cell.Text, ":") {
		return
	}

	t.rows++
	if conflict {
		t.conflicts++
		t.column = p.columnName(f)
		t.factor = float64(implied) / float64(max(stated, 1))
	}
}

func between(a, b intake.Instant) job.Time {
	if a.Clock == intake.NoClock || a.Clock != b.Clock || b.At < a.At {
		return job.Unknown
	}
	return b.At - a.At
}

// finish fails if most waits or run times contradict their instants. Jobs may run longer than
// they requested, so that only gets a note.
func (c *crosscheck) finish(log *intake.Log) error {
	if err := c.run.check(fRun, "start and end"); err != nil {
		return err
	}
	if err := c.wait.check(fWait, "submit and start"); err != nil {
		return err
	}
	if err := cmp.Or(c.longRun.checkLength(fRun), c.longWait.checkLength(fWait)); err != nil {
		return err
	}

	if t := c.limit; 10*t.conflicts > t.rows {
		const note = "%d of %d jobs ran for over twice their %s; if that is in minutes, " +
			"say so with --column %s=NAME:min"
		log.Note(fmt.Sprintf(note, t.conflicts, t.rows, lines.Quote(t.column), fRequestedTime))
	}
	return nil
}

// check fails if the field conflicts with the other columns in over half of the rows.
func (t *tally) check(f field, others string) error {
	if 2*t.conflicts <= t.rows {
		return nil
	}
	return fmt.Errorf("read as seconds, the column %s contradicts %s in %d of %d rows; "+
		"give its unit, as in --column %s=NAME:%s, or :s if it is seconds",
		lines.Quote(t.column), others, t.conflicts, t.rows, f, nearestUnit(t.factor))
}

const year = 365 * job.Day

// checkLength fails if a third of the times are over a year, as 32 s are when they are in microseconds.
func (t *tally) checkLength(f field) error {
	if 3*t.conflicts <= t.rows {
		return nil
	}
	return fmt.Errorf("read as seconds, the column %s holds over a year in %d rows; "+
		"give its unit (ms, us or ns), as in --column %s=NAME:us, or :s if it is seconds",
		lines.Quote(t.column), t.conflicts, f)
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
