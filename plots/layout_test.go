package plots

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
	"tracekit/logstat"
	"tracekit/plots/internal/canvas"
)

// inked returns the box around a label's glyphs.
func inked(l canvas.Label) vg.Rectangle {
	box := vg.Rectangle{Min: vg.Point{X: 1e9, Y: 1e9}, Max: vg.Point{X: -1e9, Y: -1e9}}
	for _, part := range l.Outline() {
		box.Min = vg.Point{X: min(box.Min.X, part.Pos.X), Y: min(box.Min.Y, part.Pos.Y)}
		box.Max = vg.Point{X: max(box.Max.X, part.Pos.X), Y: max(box.Max.Y, part.Pos.Y)}
	}
	return box
}

// checkLayout fails if anything leaves the page, or text meets other text or data.
func checkLayout(t rapid.TB, d *Drawing) {
	t.Helper()
	page := vg.Rectangle{Max: d.page.Size}
	var boxes []vg.Rectangle
	for _, l := range d.page.Labels {
		box := inked(l)
		if !contains(page, box.Min) || !contains(page, box.Max) {
			t.Errorf("%q is clipped", l.Text)
		}
		for j, other := range boxes {
			if _, overlap := intersect(other, box.Min, box.Max); overlap {
				t.Errorf("%q overlaps %q", l.Text, d.page.Labels[j].Text)
			}
		}
		if slices.ContainsFunc(d.traces, func(s trace) bool { return len(s.Labels) == 0 && s.touches(box) }) {
			t.Errorf("%q covers data", l.Text)
		}
		boxes = append(boxes, box)
	}
	for _, s := range d.page.Shapes {
		if i := slices.IndexFunc(s.Path, func(p vg.PathComp) bool { return !contains(page, p.Pos) }); i >= 0 {
			t.Errorf("a shape leaves the page at %v", s.Path[i].Pos)
		}
	}
}

func TestRealLogsAreLaidOutCleanly(t *testing.T) {
	for _, name := range []string{"SDSC-BLUE", "RICC"} {
		gaps := logstat.SampleOf(testenv.Log(t, name), logstat.Gap).Sample
		s := fitted(t, name, gaps.Values, fit.Options{Resolution: 1})
		for _, kind := range kinds {
			f := figureOf(t, kind, s)
			for _, size := range []Size{SingleColumn(), DoubleColumn(), Slide(), {Width: 3, Height: 2.5}} {
				checkLayout(t, mustDraw(t, f, Options{Size: size}))
			}
		}
		for _, format := range Formats() {
			if size := len(render(t, figureOf(t, CCDF, s), Options{Format: format})); size > 300_000 {
				t.Errorf("%s as %s takes %d bytes", name, format, size)
			}
		}
	}
}

func TestAnyFigureIsCleanOrRefused(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-10, 1e4), rapid.Float64Range(1e-9, 1e-3), rapid.Float64Range(1e6, 1e12),
		rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.Inf(-1), 1e300, 1e-300, 1 + 1e-15}))
	text := rapid.StringMatching(`([a-zA-Zβ₀⁻³_%&<]{1,14} ){0,5}`)
	axis := rapid.Custom(func(t *rapid.T) Axis {
		a := Axis{
			Label: text.Draw(t, "label"),
			Log:   rapid.Bool().Draw(t, "log"),
			Ticks: Ticks(rapid.IntRange(0, 3).Draw(t, "ticks")),
		}
		switch rapid.IntRange(0, 6).Draw(t, "variant") {
		case 0:
			a.Min = new(value.Draw(t, "min"))
		case 1:
			a.Max = new(value.Draw(t, "max"))
		case 2:
			a.Origin = time.Unix(1709539200, 0).UTC()
		case 3:
			a.Categories = rapid.SliceOfN(rapid.StringMatching(`[a-z]{1,9}`), 1, 30).Draw(t, "categories")
		}
		return a
	})
	series := rapid.Custom(func(t *rapid.T) Series {
		n := rapid.IntRange(0, 6).Draw(t, "n")
		column := rapid.SliceOfN(value, n, n)
		return Series{
			Name: text.Draw(t, "name"),
			Mark: Mark(rapid.IntRange(0, int(Guide)).Draw(t, "mark")),
			X:    column.Draw(t, "x"),
			Y:    column.Draw(t, "y"),
			End:  column.Draw(t, "end"),
			Low:  column.Draw(t, "low"),
			High: column.Draw(t, "high"),
		}
	})
	panel := rapid.Custom(func(t *rapid.T) Panel {
		return Panel{
			Title:  text.Draw(t, "title"),
			Y:      axis.Draw(t, "y"),
			Series: rapid.SliceOfN(series, 1, 5).Draw(t, "series"),
		}
	})
	drawn := 0
	rapid.Check(t, func(t *rapid.T) {
		f := Figure{
			Title:  text.Draw(t, "title"),
			X:      axis.Draw(t, "x"),
			Panels: rapid.SliceOfN(panel, 1, 3).Draw(t, "panels"),
			Notes:  rapid.SliceOfN(text, 0, 2).Draw(t, "notes"),
		}
		d, err := Draw(f, Options{
			Format: SVG,
			Size: rapid.SampledFrom(
				[]Size{SingleColumn(), DoubleColumn(), Slide(), {Width: 2.2, Height: 2}},
			).Draw(
				t,
				"size",
			),
			Legend: rapid.SampledFrom([]Place{Auto, Above, Below, Hidden}).Draw(t, "legend"),
		})
		if err != nil {
			return
		}
		drawn++
		checkLayout(t, d)
		if err := errors.Join(d.Write(io.Discard), d.WriteCSV(io.Discard)); err != nil {
			t.Fatal(err)
		}
	})
	if drawn < 30 {
		t.Errorf("only %d figures were drawn", drawn)
	}
}

