package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/study/grouping"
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
			&cli.StringFlag{
				Name:  "bootstrap",
				Usage: "N: resample for the intervals, and simulate to test each law; try 1000",
			},
			choiceFlag{
				StringFlag: &cli.StringFlag{
					Name:  "by",
					Usage: "WHAT: fit each user, group, queue, partition, month or size apart",
				},
				choices: grouping.Groupings,
			},
		}, plotFlags("the fits, or β for each group"), logFlags(), outputFlags()),
		Action: c.runFit,
	}
}

func (c *console) runFit(ctx *cli.Context) error {
	f := &flagReader{Context: ctx}
	files := f.files(true)
	request := readFitRequest(f)
	out := readOutput(f)
	figure := readFigureRequest(f, "plot")
	request.fit.Bootstrap = parsed(f, "bootstrap", wholeNumber(fit.MinBootstrap, fit.MaxBootstrap))
	request.fit.Seed = out.Seed
	request.by = f.choice("by")
	if request.by != "" {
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
	result := fitResult{request: request}
	drawn := newDistribution(plots.CCDF, request, figure)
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

type fitResult struct {
	request fitRequest
	logs    []fittedLog
}

type fittedLog struct {
	sample
	*fit.Result
	groups []fittedGroup // with --by
}
