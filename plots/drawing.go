package plots

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracekit/internal/render/table"
)

// Drawing is a figure that has been laid out. It shares the figure's slices.
type Drawing struct {
	sheet
	options Options
	page    vg.Point
	title   string
	panels  int
	traces  []trace
}

// mostText is the longest title, label, name or note, in bytes.
const mostText = 1000

// Draw lays out a figure. It changes nothing in it.
func Draw(f Figure, o Options) (*Drawing, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	l, err := newLayout(&f, o)
	if err != nil {
		return nil, err
	}
	styles, entries := assignStyles(&f, l.unit)
	if o.Legend == Hidden {
		entries, o.Legend = nil, Auto
	}
	if slices.ContainsFunc(f.texts(), func(text string) bool { return len(text) > mostText }) {
		return nil, fmt.Errorf("a title, label or name is longer than %d bytes", mostText)
	}
	key, box, err := l.placeLegend(entries, styles, o.Legend)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(l.traces, func(t trace) bool { return !t.Overlay && len(t.shown)+len(t.lines) > 0 }) {
		return nil, fmt.Errorf("%w within the ranges of the axes", ErrNoData)
	}
	if err := o.checkPixels(float64(l.page.Y / vg.Inch)); err != nil {
		return nil, err
	}

	d := &Drawing{options: o, page: l.page, title: f.Title, panels: len(f.Panels), traces: l.traces}
	l.draw(&d.sheet)
	if len(key.cells) > 0 {
		if contains(frameOf(&l.x, &l.ys[0]), box.Min) { // a frame keeps its markers apart from the data's
			d.paint(draw.LineStyle{Color: color.White}, rectangle(key.padded(box, 0)))
			d.paint(draw.LineStyle{Color: rgb(0xBBBBBB), Width: 0.4 * l.unit}, rectangle(key.padded(box, 0)))
		}
		key.draw(&d.sheet, vg.Point{X: box.Min.X, Y: box.Max.Y})
	}
	return d, nil
}

func (f *Figure) texts() []string {
	texts := slices.Concat(f.Notes, f.X.Categories, []string{f.Title, f.X.Label, f.X.Unit})
	for _, p := range f.Panels {
		texts = append(append(texts, p.Y.Categories...), p.Title, p.Y.Label, p.Y.Unit)
		for _, s := range p.Series {
			texts = append(texts, s.Name, s.Detail)
		}
	}
	return texts
}

// placeLegend arranges the figure around its legend, and returns that with its box.
func (l *layout) placeLegend(entries []entry, styles [][]style, place Place) (legend, vg.Rectangle, error) {
	empty := len(entries)+len(l.Notes) == 0
	if corner, fixed := corners[place]; empty || fixed || place == Auto && len(l.Panels) == 1 {
		if err := l.arrange(0, 0); err != nil {
			return legend{}, vg.Rectangle{}, err
		}
		l.trace(styles)
		if empty {
			return legend{}, vg.Rectangle{}, nil
		}
		frame := frameOf(&l.x, &l.ys[0])
		width := frame.Size().X - 1.5*l.small.size
		if fixed {
			key := newLegend(l.small, entries, l.Notes, width, 1)
			box, fits := key.spot(frame, corner)
			if !fits {
				return key, box, fmt.Errorf(
					"the legend does not fit at the %s; put it %s, or make the figure larger",
					place,
					Below,
				)
			}
			return key, box, nil
		}
		for _, share := range []vg.Length{1, 0.7, 0.55} {
			key := newLegend(l.small, entries, l.Notes, max(share*width, min(width, 14*l.small.size)), 1)
			if box, ok := key.freeSpot(frame, l.traces); ok {
				return key, box, nil
			}
		}
	}

	key := widestLegend(l.small, entries, l.Notes, l.textWidth())
	above := vg.Length(0)
	below := key.extent.Y + partGap*l.unit
	if place == Above {
		above, below = below, above
	}
	if err := l.arrange(above, below); err != nil {
		return key, vg.Rectangle{}, err
	}
	l.trace(styles)
	margin := edge * l.unit
	corner := vg.Point{X: min((l.x.from+l.x.to-key.extent.X)/2, l.page.X-margin-key.extent.X), Y: margin}
	if place == Above {
		corner.Y = l.page.Y - margin - l.block(l.large, l.title()) - key.extent.Y
	}
	return key, vg.Rectangle{Min: corner, Max: corner.Add(key.extent)}, nil
}

// Write writes the figure, in the format that it was laid out for.
func (d *Drawing) Write(w io.Writer) error {
	switch d.options.Format {
	case SVG:
		return d.writeSVG(w)
	case EPS:
		return d.writeEPS(w)
	case PNG:
		return d.writePNG(w)
	case PGF:
		return d.writePGF(w)
	}
	return d.writePDF(w)
}

// WriteCSV writes the points that are drawn: those left after thinning, within the
// ranges of the axes. The columns are series, x and y, and then those of x_end,
// y_low, y_high, label and panel that the figure uses.
func (d *Drawing) WriteCSV(w io.Writer) error {
	type column struct {
		title string
		cell  func(t *trace, i int) table.Cell
	}
	columns := []column{{"series", func(t *trace, _ int) table.Cell { return table.Text(t.Name) }}}
	numbers := func(title string, of func(*Series) []float64) {
		if slices.ContainsFunc(d.traces, func(t trace) bool { return len(of(t.Series)) > 0 }) {
			columns = append(columns, column{title: title, cell: func(t *trace, i int) table.Cell {
				if values := of(t.Series); len(values) > 0 {
					return table.Float(values[i])
				}
				return table.Cell{}
			}})
		}
	}
	numbers("x", func(s *Series) []float64 { return s.X })
	numbers("y", func(s *Series) []float64 { return s.Y })
	numbers("x_end", func(s *Series) []float64 { return s.End })
	numbers("y_low", func(s *Series) []float64 { return s.Low })
	numbers("y_high", func(s *Series) []float64 { return s.High })
	if slices.ContainsFunc(d.traces, func(t trace) bool { return len(t.Labels) > 0 }) {
		columns = append(columns, column{title: "label", cell: func(t *trace, i int) table.Cell {
			if len(t.Labels) == 0 {
				return table.Cell{}
			}
			return table.Text(t.Labels[i])
		}})
	}
	if d.panels > 1 {
		columns = append(
			columns,
			column{title: "panel", cell: func(t *trace, _ int) table.Cell { return table.Text(t.panel) }},
		)
	}

	out := new(table.Table)
	for _, c := range columns {
		out.Columns = append(out.Columns, table.Column{Title: c.title})
	}
	for _, t := range d.traces {
		if t.Mark == Guide && t.Name == "" {
			continue
		}
		for _, i := range t.shown {
			row := make([]table.Cell, len(columns))
			for n, c := range columns {
				row[n] = c.cell(&t, i)
			}
			out.Row(row...)
		}
	}
	return out.WriteCSV(w)
}
