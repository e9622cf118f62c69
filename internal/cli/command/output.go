package command

import (
	"errors"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/view"
)

// OutputFlags are the flags of every command that prints a result.
func OutputFlags() []cli.Flag {
	const category = "Output"
	return []cli.Flag{
		Choice(view.Formats(), &cli.StringFlag{
			Category: category,
			Name:     "format",
			Value:    "table",
			Usage:    "FORMAT: table, json, csv, markdown or latex",
		}),
		&cli.BoolFlag{Category: category, Name: "json", Usage: "short for --format json"},
		SeedFlag(category),
	}
}

// SeedFlag is --seed, under a heading of the help.
func SeedFlag(category string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: "seed", Value: "1", Usage: "N: the seed of anything random"}
}

// Output says how to print a command's result.
type Output struct {
	Format string
	view.Provenance
}

// Output reads OutputFlags.
func (f *Flags) Output() Output {
	format := f.Choice("format")
	if f.Bool("json") {
		if format != "json" {
			f.Exclude("json", "choose one format", "format")
		}
		format = "json"
	}
	provenance := view.Provenance{
		Version: Version,
		Command: strings.TrimPrefix(f.Command.HelpName, "tracekit "),
		Seed:    f.Seed(),
		Options: f.Options(),
	}
	return Output{Format: format, Provenance: provenance}
}

// Options returns each flag that was given or has a default, except the seed and the format.
func (f *Flags) Options() map[string]view.Option {
	options := map[string]view.Option{}
	for _, flag := range f.Command.Flags {
		name := flag.Names()[0]
		if name == "format" || name == "json" || name == "seed" {
			continue
		}
		var value view.Option
		switch flag.(type) {
		case *cli.BoolFlag:
			value.On = f.Bool(name)
		case *cli.StringSliceFlag:
			value.Texts = f.StringSlice(name)
		default:
			value.Text = f.String(name)
		}
		if value.On || value.Text != "" || len(value.Texts) > 0 {
			options[name] = value
		}
	}
	return options
}

// Seed reads SeedFlag.
func (f *Flags) Seed() uint64 {
	return Parsed(f, "seed", func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 53) // JSON readers keep no more bits
		if err != nil {
			return 0, errors.New("it must be a whole number from 0 up, of at most 15 digits")
		}
		return seed, nil
	})
}

// Print writes a result to standard output.
func (c *Console) Print(o Output, r view.Result) error {
	return view.Write(c.Stdout, r, o.Format, o.Provenance)
}

// NoticeNotes gives a result's notes as notices, if the format is one for programs.
// The other formats print the notes with the result.
func (c *Console) NoticeNotes(o Output, notes []string) {
	if o.Format != "json" && o.Format != "csv" {
		return
	}
	for _, note := range notes {
		c.Notice(note)
	}
}
