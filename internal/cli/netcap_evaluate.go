package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapEvaluateCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "measure how often a calibration is right, on a capture under known loads",
		ArgsUsage: "CAPTURE --labels FILE --calibration FILE",
		UsageText: `Gives the confusion matrix, and the accuracy by load and by window size. An unknown window counts
as wrong. Use another recording than the calibration's, and if you can another kind of load.`,
		Description: `tracekit netcap evaluate other.pcap --labels other.csv --calibration udp.json
tracekit netcap evaluate other.pcap --labels other.csv --calibration udp.json --format latex`,
		Flags: slices.Concat(
			[]cli.Flag{labelsFlag()},
			calibrationFlags(),
			plotFlags("each window against its load"),
			outputFlags(),
		),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			path := f.files(false)[0]
			labelsPath := neededLabels(f)
			calibration := neededCalibration(f)
			traffic := f.choice("traffic")
			figure := readFigureRequest(f, "plot")
			out := readOutput(f)
			inputs := []string{path, labelsPath, calibration}
			checkNetcapFiles(f, inputs)
			if err := cmp.Or(f.err(), figure.check(inputs)); err != nil {
				return err
			}
			labels, err := loadFile(ctx.Context, c, labelsPath, netcap.ReadLabels)
			if err != nil {
				return err
			}
			result := evaluateResult{path: path}
			result.calibration, err = c.loadCalibration(ctx.Context, calibration, traffic)
			if err != nil {
				return err
			}
			result.counts, err = c.readCapture(ctx.Context, path, func(r *capture.Reader) (err error) {
				result.Evaluation, err = netcap.Evaluate(
					r,
					result.calibration,
					netcap.EvaluateOptions{Labels: labels, Trials: figure.wanted()},
				)
				return err
			})
			if err != nil {
				return err
			}
			c.noticesAbout(path, result.Warnings)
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

type evaluateResult struct {
	path        string
	counts      capture.Counts
	calibration *netcap.Calibration
	*netcap.Evaluation
}

type scoreJSON struct {
	Windows          int          `json:"windows"`
	Accuracy         number       `json:"accuracy"`
	BalancedAccuracy number       `json:"balanced_accuracy"`
	Baseline         number       `json:"baseline"`
	Unknown          int          `json:"unknown"`
	Confusion        netcap.Score `json:"confusion"`
}

func scoreToJSON(s netcap.Score) scoreJSON {
	return scoreJSON{
		Windows:          s.Windows(),
		Accuracy:         number(s.Accuracy()),
		BalancedAccuracy: number(s.BalancedAccuracy()),
		Baseline:         number(s.Baseline()),
		Unknown:          s.Unknown(),
		Confusion:        s,
	}
}

var scoreTitles = []string{"windows", "accuracy", "balanced_accuracy", "baseline",
	"available_as_available", "available_as_unavailable", "available_as_unknown",
	"unavailable_as_available", "unavailable_as_unavailable", "unavailable_as_unknown"}

func scoreCells(s netcap.Score) []table.Cell {
	cells := []table.Cell{
		table.Int(s.Windows()),
		table.Float(s.Accuracy()),
		table.Float(s.BalancedAccuracy()),
		table.Float(s.Baseline()),
	}
	for _, v := range []netcap.Verdicts{s.Available, s.Unavailable} {
		cells = append(cells, table.Int(v.Available), table.Int(v.Unavailable), table.Int(v.Unknown))
	}
	return cells
}

// calibrationJSON says what a result was judged by.
type calibrationJSON struct {
	Traffic netcap.Traffic `json:"traffic"`
	Method  netcap.Method  `json:"method"`
	Window  int            `json:"window"`
	BusyAt  float64        `json:"busy_at"`
}

func calibrationToJSON(c *netcap.Calibration) calibrationJSON {
	return calibrationJSON{Traffic: c.Traffic, Method: c.Method, Window: c.Window, BusyAt: c.BusyAt}
}

type levelJSON struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	scoreJSON
}

type windowSizeJSON struct {
	Window int `json:"window"`
	scoreJSON
}

