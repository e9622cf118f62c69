package netcapcmd

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/probe/ping"
	"tracekit/internal/view/netcapview"
)

// pingInterval is the default time from one ping to the next.
const pingInterval = 2 * time.Millisecond

func newPing(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "ping",
		Usage:     "ping one node as netcap serve does, for an icmp calibration",
		ArgsUsage: "ADDRESS",
		UsageText: `Run it on the monitor, with a capture, while the node runs netcap load --traffic icmp. The timing of
replies depends on the pinger, so a calibration for serve --ping is best made with this one. It
needs Linux and CAP_NET_RAW.`,
		Description: "tracekit netcap ping 192.0.2.1\ntracekit netcap ping 192.0.2.1 --duration 10m",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "interval", Value: pingInterval.String(), Usage: "TIME: from one ping to the next"},
			&cli.StringFlag{Name: "duration", Value: "5m", Usage: "TIME: how long to go on"},
		},
		Action: command.Action(c, readPingOptions, runPing),
	}
}

type pingOptions struct {
	address  netip.Addr
	interval time.Duration
	duration time.Duration
}

func readPingOptions(f *command.Flags) pingOptions {
	o := pingOptions{
		interval: command.Parsed(f, "interval", parseInterval),
		duration: command.Parsed(f, "duration", parseDuration),
	}
	if f.NArg() != 1 {
		f.Refuse(errors.New("name one node: tracekit netcap ping ADDRESS"))
	}
	address, err := parseNodeAddress(f.Args().First())
	if err != nil {
		f.Refuse(fmt.Errorf("%q: %w", f.Args().First(), err))
	}
	o.address = address
	return o
}

func runPing(ctx context.Context, c *command.Console, o pingOptions) error {
	count := ping.Count(o.duration, o.interval)
	bar := c.StartBar("pinging "+o.address.String(), int64(count))
	err := ping.Node(ctx, o.address, o.interval, count, func() { bar.Add(1) })
	bar.Finish()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.Stdout, netcapview.PingsSent(count, o.address))
	return err
}
