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
	"tracekit/internal/quantity"
	"tracekit/internal/units"
	"tracekit/job"
	"tracekit/plots"
)

func fitCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "fit",
		Usage:     "find which law the gaps between jobs follow, and how sure that is",
		ArgsUsage: "LOG…",
		UsageText: `Fits the stretched exponential, lognormal, exponential and power law by maximum likelihood.
The 95% intervals and the verdict allow for dependence between gaps.`,
		Description: `tracekit fit log.swf.gz
tracekit fit log.swf --largest 15% --max 10000
tracekit fit log.swf --of run --status completed --json
tracekit fit log.swf --plot gaps.pdf
tracekit fit logs/*.swf.gz --format latex > fits.tex
tracekit fit --values numbers.txt`,
		Flags: slices.Concat(fitFlags(), plotFlags("the fits over the data"), logFlags(), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			files, request, out := f.files(true), readFitRequest(f), readOutput(f)
			figure := readFigureRequest(f, "plot")
			if err := f.err(); err != nil {
				return err
			}
			if err := figure.check(files); err != nil {
				return err
			}
			result, drawn := fitResult{request: request}, newDistribution(plots.CCDF, request, figure)
			for i, name := range shortNames(files) {
				s, err := c.loadSample(ctx.Context, files[i], name, request)
				if err != nil {
					return err
				}
				fitted, err := c.fitSample(ctx.Context, s, request)
				if err != nil {
					return err
				}
				result.logs = append(result.logs, fitted)
				if figure.wanted() {
					drawn.add(s, fitted.Result, len(files) > 1)
				}
			}
			if figure.wanted() {
				if err := c.writeDistribution(ctx.Context, drawn); err != nil {
					return err
				}
			}
			return out.print(c.stdout, result)
		},
	}
}

func fitFlags() []cli.Flag {
	return []cli.Flag{
		choiceFlag{&cli.StringFlag{Name: "of", Value: "gap",
			Usage: "WHAT: gap, run, wait, procs, area or start-gap"}, quantity.Names()},
		&cli.BoolFlag{Name: "values", Usage: "the files hold plain numbers, not logs"},
		choiceFlag{&cli.StringFlag{Name: "zeros", Value: "keep",
			Usage: "keep|drop: drop zeros, such as job arrays leave"}, []string{"keep", "drop"}},
		&cli.StringFlag{Name: "min", Usage: "X: drop smaller values, and condition the fit on that"},
		&cli.StringFlag{Name: "max", Usage: "X: drop larger values, and condition the fit on that"},
		&cli.StringFlag{Name: "resolution", Usage: "X: the step of the values, or 0 if exact; by default the data tell"},
		&cli.StringSliceFlag{Name: "models", Usage: "A,B: stretched-exponential, lognormal, exponential, power-law, or all"},
	}
}

// fitRequest says what to fit, and how.
type fitRequest struct {
	input
	of             quantity.Quantity
	plain          bool // whether the files hold plain numbers
	fit            fit.Options
	haveResolution bool
}

// readFitRequest reads fitFlags. A command may let --models take further words.
func readFitRequest(f *flagReader, modelWords ...string) fitRequest {
	r := fitRequest{input: readInput(f), of: quantity.Named(f.choice("of")), plain: f.Bool("values"), haveResolution: f.IsSet("resolution")}
	r.fit = fit.Options{
		Resolution: parsed(f, "resolution", units.ParseSeconds),
		DropZeros:  f.choice("zeros") == "drop",
		Min:        parsed(f, "min", units.ParseSeconds),
		Max:        parsed(f, "max", above0(units.ParseSeconds)),
		Models:     parsedList(f, "models", func(text string) (string, error) { return parseModel(text, modelWords) }),
	}
	if slices.Contains(r.fit.Models, "all") {
		r.fit.Models = fit.Models()
	}
	if r.fit.Max > 0 && r.fit.Min >= r.fit.Max {
		f.refuse(errors.New("--min must be below --max"))
	}
	if r.plain {
		r.of = quantity.Quantity{Plural: "values"}
		const why = "plain numbers are not jobs"
		f.exclude("values", why, "of", "input-format")
		for _, flag := range selectionFlags() {
			f.exclude("values", why, flag.Names()[0])
		}
	}
	return r
}

func parseModel(text string, words []string) (string, error) {
	if strings.EqualFold(text, "weibull") {
		return fit.StretchedExponential, nil
	}
	return oneOf(slices.Concat(fit.Models(), []string{"all"}, words))(text)
}

// sample is what one file gives to fit.
type sample struct {
	path, name string
	data       fit.Sample
	resolution float64
	problems   job.Problems
	lacking    int // jobs that have no value
}

func (c *console) loadSample(ctx context.Context, path, name string, r fitRequest) (sample, error) {
	s := sample{path: path, name: name, resolution: r.fit.Resolution}
	if r.plain {
		var err error
		s.data.Values, s.problems, err = c.loadValues(ctx, path, r.input)
		if !r.haveResolution && !slices.ContainsFunc(s.data.Values, func(v float64) bool { return v != math.Trunc(v) }) {
			s.resolution = 1
		}
		return s, err
	}
	t, err := c.loadLog(ctx, path, r.input)
	if err != nil {
		return s, err
	}
	s.problems = t.Problems
	s.data, s.lacking = r.of.Sample(t)
	switch {
	case s.lacking == t.Len():
		return s, about(path, fmt.Errorf("these jobs have no recorded %s; choose another --of", r.of.Plural))
	case len(s.data.Values) == 0:
		return s, about(path, fmt.Errorf("there is only one job, so there are no %s", r.of.Plural))
	case s.lacking > 0:
		c.noticeAbout(path, fmt.Sprintf("%s left out for lack of what --of %s needs", units.Plural(s.lacking, "job"), r.of.Name))
	}
	if !r.haveResolution {
		s.resolution = r.of.Resolution(s.data.Values)
	}
	return s, nil
}

// advice is what to do about each kind of warning.
var advice = map[string]string{
	"excess-zeros": "; --zeros drop leaves out same-second batches",
}

func (c *console) fitSample(ctx context.Context, s sample, r fitRequest) (fittedLog, error) {
	options := r.fit
	options.Resolution = s.resolution
	bar := c.progress("fitting "+s.name, 0)
	result, err := fit.Fit(ctx, s.data, options)
	bar.finish()
	switch {
	case errors.Is(err, fit.ErrExactZeros):
		err = fmt.Errorf("%w; pass --zeros drop, or give the step of the values with --resolution", err)
	case errors.Is(err, fit.ErrTooFew) && (options.DropZeros || options.Min > 0 || options.Max > 0):
		err = fmt.Errorf("%w within the range; widen --min and --max, or keep zeros", err)
	}
	if err != nil {
		return fittedLog{}, about(s.path, fmt.Errorf("cannot fit the %s: %w", r.of.Plural, err))
	}
	for _, w := range result.Warnings {
		c.noticeAbout(s.path, w.Text+advice[w.Kind])
	}
	s.data = fit.Sample{} // the next log needs the memory
	return fittedLog{s, result}, nil
}

type fitResult struct {
	request fitRequest
	logs    []fittedLog
}

type fittedLog struct {
	sample
	*fit.Result
}
