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

func newFeatures(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "features",
		Usage:     "measure each window: its Haar energies, gaps and round trips",
		ArgsUsage: "CAPTURE",
		UsageText: "The table shows the main features. JSON and CSV have all, and are written as the capture is read.",
		Description: `tracekit netcap features mirror.pcap --traffic icmp
tracekit netcap features trials.pcap --labels trials.csv --format csv > windows.csv`,
		Flags:  slices.Concat(windowFlags(), []cli.Flag{labelsFlag()}, command.OutputFlags()),
		Action: command.Action(c, readFeaturesOptions, runFeatures),
	}
}

type featuresOptions struct {
	path      string
	windows   netcap.WindowOptions
	hasLabels bool
	labels    string
	output    command.Output
}

func readFeaturesOptions(f *command.Flags) featuresOptions {
	o := featuresOptions{
		path:      f.File(),
		windows:   readWindowFlags(f),
		hasLabels: f.IsSet("labels"),
		labels:    f.String("labels"),
		output:    f.Output(),
	}
	checkInputs(f, o.path, o.labels)
	return o
}

func runFeatures(ctx context.Context, c *command.Console, o featuresOptions) error {
	if o.hasLabels {
		labels, err := command.LoadFile(ctx, c, o.labels, netcap.ReadLabels)
		if err != nil {
			return err
		}
		o.windows.Labels = labels
	}

	features := netcapview.Features{Out: c.Stdout, Format: o.output.Format, Options: o.windows}
	var tally netcap.Tally
	read, err := readCapture(ctx, c, o.path, func(r *capture.Reader) (err error) {
		tally, err = netcap.Windows(r, o.windows, features.Add)
		return err
	})
	if err != nil {
		return err
	}

	noticesAbout(c, o.path, features.Notices(tally))
	return features.Finish(read, tally, o.output.Provenance)
}
