package netcapcmd

import (
	"context"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/nodes"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap/capture"
)

func newSources(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "sources",
		Usage:     "list who sent what, and whether it is enough to classify",
		ArgsUsage: "CAPTURE",
		UsageText: "CAPTURE is pcap or pcapng, compressed or not. In a tunnel, the innermost source counts.",
		Description: `tracekit netcap sources mirror.pcap.gz
tcpdump -i eth1 -s 128 -c 1000000 -w - | tracekit netcap sources -`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "window", Usage: "N: packets that are enough; by default 1024, and 520 for icmp"},
		}, command.OutputFlags()...),
		Action: command.Action(c, readSourcesOptions, runSources),
	}
}

type sourcesOptions struct {
	path   string
	window int
	output command.Output
}

func readSourcesOptions(f *command.Flags) sourcesOptions {
	return sourcesOptions{
		path:   f.File(),
		window: command.Parsed(f, "window", parseWindowSize),
		output: f.Output(),
	}
}

func runSources(ctx context.Context, c *command.Console, o sourcesOptions) error {
	var census nodes.Census
	read, err := readCapture(ctx, c, o.path, func(r *capture.Reader) (err error) {
		census, err = nodes.TakeCensus(r, o.window)
		return err
	})
	if err != nil {
		return err
	}

	result := netcapview.Sources{Capture: read, Census: census}
	noticesAbout(c, o.path, result.Notices())
	return c.Print(o.output, result)
}
