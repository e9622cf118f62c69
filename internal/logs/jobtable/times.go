package jobtable

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// time returns a number of seconds as the time of a field.
func (p *row) time(f field, seconds float64) job.Time {
	if !p.known(seconds) {
		return job.Unknown
	}
	t, ok := job.FromSeconds(seconds)
	if !ok {
		const outOfRange = "is out of range for seconds; if it has another unit, give that as in --column %s=%s:ms"
		p.fail(f, fmt.Errorf(outOfRange, f, p.columnName(f)))
	} else if math.Abs(t.Seconds()-seconds) > 1e-6+seconds*1e-15 {
		p.record.AddProblem(job.Rounded)
	}
	return t
}

// scaled returns a plain number of a field in seconds.
func (p *row) scaled(f field, v float64) float64 {
	if unit := p.columns[f].unit; unit != 0 && v > 0 {
		return v * unit
	}
	return v
}

func (p *row) duration(f field) job.Time {
	v := p.cell(f)
	var err error
	switch v.Kind {
	case columnar.Null:
		return job.Unknown
	case columnar.Text:
		v.Float, err = p.parseDuration(f, v.Text)
	case columnar.Float:
		v.Float = p.scaled(f, v.Float)
	case columnar.Duration:
	default:
		err = errors.New("is a date, not a duration")
	}
	if err != nil {
		p.fail(f, err)
		return job.Unknown
	}
	return p.time(f, v.Float)
}

// parseDuration reads 5400, 90m, 1:30:00 or "0 days 01:30:00", and returns seconds. 1:30 is
// ambiguous, unless the column's unit is known or sacct wrote it.
func (p *row) parseDuration(f field, text string) (float64, error) {
	colons := strings.Count(text, ":")
	if colons == 0 && !strings.Contains(text, " day") {
		v, err := p.parseNumber(text, false)
		if err != nil && text[len(text)-1] > '9' {
			if seconds, err := units.ParseSeconds(text); err == nil {
				return seconds, nil
			}
		}
		return p.scaled(f, v), err
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	seconds, err := units.ParseClock(unsigned)
	unit := p.columns[f].unit
	switch {
	case err != nil:
		return 0, err
	case negative:
		return math.Inf(-1), nil
	case colons != 1 || strings.ContainsAny(text, "-.d") || p.Sacct || unit == 60 || f == fTotalCPU:
		return seconds, nil
	case unit == 3600:
		return 60 * seconds, nil
	}
	return 0, fmt.Errorf("could be hours and minutes, or minutes and seconds; "+
		"write it as 1:30:00, or give the unit of its first part as in --column %s=NAME:h", f)
}

func (p *row) instant(f field) intake.Instant {
	v := p.cell(f)
	var err error
	if v.Kind == columnar.Text {
		v, err = p.parseInstant(v.Text)
	}
	if v.Kind == columnar.Float && err == nil {
		v, err = p.compactInstant(f, v)
	}
	if p.Sacct && errors.Is(err, errDate) && p.rows == 0 && strings.Contains(p.text(f), ":") {
		err = errors.New("is not a full date and time; export the log with SLURM_TIME_FORMAT=%s")
	}
	if err != nil {
		p.fail(f, err)
		return intake.Instant{}
	}
	clock := intake.UnixClock
	switch v.Kind {
	case columnar.Null:
		return intake.Instant{}
	case columnar.Float:
		// A spreadsheet's day number, such as 45364.395833, has more decimals than a time in seconds.
		manyDecimals := math.Abs(v.Float*1000-math.Round(v.Float*1000)) > 1e-4
		if f == fSubmit && p.columns[f].unit == 0 && isDayNumber(v.Float) && manyDecimals {
			p.dayNumber = true
		}
		v.Float = p.scaled(f, v.Float)
		if !p.Sacct {
			clock = intake.OwnClock
		} else if v.Float == 0 {
			return intake.Instant{}
		}
	case columnar.Duration:
		clock = intake.OwnClock
	case columnar.LocalTime:
		if !p.columns[f].utc {
			clock = intake.LocalClock
		}
	}
	at := p.time(f, v.Float)
	if at == job.Unknown {
		return intake.Instant{}
	}
	return intake.Instant{At: at, Clock: clock}
}
