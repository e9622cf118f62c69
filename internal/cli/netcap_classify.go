package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapClassifyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "classify",
		Usage:     "say which nodes of a capture are available, and which busy",
		ArgsUsage: "CAPTURE --calibration FILE",
		UsageText: `A node's state is that after its last window. With too few packets, or with traffic unlike the
calibration's, it is unknown.`,
		Description: `tracekit netcap classify mirror.pcap --calibration udp.json --plot states.pdf
tracekit netcap classify mirror.pcap --calibration udp.json --history --format csv
tcpdump -i eth1 -s 128 -c 1000000 -w - | tracekit netcap classify - --calibration udp.json`,
		Flags: slices.Concat(calibrationFlags(), []cli.Flag{
			&cli.StringFlag{Name: "class", Usage: classUsage},
			&cli.BoolFlag{Name: "history", Usage: "list every window"},
		}, plotFlags("the nodes' states over time"), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			result := classifyResult{path: f.files(false)[0], history: f.Bool("history")}
			calibration := neededCalibration(f)
			traffic := f.choice("traffic")
			out := readOutput(f)
			figure := readFigureRequest(f, "plot")
			inputs := []string{result.path, calibration}
			options := netcap.ClassifyOptions{Class: f.String("class"), History: result.history || figure.wanted()}
			checkNetcapFiles(f, inputs)
			err := cmp.Or(f.err(), figure.check(inputs))
			if err != nil {
				return err
			}
			result.calibration, err = c.loadCalibration(ctx.Context, calibration, traffic)
			if err != nil {
				return err
			}
			if err := checkClass(options.Class, result.calibration); err != nil {
				return err
			}
			result.counts, err = c.readCapture(ctx.Context, result.path, func(r *capture.Reader) (err error) {
				result.Classification, err = netcap.Classify(r, result.calibration, options)
				return err
			})
			if err != nil {
				return err
			}
			c.noticesAbout(result.path, result.Warnings)
			if figure.wanted() && result.Tally.Windows == 0 {
				return cmp.Or(
					out.print(c.stdout, result),
					fmt.Errorf("cannot draw %s: no node has a window", figure.path),
				)
			} else if figure.wanted() {
				if err := c.writeFigure(ctx.Context, statesFigure(result.Classification), figure); err != nil {
					return err
				}
			}
			return out.print(c.stdout, result)
		},
	}
}

const classUsage = "NAME: the hardware class of nodes whose class is not known"

func checkClass(class string, c *netcap.Calibration) error {
	if class == "" || c.Model(class) != nil {
		return nil
	}
	var classes []string
	for _, m := range c.Models {
		if m.Class != "" {
			classes = append(classes, m.Class)
		}
	}
	return usageError{
		fmt.Errorf("--class %q: the %s calibration has no such model; %s", class, c.Traffic, suggest(class, classes)),
	}
}

type classifyResult struct {
	path        string
	history     bool
	counts      capture.Counts
	calibration *netcap.Calibration
	*netcap.Classification
}

// age returns the seconds from a node's last window to the end of the capture.
func (r classifyResult) age(n *netcap.Node) float64 {
	if len(n.History) == 0 {
		return math.NaN()
	}
	return float64(r.End-n.History[len(n.History)-1].End) / 1e9
}

func (r classifyResult) writeJSON(e *json.Encoder, p provenance) error {
	type judgedJSON struct {
		Start  int64        `json:"start_ns"`
		End    int64        `json:"end_ns"`
		State  netcap.State `json:"state"`
		Busy   number       `json:"p_busy"`
		Energy number       `json:"energy"`
		Reason string       `json:"reason,omitempty"`
	}
	type nodeJSON struct {
		Address    netip.Addr      `json:"address"`
		State      netcap.State    `json:"state"`
		Windows    int             `json:"windows"`
		Confidence number          `json:"confidence"`
		Reason     optional        `json:"reason"`
		Class      optional        `json:"class"`
		Age        number          `json:"age"`
		Packets    int             `json:"packets"`
		Verdicts   netcap.Verdicts `json:"verdicts"`
		History    []judgedJSON    `json:"history,omitzero"`
	}
	nodes := make([]nodeJSON, len(r.Nodes))
	for i, n := range r.Nodes {
		var history []judgedJSON
		if r.history {
			history = make([]judgedJSON, len(n.History))
			for j, w := range n.History {
				history[j] = judgedJSON{
					Start:  w.Start,
					End:    w.End,
					State:  w.State,
					Busy:   number(w.Busy),
					Energy: number(w.Energy),
					Reason: w.Reason,
				}
			}
		}
		nodes[i] = nodeJSON{
			Address:    n.Address,
			State:      n.State,
			Windows:    n.Windows.Total(),
			Confidence: number(n.Confidence),
			Reason:     optional(n.Reason),
			Class:      optional(n.Class),
			Age:        number(r.age(&n)),
			Packets:    n.Packets,
			Verdicts:   n.Windows,
			History:    history,
		}
	}
	return e.Encode(struct {
		Nodes []nodeJSON `json:"nodes"`
		calibrationJSON
		Warnings []string    `json:"warnings"`
		Tally    tallyJSON   `json:"tally"`
		Capture  captureJSON `json:"capture"`
		provenance
	}{Nodes: nodes, calibrationJSON: calibrationToJSON(r.calibration), Warnings: listOrEmpty(r.Warnings), Tally: tallyJSON(r.Tally), Capture: captureToJSON(r.path, r.counts), provenance: p})
}

