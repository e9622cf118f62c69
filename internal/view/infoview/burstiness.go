package infoview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/loginfo"
	"tracekit/internal/view"
	"tracekit/job"
)

// AddBurstiness adds the verdict, the measures behind it, and the largest flurries.
func (l Log) AddBurstiness(d *table.Doc) {
	d.Paragraph(l.BurstinessVerdict())
	if l.Jobs < burst.MinJobs {
		return
	}

	t := &table.Table{Caption: "Burstiness of " + l.Name + ".", Columns: table.Columns(2, "", "")}
	addFact(t, "daily cycle", l.DailyCycle())
	addFact(t, "weekly cycle", l.weeklyCycle())
	addFact(t, "dispersion", l.dispersions())
	addFact(t, "correlation", l.correlations())
	addFact(t, "flurries", l.flurrySummary())
	d.Table(t)

	if len(l.Flurries.List) > 0 {
		d.Table(l.flurriesTable())
	}
}

// BurstinessVerdict says in one sentence how bursty the arrivals are.
func (l Log) BurstinessVerdict() string {
	switch {
	case l.Jobs < burst.MinJobs:
		return fmt.Sprintf("Burstiness is not measured, as that takes %d jobs.", burst.MinJobs)
	case len(l.Dispersion) == 0:
		return "The submits are too close together, or too sparse, to measure how bursty they are."
	}

	d := l.NearestDispersion(job.Hour)
	finding := "about as even as random ones"
	switch {
	case d.Bursty():
		finding = "bursty"
	case d.Regular():
		finding = "more regular than random ones"
	}
	return fmt.Sprintf("Arrivals are %s: the count of jobs in %s has %s times the variance of a Poisson count.",
		finding, windowName(d.Window), units.Significant(d.Index, 2))
}

func windowName(window job.Time) string {
	switch window {
	case job.Minute:
		return "1 min"
	case job.Hour:
		return "1 h"
	case job.Day:
		return "1 d"
	}
	return units.Duration(window.Seconds())
}

// DailyCycle describes the rate of submits over the day, as in "from 0.3 times the mean
// rate at 04–05 h to 2.0 times at 14–15 h".
func (l Log) DailyCycle() string {
	return l.cycle(l.Daily, "days", func(hour int) string { return fmt.Sprintf("at %02d–%02d h", hour, hour+1) })
}

func (l Log) weeklyCycle() string {
	return l.cycle(l.Weekly, "weeks", func(fromMonday int) string {
		return "on " + time.Weekday((fromMonday+1)%7).String()
	})
}

func (l Log) cycle(c burst.Cycle, periods string, when func(part int) string) string {
	switch {
	case c.Rates == nil:
		return "unknown, as that takes two whole " + periods
	case !c.Clear:
		return "none that stands out from chance"
	}

	peak, trough := c.Extremes()
	relative := c.Relative()
	high := units.Fixed(relative[peak], 1)
	low := units.Fixed(relative[trough], 1)
	if l.Zone == "" {
		return fmt.Sprintf("from %s to %s times the mean rate; without dates, it is unknown when", low, high)
	}
	return fmt.Sprintf("from %s times the mean rate %s to %s times %s", low, when(trough), high, when(peak))
}

func (l Log) dispersions() string {
	if len(l.Dispersion) == 0 {
		return "unknown"
	}
	var parts []string
	for _, window := range []job.Time{job.Minute, job.Hour, job.Day, burst.Week} {
		d := l.NearestDispersion(window)
		parts = append(parts, units.Significant(d.Index, 2)+" in "+windowName(d.Window))
	}
	return strings.Join(slices.Compact(parts), ", ") + " (Poisson: 1)"
}

func (l Log) correlations() string {
	if len(l.Autocorrelation) == 0 {
		return "unknown, as all gaps are equal"
	}
	var parts []string
	for _, c := range l.Autocorrelation {
		if c.Lag == 1 || c.Lag == 10 || c.Lag == 100 {
			parts = append(parts, fmt.Sprintf("%s at lag %d", units.Fixed(c.Value, 2), c.Lag))
		}
	}
	chance := units.Significant(l.Autocorrelation[0].Chance, 1)
	return fmt.Sprintf("%s (ranks of gaps; chance: ±%s)", strings.Join(parts, ", "), chance)
}

func (l Log) flurrySummary() string {
	f := l.Flurries
	rule := view.FlurryRule(f.Threshold)
	switch {
	case f.Unknown != nil:
		return "unknown, as " + f.Unknown.Error()
	case f.LeftOut:
		return "left out (" + rule + ")"
	case len(f.List) == 0:
		return "none (" + rule + ")"
	}
	return fmt.Sprintf("%s, with %s of the jobs (%s)", units.Count(len(f.List)), l.FlurryShare(), rule)
}

// FlurryShare is the percentage of the jobs that are in flurries.
func (l Log) FlurryShare() string { return units.Percent(float64(l.Flurries.Jobs) / float64(l.Jobs)) }

// FlurryLength says how long a flurry lasts.
func FlurryLength(f loginfo.Flurry) string {
	if f.Length == 0 {
		return "an instant"
	}
	return units.Duration(f.Length)
}

func (l Log) flurriesTable() *table.Table {
	const mostRows = 5
	t := &table.Table{
		Caption: "The largest flurries in " + l.Name + ".",
		Columns: table.Columns(2, "user", "flurry from", "lasting", "jobs"),
	}
	for _, f := range l.Flurries.List[:min(len(l.Flurries.List), mostRows)] {
		from := units.Duration(f.Start) + " into the log"
		if !f.Date.IsZero() {
			from = f.Date.Format(view.MinuteLayout)
		}
		t.Row(table.Text(f.User), table.Number(from), table.Number(FlurryLength(f)), table.Number(units.Count(f.Jobs)))
	}
	return t
}
