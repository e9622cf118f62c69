package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/job"
)

// This file puts burstiness into words.

// burstiness is how unevenly the selected jobs of a log arrive.
type burstiness struct {
	burst.Measures
	jobs int
	zone string // empty without a calendar

	rule       burst.Flurries
	flurries   []flurry // the largest first
	flurryJobs int
	dropped    bool // whether the selection has left flurries out
}

type flurry struct {
	user          string
	jobs          int
	start, length float64   // in seconds, from the first submit of the whole log
	date          time.Time // zero without a calendar
}

func (f flurry) lasting() string {
	if f.length == 0 {
		return "an instant"
	}
	return units.Duration(f.length)
}

func measureBurstiness(l selectedLog) burstiness {
	a := burst.ArrivalsOf(l.Table)
	b := burstiness{
		Measures: a.Measure(),
		jobs:     l.Len(),
		zone:     zoneOf(a),
		rule:     burst.FindFlurries(l.whole),
		dropped:  l.noFlurries,
	}
	var list []burst.Flurry
	list, b.flurryJobs = b.rule.Among(l.Table)
	first, _ := l.whole.Span()
	for _, f := range list {
		date, _ := l.Date(f.First)
		b.flurries = append(
			b.flurries,
			flurry{
				user:   l.Names().Text(f.User),
				jobs:   f.Jobs,
				start:  (f.First - first).Seconds(),
				length: (f.Last - f.First).Seconds(),
				date:   date,
			},
		)
	}
	return b
}

func zoneOf(a burst.Arrivals) string {
	if a.Origin.IsZero() {
		return ""
	}
	return a.Origin.Location().String()
}

func (b burstiness) addTo(d *table.Doc, name string) {
	const mostFlurries = 5
	d.Paragraph(b.verdict())
	if b.jobs < burst.MinJobs {
		return
	}
	t := &table.Table{Caption: "Burstiness of " + name + ".", Columns: table.Columns(2, "", "")}
	for _, row := range [][2]string{
		{"daily cycle", b.daily()}, {"weekly cycle", b.weekly()}, {"dispersion", b.dispersions()},
		{"correlation", b.correlations()}, {"flurries", b.flurrySummary()},
	} {
		t.Row(table.Text(row[0]), table.Text(row[1]))
	}
	d.Table(t)
	if len(b.flurries) == 0 {
		return
	}
	t = &table.Table{
		Caption: "The largest flurries in " + name + ".",
		Columns: table.Columns(2, "user", "flurry from", "lasting", "jobs"),
	}
	for _, f := range b.flurries[:min(len(b.flurries), mostFlurries)] {
		from := units.Duration(f.start) + " into the log"
		if !f.date.IsZero() {
			from = f.date.Format(minuteLayout)
		}
		t.Row(table.Text(f.user), table.Number(from), table.Number(f.lasting()), table.Number(units.Count(f.jobs)))
	}
	d.Table(t)
}

func windowName(window job.Time) string {
	if name, ok := map[job.Time]string{job.Minute: "1 min", job.Hour: "1 h", job.Day: "1 d"}[window]; ok {
		return name
	}
	return units.Duration(window.Seconds())
}

// verdict says in one sentence how bursty the arrivals are.
func (b burstiness) verdict() string {
	switch {
	case b.jobs < burst.MinJobs:
		return fmt.Sprintf("Burstiness is not measured, as that takes %d jobs.", burst.MinJobs)
	case len(b.Dispersion) == 0:
		return "The submits are too close together, or too sparse, to tell how bursty they are."
	}
	d := b.NearestDispersion(job.Hour)
	finding := "are about as even as random ones"
	if d.Bursty() {
		finding = "are bursty"
	} else if d.Regular() {
		finding = "are more regular than random ones"
	}
	return fmt.Sprintf("Arrivals %s: the count of jobs in %s has %s times the variance of a Poisson count.",
		finding, windowName(d.Window), units.Significant(d.Index, 2))
}

func (b burstiness) daily() string {
	return b.cycle(b.Daily, "days", func(hour int) string { return fmt.Sprintf("at %02d–%02d h", hour, hour+1) })
}

func (b burstiness) weekly() string {
	return b.cycle(b.Weekly, "weeks", func(day int) string { return "on " + time.Weekday((day+1)%7).String() })
}

func (b burstiness) cycle(c burst.Cycle, turns string, when func(int) string) string {
	switch {
	case c.Rates == nil:
		return "unknown, as that takes two whole " + turns
	case !c.Clear:
		return "none that stands out from chance"
	}
	peak, trough := c.Extremes()
	high := units.Fixed(c.Rates[peak]/c.Mean, 1)
	low := units.Fixed(c.Rates[trough]/c.Mean, 1)
	if b.zone == "" {
		return fmt.Sprintf("from %s to %s times the mean rate; without a calendar, it is unknown when", low, high)
	}
	return fmt.Sprintf("from %s times the mean rate %s to %s times %s", low, when(trough), high, when(peak))
}

func (b burstiness) dispersions() string {
	if len(b.Dispersion) == 0 {
		return "unknown"
	}
	var parts []string
	for _, window := range []job.Time{job.Minute, job.Hour, job.Day, 7 * job.Day} {
		d := b.NearestDispersion(window)
		parts = append(parts, units.Significant(d.Index, 2)+" in "+windowName(d.Window))
	}
	return strings.Join(slices.Compact(parts), ", ") + " (Poisson: 1)"
}

func (b burstiness) correlations() string {
	if len(b.Autocorrelation) == 0 {
		return "unknown, as all gaps are equal"
	}
	var parts []string
	for _, c := range b.Autocorrelation {
		if c.Lag == 1 || c.Lag == 10 || c.Lag == 100 {
			parts = append(parts, fmt.Sprintf("%s at lag %d", units.Fixed(c.Value, 2), c.Lag))
		}
	}
	return fmt.Sprintf(
		"%s (ranks of gaps; chance: ±%s)",
		strings.Join(parts, ", "),
		units.Significant(b.Autocorrelation[0].Chance, 1),
	)
}

func flurryRule(f burst.Flurries) string {
	return fmt.Sprintf("%s or more jobs of one user in 24 h", units.Count(f.Threshold))
}

func countFlurries(n int) string {
	if n == 1 {
		return "1 flurry"
	}
	return units.Count(n) + " flurries"
}

func (b burstiness) flurrySummary() string {
	switch {
	case b.rule.Unknown != nil:
		return "unknown, as " + b.rule.Unknown.Error()
	case b.dropped:
		return "left out (" + flurryRule(b.rule) + ")"
	case len(b.flurries) == 0:
		return "none (" + flurryRule(b.rule) + ")"
	}
	return fmt.Sprintf(
		"%s, with %s of the jobs (%s)",
		units.Count(len(b.flurries)),
		b.flurryShare(),
		flurryRule(b.rule),
	)
}

func (b burstiness) flurryShare() string {
	return units.Percent(float64(b.flurryJobs) / float64(b.jobs))
}