func (r classifyResult) csv() *table.Table {
	if r.history {
		t := &table.Table{
			Columns: table.Columns(0, "address", "start_ns", "end_ns", "state", "p_busy", "energy", "reason"),
		}
		for _, n := range r.Nodes {
			for _, w := range n.History {
				t.Row(
					table.Text(n.Address.String()),
					nanosecondsCell(w.Start),
					nanosecondsCell(w.End),
					table.Text(string(w.State)),
					table.Float(w.Busy),
					table.Float(w.Energy),
					table.Text(w.Reason),
				)
			}
		}
		return t
	}
	t := &table.Table{
		Columns: table.Columns(0, "address", "state", "windows", "confidence", "reason", "class", "age", "packets",
			"available_windows", "unavailable_windows", "unknown_windows"),
	}
	for _, n := range r.Nodes {
		t.Row(
			table.Text(n.Address.String()),
			table.Text(string(n.State)),
			table.Int(n.Windows.Total()),
			table.Float(n.Confidence),
			table.Text(n.Reason),
			table.Text(n.Class),
			table.Float(r.age(&n)),
			table.Int(n.Packets),
			table.Int(n.Windows.Available),
			table.Int(n.Windows.Unavailable),
			table.Int(n.Windows.Unknown),
		)
	}
	return t
}

func (r classifyResult) doc() *table.Doc {
	d := new(table.Doc)
	states := map[netcap.State]int{}
	var known, unknown []netcap.Node
	for _, n := range r.Nodes {
		states[n.State]++
		if n.State == netcap.Unknown {
			unknown = append(unknown, n)
		} else {
			known = append(known, n)
		}
	}
	headline := fmt.Sprintf(
		"%s: %s available, %s unavailable and %s unknown, by the %s of %s packets.",
		shortName(r.path),
		units.Plural(states[netcap.Available], "node"),
		units.Count(states[netcap.Unavailable]),
		units.Count(len(unknown)),
		r.calibration.Method,
		r.calibration.Traffic,
	)
	d.Paragraph(headline)
	if len(known) > 0 {
		d.Table(r.states(known, headline))
		noteUnlisted(d, len(known), "node")
	}
	if len(unknown) > 0 {
		t := &table.Table{Caption: "Nodes that could not be judged.", Columns: table.Columns(2, "unknown", "because")}
		for _, n := range unknown[:min(len(unknown), mostListed)] {
			t.Row(table.Text(n.Address.String()), table.Text(n.Reason))
		}
		d.Table(t)
		noteUnlisted(d, len(unknown), "node")
	}
	if r.history && r.Tally.Windows > 0 {
		r.listWindows(d)
	}
	if len(known) > 0 {
		d.Paragraph(
			"Busy is the share of a node's judged windows, and age runs from its last to the end of the capture. " +
				"In the latest windows, _ is available, # unavailable and ? unknown.",
		)
	}
	return d
}

func (r classifyResult) states(nodes []netcap.Node, caption string) *table.Table {
	t := &table.Table{
		Caption: caption,
		Columns: table.Columns(2, "node", "state", "sure", "windows", "busy", "age", "latest windows"),
	}
	t.Columns[6].Right = false
	nodes = nodes[:min(len(nodes), mostListed)]
	room := 32
	for _, n := range nodes {
		room = max(14, min(room, 52-len(n.Address.String())))
	}
	marks := map[netcap.State]byte{netcap.Available: '_', netcap.Unavailable: '#', netcap.Unknown: '?'}
	for _, n := range nodes {
		var latest strings.Builder
		for _, w := range n.History[max(0, len(n.History)-room):] {
			latest.WriteByte(marks[w.State])
		}
		t.Row(
			table.Text(n.Address.String()),
			table.Text(string(n.State)),
			chanceCell(n.Confidence),
			countCell(n.Windows.Total()),
			table.Number(units.Percent(float64(n.Windows.Unavailable)/float64(n.Windows.Total()-n.Windows.Unknown))),
			table.Number(units.Duration(math.Round(10*r.age(&n))/10)),
			table.Text(latest.String()),
		)
	}
	return t
}

func (r classifyResult) listWindows(d *table.Doc) {
	t := &table.Table{
		Caption: "The windows of " + shortName(r.path) + ".",
		Columns: table.Columns(2, "start (UTC)", "state", "chance of busy", "energy"),
	}
	rows := 0
	for _, n := range r.Nodes {
		for i, w := range n.History {
			rows++
			if rows > mostListed {
				continue
			}
			if i == 0 {
				t.Heading(n.Address.String())
			}
			t.Row(
				instantCell(w.Start),
				table.Text(string(w.State)),
				chanceCell(w.Busy),
				table.Number(units.Significant(w.Energy, 6)),
			)
		}
	}
	d.Table(t)
	noteUnlisted(d, rows, "window")
}
