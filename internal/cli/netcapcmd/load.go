package netcapcmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/probe/loadsteps"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
)

// sendInterval is the default pause after each packet.
const sendInterval = time.Millisecond

func newLoad(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "load",
		Usage:     "step this node's CPUs through loads, and write labels for a calibration",
		ArgsUsage: "-o FILE",
		UsageText: `Run it on an idle Linux node while the monitor captures, then give the capture and the labels to
netcap calibrate. The two clocks must agree. It sends udp or tcp to the address that you name; for
icmp it sends nothing, and the monitor runs netcap ping. By default it takes about four minutes.`,
		Description: `tracekit netcap load --send-to 192.0.2.254:9 -o trials.csv
tracekit netcap load --traffic tcp --send-to 192.0.2.254:5001 --class xeon -o trials.csv
tracekit netcap load --traffic icmp --node 192.0.2.1 -o trials.csv`,
		Flags: append(
			windowFlags(),
			&cli.StringFlag{Name: "send-to", Usage: "HOST:PORT: where to send; for tcp, something must listen there"},
			&cli.StringFlag{
				Name:  "node",
				Usage: "ADDRESS: this node, as the monitor sees it; by default the one that it sends from",
			},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "FILE: where to write the labels, as CSV"},
			&cli.StringFlag{Name: "class", Usage: "NAME: this node's hardware class"},
			&cli.StringFlag{
				Name:  "interval",
				Usage: "TIME: the pause after each packet; by default 1ms, and pings come every 2ms",
			},
			&cli.StringSliceFlag{Name: "loads", Usage: "A,B: the loads, in percent (default 0,25,50,60,80,100)"},
			&cli.StringSliceFlag{
				Name:  "kinds",
				Usage: "A,B: the kinds of load: short, spin, solo, memory (default all)",
			},
			&cli.StringFlag{
				Name:  "rounds",
				Value: "16",
				Usage: "N: how often to go through the loads, each time in another order",
			},
			&cli.StringFlag{Name: "trials", Value: "2", Usage: "N: windows at each step"},
			&cli.StringFlag{Name: "seed", Value: "1", Usage: "N: the seed of the order"},
		),
		Action: command.Action(c, readLoadOptions, runLoad),
	}
}

func readLoadOptions(f *command.Flags) loadsteps.Recording {
	refuseArguments(f, "the address goes after --send-to")
	window := readWindowFlags(f)
	r := loadsteps.Recording{
		Network: string(window.Traffic),
		SendTo:  f.String("send-to"),
		Class:   f.String("class"),
		Node:    command.Parsed(f, "node", parseNodeAddress),
		Path:    requiredFile(f, "output", "the labels' file", "-o trials.csv"),
		Plan:    readPlan(f, window),
	}
	checkOutputFlag(f, "output")

	pinged := window.Traffic == netcap.ICMP
	_, _, addressErr := net.SplitHostPort(r.SendTo)
	switch {
	case pinged && (r.SendTo != "" || !r.Node.IsValid()):
		f.Refuse(errors.New("for icmp, give --node with the address that the monitor pings, and no --send-to"))
	case !pinged && addressErr != nil:
		f.Refuse(errNoDestination)
	case table.Printable(r.Class) != r.Class:
		f.Check("class", r.Class, errors.New("it must be one line of text"))
	case r.Plan.TrialLength() < loadsteps.MinTrialLength:
		f.Refuse(fmt.Errorf("a trial would take under %v, too short to measure its load; raise --window or --interval",
			loadsteps.MinTrialLength))
	case r.Plan.TotalTrials() > loadsteps.MaxTrials:
		f.Refuse(fmt.Errorf("that is over %s trials, the most that a calibration takes",
			units.Count(loadsteps.MaxTrials)))
	}
	return r
}

func readPlan(f *command.Flags, window netcap.WindowOptions) loadsteps.Plan {
	plan := loadsteps.Plan{
		Rounds:   command.Parsed(f, "rounds", command.ParseCount),
		Trials:   command.Parsed(f, "trials", command.ParseCount),
		Seed:     f.Seed(),
		Levels:   command.ParsedList(f, "loads", parseCPULoad),
		Kinds:    command.ParsedList(f, "kinds", parseKind),
		Interval: command.Parsed(f, "interval", parseInterval),
		Window:   window.Size,
	}
	if !f.IsSet("loads") {
		plan.Levels = loadsteps.DefaultLevels()
	}
	if len(plan.Kinds) == 0 {
		plan.Kinds = loadsteps.Kinds()
	}
	if !f.IsSet("interval") {
		plan.Interval = sendInterval
		if window.Traffic == netcap.ICMP {
			plan.Interval = pingInterval
		}
	}
	return plan
}

func parseKind(text string) (loadsteps.Kind, error) {
	var names []string
	for _, kind := range loadsteps.Kinds() {
		if strings.EqualFold(kind.Name, text) {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return loadsteps.Kind{}, errors.New("there is no such kind of load; " + words.Suggest(text, names))
}

func runLoad(ctx context.Context, c *command.Console, r loadsteps.Recording) error {
	if err := command.CheckOutput(r.Path); err != nil {
		return err
	}
	progress := func(activity string, total int64) study.Tracker {
		c.Notice(netcapview.LoadPlan(r.Plan))
		return c.StartBar(activity, total)
	}
	summary, err := loadsteps.Record(ctx, r, progress)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.Stdout, netcapview.LabelsWritten(r.Path, summary))
	return err
}
