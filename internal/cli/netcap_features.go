package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapFeaturesCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "features",
		Usage:     "measure each window: its Haar energies, gaps and round trips",
		ArgsUsage: "CAPTURE",
		UsageText: "The table shows the main features. JSON and CSV have all, and are written as the capture is read.",
		Description: `tracekit netcap features mirror.pcap --traffic icmp
tracekit netcap features trials.pcap --labels trials.csv --format csv > windows.csv`,
		Flags: slices.Concat(windowFlags(), []cli.Flag{labelsFlag()}, outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			result := &featuresResult{path: f.files(false)[0], options: readWindowOptions(f), stream: c.stdout}
			out := readOutput(f)
			checkNetcapFiles(f, []string{result.path, f.String("labels")})
			err := f.err()
			if err == nil && f.IsSet("labels") {
				result.options.Labels, err = loadFile(ctx.Context, c, f.String("labels"), netcap.ReadLabels)
			}
			if err != nil {
				return err
			}
			result.counts, err = c.readCapture(ctx.Context, result.path, func(r *capture.Reader) (err error) {
				result.tally, err = netcap.Windows(
					r,
					result.options,
					func(w netcap.Window) error { return result.add(w, out.format) },
				)
				return err
			})
			if err != nil {
				return err
			}
			c.noticesAbout(result.path, result.tally.Warnings())
			if result.tally.Windows == 0 {
				c.noticeAbout(
					result.path,
					fmt.Sprintf(
						"no node sent %s %s packets without a silence; try another --traffic or a smaller --window",
						units.Count(result.options.Size),
						result.options.Traffic,
					),
				)
			}
			if out.format == "csv" {
				return result.flushCSV()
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
	windows []netcap.Window // those that are yet to be written
	stream  io.Writer
	headed  bool // whether the CSV or JSON has begun
}

// add writes a window at once for programs, and keeps the first ones for people.
func (r *featuresResult) add(w netcap.Window, format string) error {
	if len(r.windows) < mostListed {
		r.windows = append(r.windows, w)
	}
	switch format {
	case "csv":
		return r.flushCSV()
	case "json":
		return r.flushJSON()
	}
	return nil
}

// flushCSV writes the windows that are held, and forgets them.
func (r *featuresResult) flushCSV() error {
	var text bytes.Buffer
	if err := r.csv().WriteCSV(&text); err != nil {
		return err
	}
	if r.headed {
		text.Next(bytes.IndexByte(text.Bytes(), '\n') + 1)
	}
	r.windows, r.headed = r.windows[:0], true
	_, err := text.WriteTo(r.stream)
	return err
}

// flushJSON does as flushCSV does, and leaves the list of windows open.
func (r *featuresResult) flushJSON() error {
	var text []byte
	if !r.headed {
		text = fmt.Appendf(text, `{"traffic":"%s","window":%d,"windows":[`, r.options.Traffic, r.options.Size)
	}
	for i, w := range r.windows {
		if r.headed || i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, `{"address":"%s","start_ns":%d,"end_ns":%d`, w.Node, w.Start, w.End)
		if w.Label != nil {
			text = fmt.Appendf(text, `,"cpu_percent":%g`, w.Label.CPU)
		}
		for name, value := range w.All() {
			digits, err := number(value).MarshalJSON()
			if err != nil {
				return err
			}
			text = fmt.Appendf(text, `,"%s":%s`, name, digits)
		}
		text = append(text, '}')
	}
	r.windows, r.headed = r.windows[:0], true
	_, err := r.stream.Write(text)
	return err
}

// writeJSON ends the object that flushJSON has begun, which an encoder cannot do.
func (r *featuresResult) writeJSON(_ *json.Encoder, p provenance) error {
	rest, err := json.Marshal(struct {
		Tally   tallyJSON   `json:"tally"`
		Capture captureJSON `json:"capture"`
		provenance
	}{Tally: tallyJSON(r.tally), Capture: captureToJSON(r.path, r.counts), provenance: p})
	if err := cmp.Or(err, r.flushJSON()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(r.stream, "],%s\n", rest[len("{"):])
	return err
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
	d.Paragraph(headline)
	if len(r.windows) == 0 {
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
		row := []table.Cell{
			instantCell(w.Start),
			digits(w.Energy, 6),
			digits(w.DetailEnergy, 3),
			digits(1e3*w.MedianGap, 4),
			table.Number(units.Percent(w.Late)),
			table.Number(units.Fixed(w.Waiting, 3)),
			digits(w.Gap99, 3),
		}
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
