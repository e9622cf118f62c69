package cli

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/burst"
	"tracekit/job"
	"tracekit/plots"
)

// This file makes the figures of burstiness.

// lacks explains why a measure of l is empty.
func (l burstLog) lacks(measure, reason string) error {
	if len(l.Times) < burst.MinJobs {
		reason = fmt.Sprintf("that takes %d jobs, not %d", burst.MinJobs, len(l.Times))
	}
	return about(l.path, fmt.Errorf("cannot measure the %s: %s", measure, reason))
}

func level(name string, y float64) plots.Series {
	return plots.Series{Name: name, Mark: plots.Guide, X: []float64{math.Inf(-1), math.Inf(1)}, Y: []float64{y, y}}
}

var grey = color.Gray{Y: 0x90}

// cycleFigure draws each log's cycle, with the series that draw makes of it.
func cycleFigure(
	logs []burstLog,
	name, turn string,
	of func(burst.Arrivals) burst.Cycle,
	draw func(burst.Cycle) plots.Series,
) (plots.Figure, error) {
	p := plots.Panel{Y: plots.Axis{Label: "Jobs submitted per hour", Min: new(0.0)}}
	mean := 1.0
	zone := zoneOf(logs[0].Arrivals)
	for _, l := range logs {
		c := of(l.Arrivals)
		switch {
		case c.Rates == nil:
			return plots.Figure{}, l.lacks(
				name+" cycle",
				fmt.Sprintf(
					"that takes submits over two whole %ss, and these span %s",
					turn,
					units.Duration(l.Span().Seconds()),
				),
			)
		case len(logs) == 1:
			mean, p.Series = c.Mean, []plots.Series{draw(c)}
			p.Series[0].Name = l.name
			continue
		case l.Origin.IsZero():
			return plots.Figure{}, about(
				l.path,
				errors.New("the log has no calendar, so its cycle cannot be lined up with another's; draw it alone"),
			)
		case zoneOf(l.Arrivals) != zone:
			zone = "local time"
		}
		for i := range c.Rates {
			c.Rates[i] /= c.Mean
		}
		s := draw(c)
		s.Name = l.name
		s.Low = nil
		s.High = nil
		s.Mark = plots.Line
		p.Y.Label = "Rate of submits / its mean"
		p.Series = append(p.Series, s)
	}
	p.Series = append(p.Series, level("Mean", mean))
	return plots.Figure{X: plots.Axis{Unit: zone}, Panels: []plots.Panel{p}}, nil
}

func dailyFigure(logs []burstLog, _ uint64) (plots.Figure, error) {
	f, err := cycleFigure(logs, "daily", "day", burst.Arrivals.Daily, func(c burst.Cycle) plots.Series {
		s := plots.Series{Mark: plots.Points, Y: c.Rates, Low: c.Low, High: c.High}
		for hour := range c.Rates {
			s.X = append(s.X, float64(hour))
		}
		return s
	})
	f.X.Categories = make([]string, 24)
	for hour := 0; hour < 24; hour += 3 {
		f.X.Categories[hour] = fmt.Sprintf("%02d", hour)
	}
	f.X.Label = "Hour of the day"
	if f.X.Unit == "" {
		f.X.Unit = "00 is that of the first submit"
	}
	return f, err
}

func weeklyFigure(logs []burstLog, _ uint64) (plots.Figure, error) {
	f, err := cycleFigure(logs, "weekly", "week", burst.Arrivals.WeeklyByHour, func(c burst.Cycle) plots.Series {
		s := plots.Series{Y: c.Rates}
		for hour := range c.Rates { // a day's name stands at its noon
			s.X = append(s.X, (float64(hour)+0.5)/24-0.5)
		}
		return s
	})
	f.X.Label = "Day of the week"
	f.X.Min = new(-0.5)
	f.X.Max = new(6.5)
	f.X.Categories = strings.Fields("Mon Tue Wed Thu Fri Sat Sun")
	if f.X.Unit == "" {
		f.X.Unit = "1 starts at the first submit"
		f.X.Categories = strings.Fields("1 2 3 4 5 6 7")
	}
	return f, err
}

func correlationFigure(logs []burstLog, _ uint64) (plots.Figure, error) {
	p := plots.Panel{Y: plots.Axis{Label: "Rank correlation of gaps"}}
	chance := 0.0
	for _, l := range logs {
		s := plots.Series{Name: l.name}
		for _, c := range l.Autocorrelation() {
			s.X = append(s.X, float64(c.Lag))
			s.Y = append(s.Y, c.Value)
			chance = max(chance, c.Chance)
		}
		if s.X == nil {
			return plots.Figure{}, l.lacks("autocorrelation", "all gaps are equal")
		}
		p.Series = append(p.Series, s)
	}
	if len(logs) == 1 {
		p.Series = append(p.Series, level("Independent gaps (95%)", chance), level("Independent gaps (95%)", -chance))
	} else {
		p.Series = append(p.Series, level("Independent gaps", 0))
	}
	return plots.Figure{
		X:      plots.Axis{Label: "Lag", Unit: "jobs", Log: true, Ticks: plots.Counts},
		Panels: []plots.Panel{p},
	}, nil
}

