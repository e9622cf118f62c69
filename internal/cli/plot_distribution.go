package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/plots"
)

func distributionCommands(c *console) []*cli.Command {
	var list []*cli.Command
	for _, k := range []struct {
		kind  plots.Kind
		usage string
	}{
		{plots.CDF, "the share of gaps, run times, waits or sizes up to each value"},
		{plots.CCDF, "the share from each value up, which shows the tail"},
		{plots.Density, "a histogram, with the fitted densities"},
		{plots.Weibull, "the plot in which a stretched exponential is a straight line"},
		{plots.QQ, "the observed quantiles against those of each fitted law"},
	} {
		list = append(list, &cli.Command{
			Name:      string(k.kind),
			Usage:     k.usage,
			ArgsUsage: "LOG… -o FILE",
			UsageText: `One log is drawn with four fitted laws: stretched-exponential, lognormal, exponential and
power-law. --models can add gamma and lognormal-mixture, and --models none draws only the data.
Several logs are drawn without fits, unless --models names some; a Q–Q plot takes each log's best.`,
			Description: strings.ReplaceAll(`tracekit plot KIND log.swf -o gaps.pdf
tracekit plot KIND log.swf --of run --models lognormal -o runs.svg --data runs.csv
tracekit plot KIND a.swf b.swf --zeros drop --size slide -o both.png`, "KIND", string(k.kind)),
			Flags:  slices.Concat(fitFlags(), figureFileFlags(), logFlags()),
			Action: func(ctx *cli.Context) error { return c.plotDistribution(ctx, k.kind) },
		})
	}
	return list
}

func (c *console) plotDistribution(ctx *cli.Context, kind plots.Kind) error {
	f := &flagReader{Context: ctx}
	files := f.files(true)
	request := readFitRequest(f, noModels)
	figure := readFigureFile(f)
	bare := slices.Contains(request.fit.Models, noModels)
	switch {
	case bare && len(request.fit.Models) > 1:
		f.refuse(errors.New("--models none cannot go with other models"))
	case bare && kind == plots.QQ:
		f.refuse(errors.New("a Q–Q plot needs a model, so it cannot go with --models none"))
	case kind == plots.Weibull && figure.y.log(false):
		f.refuse(errors.New("the y axis of a Weibull plot is a logarithm already; drop --yscale"))
	}
	if err := f.err(); err != nil {
		return err
	}
	if err := figure.check(files); err != nil {
		return err
	}
	if bare {
		request.fit.Models = nil
	}
	bare = bare || len(files) > 1 && !f.IsSet("models") && kind != plots.QQ
	if bare && f.IsSet("likelihood") {
		return usageError{errors.New("--likelihood is for fitted laws, and none is drawn; name some with --models")}
	}
	drawn := newDistribution(kind, request, figure)
	for i, name := range shortNames(files) {
		s, err := c.loadSample(ctx.Context, files[i], name, request)
		if err != nil {
			return err
		}
		var fitted fittedLog
		if !bare {
			fitted, err = c.fitSample(ctx.Context, s, request)
		}
		// Data that allow no fit can still be looked at.
		if unfit := errors.Is(err, fit.ErrTooFew) || errors.Is(err, fit.ErrExactZeros); unfit && kind != plots.QQ {
			c.notice(err.Error())
		} else if err != nil {
			return err
		}
		drawn.add(s, fitted.Result, len(files) > 1)
	}
	return c.writeDistribution(ctx.Context, drawn)
}

// noModels is what --models takes to draw the data alone.
const noModels = "none"

// distribution gathers the samples of a figure.
type distribution struct {
	plots.Distribution
	options fit.Options
	figure  figureRequest
}

func newDistribution(kind plots.Kind, r fitRequest, figure figureRequest) *distribution {
	labels := map[string]string{
		quantity.Gap.Name:      "Interarrival time",
		quantity.StartGap.Name: "Time between starts",
		quantity.Run.Name:      "Run time",
		quantity.Wait.Name:     "Wait time",
		quantity.Procs.Name:    "Processors per job",
		quantity.Area.Name:     "Job area",
		"":                     "Value",
	}
	x := plots.Axis{Label: labels[r.of.Name], Unit: r.of.Unit, Log: true}
	switch {
	case r.of.Unit == "s":
		x.Ticks = plots.Seconds
	case r.of.Name == quantity.Procs.Name:
		x.Ticks = plots.Counts
	}
	logY := figure.y.log(kind != plots.CDF && (kind != plots.QQ || figure.x.log(true)))
	return &distribution{
		Distribution: plots.Distribution{Kind: kind, X: x, LogY: logY, Noun: r.of.Plural},
		options:      r.fit,
		figure:       figure,
	}
}

// add adds a sample. Of several, each shows only its best law, unless --models says otherwise.
func (d *distribution) add(s sample, result *fit.Result, several bool) {
	options := d.options
	options.Resolution = s.resolution
	if several && result != nil && len(options.Models) == 0 {
		options.Models = []string{closestLaw(result).Name}
	}
	d.Samples = append(d.Samples, plots.Sample{Name: s.name, Values: s.data.Values, Options: options, Fit: result})
}

func (c *console) writeDistribution(ctx context.Context, d *distribution) error {
	if err := d.figure.x.shape(&d.X); err != nil { // bins and curves follow the range
		return err
	}
	figure, err := d.Figure()
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", d.figure.path, err)
	}
	return c.writeFigure(ctx, figure, d.figure)
}
