package netcapcmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func newEvaluate(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "measure how often a method is right, on a capture under known loads",
		ArgsUsage: "CAPTURE --labels FILE --calibration FILE | --method idle",
		UsageText: `Gives the confusion matrix, and the accuracy by level and kind of load and by window size.
An unknown window counts as wrong. Use another capture than the calibration's, and if you can
another kind of load.`,
		Description: `tracekit netcap evaluate other.pcap --labels other.csv --calibration udp.json
tracekit netcap evaluate other.pcap --labels other.csv --calibration udp.json --format latex
tracekit netcap evaluate beacon.pcap --labels beacon.csv --method idle`,
		Flags: slices.Concat(
			[]cli.Flag{labelsFlag()},
			calibrationFlags(),
			command.PlotFlags("each window against its load"),
			command.OutputFlags(),
		),
		Action: command.Action(c, readEvaluateOptions, runEvaluate),
	}
}

type evaluateOptions struct {
	path        string
	labels      string
	calibration calibrationFile
	figure      command.Figure
	output      command.Output
}

func readEvaluateOptions(f *command.Flags) evaluateOptions {
	o := evaluateOptions{
		path:        f.File(),
		labels:      readLabelsFlag(f),
		calibration: readCalibrationFlags(f),
		figure:      f.Plot(),
		output:      f.Output(),
	}
	checkInputs(f, o.path, o.labels, o.calibration.path)
	return o
}

func runEvaluate(ctx context.Context, c *command.Console, o evaluateOptions) error {
	if err := o.figure.Check(o.path, o.labels, o.calibration.path); err != nil {
		return err
	}
	labels, err := command.LoadFile(ctx, c, o.labels, netcap.ReadLabels)
	if err != nil {
		return err
	}
	calibration, err := o.calibration.load(ctx, c)
	if err != nil {
		return err
	}

	options := netcap.EvaluateOptions{Labels: labels, Trials: o.figure.Wanted()}
	result := netcapview.Evaluation{Calibration: calibration}
	result.Capture, err = readCapture(ctx, c, o.path, func(r *capture.Reader) (err error) {
		result.Evaluation, err = netcap.Evaluate(r, calibration, options)
		return err
	})
	if err != nil {
		return err
	}

	noticesAbout(c, o.path, netcapview.Warnings(result.TypedWarnings))
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, result.Figure(), o.figure); err != nil {
			return err
		}
	}
	return c.Print(o.output, result)
}
