package command

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
)

// OneOf returns a parser of the choices, in any letter case.
func OneOf(choices []string) func(string) (string, error) {
	return func(text string) (string, error) {
		word := strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(choices, word) {
			return "", errors.New(words.Suggest(text, choices))
		}
		return word, nil
	}
}

// ParseCount reads a whole number from 1 up.
func ParseCount(text string) (int, error) { return WholeNumber(1, math.MaxInt32)(text) }

// WholeNumber returns a parser of the whole numbers from low to high. It takes 1e6 too.
func WholeNumber(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		if strings.Contains(text, ",") {
			return 0, errors.New("give one whole number, without commas")
		}
		n, err := lines.ParseNumber(strings.TrimSpace(text))
		invalid := err != nil || n != math.Trunc(n) || n < float64(low)
		switch {
		case invalid && high == math.MaxInt32:
			return 0, fmt.Errorf("it must be a whole number from %s up", units.Count(low))
		case invalid || n > float64(high):
			return 0, fmt.Errorf("it must be a whole number from %s to %s", units.Count(low), units.Count(high))
		}
		return int(n), nil
	}
}

// Within returns a parser of the numbers from low to high.
func Within(low, high float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		v, err := lines.ParseNumber(strings.TrimSpace(text))
		if err != nil || v < low || v > high {
			return 0, fmt.Errorf("it must be a number from %g to %g", low, high)
		}
		return v, nil
	}
}

// Above0 makes a parser refuse 0.
func Above0[T comparable](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		var zero T
		v, err := parse(text)
		if err == nil && v == zero {
			err = errors.New("it must be above 0")
		}
		return v, err
	}
}

// ParseFileName refuses an empty name.
func ParseFileName(text string) (string, error) {
	if text == "" {
		return "", errors.New("name a file")
	}
	return text, nil
}
