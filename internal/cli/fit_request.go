package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// This file has what fit and the plots of distributions share: the flags that say what
// to fit, and the reading and fitting of one file.

func fitFlags() []cli.Flag {
	return []cli.Flag{
		choiceFlag{StringFlag: &cli.StringFlag{Name: "of", Value: "gap",
			Usage: "WHAT: gap, run, wait, procs, area or start-gap"}, choices: quantity.Names()},
		&cli.BoolFlag{Name: "values", Usage: "the files hold plain numbers, not logs"},
		choiceFlag{StringFlag: &cli.StringFlag{Name: "zeros", Value: "keep",
			Usage: "keep|drop: drop zeros, such as job arrays leave"}, choices: []string{"keep", "drop"}},
		&cli.StringFlag{Name: "min", Usage: "X: drop smaller values, and condition the fit on that"},
		&cli.StringFlag{Name: "max", Usage: "X: drop larger values, and condition the fit on that"},
		&cli.StringFlag{
			Name:  "resolution",
			Usage: "X: the step of the values, or 0 if exact; by default the data tell",
		},
		choiceFlag{StringFlag: &cli.StringFlag{
			Name:  "likelihood",
			Usage: "KIND: interval (the default), or floored, exact for whole-second stamps",
		}, choices: []string{"interval", "floored"}},
		&cli.StringSliceFlag{Name: "models", Usage: "A,B: some of the laws above, or all"},
	}
}

// fitRequest says what to fit, and how.
type fitRequest struct {
	input
	of             quantity.Quantity
	plain          bool // whether the files hold plain numbers
	fit            fit.Options
	haveResolution bool
	by             string // what to group the jobs by, if anything
}

// readFitRequest reads fitFlags. A command may let --models take further words.
func readFitRequest(f *flagReader, modelWords ...string) fitRequest {
	r := fitRequest{
		input:          readInput(f),
		of:             quantity.Named(f.choice("of")),
		plain:          f.Bool("values"),
		haveResolution: f.IsSet("resolution"),
	}
	parseValue := units.ParseSeconds
	if r.of.Name == quantity.Procs.Name {
		parseValue = within(0, math.MaxInt32)
	}
	r.fit = fit.Options{
		Resolution: parsed(f, "resolution", parseValue),
		Floored:    f.choice("likelihood") == "floored",
		DropZeros:  f.choice("zeros") == "drop",
		Min:        parsed(f, "min", parseValue),
		Max:        parsed(f, "max", above0(parseValue)),
		Models: parsedList(
			f,
			"models",
			func(text string) (string, error) { return parseModel(text, append(modelWords, "all")) },
		),
	}
	if slices.Contains(r.fit.Models, "all") {
		r.fit.Models = fit.Models()
	}
	if r.fit.Max > 0 && r.fit.Min >= r.fit.Max {
		f.refuse(errors.New("--min must be below --max"))
	}
	if r.fit.Floored && r.of.Unit != "s" {
		f.refuse(fmt.Errorf("--likelihood floored is for times between timestamps, not for %s", r.of.Plural))
	}
	if r.fit.Floored && r.haveResolution && r.fit.Resolution == 0 {
		f.refuse(errors.New("--likelihood floored cannot go with --resolution 0: exact values were not floored"))
	}
	if r.plain {
		r.of = quantity.Quantity{Plural: "values"}
		const why = "plain numbers are not jobs"
		f.exclude("values", why, "of", "input-format", "timezone", "column", "date-order", "eligible")
		for _, flag := range selectionFlags() {
			f.exclude("values", why, flag.Names()[0])
		}
	}
	return r
}

// parseModel reads a model's name, also as tables spell it, or one of some further words.
func parseModel(text string, words []string) (string, error) {
	if strings.EqualFold(text, "weibull") {
		return fit.StretchedExponential, nil
	}
	return oneOf(append(fit.Models(), words...))(strings.Join(strings.Fields(text), "-"))
}

// sample is what one file gives to fit.
type sample struct {
	path, name string
	data       fit.Sample
	resolution float64
	problems   job.Problems
	lacking    int        // jobs that have no value
	jobs       *job.Table // kept only if they are to be grouped
}

func (c *console) loadSample(ctx context.Context, path, name string, r fitRequest) (sample, error) {
	s := sample{path: path, name: name, resolution: r.fit.Resolution}
	if r.plain {
		var err error
		s.data.Values, s.problems, err = c.loadValues(ctx, path, r.input)
		if !r.haveResolution &&
			!slices.ContainsFunc(s.data.Values, func(v float64) bool { return v != math.Trunc(v) }) {
			s.resolution = r.of.Resolution(s.data.Values)
		}
		s.data.Gaps = r.fit.Floored
		return s, err
	}
	t, err := c.loadLog(ctx, path, r.input)
	if err != nil {
		return s, err
	}
	s.problems = t.Problems
	if r.by != "" {
		s.jobs = t
	}
	s.data, s.lacking = r.of.Sample(t)
	switch {
	case s.lacking == t.Len():
		return s, about(path, fmt.Errorf("these jobs have no recorded %s; choose another --of", r.of.Plural))
	case len(s.data.Values) == 0:
		return s, about(path, fmt.Errorf("there is only one job, so there are no %s", r.of.Plural))
	case s.lacking > 0:
		c.noticeAbout(
			path,
			fmt.Sprintf("%s left out for lack of what --of %s needs", units.Plural(s.lacking, "job"), r.of.Name),
		)
	}
	if !r.haveResolution {
		s.resolution = r.of.Resolution(s.data.Values)
	}
	return s, nil
}

// advice is what to do about a kind of warning.
func (r fitRequest) advice(kind string) string {
	switch {
	case kind == "coarse":
		return "; if that was their step, give it as --resolution"
	case kind == "excess-zeros" && r.of.Gaps():
		return "; --zeros drop leaves out same-second batches"
	case kind == "excess-zeros":
		return "; --zeros drop leaves them out"
	case kind == "many-zeros" && (r.plain || r.of.Unit == "s"):
		return "; --likelihood floored removes the bias"
	}
	return ""
}

// options are those for fitting s.
func (r fitRequest) options(s sample) fit.Options {
	r.fit.Resolution = s.resolution
	return r.fit
}

func (c *console) fitSample(ctx context.Context, s sample, r fitRequest) (fittedLog, error) {
	options := r.options(s)
	bar := c.progress("fitting "+s.name, int64(options.Bootstrap))
	options.Progress = func() { bar.add(1) }
	result, err := fit.Fit(ctx, s.data, options)
	bar.finish()
	switch {
	case err != nil && options.Floored && options.Resolution == 0:
		err = fmt.Errorf("%w; give the step of the timestamps with --resolution", err)
	case errors.Is(err, fit.ErrExactZeros):
		err = fmt.Errorf("%w; pass --zeros drop, or give the step of the values with --resolution", err)
	case errors.Is(err, fit.ErrTooFew) && (options.DropZeros || options.Min > 0 || options.Max > 0):
		err = fmt.Errorf("%w within the range; widen --min and --max, or keep zeros", err)
	}
	if err != nil {
		return fittedLog{}, about(s.path, fmt.Errorf("cannot fit the %s: %w", r.of.Plural, err))
	}
	for _, w := range result.Warnings {
		c.noticeAbout(s.path, w.Text+r.advice(w.Kind))
	}
	s.data, s.jobs = fit.Sample{}, nil // the next log needs the memory
	return fittedLog{sample: s, Result: result}, nil
}
