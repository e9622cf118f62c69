package netcapcmd

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/files/outfile"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func newCalibrate(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "calibrate",
		Usage:     "learn to classify nodes, from a capture under known loads",
		ArgsUsage: "CAPTURE --labels FILE -o FILE",
		UsageText: `Writes a classifier for each hardware class in the labels. The accuracy that it reports is on
periods that were held out, and on each kind of load with that kind held out. The energy method is
the paper's; profile is more accurate. The idle method needs no calibration.`,
		Description: `tracekit netcap calibrate trials.pcap --labels trials.csv -o udp.json --plot energy.pdf
tracekit netcap calibrate ping.pcap --labels ping.csv -o icmp.json --traffic icmp --method profile`,
		Flags: slices.Concat(windowFlags(), []cli.Flag{
			labelsFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "FILE: where to write the calibration"},
			command.Choice([]string{"energy", "profile"}, &cli.StringFlag{
				Name:  "method",
				Value: "energy",
				Usage: "energy|profile: a threshold, or a regression on several features",
			}),
			&cli.StringFlag{Name: "busy-at", Value: "70", Usage: "PERCENT: the load from which a node is unavailable"},
		}, command.PlotFlags("each window against its load"), command.OutputFlags()),
		Action: command.Action(c, readCalibrateOptions, runCalibrate),
	}
}

type calibrateOptions struct {
	path      string
	labels    string
	target    string
	calibrate netcap.CalibrateOptions
	figure    command.Figure
	output    command.Output
}

func readCalibrateOptions(f *command.Flags) calibrateOptions {
	o := calibrateOptions{
		path:   f.File(),
		labels: readLabelsFlag(f),
		target: requiredFile(f, "output", "the calibration's file", "-o udp.json"),
		calibrate: netcap.CalibrateOptions{
			WindowOptions: readWindowFlags(f),
			Method:        netcap.Method(f.Choice("method")),
			BusyAt:        command.Parsed(f, "busy-at", command.Above0(parseCPULoad)),
		},
		figure: f.Plot(),
		output: f.Output(),
	}
	checkInputs(f, o.path, o.labels)
	checkOutputFlag(f, "output", o.path, o.labels)
	if o.target == o.figure.Path || o.target == o.figure.Data {
		f.Refuse(errors.New("the calibration and the figure need different files"))
	}
	return o
}

func runCalibrate(ctx context.Context, c *command.Console, o calibrateOptions) error {
	if err := command.CheckOutput(o.target); err != nil {
		return err
	}
	if err := o.figure.Check(o.path, o.labels); err != nil {
		return err
	}
	labels, err := command.LoadFile(ctx, c, o.labels, netcap.ReadLabels)
	if err != nil {
		return err
	}
	o.calibrate.Labels = labels

	var heldOut netcapview.Evaluation
	heldOut.Capture, err = readCapture(ctx, c, o.path, func(r *capture.Reader) (err error) {
		heldOut.Calibration, heldOut.Evaluation, err = netcap.Calibrate(ctx, r, o.calibrate)
		return err
	})
	if err != nil {
		return err
	}

	noticesAbout(c, o.path, netcapview.Warnings(heldOut.TypedWarnings))
	if err := outfile.Write(ctx, o.target, heldOut.Calibration.Write); err != nil {
		return err
	}
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, heldOut.Figure(), o.figure); err != nil {
			return err
		}
	}
	return c.Print(o.output, netcapview.Calibration{HeldOut: heldOut})
}
