package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/internal/probe/loadsteps"
	"tracekit/internal/probe/ping"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
)

const (
	sendInterval, pingInterval = time.Millisecond, 2 * time.Millisecond
	// shortestTrial is ten of the ticks in which the kernel counts load.
	shortestTrial = 100 * time.Millisecond
	mostTrials    = 100_000
)

func netcapLoadCommand(c *console) *cli.Command {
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
			&cli.StringFlag{
				Name:  "rounds",
				Value: "6",
				Usage: "N: how often to go through the loads, each time in another order",
			},
			&cli.StringFlag{Name: "trials", Value: "5", Usage: "N: windows at each step"},
			&cli.StringFlag{Name: "seed", Value: "1", Usage: "N: the seed of the order"},
		),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			request := readLoadRequest(f)
			if err := f.err(); err != nil {
				return err
			}
			return c.stepLoad(ctx.Context, request)
		},
	}
}

type loadRequest struct {
	traffic           netcap.Traffic
	to, class, output string
	node              netip.Addr
	plan              loadsteps.Plan
}

func parseNodeAddress(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return address, errors.New("it is not an IP address")
	}
	return address.Unmap(), ping.CheckAddress(address.Unmap())
}

// parseInterval keeps a sender to 10,000 packets a second.
func parseInterval(text string) (time.Duration, error) {
	interval, err := parseLength(text)
	if err == nil && (interval < 100*time.Microsecond || interval > time.Second) {
		err = errors.New("it must be from 0.1ms to 1s")
	}
	return interval, err
}

func readLoadRequest(f *flagReader) loadRequest {
	noArguments(f, "the address goes after --send-to")
	window := readWindowOptions(f)
	r := loadRequest{
		traffic: window.Traffic,
		to:      f.String("send-to"),
		class:   f.String("class"),
		node:    parsed(f, "node", parseNodeAddress),
		output:  neededFile(f, "output", "the labels' file", "-o trials.csv"),
		plan: loadsteps.Plan{
			Rounds: parsed(f, "rounds", parseCount), Trials: parsed(f, "trials", parseCount), Seed: readSeed(f),
			Levels: parsedList(f, "loads", parseCPULoad), Interval: parsed(f, "interval", parseInterval),
			// The eighth more keeps a whole window in each label, though the clocks differ or packets are lost.
			Packets: window.Size + window.Size/8,
		},
	}
	if !f.IsSet("loads") {
		r.plan.Levels = []float64{0, 25, 50, 60, 80, 100}
	}
	if !f.IsSet("interval") {
		r.plan.Interval = sendInterval
		if r.traffic == netcap.ICMP {
			r.plan.Interval = pingInterval
		}
	}
	checkNetcapFiles(f, nil, "output")
	switch _, _, err := net.SplitHostPort(r.to); {
	case r.traffic == netcap.ICMP && (r.to != "" || !r.node.IsValid()):
		f.refuse(errors.New("for icmp, give --node with the address that the monitor pings, and no --send-to"))
	case r.traffic != netcap.ICMP && err != nil:
		f.refuse(errors.New("name an address of yours whose packets pass the monitor, as in --send-to 192.0.2.254:9"))
	case table.Printable(r.class) != r.class:
		f.check("class", r.class, errors.New("it must be one line of text"))
	case time.Duration(r.plan.Packets)*r.plan.Interval < shortestTrial:
		f.refuse(
			fmt.Errorf(
				"a trial would take under %v, too short to measure its load; raise --window or --interval",
				shortestTrial,
			),
		)
	case float64(len(r.plan.Levels))*float64(r.plan.Rounds)*float64(r.plan.Trials) > mostTrials:
		f.refuse(fmt.Errorf("that is over %s trials, the most that a calibration takes", units.Count(mostTrials)))
	}
	return r
}

func (c *console) stepLoad(ctx context.Context, r loadRequest) error {
	if r.traffic != netcap.ICMP {
		sender, err := loadsteps.Dial(ctx, string(r.traffic), r.to)
		if err != nil {
			return err
		}
		defer sender.Close()
		r.plan.Send = sender.Send
		if !r.node.IsValid() {
			r.node = sender.From
		}
	}
	total := len(r.plan.Levels) * r.plan.Rounds * r.plan.Trials
	low, high := 100.0, 0.0
	var runErr error
	// The file is opened first, so that a wrong path does not waste the run.
	err := outfile.Write(ctx, r.output, func(w io.Writer) error {
		c.notice(fmt.Sprintf("running %s, which takes at least %s", units.Plural(total, "trial"),
			units.Duration(float64(total*r.plan.Packets)*r.plan.Interval.Seconds())))
		bar := c.progress("trials", int64(total))
		defer bar.finish()
		rows := [][]string{{"node", "start", "end", "cpu_percent", "class"}}
		runErr = loadsteps.Run(ctx, r.plan, func(t loadsteps.Trial) {
			rows = append(
				rows,
				[]string{
					r.node.String(),
					epochSeconds(t.Start),
					epochSeconds(t.End),
					strconv.FormatFloat(t.CPU, 'f', 1, 64),
					r.class,
				},
			)
			low = min(low, t.CPU)
			high = max(high, t.CPU)
			bar.add(1)
		})
		if runErr != nil {
			return runErr
		}
		return csv.NewWriter(w).WriteAll(rows)
	})
	if runErr != nil {
		return runErr
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(
		c.stdout,
		"%s has %s of %s, at loads from %.0f%% to %.0f%%.\n",
		table.Printable(r.output),
		units.Plural(total, "label"),
		r.node,
		low,
		high,
	)
	return err
}

func epochSeconds(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }
