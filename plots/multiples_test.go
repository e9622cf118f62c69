package plots

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestManySamplesGetAPanelEach(t *testing.T) {
	var samples []Sample
	for i := range 10 {
		samples = append(samples, Sample{Name: fmt.Sprint("log ", i), Values: stretched(20 * (i + 1))})
	}
	f := figureOf(t, CCDF, samples...)
	for width, wantColumns := range map[float64]int{3.5: 3, 7: 5} {
		l, err := newLayout(&f, Options{Size: Size{Width: width}}.withDefaults())
		if err == nil {
			err = l.arrange(0, 0)
		}
		if err != nil || len(f.Panels) != 10 || l.columns != wantColumns {
			t.Fatalf("%d panels in %d columns, and %v", len(f.Panels), l.columns, err)
		}
		for i := range f.Panels {
			if l.ys[i].lo != l.ys[0].lo || l.ys[i].lo > 1.0/200 || l.frame(i).Max.X > l.page.X {
				t.Errorf("panel %d starts at %g, in %v", i, l.ys[i].lo, l.frame(i))
			}
			for k := range i {
				if _, overlap := intersect(l.frame(k), l.frame(i).Min, l.frame(i).Max); overlap {
					t.Errorf("panels %d and %d overlap", k, i)
				}
			}
		}
	}
}

func TestIntervalsAreDrawnAndWritten(t *testing.T) {
	band := Series{Name: "a", Mark: Joined, Band: true, X: []float64{1, 2}, Y: []float64{2, 3}}
	band.Low = []float64{1, 2}
	band.High = []float64{3, 5}
	dot := Series{Name: "b", Mark: Points, X: []float64{2}, Y: []float64{1}, Left: []float64{0}, Right: []float64{9}}
	d := mustDraw(t, lone(Axis{}, Axis{}, band, dot), Options{})

	a := d.traces[0]
	b := d.traces[1]
	if len(a.band) != 4 || len(a.bars) != 0 || len(a.markers) != 2 || len(b.bars) != 3 {
		t.Errorf("got %+v and %+v", a, b)
	}
	var points bytes.Buffer
	if err := d.WriteCSV(&points); err != nil {
		t.Fatal(err)
	}
	want := []string{"series,x,y,y_low,y_high,x_low,x_high", "a,1,2,1,3,,", "a,2,3,2,5,,", "b,2,1,,,0,9", ""}
	if points.String() != strings.Join(want, "\n") {
		t.Errorf("got\n%s", &points)
	}
}
