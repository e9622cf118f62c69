package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"tracekit/internal/probe/ping"
	"tracekit/internal/render/units"
)

func netcapPingCommand(c *console) *cli.Command {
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
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			interval := parsed(f, "interval", parseInterval)
			duration := parsed(f, "duration", parseLength)
			address, err := parseNodeAddress(f.Args().First())
			if f.NArg() != 1 {
				f.refuse(errors.New("name one node: tracekit netcap ping ADDRESS"))
			} else if err != nil {
				f.refuse(fmt.Errorf("%q: %w", f.Args().First(), err))
			}
			if err := f.err(); err != nil {
				return err
			}
			socket, err := ping.Dial(address, address.Zone())
			if err != nil {
				return err
			}
			defer socket.Close()

			count := int(max(1, duration/interval))
			failures := 0
			bar := c.progress("pinging "+address.String(), int64(count))
			defer bar.finish()
			var failure error
			err = (&ping.Pinger{Interval: interval}).Round(
				ctx.Context,
				[]ping.Target{{Address: address, Socket: socket}},
				count,
				func(err error) {
					bar.add(1)
					if err != nil {
						failures, failure = failures+1, err
					}
				},
			)
			bar.finish()
			if err != nil {
				return err
			}
			if failures > 0 {
				return fmt.Errorf(
					"%s of %s could not be sent to %s: %w",
					units.Count(failures),
					units.Plural(count, "ping"),
					address,
					failure,
				)
			}
			_, err = fmt.Fprintf(
				c.stdout,
				"Sent %s to %s. The capture shows the replies.\n",
				units.Plural(count, "ping"),
				address,
			)
			return err
		},
	}
}
