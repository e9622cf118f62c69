package netcapcmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/probe/beacon"
	"tracekit/internal/probe/beacon/mark"
	"tracekit/internal/view/netcapview"
)

func newBeacon(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "beacon",
		Usage:     "send packets from this node's idle CPU time, for --method idle",
		ArgsUsage: "--send-to HOST:PORT",
		UsageText: `Sends small udp packets from each CPU, at Linux's lowest priority, until it is stopped. Their
silences are the node's load. To yield to jobs in other control groups, it moves into an idle group
of its own, which takes root; its systemd unit starts it in one.`,
		Description: `tracekit netcap beacon --send-to 192.0.2.254:9
taskset -c 0-3 tracekit netcap beacon --send-to 192.0.2.254:9 --interval 4ms`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "send-to", Usage: "HOST:PORT: where to send; nothing needs to listen there"},
			&cli.StringFlag{
				Name:  "interval",
				Value: sendInterval.String(),
				Usage: "TIME: the pause after each packet, up to 16ms; shorter work is missed",
			},
			&cli.BoolFlag{Name: "in-place", Usage: "stay in this control group, and miss the jobs of others"},
		},
		Action: command.Action(c, readBeaconOptions, runBeacon),
	}
}

var errNoDestination = errors.New(
	"name an address of yours whose packets pass the monitor, as in --send-to 192.0.2.254:9")

func readBeaconOptions(f *command.Flags) beacon.Options {
	refuseArguments(f, "the address goes after --send-to")
	o := beacon.Options{
		SendTo:  f.String("send-to"),
		Pause:   command.Parsed(f, "interval", parsePause),
		InPlace: f.Bool("in-place"),
	}
	host, port, err := net.SplitHostPort(o.SendTo)
	if err != nil || host == "" || port == "" || port == "0" {
		f.Refuse(errNoDestination)
	}
	return o
}

func parsePause(text string) (time.Duration, error) {
	pause, err := parseDuration(text)
	if err == nil && (pause%mark.PauseUnit != 0 || pause > mark.MaxPause) {
		err = fmt.Errorf("it must be whole milliseconds, from %v to %v", mark.PauseUnit, mark.MaxPause)
	}
	return pause, err
}

func runBeacon(ctx context.Context, c *command.Console, o beacon.Options) error {
	return beacon.Run(ctx, o, func(s beacon.Summary) {
		for _, notice := range netcapview.BeaconStarted(s) {
			c.Notice(notice)
		}
	})
}
