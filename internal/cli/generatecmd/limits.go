package generatecmd

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/internal/study/discipline"
	"tracekit/synth"
)

func limitFlags() []cli.Flag {
	flag := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: "Workload", Name: name, Usage: usage}
	}
	return []cli.Flag{
		flag("max-wait", "1h..8h|2x..10x: give each job a maximum wait, drawn from this range"),
		flag("min-delay", "0..1h|0x..1x: give each job a minimum delay, drawn from this range"),
	}
}

// readLimits returns nil if the flag is not given.
func readLimits(f *command.Flags, name string) *synth.Limits {
	return command.Parsed(f, name, parseLimits)
}

// parseLimits reads A..B, or one value for all jobs. Each is a limit as replay takes it.
func parseLimits(text string) (*synth.Limits, error) {
	low, high, isRange := strings.Cut(text, "..")
	if !isRange {
		high = low
	}
	from, fromIsMultiple, err := parseLimit(low)
	if err != nil {
		return nil, err
	}
	to, toIsMultiple, err := parseLimit(high)
	switch {
	case err != nil:
		return nil, err
	case fromIsMultiple != toIsMultiple && from != 0:
		return nil, errors.New("write both ends as durations, such as 1h..8h, or both as multiples, such as 2x..10x")
	case from > to:
		return nil, errors.New("write the lower end first")
	}
	return &synth.Limits{From: from, To: to, TimesRequested: toIsMultiple}, nil
}

// parseLimit returns seconds, or a multiple of the requested time.
func parseLimit(text string) (value float64, isMultiple bool, err error) {
	text = strings.TrimSpace(text)
	if _, err := discipline.ParseLimit(text); err != nil {
		return 0, false, err
	}
	if number := strings.TrimRight(text, "xX×"); number != text {
		value, err = lines.ParseNumber(number)
		return value, true, err
	}
	value, err = units.ParseSeconds(text)
	return value, false, err
}
