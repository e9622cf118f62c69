package command

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tracekit/internal/render/units"
	"tracekit/plots"
)

// Axis says what to change in an axis of a figure.
type Axis struct {
	name     string // x or y
	label    *string
	scale    string
	from, to string // as typed, since only the figure can tell what a date means
}

func (f *Flags) axis(name string) Axis {
	a := Axis{name: name, scale: f.Choice(name + "scale")}
	if f.IsSet(name + "label") {
		a.label = new(f.String(name + "label"))
	}
	ends := Parsed(f, name+"range", parseRange)
	a.from, a.to = ends[0], ends[1]
	return a
}

// parseRange splits A..B. It takes a colon or a comma too, where that is unambiguous.
func parseRange(text string) ([2]string, error) {
	anyAxis := plots.Axis{Ticks: plots.Seconds, Origin: time.Unix(0, 0).UTC()}
	valid := func(end string) bool {
		_, err := parseEnd(end, anyAxis)
		return end == "" || err == nil
	}
	for _, separator := range []string{"..", ":", ","} {
		parts := strings.Split(text, separator)
		if len(parts) != 2 {
			continue
		}
		ends := [2]string{strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1])}
		if valid(ends[0]) && valid(ends[1]) && ends != [2]string{} {
			return ends, nil
		}
	}
	return [2]string{}, errors.New("write a range as 1..1e4, 10m..2h, 2024-03-05..2024-03-07, or with one end, as ..1d")
}

// parseEnd reads a number, a percentage, a duration or a date as a value on an axis.
func parseEnd(text string, a plots.Axis) (float64, error) {
	if date, err := units.ParseDate(text, a.Origin.Location()); err == nil {
		if a.Origin.IsZero() {
			return 0, errors.New("this axis has no dates; give a number, or a duration such as 30d")
		}
		return float64(date.UnixMilli()-a.Origin.UnixMilli()) / 1000, nil
	}
	v, err := units.ParseRatio(text)
	switch {
	case err == nil:
		return v, nil
	case a.Ticks != plots.Seconds && a.Ticks != plots.Durations:
		return 0, errors.New("this axis shows no times; give a plain number")
	}
	return units.ParseSeconds(text)
}

// Log reports whether the axis is to be logarithmic.
func (a Axis) Log(byDefault bool) bool { return a.scale == "log" || a.scale == "" && byDefault }

// Shape gives an axis the scale and the range that were asked for. WriteFigure does that
// too; call Shape first where bins or curves depend on the range.
func (a Axis) Shape(axis *plots.Axis) error {
	log := a.Log(axis.Log)
	if log && !axis.Log && axis.Min != nil && *axis.Min <= 0 {
		axis.Min = nil
	}
	axis.Log = log

	var err error
	axis.Min, err = a.end(a.from, *axis, axis.Min)
	if err != nil {
		return err
	}
	axis.Max, err = a.end(a.to, *axis, axis.Max)
	if err != nil {
		return err
	}
	if a.from != "" && a.to != "" && *axis.Min >= *axis.Max {
		return UsageError{Err: fmt.Errorf("--%srange must run from a lower value to a higher one", a.name)}
	}
	return nil
}

// end returns the value of one end of the range. An empty text gives otherwise.
func (a Axis) end(text string, axis plots.Axis, otherwise *float64) (*float64, error) {
	if text == "" {
		return otherwise, nil
	}
	v, err := parseEnd(text, axis)
	if err == nil && axis.Log && v <= 0 {
		err = fmt.Errorf("a log axis cannot reach it; keep the range above 0, or pass --%sscale linear", a.name)
	}
	if err != nil {
		return nil, UsageError{Err: fmt.Errorf("--%srange %q: %w", a.name, text, err)}
	}
	return &v, nil
}

func (a Axis) apply(axis *plots.Axis) error {
	if a.label != nil {
		axis.Label = *a.label
		axis.Unit = ""
	}
	return a.Shape(axis)
}
