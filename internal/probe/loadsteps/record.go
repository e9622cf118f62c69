package loadsteps

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	"tracekit/internal/files/outfile"
	"tracekit/internal/probe/pinned"
	"tracekit/internal/study"
)

// Recording is a run whose trials are written to a file, as labels for a calibration.
type Recording struct {
	Plan Plan
	// Network is "udp" or "tcp", and SendTo a host and port. If SendTo is empty, nothing is sent.
	Network, SendTo string
	// Node is this machine's address in the labels. It defaults to the one that the packets leave from.
	Node  netip.Addr
	Class string
	Path  string
}

// Summary says what a recording wrote.
type Summary struct {
	Node           netip.Addr
	Labels         int
	MinCPU, MaxCPU float64 // percent
}

// Record runs the plan and writes the labels. It opens the socket and the file before it
// starts the progress, so that a wrong address or path does not waste a run of minutes.
func Record(ctx context.Context, r Recording, progress study.Progress) (Summary, error) {
	if r.SendTo != "" {
		conn, err := dial(ctx, r.Network, r.SendTo)
		if err != nil {
			return Summary{}, err
		}
		defer io.Closer(conn).Close()
		sender := pinned.Sender{Socket: conn.(syscall.Conn), Payload: make([]byte, payloadSize), Pause: r.Plan.Interval}
		r.Plan.send = func(g *pinned.Group, count int) error { return explain(g.Send(sender, count), r.Network) }
		if !r.Node.IsValid() {
			local, _ := netip.ParseAddrPort(conn.LocalAddr().String()) // a socket's address always parses
			r.Node = local.Addr().WithZone("")
		}
	}

	var trials []trial
	var runErr error // kept apart, since it is not about the file
	err := outfile.Write(ctx, r.Path, func(w io.Writer) error {
		tracker := progress.Start("trials", int64(r.Plan.TotalTrials()))
		defer tracker.Finish()
		trials, runErr = r.Plan.run(ctx, tracker)
		if runErr != nil {
			return runErr
		}
		return r.writeLabels(w, trials)
	})
	if runErr != nil {
		return Summary{}, runErr
	}

	summary := Summary{Node: r.Node, Labels: len(trials), MinCPU: 100}
	for _, t := range trials {
		summary.MinCPU = min(summary.MinCPU, t.cpu)
		summary.MaxCPU = max(summary.MaxCPU, t.cpu)
	}
	return summary, err
}

func (r Recording) writeLabels(w io.Writer, trials []trial) error {
	rows := [][]string{{"node", "start", "end", "cpu_percent", "class", "load"}}
	for _, t := range trials {
		cpu := strconv.FormatFloat(t.cpu, 'f', 1, 64)
		row := []string{r.Node.String(), epochSeconds(t.start), epochSeconds(t.end), cpu, r.Class, t.kind}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func epochSeconds(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }
