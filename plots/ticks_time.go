package plots

import (
	"math"
	"time"

	"tracekit/internal/render/units"
)

// These are in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	year   = 365.25 * day
)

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
	whole.Ticks = Counts
	t.scale = &whole
	return t.linear(day, " d")
}

// logDurations puts ticks at the most round lengths of time that keep clear of each other.
func (t ticker) logDurations() []tick {
	ladders := [][]float64{
		{1, 3, 10, 30, minute, 3 * minute, 10 * minute, 30 * minute, hour, 2 * hour, 4 * hour, 12 * hour,
			day, 2 * day, 4 * day, 10 * day, 30 * day, 100 * day},
		{1, 10, minute, 10 * minute, hour, 4 * hour, day, 7 * day, 30 * day},
		{1, minute, hour, day, 30 * day},
	}
	var ticks []tick
	for _, ladder := range ladders {
		ticks = nil
		for _, seconds := range ladder {
			if unit, suffix := timeUnit(seconds); t.holds(seconds) {
				ticks = append(ticks, tick{value: seconds, lines: []string{units.Fixed(seconds/unit, 0) + suffix}})
			}
		}
		if len(ticks) < 2 {
			return t.durations()
		}
		if t.clear(ticks, 0.4, 0) {
			break
		}
	}
	return ticks
}

func (t ticker) withinDays(step float64) ([]tick, bool) {
	layout := "+15:04"
	if step < minute {
		layout = "+15:04:05"
	}
	timeOfDay := func(v float64) string { return time.Unix(int64(math.Mod(v, day)), 0).UTC().Format(layout) }
	ticks, _ := t.multiples(step, timeOfDay)
	for i, k := range ticks {
		if days := math.Floor(k.value / day); i == 0 || ticks[i-1].value < days*day {
			ticks[i].lines = []string{k.lines[0], units.Fixed(days, 0) + " d"}
		}
	}
	return ticks, ticks != nil && t.wellSpaced(ticks)
}

// timeMarks returns familiar lengths of time, for the far side of a log axis of seconds.
func (t ticker) timeMarks() []tick {
	familiar := []tick{
		{value: 1, lines: []string{"1 s"}},
		{value: minute, lines: []string{"1 min"}},
		{value: hour, lines: []string{"1 h"}},
		{value: day, lines: []string{"1 day"}},
		{value: 7 * day, lines: []string{"1 week"}},
		{value: year, lines: []string{"1 year"}},
	}
	var ticks []tick
	for _, k := range familiar {
		if t.holds(k.value) && t.clear(append(ticks, k), 0.5, 0) {
			ticks = append(ticks, k)
		}
	}
	if len(ticks) == 1 && ticks[0].value == 1 {
		return nil
	}
	return ticks
}

// calendarStep is a way to put ticks on a calendar. Its ticks are about so many
// seconds apart: months, years and days with a clock change differ in length.
type calendarStep struct {
	seconds float64
	// nth returns the i-th candidate, counted from a round moment before start.
	nth func(start time.Time, i int) time.Time
	// layout writes a tick, and context what is added below it when that changes.
	layout, context string
}

// calendarSteps returns the steps to try, the shortest first.
func calendarSteps() []calendarStep {
	var steps []calendarStep
	for _, seconds := range clockSteps {
		layout := "15:04"
		if seconds < minute {
			layout = "15:04:05"
		}
		n := int(seconds)
		nth := func(t time.Time, i int) time.Time {
			past := t.Hour()*hour + t.Minute()*minute + t.Second()
			return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, (past/n+i)*n, 0, t.Location())
		}
		steps = append(steps, calendarStep{seconds: seconds, nth: nth, layout: layout, context: "2 Jan 2006"})
	}

	for _, days := range []int{1, 2, 7, 14} {
		nth := func(t time.Time, i int) time.Time {
			sinceMonday := (int(t.Weekday()) + 6) % 7
			return time.Date(t.Year(), t.Month(), t.Day()-sinceMonday+i*days, 0, 0, 0, 0, t.Location())
		}
		steps = append(steps, calendarStep{seconds: float64(days) * day, nth: nth, layout: "2 Jan", context: "2006"})
	}

	for _, months := range []int{1, 2, 3, 6} {
		nth := func(t time.Time, i int) time.Time {
			return time.Date(t.Year(), time.Month(1+i*months), 1, 0, 0, 0, 0, t.Location())
		}
		seconds := float64(months) * year / 12
		steps = append(steps, calendarStep{seconds: seconds, nth: nth, layout: "Jan", context: "2006"})
	}

	for _, years := range []int{1, 2, 5, 10, 20, 50, 100, 1000} {
		nth := func(t time.Time, i int) time.Time {
			return time.Date((t.Year()/years+i)*years, 1, 1, 0, 0, 0, 0, t.Location())
		}
		steps = append(steps, calendarStep{seconds: float64(years) * year, nth: nth, layout: "2006"})
	}
	return steps
}

// dates puts ticks at round moments of the origin's zone.
func (t ticker) dates() []tick {
	fraction := float64(t.Origin.Nanosecond()) / 1e9
	start := time.Unix(t.Origin.Unix()+int64(math.Floor(t.lo)), 0).In(t.Origin.Location())
	for _, step := range calendarSteps() {
		if (t.hi-t.lo)/step.seconds > maxTicks {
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
		if t.wellSpaced(ticks) {
			return ticks
		}
	}
	return t.durations()
}
