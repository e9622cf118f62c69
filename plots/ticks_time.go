package plots

import (
	"math"
	"time"

	"tracekit/internal/render/units"
)

const minute, hour, day, year = 60, 3600, 86400, 365.25 * 86400

// clockSteps are the steps below a day that divide it evenly, in seconds.
var clockSteps = []float64{1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour}

// timeUnit returns the largest unit that is no longer than so many seconds.
func timeUnit(seconds float64) (float64, string) {
	switch {
	case seconds >= day:
		return day, " d"
	case seconds >= hour:
		return hour, " h"
	case seconds >= minute:
		return minute, " min"
	}
	return 1, " s"
}

// durations puts ticks at round lengths of time, each with its unit. Hours that lie
// many days out are counted within their day.
func (t ticker) durations() []tick {
	if t.hi-t.lo < 10 {
		return t.linear(1, " s")
	}
	for _, step := range clockSteps {
		unit, suffix := timeUnit(step)
		if t.lo >= day && t.hi > 100*unit && !t.stacked {
			if ticks, ok := t.withinDays(step); ok {
				return ticks
			}
			continue
		}
		ticks, ok := t.multiples(step, func(v float64) string {
			if v == 0 {
				return "0"
			}
			return minus(units.Fixed(v/unit, 0)) + suffix
		})
		if ok {
			return ticks
		}
	}
	whole := *t.scale
	whole.Ticks, t.scale = Counts, &whole
	return t.linear(day, " d")
}

func (t ticker) withinDays(step float64) ([]tick, bool) {
	layout := "+15:04"
	if step < minute {
		layout = "+15:04:05"
	}
	ticks, _ := t.multiples(
		step,
		func(v float64) string { return time.Unix(int64(math.Mod(v, day)), 0).UTC().Format(layout) },
	)
	for i, k := range ticks {
		if days := math.Floor(k.value / day); i == 0 || ticks[i-1].value < days*day {
			ticks[i].lines = []string{k.lines[0], units.Fixed(days, 0) + " d"}
		}
	}
	return ticks, ticks != nil && t.airy(ticks)
}

// landmarks returns familiar lengths of time, for the far side of a log axis of seconds.
func (t ticker) landmarks() []tick {
	var ticks []tick
	for _, k := range []tick{{1, []string{"1 s"}}, {minute, []string{"1 min"}}, {hour, []string{"1 h"}},
		{day, []string{"1 day"}}, {7 * day, []string{"1 week"}}, {year, []string{"1 year"}}} {
		if t.holds(k.value) && t.clear(append(ticks, k), 0.5, 0) {
			ticks = append(ticks, k)
		}
	}
	if len(ticks) == 1 && ticks[0].value == 1 {
		return nil
	}
	return ticks
}

// calendarStep is a way to put ticks on a calendar. It walks in strides of about so
// many seconds, and takes the moments that pass a test.
type calendarStep struct {
	seconds float64
	// nth returns the i-th candidate, counted from a round moment before start.
	nth func(start time.Time, i int) time.Time
	// layout writes a tick, and context what is added below it when that changes.
	layout, context string
}

func calendarSteps() []calendarStep {
	var steps []calendarStep
	for _, seconds := range clockSteps {
		layout, n := "15:04", int(seconds)
		if seconds < minute {
			layout = "15:04:05"
		}
		steps = append(steps, calendarStep{seconds: seconds, nth: func(t time.Time, i int) time.Time {
			past := t.Hour()*hour + t.Minute()*minute + t.Second()
			return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, (past/n+i)*n, 0, t.Location())
		}, layout: layout, context: "2 Jan 2006"})
	}
	for _, n := range []int{1, 2, 7, 14} {
		steps = append(steps, calendarStep{seconds: float64(n) * day, nth: func(t time.Time, i int) time.Time {
			sinceMonday := (int(t.Weekday()) + 6) % 7
			return time.Date(t.Year(), t.Month(), t.Day()-sinceMonday+i*n, 0, 0, 0, 0, t.Location())
		}, layout: "2 Jan", context: "2006"})
	}
	for _, n := range []int{1, 2, 3, 6} {
		steps = append(steps, calendarStep{seconds: float64(n) * year / 12, nth: func(t time.Time, i int) time.Time {
			return time.Date(t.Year(), time.Month(1+i*n), 1, 0, 0, 0, 0, t.Location())
		}, layout: "Jan", context: "2006"})
	}
	for _, n := range []int{1, 2, 5, 10, 20, 50, 100, 1000} {
		steps = append(steps, calendarStep{seconds: float64(n) * year, nth: func(t time.Time, i int) time.Time {
			return time.Date((t.Year()/n+i)*n, 1, 1, 0, 0, 0, 0, t.Location())
		}, layout: "2006", context: ""})
	}
	return steps
}

// dates puts ticks at round moments of the origin's zone.
func (t ticker) dates() []tick {
	fraction := float64(t.Origin.Nanosecond()) / 1e9
	start := time.Unix(t.Origin.Unix()+int64(math.Floor(t.lo)), 0).In(t.Origin.Location())
	for _, step := range calendarSteps() {
		if (t.hi-t.lo)/step.seconds > mostTicks {
			continue
		}
		var ticks []tick
		var context string
		for i := 0; ; i++ {
			moment := step.nth(start, i)
			k := tick{
				value: float64(moment.Unix()-t.Origin.Unix()) - fraction,
				lines: []string{moment.Format(step.layout)},
			}
			if k.value > t.hi {
				break
			}
			if k.value < t.lo || len(ticks) > 0 && k.value <= ticks[len(ticks)-1].value { // clocks went forward
				continue
			}
			if now := moment.Format(step.context); now != context {
				k.lines = append(k.lines, now)
				context = now
			}
			ticks = append(ticks, k)
		}
		if t.airy(ticks) {
			return ticks
		}
	}
	return t.durations()
}
