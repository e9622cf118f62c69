package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Flags reads the flags of a command, and keeps the first fault.
//
// Every flag with a value is declared as a string and parsed here. So all numbers are
// decimal (urfave/cli reads 010 as octal), and all faults are worded alike.
type Flags struct {
	*cli.Context
	console *Console
	fault   error
}

// ChoiceFlag takes one of a few words, which completion can offer.
type ChoiceFlag struct {
	*cli.StringFlag
	Choices []string
}

// Choice returns a flag that takes one of the choices.
func Choice(choices []string, flag *cli.StringFlag) ChoiceFlag {
	return ChoiceFlag{StringFlag: flag, Choices: choices}
}

// Refuse notes a fault in the command line.
func (f *Flags) Refuse(err error) {
	if f.fault == nil {
		f.fault = err
	}
}

// Check notes err, if there is one, as a fault in one value of a flag.
func (f *Flags) Check(name, value string, err error) {
	if err != nil {
		f.Refuse(fmt.Errorf("%s %q: %w", Dashed(name), value, err))
	}
}

// Exclude refuses the other flags when the named one is set.
func (f *Flags) Exclude(name, why string, others ...string) {
	for _, other := range others {
		if f.IsSet(name) && f.IsSet(other) {
			f.Refuse(fmt.Errorf("%s cannot go with %s: %s", Dashed(other), Dashed(name), why))
		}
	}
}

// Parsed returns a flag's value, or the zero value if it has none.
func Parsed[T comparable](f *Flags, name string, parse func(string) (T, error)) T {
	text := f.String(name)
	if text == "" && !f.IsSet(name) {
		var zero T
		return zero
	}
	value, err := parse(text)
	f.Check(name, text, err)
	return value
}

// Choice returns the value of a ChoiceFlag, in lower case.
func (f *Flags) Choice(name string) string {
	flag, _ := FindFlag(f.Command.Flags, name).(ChoiceFlag)
	return Parsed(f, name, OneOf(flag.Choices))
}

// List returns the entries of a flag that may be repeated or hold commas, without repeats.
func (f *Flags) List(name string) []string {
	var entries []string
	seen := map[string]bool{}
	for _, value := range f.StringSlice(name) {
		for entry := range strings.SplitSeq(value, ",") {
			entry = strings.TrimSpace(entry)
			if entry == "" {
				f.Check(name, value, errors.New("an entry is empty"))
			} else if !seen[entry] {
				seen[entry] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// ParsedList parses each entry of a list, and drops repeats.
func ParsedList[T comparable](f *Flags, name string, parse func(string) (T, error)) []T {
	var values []T
	seen := map[T]bool{}
	for _, entry := range f.List(name) {
		value, err := parse(entry)
		f.Check(name, entry, err)
		if !seen[value] {
			seen[value] = true
			values = append(values, value)
		}
	}
	return values
}

// File returns the name of the one file that the command takes.
func (f *Flags) File() string {
	if f.NArg() > 1 {
		f.Refuse(fmt.Errorf("one file is expected, not %d: %s", f.NArg(), f.Usage()))
	}
	return f.Files()[0]
}

// Files returns the names of the files, of which there is at least one.
func (f *Flags) Files() []string {
	files := f.Args().Slice()
	if len(files) == 0 {
		f.Refuse(fmt.Errorf("name a file, or - for standard input: %s", f.Usage()))
		return []string{""}
	}
	if first := slices.Index(files, "-"); first >= 0 && slices.Contains(files[first+1:], "-") {
		f.Refuse(errors.New("standard input (-) can be read only once"))
	}
	return files
}

// Usage returns the command with its arguments, as in "tracekit fit LOG…".
func (f *Flags) Usage() string { return f.Command.HelpName + " " + f.Command.ArgsUsage }

// FindFlag returns the flag that has the name or the alias, or nil.
func FindFlag(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// FlagNames returns the first name of each flag.
func FlagNames(flags []cli.Flag) []string {
	names := make([]string, len(flags))
	for i, flag := range flags {
		names[i] = flag.Names()[0]
	}
	return names
}

// TakesValue reports whether a flag is more than a switch.
func TakesValue(flag cli.Flag) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue()
}

// IsFlag reports whether a word of a command line is a flag. A lone "-" is a file.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// Dashed writes a flag's name as it is typed.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Typed returns the words that give the named flags again, as far as the user has set them.
func (f *Flags) Typed(names ...string) []string {
	var typed []string
	for _, name := range names {
		if !f.IsSet(name) {
			continue
		}
		switch FindFlag(f.Command.Flags, name).(type) {
		case *cli.BoolFlag:
			if f.Bool(name) {
				typed = append(typed, Dashed(name))
			}
		case *cli.StringSliceFlag:
			for _, value := range f.StringSlice(name) {
				typed = append(typed, withValue(name, value)...)
			}
		default:
			typed = append(typed, withValue(name, f.String(name))...)
		}
	}
	return typed
}

func withValue(name, value string) []string {
	if strings.HasPrefix(value, "-") {
		return []string{Dashed(name) + "=" + value}
	}
	return []string{Dashed(name), value}
}