func dispersionFigure(logs []burstLog, seed uint64) (plots.Figure, error) {
	curve := func(name string, list []burst.Dispersion, y func(burst.Dispersion) float64) plots.Series {
		s := plots.Series{Name: name}
		for _, d := range list {
			s.X, s.Y = append(s.X, d.Window.Seconds()), append(s.Y, y(d))
		}
		return s
	}
	index := func(d burst.Dispersion) float64 { return d.Index }
	p := plots.Panel{Y: plots.Axis{Label: "Index of dispersion", Log: true}}
	for _, l := range logs {
		list := l.Dispersion()
		if list == nil {
			return plots.Figure{}, l.lacks("dispersion", "the submits are too close together, or too sparse")
		}
		// Arrivals like clockwork have an index of 0, which a log axis cannot show.
		p.Y.Log = p.Y.Log && !slices.ContainsFunc(list, func(d burst.Dispersion) bool { return d.Index == 0 })
		p.Series = append(p.Series, curve(l.name, list, index))
		if len(logs) > 1 {
			continue
		}
		l.Times = arrivals.Shuffle(l.Times, seed)
		low := curve("Poisson (95%)", list, func(d burst.Dispersion) float64 { return d.Low })
		high := curve(low.Name, list, func(d burst.Dispersion) float64 { return d.High })
		low.Mark, high.Mark = plots.Guide, plots.Guide
		p.Series = append(p.Series, curve("Its gaps shuffled", l.Dispersion(), index), low, high)
	}
	if len(logs) > 1 {
		p.Series = append(p.Series, level("Poisson", 1))
	}
	return plots.Figure{
		X:      plots.Axis{Label: "Length of a window", Unit: "s", Ticks: plots.Seconds, Log: true},
		Panels: []plots.Panel{p},
	}, nil
}

// flurriesFigure stacks the jobs of flurries on the others, in bars of a round length of time.
func flurriesFigure(logs []burstLog, _ uint64) (plots.Figure, error) {
	const mostBars = 200
	l := logs[0]
	if l.Span() == 0 {
		return plots.Figure{}, about(
			l.path,
			errors.New("cannot draw the submits over time: all jobs are submitted at once"),
		)
	}
	step := (l.Span()/mostBars/(7*job.Day) + 1) * 7 * job.Day
	unit := ""
	for name, length := range map[string]job.Time{"minute": job.Minute, "hour": job.Hour, "day": job.Day, "week": 7 * job.Day} {
		if l.Span()/length < mostBars && length <= step {
			step, unit = length, name
		}
	}
	if unit == "" {
		unit = units.Plural(int(step/(7*job.Day)), "week")
	}
	flurries := burst.FindFlurries(l.jobs.whole)
	bars := int(l.Span()/step) + 1
	usual := make([]float64, bars)
	all := make([]float64, bars)
	for _, j := range l.jobs.All() {
		bar := (j.Submit - l.Times[0]) / step
		all[bar]++
		if !flurries.Has(j) {
			usual[bar]++
		}
	}
	below := plots.Series{Name: "Other jobs", Mark: plots.Boxes, Color: grey, Y: usual}
	above := plots.Series{Name: "Flurries", Mark: plots.Boxes, Color: plots.Palette(1), Low: usual, Y: all}
	for bar := range bars {
		below.X = append(below.X, float64(bar)*step.Seconds())
		below.End = append(below.End, float64(bar+1)*step.Seconds())
	}
	above.X, above.End = below.X, below.End
	f := plots.Figure{X: plots.Axis{Label: "Time", Unit: "s", Ticks: plots.Seconds, Origin: l.Origin, Min: new(0.0)}}
	if l.Origin.IsZero() {
		f.X.Label = "Time since the first submit"
	}
	series := []plots.Series{below, above}
	if slices.Equal(usual, all) {
		below.Name, f.Notes = "Jobs", []string{"No flurries"}
		series = []plots.Series{below}
		if flurries.Unknown != nil {
			f.Notes[0] = "Flurries unknown: " + flurries.Unknown.Error()
		} else if l.jobs.noFlurries {
			f.Notes[0] = "Flurries left out"
		}
	}
	f.Panels = []plots.Panel{
		{Y: plots.Axis{Label: "Jobs submitted per " + unit, Ticks: plots.Counts, Min: new(0.0)}, Series: series},
	}
	return f, nil
}
