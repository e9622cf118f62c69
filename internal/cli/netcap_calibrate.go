package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapCalibrateCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "calibrate",
		Usage:     "learn what busy looks like, from a capture under known loads",
		ArgsUsage: "CAPTURE --labels FILE -o FILE",
		UsageText: `Writes a model for each hardware class in the labels. The accuracy that it reports is on stretches
of time that were held out. The energy method is the paper's; profile is the one to use for icmp.`,
		Description: `tracekit netcap calibrate trials.pcap --labels trials.csv -o udp.json --plot energy.pdf
tracekit netcap calibrate ping.pcap --labels ping.csv -o icmp.json --traffic icmp --method profile`,
		Flags: slices.Concat(windowFlags(), []cli.Flag{
			labelsFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "FILE: where to write the calibration"},
			choiceFlag{
				StringFlag: &cli.StringFlag{
					Name:  "method",
					Value: "energy",
					Usage: "energy|profile: a threshold, or a regression on several features",
				},
				choices: []string{"energy", "profile"},
			},
			&cli.StringFlag{Name: "busy-at", Value: "70", Usage: "PERCENT: the load from which a node is unavailable"},
		}, plotFlags("each window against its load"), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			path := f.files(false)[0]
			labels := neededLabels(f)
			target := neededFile(f, "output", "the calibration's file", "-o udp.json")
			options := netcap.CalibrateOptions{
				WindowOptions: readWindowOptions(f),
				Method:        netcap.Method(f.choice("method")),
				BusyAt:        parsed(f, "busy-at", above0(parseCPULoad)),
			}
			figure := readFigureRequest(f, "plot")
			out := readOutput(f)
			checkNetcapFiles(f, []string{path, labels}, "output")
			if target != "" && (target == figure.path || target == figure.data) {
				f.refuse(errors.New("the calibration and the figure need different files"))
			}
			err := cmp.Or(f.err(), figure.check([]string{path, labels}))
			if err != nil {
				return err
			}
			options.Labels, err = loadFile(ctx.Context, c, labels, netcap.ReadLabels)
			if err != nil {
				return err
			}
			result := calibrateResult{evaluateResult{path: path}}
			result.counts, err = c.readCapture(ctx.Context, path, func(r *capture.Reader) (err error) {
				result.calibration, result.Evaluation, err = netcap.Calibrate(ctx.Context, r, options)
				return err
			})
			if err != nil {
				return err
			}
			c.noticesAbout(path, result.Warnings)
			if err := outfile.Write(ctx.Context, target, result.calibration.Write); err != nil {
				return err
			}
			if figure.wanted() {
				if err := c.writeFigure(
					ctx.Context,
					trialsFigure(result.Evaluation, result.calibration),
					figure,
				); err != nil {
					return err
				}
			}
			return out.print(c.stdout, result)
		},
	}
}

// calibrateResult is a calibration with its held-out evaluation.
type calibrateResult struct{ evaluateResult }

func (r calibrateResult) writeJSON(e *json.Encoder, p provenance) error {
	type modelJSON struct {
		Class     optional  `json:"class"`
		Threshold number    `json:"threshold"`
		MedianGap [2]number `json:"median_gap"`
		scoreJSON
	}
	var models []modelJSON
	for _, m := range r.calibration.Models {
		low, high := m.MedianGap()
		models = append(
			models,
			modelJSON{
				Class:     optional(m.Class),
				Threshold: number(m.Threshold()),
				MedianGap: [2]number{number(low), number(high)},
				scoreJSON: scoreToJSON(m.HeldOut),
			},
		)
	}
	return e.Encode(struct {
		Models       []modelJSON `json:"models"`
		PingInterval float64     `json:"ping_interval,omitempty"`
		evaluationJSON
		provenance
	}{Models: models, PingInterval: r.calibration.PingInterval.Seconds(), evaluationJSON: r.toJSON(), provenance: p})
}

func (r calibrateResult) csv() *table.Table {
	t := &table.Table{
		Columns: table.Columns(
			0,
			append([]string{"class", "threshold", "median_gap_low", "median_gap_high"}, scoreTitles...)...),
	}
	for _, m := range r.calibration.Models {
		low, high := m.MedianGap()
		t.Row(
			append(
				[]table.Cell{table.Text(m.Class), table.Float(m.Threshold()), table.Float(low), table.Float(high)},
				scoreCells(m.HeldOut)...)...)
	}
	return t
}

func (r calibrateResult) doc() *table.Doc {
	d, c := new(table.Doc), r.calibration
	d.Paragraph(r.headline("on held-out stretches of time"))
	titles := []string{"class", "windows", "busy", "accuracy", "balanced", "median gap (ms)"}
	if c.Method == netcap.Energy {
		titles = append(titles, "threshold")
	}
	t := &table.Table{Caption: "The models made from " + shortName(r.path) + ".", Columns: table.Columns(1, titles...)}
	for _, m := range c.Models {
		low, high := m.MedianGap()
		t.Row(
			table.Text(cmp.Or(m.Class, units.Missing)),
			countCell(m.HeldOut.Windows()),
			countCell(m.HeldOut.Unavailable.Total()),
			table.Number(units.Percent(m.HeldOut.Accuracy())),
			table.Number(units.Percent(m.HeldOut.BalancedAccuracy())),
			table.Number(
				units.Significant(1e3*low, 4)+" to "+units.Significant(1e3*high, 4),
			),
			table.Number(units.Significant(m.Threshold(), 5)),
		)
	}
	d.Table(t)
	note := r.footnote()
	if c.PingInterval > 0 {
		note += fmt.Sprintf(
			" Pings must come every %s ms, as they did here.",
			units.Significant(1e3*c.PingInterval.Seconds(), 5),
		)
	}
	d.Paragraph(note)
	return d
}
