package infoview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/internal/view"
	"tracekit/plots"
)

// DailyFigure draws the rate of submits in each hour of the day.
func DailyFigure(logs []Arrivals) (plots.Figure, error) {
	panel, err := cyclePanel(logs, cycleKind{
		name:      "daily",
		period:    "day",
		measure:   burst.Arrivals.Daily,
		position:  func(hour float64) float64 { return hour },
		errorBars: true,
	})
	if err != nil {
		return plots.Figure{}, err
	}

	x := plots.Axis{Label: "Hour of the day", Unit: commonZone(logs), Categories: make([]string, 24)}
	for hour := 0; hour < 24; hour += 3 {
		x.Categories[hour] = fmt.Sprintf("%02d", hour)
	}
	if x.Unit == "" {
		x.Unit = "00 is that of the first submit"
	}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}}, nil
}

// WeeklyFigure draws the rate of submits in each hour of the week.
func WeeklyFigure(logs []Arrivals) (plots.Figure, error) {
	panel, err := cyclePanel(logs, cycleKind{
		name:     "weekly",
		period:   "week",
		measure:  burst.Arrivals.WeeklyByHour,
		position: func(hour float64) float64 { return (hour+0.5)/24 - 0.5 }, // a day's name stands at its noon
	})
	if err != nil {
		return plots.Figure{}, err
	}

	x := plots.Axis{
		Label:      "Day of the week",
		Unit:       commonZone(logs),
		Min:        new(-0.5),
		Max:        new(6.5),
		Categories: []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"},
	}
	if x.Unit == "" {
		x.Unit = "1 starts at the first submit"
		x.Categories = []string{"1", "2", "3", "4", "5", "6", "7"}
	}
	return plots.Figure{X: x, Panels: []plots.Panel{panel}}, nil
}

// cycleKind is what the daily and the weekly figure differ in.
type cycleKind struct {
	name, period string
	measure      func(burst.Arrivals) burst.Cycle
	position     func(hour float64) float64 // on the x axis
	errorBars    bool                       // for a log that is drawn alone
}

// cyclePanel draws one log in jobs per hour, or several logs each relative to its mean.
func cyclePanel(logs []Arrivals, kind cycleKind) (plots.Panel, error) {
	var series []plots.Series
	for _, l := range logs {
		cycle := kind.measure(l.Arrivals)
		switch {
		case cycle.Rates == nil:
			span := units.Duration(l.Span().Seconds())
			reason := fmt.Sprintf("that takes submits over two whole %ss, and these span %s", kind.period, span)
			return plots.Panel{}, l.cannotMeasure(kind.name+" cycle", reason)
		case len(logs) == 1:
			return kind.singlePanel(l.Name, cycle), nil
		case l.Origin.IsZero():
			const reason = "the log has no dates, so its cycle cannot be aligned with another's; draw it alone"
			return plots.Panel{}, &LogError{Path: l.Path, Reason: reason}
		}
		series = append(series, kind.curve(l.Name, cycle.Relative()))
	}
	return plots.Panel{
		Y:      plots.Axis{Label: "Rate of submits / its mean", Min: new(0.0)},
		Series: append(series, view.HorizontalGuide("Mean", 1)),
	}, nil
}

func (k cycleKind) singlePanel(name string, cycle burst.Cycle) plots.Panel {
	rates := k.curve(name, cycle.Rates)
	if k.errorBars {
		rates.Mark = plots.Points
		rates.Low = cycle.Low
		rates.High = cycle.High
	}
	return plots.Panel{
		Y:      plots.Axis{Label: "Jobs submitted per hour", Min: new(0.0)},
		Series: []plots.Series{rates, view.HorizontalGuide("Mean", cycle.Mean)},
	}
}

func (k cycleKind) curve(name string, rates []float64) plots.Series {
	s := plots.Series{Name: name, Mark: plots.Line, Y: rates}
	for hour := range rates {
		s.X = append(s.X, k.position(float64(hour)))
	}
	return s
}

// commonZone names the clock of the logs. It is empty if they have no calendar.
func commonZone(logs []Arrivals) string {
	for _, l := range logs {
		if l.Zone() != logs[0].Zone() {
			return "local time"
		}
	}
	return logs[0].Zone()
}
