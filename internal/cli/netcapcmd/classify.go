package netcapcmd

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func newClassify(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "classify",
		Usage:     "say which nodes of a capture are available, and which are not",
		ArgsUsage: "CAPTURE --calibration FILE | --method idle",
		UsageText: `A node's state is that after its last window. With too few packets, or with traffic unlike the
calibration's, it is unknown. With --method idle, the state is that of the capture's last second.`,
		Description: `tracekit netcap classify mirror.pcap --calibration udp.json --plot states.pdf
tracekit netcap classify mirror.pcap --calibration udp.json --history --format csv
tracekit netcap classify mirror.pcap --method idle
tcpdump -i eth1 -s 128 -c 1000000 -w - | tracekit netcap classify - --calibration udp.json`,
		Flags: slices.Concat(calibrationFlags(), []cli.Flag{
			&cli.StringFlag{Name: "class", Usage: classUsage},
			&cli.BoolFlag{Name: "history", Usage: "list every window"},
		}, command.PlotFlags("the nodes' states over time"), command.OutputFlags()),
		Action: command.Action(c, readClassifyOptions, runClassify),
	}
}

type classifyOptions struct {
	path        string
	calibration calibrationFile
	class       string
	history     bool
	output      command.Output
	figure      command.Figure
}

func readClassifyOptions(f *command.Flags) classifyOptions {
	o := classifyOptions{
		path:        f.File(),
		calibration: readCalibrationFlags(f),
		class:       f.String("class"),
		history:     f.Bool("history"),
		output:      f.Output(),
		figure:      f.Plot(),
	}
	checkInputs(f, o.path, o.calibration.path)
	return o
}

func runClassify(ctx context.Context, c *command.Console, o classifyOptions) error {
	if err := o.figure.Check(o.path, o.calibration.path); err != nil {
		return err
	}
	calibration, err := o.calibration.load(ctx, c)
	if err != nil {
		return err
	}
	if err := checkClass(o.class, calibration); err != nil {
		return err
	}

	options := netcap.ClassifyOptions{Class: o.class, History: o.history || o.figure.Wanted()}
	result := netcapview.Classification{Calibration: calibration, ListWindows: o.history}
	result.Capture, err = readCapture(ctx, c, o.path, func(r *capture.Reader) (err error) {
		result.Classification, err = netcap.Classify(r, calibration, options)
		return err
	})
	if err != nil {
		return err
	}

	noticesAbout(c, o.path, netcapview.Warnings(result.TypedWarnings))
	if o.figure.Wanted() && result.Tally.Windows == 0 {
		// The result says why each node has none.
		if err := c.Print(o.output, result); err != nil {
			return err
		}
		return o.figure.CannotDraw(errors.New("no node has a window"))
	}
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, result.Figure(), o.figure); err != nil {
			return err
		}
	}
	return c.Print(o.output, result)
}
