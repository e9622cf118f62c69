// Package fitflags has what fit and the plots of distributions share: the flags that say
// what to fit, and the steps that load, fit and draw with them.
package fitflags

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/command"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/fitting"
	"tracekit/internal/view/fitview"
	"tracekit/logstat"
)

// Flags say what to fit, and how. A command that has them also needs command.LogFlags.
func Flags() []cli.Flag {
	return []cli.Flag{
		command.Choice(words.Strings(logstat.Quantities()), &cli.StringFlag{
			Name:  "of",
			Value: "gap",
			Usage: "WHAT: gap, run, wait, procs, area or start-gap",
		}),
		&cli.BoolFlag{Name: "values", Usage: "the files hold plain numbers, not logs"},
		command.Choice([]string{"keep", "drop"}, &cli.StringFlag{
			Name:  "zeros",
			Value: "keep",
			Usage: "keep|drop: drop zeros, such as job arrays leave",
		}),
		&cli.StringFlag{Name: "min", Usage: "X: drop smaller values, and condition the fit on that"},
		&cli.StringFlag{Name: "max", Usage: "X: drop larger values, and condition the fit on that"},
		&cli.StringFlag{
			Name:  "resolution",
			Usage: "X: the step of the values, or 0 if exact; by default from the data",
		},
		command.Choice([]string{"interval", "floored"}, &cli.StringFlag{
			Name:  "likelihood",
			Usage: "KIND: interval (the default), or floored, exact for times in whole seconds",
		}),
		&cli.StringSliceFlag{Name: "models", Usage: "A,B: some of the models above, or all"},
	}
}

// Options say how to read files, and what to fit to them.
type Options struct {
	Input   command.Input
	Request fitting.Request
}

// Read reads Flags and command.LogFlags. A command may let --models take other words too.
func Read(f *command.Flags, otherModels ...string) Options {
	input := f.Input()
	r := fitting.Request{Of: logstat.Quantity(f.Choice("of")), HasResolution: f.IsSet("resolution")}
	r.Options = readFitOptions(f, r.Of, otherModels)

	o := r.Options
	switch {
	case o.Max > 0 && o.Min >= o.Max:
		f.Refuse(errors.New("--min must be below --max"))
	case o.Floored && !fitview.IsTime(r.Of):
		f.Refuse(fmt.Errorf("--likelihood floored is for times between timestamps, not for %s", fitview.Plural(r.Of)))
	case o.Floored && r.HasResolution && o.Resolution == 0:
		f.Refuse(errors.New("--likelihood floored cannot go with --resolution 0: exact values were not floored"))
	}

	if f.Bool("values") {
		r.Of = ""
		ExcludeWithValues(f, "of", "input-format", "timezone", "column", "date-order", "eligible")
		ExcludeWithValues(f, command.FlagNames(command.SelectionFlags())...)
	}
	return Options{Input: input, Request: r}
}

// ExcludeWithValues refuses --values beside flags that are about jobs.
func ExcludeWithValues(f *command.Flags, names ...string) {
	f.Exclude("values", "plain numbers are not jobs", names...)
}

func readFitOptions(f *command.Flags, of logstat.Quantity, otherModels []string) fit.Options {
	const all = "all"
	parseModel := func(text string) (string, error) { return ParseModel(text, append(otherModels, all)...) }
	parseValue := units.ParseSeconds
	if of == logstat.Procs {
		parseValue = command.Within(0, math.MaxInt32)
	}

	o := fit.Options{
		Resolution: command.Parsed(f, "resolution", parseValue),
		Floored:    f.Choice("likelihood") == "floored",
		DropZeros:  f.Choice("zeros") == "drop",
		Min:        command.Parsed(f, "min", parseValue),
		Max:        command.Parsed(f, "max", command.Above0(parseValue)),
		Models:     command.ParsedList(f, "models", parseModel),
	}
	if slices.Contains(o.Models, all) {
		o.Models = fit.Models()
	}
	return o
}
