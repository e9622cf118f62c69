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
		UsageText: `Fits the stretched-exponential, lognormal, exponential and power-law by maximum likelihood, and
on request the gamma and the lognormal-mixture. The 95% intervals and the verdict allow for
dependence between gaps. --bootstrap also tests whether each law fits at all.`,
		Description: `tracekit fit log.swf.gz
tracekit fit log.swf --largest 15% --max 10000
tracekit fit log.swf --of run --status completed --json
tracekit fit log.swf --plot gaps.pdf
tracekit fit log.swf --models all --likelihood floored --bootstrap 1000
tracekit fit log.swf --by month --plot drift.pdf
tracekit fit logs/*.swf.gz --format latex > fits.tex
tracekit fit --values numbers.txt`,
		Flags: slices.Concat(fitFlags(), []cli.Flag{
			&cli.StringFlag{Name: "bootstrap", Usage: "N: resample for the intervals, and simulate to test each law"},
			choiceFlag{&cli.StringFlag{Name: "by", Usage: "WHAT: fit each user, group, queue, partition, month or size apart"}, quantity.Groupings},
		}, plotFlags("the fits, or β for each group"), logFlags(), outputFlags()),
		Action: c.runFit,
	}
}

func (c *console) runFit(ctx *cli.Context) error {
	f := &flagReader{Context: ctx}
	files, request, out := f.files(true), readFitRequest(f), readOutput(f)
	figure := readFigureRequest(f, "plot")
	request.fit.Bootstrap, request.fit.Seed = parsed(f, "bootstrap", parseReplicates), out.Seed
	if request.by = f.choice("by"); request.by != "" {
		f.exclude("values", "plain numbers are not jobs", "by")
		if figure.wanted() && len(files) > 1 {
			f.refuse(errors.New("with --by, --plot draws one log; name only one"))
		}
		if len(request.fit.Models) == 0 {
			request.fit.Models = []string{fit.Lognormal, fit.Exponential}
		}
		request.fit.Models = append(request.fit.Models, fit.StretchedExponential)
	}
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
		if err == nil && request.by != "" {
			fitted.groups, err = c.fitGroups(ctx.Context, s.jobs, s, request)
		}
		if err != nil {
			return err
		}
		result.logs = append(result.logs, fitted)
		if figure.wanted() {
			drawn.add(s, fitted.Result, len(files) > 1)
		}
	}
	if err := c.drawFit(ctx.Context, result, drawn); err != nil {
		return err
	}
	return out.print(c.stdout, result)
}

func (c *console) drawFit(ctx context.Context, r fitResult, d *distribution) error {
	switch {
	case !d.figure.wanted():
		return nil
	case r.request.by == "":
		return c.writeDistribution(ctx, d)
	}
	figure, err := r.logs[0].groupsFigure(r.request)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", d.figure.path, err)
	}
	return c.writeFigure(ctx, figure, d.figure)
}

func parseReplicates(text string) (int, error) {
	n, err := parseCount(text)
	if err != nil || n < fit.MinBootstrap || n > fit.MaxBootstrap {
		return 0, fmt.Errorf("it must be a whole number from %d to %d; 1000 is usual", fit.MinBootstrap, fit.MaxBootstrap)
	}
	return n, nil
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
		choiceFlag{&cli.StringFlag{Name: "likelihood",
			Usage: "KIND: interval (the default), or floored, exact for whole-second stamps"}, []string{"interval", "floored"}},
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
	r := fitRequest{input: readInput(f), of: quantity.Named(f.choice("of")), plain: f.Bool("values"), haveResolution: f.IsSet("resolution")}
	r.fit = fit.Options{
		Resolution: parsed(f, "resolution", units.ParseSeconds),
		Floored:    f.choice("likelihood") == "floored",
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
	lacking    int        // jobs that have no value
	jobs       *job.Table // kept only if they are to be grouped
}

func (c *console) loadSample(ctx context.Context, path, name string, r fitRequest) (sample, error) {
	s := sample{path: path, name: name, resolution: r.fit.Resolution}
	if r.plain {
		var err error
		s.data.Values, s.problems, err = c.loadValues(ctx, path, r.input)
		if !r.haveResolution && !slices.ContainsFunc(s.data.Values, func(v float64) bool { return v != math.Trunc(v) }) {
			s.resolution = 1
		}
		s.data.Gaps = r.fit.Floored
		return s, err
	}
	t, err := c.loadLog(ctx, path, r.input)
	if err != nil {
		return s, err
	}
	if s.problems = t.Problems; r.by != "" {
		s.jobs = t
	}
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

// advice is what to do about a kind of warning.
func (r fitRequest) advice(kind string) string {
	switch {
	case kind == "excess-zeros":
		return "; --zeros drop leaves out same-second batches"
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

type fitResult struct {
	request fitRequest
	logs    []fittedLog
}

type fittedLog struct {
	sample
	*fit.Result
	groups []fittedGroup // with --by
}
