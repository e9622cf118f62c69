package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/tomlfile"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/job"
)

// The types of values.
var (
	Text     = Type[string]{Parse: func(text string) (string, error) { return text, nil }, Format: formatText}
	Switch   = Type[bool]{Parse: parseSwitch, Format: formatPlain[bool]}
	Count    = CountFrom(0)
	Amount   = Type[float64]{Parse: parseAmount, Format: formatAmount}
	Weight   = Type[float64]{Parse: parseWeight, Format: formatAmount} // may be below 0
	Duration = Type[job.Time]{Parse: units.ParseDuration, Format: formatDuration}
	Period   = Type[job.Time]{Parse: parsePeriod, Format: formatDuration} // at least a second
	Memory   = Type[int]{Parse: parseWholeMemory, Format: formatWholeMemory}

	// These are for limits, whose maximum is a float64 whatever they count.
	MemoryAmount = Type[float64]{Parse: parseMemory, Format: formatMemory}
	Seconds      = Type[float64]{Parse: parseSeconds, Format: formatSeconds}
)

// OrNone is t with "none" for the zero value.
func OrNone[T any](t Type[T]) Type[T] {
	parse := func(text string) (T, error) {
		if text == None {
			return *new(T), nil
		}
		v, err := t.Parse(text)
		if err != nil {
			err = fmt.Errorf("%w, or none", err)
		}
		return v, err
	}
	return Type[T]{Parse: parse, Format: t.Format}
}

// CountFrom is a whole number from least up.
func CountFrom(least int) Type[int] {
	parse := func(text string) (int, error) {
		v, err := lines.ParseNumber(strings.TrimSpace(text))
		switch {
		case strings.HasPrefix(text, "+"):
			return 0, errors.New("write the number itself, without a sign")
		case err != nil || v != math.Trunc(v) || v < float64(least):
			return 0, fmt.Errorf("write a whole number from %d up", least)
		case v > math.MaxInt32:
			return 0, fmt.Errorf("write a number up to %d", math.MaxInt32)
		}
		return int(v), nil
	}
	return Type[int]{Parse: parse, Format: formatPlain[int]}
}

// Choice is one of some words. The word empty, if given, stands for "".
func Choice[T ~string](empty string, others ...T) Type[T] {
	var valid []string
	if empty != "" {
		valid = append(valid, empty)
	}
	for _, word := range others {
		valid = append(valid, string(word))
	}

	parse := func(text string) (T, error) {
		switch {
		case !slices.Contains(valid, text):
			return "", errors.New(words.Suggest(text, valid))
		case text == empty:
			return "", nil
		}
		return T(text), nil
	}
	return Type[T]{Parse: parse, Format: func(v T) (string, error) { return formatText(string(v)) }}
}

func formatPlain[T bool | int](v T) (string, error) { return fmt.Sprint(v), nil }

func formatText(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not UTF-8, which TOML needs", lines.Quote(text))
	}
	return tomlfile.Quote(text), nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return true, nil
	case "false", "no":
		return false, nil
	}
	return false, errors.New("write true or false")
}

const maxAmount = 1e18

func parseAmount(text string) (float64, error) {
	v, err := lines.ParseNumber(strings.TrimSpace(text))
	switch {
	case strings.HasPrefix(text, "+"):
		return 0, errors.New("write the number itself, without a sign")
	case err != nil || v < 0 || v > maxAmount:
		return 0, errors.New("write a number from 0 to 1e18")
	}
	return math.Abs(v), nil
}

func parseWeight(text string) (float64, error) {
	v, err := parseAmount(strings.TrimPrefix(text, "-"))
	switch {
	case err != nil:
		return 0, errors.New("write a number such as 2.5 or -1")
	case strings.HasPrefix(text, "-"):
		return 0 - v, nil // unlike -v, never −0
	}
	return v, nil
}

func formatAmount(v float64) (string, error) {
	if v != 0 && math.Abs(v) < 1e-6 || math.Abs(v) > maxAmount {
		return strconv.FormatFloat(v, 'e', -1, 64), nil
	}
	return strconv.FormatFloat(v, 'f', -1, 64), nil
}

func parsePeriod(text string) (job.Time, error) {
	t, err := units.ParseDuration(text)
	if err == nil && t < job.Second {
		err = errors.New("write a duration of at least 1s")
	}
	return t, err
}

func parseSeconds(text string) (float64, error) {
	seconds, err := units.ParseSeconds(text)
	if err == nil && seconds > maxAmount {
		err = errors.New("it is out of range")
	}
	return seconds, err
}

// unit is a suffix and its size.
type unit struct {
	suffix string
	size   float64
}

// The units, the largest first.
var (
	timeUnits   = []unit{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}}
	memoryUnits = []unit{{"T", 1 << 20}, {"G", 1 << 10}, {"M", 1}}
)

// formatIn writes v in the largest unit that leaves a whole number, or else in the smallest.
func formatIn(v float64, choices []unit) (string, error) {
	if v == 0 {
		return "0", nil
	}
	u := choices[len(choices)-1]
	if i := slices.IndexFunc(choices, func(u unit) bool { return math.Mod(v, u.size) == 0 }); i >= 0 && v < 1<<53 {
		u = choices[i]
	}
	number, err := formatAmount(v / u.size)
	return `"` + number + u.suffix + `"`, err
}

func formatSeconds(seconds float64) (string, error) { return formatIn(seconds, timeUnits) }
func formatDuration(t job.Time) (string, error)     { return formatSeconds(t.Seconds()) }
func formatMemory(mib float64) (string, error)      { return formatIn(mib, memoryUnits) }
func formatWholeMemory(mib int) (string, error)     { return formatMemory(float64(mib)) }

// parseMemory gives MiB. Units are powers of 1,024, as in Slurm. A bare 64 could mean GiB or
// MiB, and is refused.
func parseMemory(text string) (float64, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if text == "0" {
		return 0, nil
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, "B"), "I")
	for _, u := range memoryUnits {
		number, found := strings.CutSuffix(text, u.suffix)
		if v, err := parseAmount(number); found && err == nil && v*u.size <= maxAmount {
			return v * u.size, nil
		}
	}
	return 0, errors.New(`write memory with its unit, as "500M", "64G" or "2T"`)
}

func parseWholeMemory(text string) (int, error) {
	mib, err := parseMemory(text)
	if mib > math.MaxInt32 {
		return 0, errors.New(`write less than "2048T"`)
	}
	return int(math.Ceil(mib)), err
}
