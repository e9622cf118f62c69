package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/table"
	"tracekit/internal/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// mostWindowsInJSON bounds the one line that a JSON result is.
const mostWindowsInJSON = 200_000

func netcapFeaturesCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "features",
		Usage:     "measure each window: its Haar energies, gaps and round trips",
		ArgsUsage: "CAPTURE",
		UsageText: "The table shows the main features. JSON and CSV have all, and CSV is written as the capture is read.",
		Description: `tracekit netcap features mirror.pcap --traffic icmp
tracekit netcap features trials.pcap --labels trials.csv --format csv > windows.csv`,
		Flags: slices.Concat(windowFlags(), []cli.Flag{labelsFlag()}, outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			result, out := &featuresResult{path: f.files(false)[0], options: readWindowOptions(f)}, readOutput(f)
			checkNetcapFiles(f, []string{result.path, f.String("labels")})
			err := f.err()
			if err == nil && f.IsSet("labels") {
				result.options.Labels, err = loadFile(ctx.Context, c, f.String("labels"), netcap.ReadLabels)
			}
			if err != nil {
				return err
			}
			result.counts, err = c.readCapture(ctx.Context, result.path, func(r *capture.Reader) (err error) {
				result.tally, err = netcap.Windows(r, result.options, func(w netcap.Window) error { return result.add(w, out.format, c.stdout) })
				return err
			})
			if err != nil {
				return err
			}
			c.noticesAbout(result.path, result.tally.Warnings())
			if result.tally.Windows == 0 {
				c.noticeAbout(result.path, fmt.Sprintf("no node sent %s %s packets without a silence; try another --traffic or a smaller --window",
					units.Count(result.options.Size), result.options.Traffic))
			}
			if out.format == "csv" {
				return result.flushCSV(c.stdout)
			}
			slices.SortStableFunc(result.windows, func(a, b netcap.Window) int { return a.Node.Compare(b.Node) })
			return out.print(c.stdout, result)
		},
	}
}

type featuresResult struct {
	path    string
	options netcap.WindowOptions
	counts  capture.Counts
	tally   netcap.Tally
	windows []netcap.Window
	headed  bool // whether the CSV has its header
}

// add keeps no more of the windows than the format needs.
func (r *featuresResult) add(w netcap.Window, format string, stdout io.Writer) error {
	switch {
	case format == "json" && len(r.windows) == mostWindowsInJSON:
		return fmt.Errorf("there are over %s windows, the most for JSON; --format csv has no limit", units.Count(mostWindowsInJSON))
	case format == "json" || len(r.windows) < mostListed:
		r.windows = append(r.windows, w)
	}
	if format == "csv" {
		return r.flushCSV(stdout)
	}
	return nil
}

// flushCSV writes the windows that are held, and forgets them.
func (r *featuresResult) flushCSV(w io.Writer) error {
	var text bytes.Buffer
	if err := r.csv().WriteCSV(&text); err != nil {
		return err
	}
	if r.headed {
		text.Next(bytes.IndexByte(text.Bytes(), '\n') + 1)
	}
	r.windows, r.headed = r.windows[:0], true
	_, err := text.WriteTo(w)
	return err
}

// windowJSON has the features under their own names.
type windowJSON netcap.Window

func (w windowJSON) MarshalJSON() ([]byte, error) {
	text := fmt.Appendf(nil, `{"address":"%s","start_ns":%d,"end_ns":%d`, w.Node, w.Start, w.End)
	if w.Label != nil {
		text = fmt.Appendf(text, `,"cpu_percent":%g`, w.Label.CPU)
	}
	for name, value := range w.All() {
		digits, err := number(value).MarshalJSON()
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, `,"%s":%s`, name, digits)
	}
	return append(text, '}'), nil
}

func (r *featuresResult) writeJSON(e *json.Encoder, p provenance) error {
	windows := make([]windowJSON, len(r.windows))
	for i, w := range r.windows {
		windows[i] = windowJSON(w)
	}
	return e.Encode(struct {
		Traffic netcap.Traffic `json:"traffic"`
		Window  int            `json:"window"`
		Windows []windowJSON   `json:"windows"`
		Tally   tallyJSON      `json:"tally"`
		Capture captureJSON    `json:"capture"`
		provenance
	}{r.options.Traffic, r.options.Size, windows, tallyJSON(r.tally), captureToJSON(r.path, r.counts), p})
}

func (r *featuresResult) csv() *table.Table {
	titles := []string{"address", "start_ns", "end_ns"}
	if r.options.Labels != nil {
		titles = append(titles, "cpu_percent")
	}
	for name := range new(netcap.Features).All() {
		titles = append(titles, name)
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, w := range r.windows {
		row := []table.Cell{table.Text(w.Node.String()), nanosecondsCell(w.Start), nanosecondsCell(w.End)}
		if w.Label != nil {
			row = append(row, table.Float(w.Label.CPU))
		}
		for _, value := range w.All() {
			row = append(row, table.Float(value))
		}
		t.Row(row...)
	}
	return t
}

func (r *featuresResult) doc() *table.Doc {
	d := new(table.Doc)
	headline := shortName(r.path) + ": " + describeTally(r.tally, r.options.Traffic, r.options.Size) + "."
	if d.Paragraph(headline); len(r.windows) == 0 {
		return d
	}
	titles := []string{"start (UTC)", "energy", "detail", "median gap (ms)", "late", "waiting", "p99 gap"}
	if r.options.Traffic == netcap.ICMP {
		titles[5] = "round trip (ms)"
	}
	if r.options.Labels != nil {
		titles = append(titles, "CPU")
	}
	t := &table.Table{Caption: headline, Columns: table.Columns(1, titles...)}
	digits := func(v float64, n int) table.Cell { return table.Number(units.Significant(v, n)) }
	for i, w := range r.windows {
		if i == 0 || w.Node != r.windows[i-1].Node {
			t.Heading(w.Node.String())
		}
		row := []table.Cell{instantCell(w.Start), digits(w.Energy, 6), digits(w.DetailEnergy, 3), digits(1e3*w.MedianGap, 4),
			table.Number(units.Percent(w.Late)), table.Number(units.Fixed(w.Waiting, 3)), digits(w.Gap99, 3)}
		if r.options.Traffic == netcap.ICMP {
			row[5] = digits(1e3*w.RoundTrip50, 3)
		}
		if w.Label != nil {
			row = append(row, table.Number(units.Fixed(w.Label.CPU, 1)+"%"))
		}
		t.Row(row...)
	}
	d.Table(t)
	noteUnlisted(d, r.tally.Windows, "window")
	return d
}
