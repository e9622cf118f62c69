package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
)

func outputFlags() []cli.Flag {
	const category = "Output"
	return []cli.Flag{
		choiceFlag{StringFlag: &cli.StringFlag{
			Category: category,
			Name:     "format",
			Value:    "table",
			Usage:    "FORMAT: table, json, csv, markdown or latex",
		}, choices: []string{"table", "json", "csv", "markdown", "latex"}},
		&cli.BoolFlag{Category: category, Name: "json", Usage: "short for --format json"},
		seedFlag(category),
	}
}

func seedFlag(category string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: "seed", Value: "1", Usage: "N: the seed of anything random"}
}

// output says how to print a command's result.
type output struct {
	format string
	provenance
}

// provenance is the part of every JSON result from which it can be redone.
type provenance struct {
	Version string `json:"version"`
	Command string `json:"command"`
	Seed    uint64 `json:"seed"`
	// Options has each flag that was given or has a default, as it is typed.
	Options map[string]option `json:"options"`
}

// option is a flag's value: a switch, a text or a list of texts.
type option struct {
	on    bool
	text  string
	texts []string
}

func (o option) MarshalJSON() ([]byte, error) {
	switch {
	case o.on:
		return json.Marshal(true)
	case o.texts != nil:
		return json.Marshal(o.texts)
	}
	return json.Marshal(o.text)
}

// arguments returns the words that give the named flag this value.
func (o option) arguments(name string) []string {
	if o.on {
		return []string{dashed(name)}
	}
	var words []string
	for _, text := range append([]string{o.text}, o.texts...) {
		if text != "" {
			words = append(words, dashed(name)+"="+text)
		}
	}
	return words
}

func readOutput(f *flagReader) output {
	o := output{format: f.choice("format")}
	if f.Bool("json") {
		if f.IsSet("format") && o.format != "json" {
			f.exclude("json", "choose one format", "format")
		}
		o.format = "json"
	}
	o.provenance = provenance{
		Version: version,
		Command: strings.TrimPrefix(f.Command.HelpName, "tracekit "),
		Seed:    readSeed(f),
		Options: readOptions(f),
	}
	return o
}

// readOptions returns each flag that was given or has a default, but for the seed and the format.
func readOptions(f *flagReader) map[string]option {
	options := map[string]option{}
	for _, flag := range f.Command.Flags {
		name := flag.Names()[0]
		var value option
		switch flag.(type) {
		case *cli.BoolFlag:
			value.on = f.Bool(name)
		case *cli.StringSliceFlag:
			value.texts = f.StringSlice(name)
		default:
			value.text = f.String(name)
		}
		if (value.on || value.text != "" || len(value.texts) > 0) && name != "format" && name != "json" &&
			name != "seed" {
			options[name] = value
		}
	}
	return options
}

func readSeed(f *flagReader) uint64 {
	return parsed(f, "seed", func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 53) // JSON readers keep no more bits
		if err != nil {
			return 0, errors.New("it must be a whole number from 0 up, of at most 15 digits")
		}
		return seed, nil
	})
}

// result is what a command found, in each form that it can be printed in.
type result interface {
	// writeJSON encodes one object for each input.
	writeJSON(*json.Encoder, provenance) error
	// csv returns one table with all digits, for programs.
	csv() *table.Table
	// doc returns the result for people.
	doc() *table.Doc
}

func (o output) print(w io.Writer, r result) error {
	var text string
	switch o.format {
	case "json":
		return r.writeJSON(json.NewEncoder(w), o.provenance)
	case "csv":
		return r.csv().WriteCSV(w)
	case "markdown":
		text = r.doc().Markdown()
	case "latex":
		text = r.doc().LaTeX()
	default:
		text = r.doc().Text()
	}
	_, err := io.WriteString(w, text)
	return err
}
