package plots

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracekit/internal/render/table"
	"tracekit/plots/internal/canvas"
)

// Drawing is a figure that has been laid out. It shares the figure's slices.
type Drawing struct {
	page    canvas.Page
	options Options
	panels  int
	traces  []trace
}

// maxText is the longest title, label, name or note, in bytes.
const maxText = 1000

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
		entries = nil
		o.Legend = Auto // for the notes
	}
	if slices.ContainsFunc(f.texts(), func(text string) bool { return len(text) > maxText }) {
		return nil, fmt.Errorf("a title, label or name is longer than %d bytes", maxText)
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

	d := &Drawing{
		page:    canvas.Page{Size: l.page, Title: f.Title},
		options: o,
		panels:  len(f.Panels),
		traces:  l.traces,
	}
	l.draw(&d.page)
	if len(key.cells) > 0 {
		if contains(l.frame(0), box.Min) { // a frame keeps its markers apart from the data's
			d.page.Paint(draw.LineStyle{Color: color.White}, rectangle(key.padded(box, 0)))
			d.page.Paint(draw.LineStyle{Color: rgb(0xBBBBBB), Width: 0.4 * l.unit}, rectangle(key.padded(box, 0)))
		}
		key.draw(&d.page, vg.Point{X: box.Min.X, Y: box.Max.Y})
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
	inside, fixed := corners[place]
	if empty || fixed || place == Auto && len(l.Panels) == 1 {
		if err := l.arrange(0, 0); err != nil {
			return legend{}, vg.Rectangle{}, err
		}
		l.trace(styles)
		if empty {
			return legend{}, vg.Rectangle{}, nil
		}
		frame := l.frame(0)
		width := frame.Size().X - 1.5*l.small.Size
		if fixed {
			key := newLegend(l.small, entries, l.Notes, width, 1)
			box, fits := key.spot(frame, inside)
			if !fits {
				const noRoom = "the legend does not fit at the %s; put it %s, or make the figure larger"
				return key, box, fmt.Errorf(noRoom, place, Below)
			}
			return key, box, nil
		}
		for _, share := range []vg.Length{1, 0.7, 0.55} {
			key := newLegend(l.small, entries, l.Notes, max(share*width, min(width, 14*l.small.Size)), 1)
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
		return d.page.WriteSVG(w)
	case EPS:
		return d.page.WriteEPS(w)
	case PNG:
		return d.page.WritePNG(w, d.options.DPI)
	case PGF:
		return d.page.WritePGF(w)
	}
	return d.page.WritePDF(w)
}

// WriteCSV writes the points that are drawn: those left after thinning, within the
// ranges of the axes. The columns are series, x and y, and then those of x_end,
// y_low, y_high, x_low, x_high, label and panel that the figure uses.
func (d *Drawing) WriteCSV(w io.Writer) error {
	type column struct {
		title string
		cell  func(t *trace, i int) table.Cell
	}
	columns := []column{{title: "series", cell: func(t *trace, _ int) table.Cell { return table.Text(t.Name) }}}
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
	numbers("x_low", func(s *Series) []float64 { return s.Left })
	numbers("x_high", func(s *Series) []float64 { return s.Right })
	if slices.ContainsFunc(d.traces, func(t trace) bool { return len(t.Labels) > 0 }) {
		columns = append(columns, column{title: "label", cell: func(t *trace, i int) table.Cell {
			if len(t.Labels) == 0 {
				return table.Cell{}
			}
			return table.Text(t.Labels[i])
		}})
	}
	if d.panels > 1 {
		panel := func(t *trace, _ int) table.Cell { return table.Text(t.panel) }
		columns = append(columns, column{title: "panel", cell: panel})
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