type evaluationJSON struct {
	scoreJSON
	calibrationJSON
	Levels   []levelJSON      `json:"by_load"`
	Sizes    []windowSizeJSON `json:"by_window"`
	Warnings []string         `json:"warnings"`
	Tally    tallyJSON        `json:"tally"`
	Capture  captureJSON      `json:"capture"`
}

func (r evaluateResult) toJSON() evaluationJSON {
	e := evaluationJSON{
		scoreJSON: scoreToJSON(r.Score), calibrationJSON: calibrationToJSON(r.calibration),
		Warnings: listOrEmpty(r.Warnings), Tally: tallyJSON(r.Tally), Capture: captureToJSON(r.path, r.counts),
	}
	for _, l := range r.Levels {
		e.Levels = append(e.Levels, levelJSON{From: l.From, To: l.To, scoreJSON: scoreToJSON(l.Score)})
	}
	for _, s := range r.Sizes {
		e.Sizes = append(e.Sizes, windowSizeJSON{Window: s.Packets, scoreJSON: scoreToJSON(s.Score)})
	}
	return e
}

func (r evaluateResult) writeJSON(e *json.Encoder, p provenance) error {
	return e.Encode(struct {
		evaluationJSON
		provenance
	}{evaluationJSON: r.toJSON(), provenance: p})
}

func (r evaluateResult) csv() *table.Table {
	t := &table.Table{Columns: table.Columns(0, append([]string{"window", "load_from", "load_to"}, scoreTitles...)...)}
	add := func(size int, from, to float64, s netcap.Score) {
		t.Row(append([]table.Cell{table.Int(size), table.Float(from), table.Float(to)}, scoreCells(s)...)...)
	}
	for _, s := range r.Sizes {
		add(s.Packets, 0, 100, s.Score)
	}
	for _, l := range r.Levels {
		add(r.calibration.Window, l.From, l.To, l.Score)
	}
	return t
}

func (r evaluateResult) headline(where string) string {
	return fmt.Sprintf(
		"The %s method is right for %s of %s %s; always guessing the commoner state scores %s.",
		r.calibration.Method,
		units.Percent(r.Accuracy()),
		units.Plural(r.Windows(), string(r.calibration.Traffic)+" window"),
		where,
		units.Percent(r.Baseline()),
	)
}

func (r evaluateResult) footnote() string {
	c := r.calibration
	return fmt.Sprintf(
		"%s: %s. A node is unavailable from %s%% CPU.",
		shortName(r.path),
		describeTally(r.Tally, c.Traffic, c.Window),
		units.Exact(c.BusyAt),
	)
}

func (r evaluateResult) doc() *table.Doc {
	d := new(table.Doc)
	name := shortName(r.path)
	share := func(v float64) table.Cell { return table.Number(units.Percent(v)) }
	d.Paragraph(r.headline("of " + name))

	t := &table.Table{
		Caption: "The verdicts on " + name + ".",
		Columns: table.Columns(1, "truth", "judged available", "judged unavailable", "unknown"),
	}
	t.Row(
		table.Text("available"),
		countCell(r.Available.Available),
		countCell(r.Available.Unavailable),
		countCell(r.Available.Unknown),
	)
	t.Row(
		table.Text("unavailable"),
		countCell(r.Unavailable.Available),
		countCell(r.Unavailable.Unavailable),
		countCell(r.Unavailable.Unknown),
	)
	d.Table(t)

	t = &table.Table{
		Caption: "Accuracy on " + name + " by load.",
		Columns: table.Columns(1, "CPU load", "windows", "accuracy"),
	}
	for _, l := range r.Levels {
		t.Row(table.Text(fmt.Sprintf("%g–%g%%", l.From, l.To)), countCell(l.Windows()), share(l.Accuracy()))
	}
	d.Table(t)

	t = &table.Table{
		Caption: "Accuracy on " + name + " by window size.",
		Columns: table.Columns(0, "packets", "accuracy", "balanced", "unknown"),
	}
	for _, s := range r.Sizes {
		t.Row(countCell(s.Packets), share(s.Accuracy()), share(s.BalancedAccuracy()), countCell(s.Unknown()))
	}
	d.Table(t)
	d.Paragraph(r.footnote() + " Smaller sizes judge the first packets of each window.")
	return d
}
