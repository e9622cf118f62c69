package netcapview

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/netcap"
)

// Features shows the windows of a capture. It writes JSON and CSV as the windows come, so
// that memory does not grow with the capture. For the other formats it keeps the first
// maxListed windows. Call Add for each window, and then Finish.
type Features struct {
	Out     io.Writer
	Format  string // one of view.Formats
	Options netcap.WindowOptions

	started bool            // whether the CSV titles or the start of the JSON object are written
	kept    []netcap.Window // for a format that is for people
}

// Add takes the next window.
func (f *Features) Add(w netcap.Window) error {
	switch f.Format {
	case "csv":
		return f.writeCSV(w)
	case "json":
		return f.writeJSON(w)
	}
	if len(f.kept) < maxListed {
		f.kept = append(f.kept, w)
	}
	return nil
}

// Notices has the warnings of the tally, and advice if there is no window.
func (f *Features) Notices(tally netcap.Tally) []string {
	notices := Warnings(tally.TypedWarnings())
	if tally.Windows == 0 {
		notices = append(notices, fmt.Sprintf(
			"no node sent %s %s packets without a silence; try another --traffic or a smaller --window",
			units.Count(f.Options.Size), f.Options.Traffic))
	}
	return notices
}

// Finish writes the rest of the result.
func (f *Features) Finish(c Capture, tally netcap.Tally, p view.Provenance) error {
	switch f.Format {
	case "csv":
		return f.writeCSV()
	case "json":
		return f.finishJSON(c, tally, p)
	}
	return view.WriteDoc(f.Out, f.doc(c, tally), f.Format)
}

// writeCSV writes a row for each window. The first call writes the titles too.
func (f *Features) writeCSV(windows ...netcap.Window) error {
	t := &table.Table{Columns: table.Columns(0, f.csvTitles()...)}
	for _, w := range windows {
		row := []table.Cell{table.Text(w.Node.String()), nanosecondsCell(w.Start), nanosecondsCell(w.End)}
		if w.Label != nil {
			row = append(row, table.Float(w.Label.CPU))
		}
		for _, value := range w.All() {
			row = append(row, table.Float(value))
		}
		t.Row(row...)
	}

	var buffer bytes.Buffer
	if err := t.WriteCSV(&buffer); err != nil {
		return err
	}
	text := buffer.Bytes()
	if f.started {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	f.started = true
	_, err := f.Out.Write(text)
	return err
}

func (f *Features) csvTitles() []string {
	titles := []string{"address", "start_ns", "end_ns"}
	if f.Options.Labels != nil {
		titles = append(titles, "cpu_percent")
	}
	for name := range new(netcap.Features).All() {
		titles = append(titles, name)
	}
	return titles
}

// jsonStart is the JSON object up to its first window.
func (f *Features) jsonStart() []byte {
	return fmt.Appendf(nil, `{"traffic":"%s","window":%d,"windows":[`, f.Options.Traffic, f.Options.Size)
}

// writeJSON adds a window to the list, and leaves the list open.
func (f *Features) writeJSON(w netcap.Window) error {
	text := []byte(",")
	if !f.started {
		text = f.jsonStart()
	}
	f.started = true

	text = fmt.Appendf(text, `{"address":"%s","start_ns":%d,"end_ns":%d`, w.Node, w.Start, w.End)
	if w.Label != nil {
		text = fmt.Appendf(text, `,"cpu_percent":%g`, w.Label.CPU)
	}
	for name, value := range w.All() {
		digits, err := view.Number(value).MarshalJSON()
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, `,"%s":%s`, name, digits)
	}
	_, err := f.Out.Write(append(text, '}'))
	return err
}

// finishJSON closes the list of windows, and adds the other keys of the object.
func (f *Features) finishJSON(c Capture, tally netcap.Tally, p view.Provenance) error {
	rest, err := json.Marshal(struct {
		Tally   tallyJSON   `json:"tally"`
		Capture captureJSON `json:"capture"`
		view.Provenance
	}{Tally: tallyJSON(tally), Capture: c.toJSON(), Provenance: p})
	if err != nil {
		return err
	}
	var start []byte
	if !f.started {
		start = f.jsonStart()
	}
	_, err = fmt.Fprintf(f.Out, "%s],%s\n", start, rest[len("{"):])
	return err
}

func (f *Features) doc(c Capture, tally netcap.Tally) *table.Doc {
	d := new(table.Doc)
	headline := c.name() + ": " + describeTally(tally, f.Options.Traffic, f.Options.Size) + "."
	d.Paragraph(headline)
	if len(f.kept) == 0 {
		return d
	}

	slices.SortStableFunc(f.kept, func(a, b netcap.Window) int { return a.Node.Compare(b.Node) })
	t := &table.Table{Caption: headline, Columns: table.Columns(1, f.titles()...)}
	for i, w := range f.kept {
		if i == 0 || w.Node != f.kept[i-1].Node {
			t.Heading(w.Node.String())
		}
		t.Row(f.cells(w)...)
	}
	d.Table(t)
	noteUnlisted(d, tally.Windows, "window")
	return d
}

func (f *Features) titles() []string {
	delay := "waiting"
	if f.Options.Traffic == netcap.ICMP {
		delay = "round trip (ms)"
	}
	titles := []string{"start (UTC)", "energy", "detail", "median gap (ms)", "late", delay, "p99 gap"}
	if f.Options.Labels != nil {
		titles = append(titles, "CPU")
	}
	return titles
}

func (f *Features) cells(w netcap.Window) []table.Cell {
	delay := table.Number(units.Fixed(w.Waiting, 3))
	if f.Options.Traffic == netcap.ICMP {
		delay = digitsCell(1e3*w.RoundTrip50, 3)
	}
	cells := []table.Cell{
		instantCell(w.Start),
		digitsCell(w.Energy, 6),
		digitsCell(w.DetailEnergy, 3),
		digitsCell(1e3*w.MedianGap, 4),
		percentCell(w.Late),
		delay,
		digitsCell(w.Gap99, 3),
	}
	if w.Label != nil {
		cells = append(cells, table.Number(units.Fixed(w.Label.CPU, 1)+"%"))
	}
	return cells
}
