package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
)

// Every flag with a value is declared as a string and read through a flagReader.
// So all numbers are decimal, and all faults are worded alike.

// choiceFlag takes one of a few words, which completion can offer.
type choiceFlag struct {
	*cli.StringFlag
	choices []string
}

// flagReader reads the flags of a command, and keeps the first fault.
type flagReader struct {
	*cli.Context
	fault error
}

// err returns the first fault, as wrong usage.
func (f *flagReader) err() error {
	if f.fault == nil {
		return nil
	}
	return usageError{f.fault}
}

// refuse notes a fault in the command line.
func (f *flagReader) refuse(err error) {
	if f.fault == nil {
		f.fault = err
	}
}

// check notes err, if there is one, as a fault in one value of a flag.
func (f *flagReader) check(name, value string, err error) {
	if err != nil {
		f.refuse(fmt.Errorf("%s %q: %w", dashed(name), value, err))
	}
}

// exclude refuses other flags when the named one is set.
func (f *flagReader) exclude(name, why string, others ...string) {
	for _, other := range others {
		if f.IsSet(name) && f.IsSet(other) {
			f.refuse(fmt.Errorf("%s cannot go with %s: %s", dashed(other), dashed(name), why))
		}
	}
}

// parsed returns a flag's value, or the zero value if it has none.
func parsed[T comparable](f *flagReader, name string, parse func(string) (T, error)) T {
	var v T
	if text := f.String(name); text != "" || f.IsSet(name) {
		var err error
		v, err = parse(text)
		f.check(name, text, err)
	}
	return v
}

// choice returns the value of a choiceFlag, in lower case.
func (f *flagReader) choice(name string) string {
	flag, _ := findFlag(f.Command, name).(choiceFlag)
	return parsed(f, name, oneOf(flag.choices))
}

func oneOf(choices []string) func(string) (string, error) {
	return func(text string) (string, error) {
		if word := strings.ToLower(strings.TrimSpace(text)); slices.Contains(choices, word) {
			return word, nil
		}
		return "", errors.New(suggest(text, choices))
	}
}

// list returns the entries of a flag that may be repeated or hold commas.
func (f *flagReader) list(name string) []string {
	var entries []string
	seen := map[string]bool{}
	for _, value := range f.StringSlice(name) {
		for entry := range strings.SplitSeq(value, ",") {
			entry = strings.TrimSpace(entry)
			if entry == "" {
				f.check(name, value, errors.New("an entry is empty"))
			} else if !seen[entry] {
				entries = append(entries, entry)
				seen[entry] = true
			}
		}
	}
	return entries
}

// parsedList parses each entry of a list, and drops repeats.
func parsedList[T comparable](f *flagReader, name string, parse func(string) (T, error)) []T {
	var values []T
	seen := map[T]bool{}
	for _, entry := range f.list(name) {
		v, err := parse(entry)
		f.check(name, entry, err)
		if !seen[v] {
			values, seen[v] = append(values, v), true
		}
	}
	return values
}

// parseCount reads a whole number from 1 up.
func parseCount(text string) (int, error) { return wholeNumber(1, math.MaxInt32)(text) }

// wholeNumber returns a parser of whole numbers within two ends. It takes 1e6 too.
func wholeNumber(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := lines.ParseNumber(strings.TrimSpace(text))
		switch {
		case strings.Contains(text, ","):
			return 0, errors.New("give one whole number, without commas")
		case high == math.MaxInt32 && (err != nil || n != math.Trunc(n) || n < float64(low)):
			return 0, fmt.Errorf("it must be a whole number from %s up", units.Count(low))
		case err != nil || n != math.Trunc(n) || n < float64(low) || n > float64(high):
			return 0, fmt.Errorf("it must be a whole number from %s to %s", units.Count(low), units.Count(high))
		}
		return int(n), nil
	}
}

// above0 makes a parser refuse 0.
func above0[T comparable](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		var zero T
		v, err := parse(text)
		if err == nil && v == zero {
			err = errors.New("it must be above 0")
		}
		return v, err
	}
}

// files returns the file names, of which there must be one, or with many any more.
func (f *flagReader) files(many bool) []string {
	files := f.Args().Slice()
	usage := fmt.Sprintf("%s %s", f.Command.HelpName, f.Command.ArgsUsage)
	switch first := slices.Index(files, "-"); {
	case len(files) == 0:
		f.refuse(fmt.Errorf("name a file, or - for standard input: %s", usage))
		return []string{""}
	case len(files) > 1 && !many:
		f.refuse(fmt.Errorf("one file is expected, not %d: %s", len(files), usage))
	case first >= 0 && slices.Contains(files[first+1:], "-"):
		f.refuse(errors.New("standard input (-) can be read only once"))
	}
	return files
}
