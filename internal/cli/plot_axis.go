package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tracekit/internal/render/units"
	"tracekit/plots"
)

type axisRequest struct {
	name     string // x or y
	label    *string
	scale    string
	from, to string // as typed, since only the figure can tell what a date means
}

func readAxisRequest(f *flagReader, name string) axisRequest {
	r := axisRequest{name: name, scale: f.choice(name + "scale")}
	if f.IsSet(name + "label") {
		r.label = new(f.String(name + "label"))
	}
	ends := parsed(f, name+"range", parseRange)
	r.from, r.to = ends[0], ends[1]
	return r
}

// parseRange splits A..B. It takes a colon or a comma too, where that is unambiguous.
func parseRange(text string) ([2]string, error) {
	for _, separator := range []string{"..", ":", ","} {
		parts := strings.Split(text, separator)
		if len(parts) != 2 {
			continue
		}
		ends := [2]string{strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1])}
		valid := func(end string) bool {
			_, err := parseEnd(end, plots.Axis{Ticks: plots.Seconds, Origin: time.Unix(0, 0).UTC()})
			return end == "" || err == nil
		}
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
	case a.Ticks != plots.Seconds:
		return 0, errors.New("this axis shows no times; give a plain number")
	}
	return units.ParseSeconds(text)
}

// log returns whether the axis is to be logarithmic.
func (r axisRequest) log(byDefault bool) bool { return r.scale == "log" || r.scale == "" && byDefault }

// shape gives an axis the scale and the range that were asked for.
func (r axisRequest) shape(a *plots.Axis) error {
	if log := r.log(a.Log); log != a.Log {
		a.Log = log
		if log && a.Min != nil && *a.Min <= 0 {
			a.Min = nil
		}
	}
	for i, end := range []**float64{&a.Min, &a.Max} {
		if text := [2]string{r.from, r.to}[i]; text != "" {
			v, err := parseEnd(text, *a)
			if err == nil && a.Log && v <= 0 {
				err = fmt.Errorf("a log axis cannot reach it; keep the range above 0, or pass --%sscale linear", r.name)
			}
			if err != nil {
				return usageError{fmt.Errorf("--%srange %q: %w", r.name, text, err)}
			}
			*end = &v
		}
	}
	if r.from != "" && r.to != "" && *a.Min >= *a.Max {
		return usageError{fmt.Errorf("--%srange must run from a lower value to a higher one", r.name)}
	}
	return nil
}

func (r axisRequest) apply(a *plots.Axis) error {
	if r.label != nil {
		a.Label, a.Unit = *r.label, ""
	}
	return r.shape(a)
}