func TestTicks(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		testenv.Missing(t, "time zones")
	}
	dates := Axis{Ticks: Seconds, Origin: time.Date(2024, 3, 30, 9, 0, 0, 0, zone)} // clocks go forward that night
	for _, c := range []struct {
		axis   Axis
		lo, hi float64
		want   string
	}{
		{Axis{}, -1, 1, "−1.0|−0.5|0|0.5|1.0"},
		{Axis{}, 0, 3e9, "0|1×10⁹|2×10⁹|3×10⁹"},
		{Axis{Ticks: Counts}, 0, 2, "0|1|2"},
		{Axis{Ticks: Shares}, 0, 1, "0%|20%|40%|60%|80%|100%"},
		{Axis{Log: true}, 1e-3, 1e3, "10⁻³|10⁻²|10⁻¹|10⁰|10¹|10²|10³"},
		{Axis{Log: true}, 1e-20, 1e20, "10⁻²⁰|10⁻¹⁵|10⁻¹⁰|10⁻⁵|10⁰|10⁵|10¹⁰|10¹⁵|10²⁰"},
		{Axis{Log: true}, 1, 60, "1|2|5|10|20|50"},
		{Axis{Ticks: Seconds}, 0, 9000, "0|30 min|60 min|90 min|120 min|150 min"},
		{Axis{Ticks: Seconds}, 0, 90 * day, "0|20 d|40 d|60 d|80 d"},
		{Axis{Ticks: Seconds}, 109*day - hour, 109*day + hour, "+23:00 108 d|+23:30|+00:00 109 d|+00:30|+01:00"},
		{dates, 0, day + 4*hour, "12:00 30 Mar 2024|00:00 31 Mar 2024|12:00"},
		{dates, 0, 30 * day, "1 Apr 2024|8 Apr|15 Apr|22 Apr|29 Apr"},
		{dates, 0, 400 * day, "May 2024|Jul|Sep|Nov|Jan 2025|Mar|May"},
		{Axis{Categories: []string{"low", "high"}}, -0.5, 1.5, "low|high"},
	} {
		var labels []string
		axis := &scale{Axis: c.axis, lo: c.lo, hi: c.hi, from: 0, to: 200}
		for _, k := range (ticker{scale: axis, Ruler: canvas.Ruler{Size: 8, Slack: 1}}).ticks() {
			if k.lines != nil {
				labels = append(labels, strings.Join(k.lines, " "))
			}
			if k.lines != nil && k.lines[0] == "12:00" && k.value != 3*hour && k.value != day+2*hour {
				t.Errorf("noon stands at %g s", k.value)
			}
		}
		if got := strings.Join(labels, "|"); got != c.want {
			t.Errorf("from %g to %g: got %s, want %s", c.lo, c.hi, got, c.want)
		}
	}
}

func TestSeriesDifferInGreyscale(t *testing.T) {
	seen := map[string]bool{}
	for i := range 9 {
		seen[fmt.Sprint(style{pattern: i, unit: 1}.line(Line).Dashes)] = true
	}
	if len(seen) != 9 {
		t.Errorf("nine lines have %d patterns", len(seen))
	}
}

func TestRefusals(t *testing.T) {
	good := Series{X: []float64{1, 2}, Y: []float64{1, 2}}
	for want, c := range map[string]struct {
		f Figure
		o Options
	}{
		"nothing to draw":    {},
		"within the ranges":  {f: lone(Axis{Min: new(5.0)}, Axis{}, good)},
		"differ in length":   {f: lone(Axis{}, Axis{}, Series{X: []float64{1}})},
		"cannot reach 0":     {f: lone(Axis{Log: true, Min: new(0.0)}, Axis{}, good)},
		"lower value":        {f: lone(Axis{}, Axis{Min: new(2.0), Max: new(1.0)}, good)},
		"unknown format":     {lone(Axis{}, Axis{}, good), Options{Format: "gif"}},
		"too small":          {lone(Axis{}, Axis{}, good), Options{Size: Size{Width: 1, Height: 1, Font: 30}}},
		"100 million pixels": {lone(Axis{}, Axis{}, good), Options{Format: PNG, Size: Size{Width: 40}, DPI: 1200}},
	} {
		if _, err := Draw(c.f, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
