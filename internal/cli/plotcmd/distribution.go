package plotcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/command"
	"tracekit/internal/cli/fitflags"
	"tracekit/internal/view"
	"tracekit/internal/view/fitview"
	"tracekit/plots"
)

// distributionCommands returns the plots of a sample and its fitted models.
func distributionCommands(c *command.Console) []*cli.Command {
	return []*cli.Command{
		distributionCommand(c, plots.CDF, "the share of gaps, run times, waits or sizes up to each value"),
		distributionCommand(c, plots.CCDF, "the share from each value up, which shows the tail"),
		distributionCommand(c, plots.Density, "a histogram, with the fitted densities"),
		distributionCommand(c, plots.Weibull, "the plot in which a stretched exponential is a straight line"),
		distributionCommand(c, plots.QQ, "the observed quantiles against those of each fitted model"),
	}
}

func distributionCommand(c *command.Console, kind plots.Kind, usage string) *cli.Command {
	read := func(f *command.Flags) distributionOptions { return readDistributionOptions(f, kind) }
	return &cli.Command{
		Name:      string(kind),
		Usage:     usage,
		ArgsUsage: "LOG… -o FILE",
		UsageText: `One log is drawn with four fitted models: stretched-exponential, lognormal, exponential and
power-law. --models can add gamma and lognormal-mixture, and --models none draws only the data.
Several logs are drawn without fits, unless --models names some; a Q–Q plot takes each log's best.`,
		Description: fmt.Sprintf(`tracekit plot %[1]s log.swf -o gaps.pdf
tracekit plot %[1]s log.swf --of run --models lognormal -o runs.svg --data runs.csv
tracekit plot %[1]s a.swf b.swf --zeros drop --size slide -o both.png`, kind),
		Flags:  slices.Concat(fitflags.Flags(), command.FigureFlags(), command.LogFlags()),
		Action: command.Action(c, read, runDistribution),
	}
}

type distributionOptions struct {
	fitflags.Options
	kind     plots.Kind
	paths    []string
	figure   command.Figure
	dataOnly bool // whether nothing is fitted
}

func readDistributionOptions(f *command.Flags, kind plots.Kind) distributionOptions {
	const noModels = "none"
	o := distributionOptions{
		kind:    kind,
		paths:   f.Files(),
		Options: fitflags.Read(f, noModels),
		figure:  f.Figure(),
	}
	models := o.Request.Options.Models
	none := slices.Contains(models, noModels)
	if none {
		o.Request.Options.Models = nil
	}
	o.dataOnly = none || len(o.paths) > 1 && !f.IsSet("models") && kind != plots.QQ

	switch {
	case none && len(models) > 1:
		f.Refuse(errors.New("--models none cannot go with other models"))
	case none && kind == plots.QQ:
		f.Refuse(errors.New("a Q–Q plot needs a model, so it cannot go with --models none"))
	case kind == plots.Weibull && o.figure.Y.Log(false):
		f.Refuse(errors.New("the y axis of a Weibull plot is a logarithm already; drop --yscale"))
	case o.dataOnly && f.IsSet("likelihood"):
		f.Refuse(errors.New("--likelihood is for fitted models, and none is drawn; name some with --models"))
	}
	return o
}

func runDistribution(ctx context.Context, c *command.Console, o distributionOptions) error {
	if err := o.figure.Check(o.paths...); err != nil {
		return err
	}
	var samples []fitview.Sample
	for i, name := range view.ShortNames(o.paths) {
		file, err := o.Load(ctx, c, o.paths[i])
		if err != nil {
			return err
		}
		result, err := o.fitIfWanted(ctx, c, file)
		if err != nil {
			return err
		}
		samples = append(samples, fitview.Sample{Sample: file.Sample, Name: name, Fit: result})
	}
	return fitflags.WriteDistribution(ctx, c, fitview.Distribution(o.kind, o.Request, samples...), o.figure)
}

// fitIfWanted returns nil for data that are drawn alone. So are those that allow no fit,
// except in a Q–Q plot.
func (o distributionOptions) fitIfWanted(
	ctx context.Context, c *command.Console, file fitflags.File,
) (*fit.Result, error) {
	if o.dataOnly {
		return nil, nil
	}
	fitted, err := o.Fit(ctx, c, file)
	allowsNoFit := errors.Is(err, fit.ErrTooFew) || errors.Is(err, fit.ErrExactZeros)
	if allowsNoFit && o.kind != plots.QQ {
		c.Notice(err.Error())
		return nil, nil
	}
	return fitted.Result, err
}
