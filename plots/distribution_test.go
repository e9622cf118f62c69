package plots

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/plot/vg"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

var nearly = cmpopts.EquateApprox(1e-9, 0)

func TestCoordinatesOfASmallSample(t *testing.T) {
	s := Sample{Name: "a", Values: []float64{5, 0, 1, 20, 1, 0, 2, 100}, Options: fit.Options{Resolution: 1}}
	lnln := func(below float64) float64 { return math.Log(-math.Log(1 - (below-0.5)/8)) }
	for kind, want := range map[Kind][][2]float64{
		CDF:     {{1, 4. / 8}, {2, 5. / 8}, {5, 6. / 8}, {20, 7. / 8}, {100, 1}},
		CCDF:    {{1, 6. / 8}, {2, 4. / 8}, {5, 3. / 8}, {20, 2. / 8}, {100, 1. / 8}},
		Weibull: {{0.5, lnln(2)}, {1.5, lnln(4)}, {2.5, lnln(5)}, {5.5, lnln(6)}, {20.5, lnln(7)}, {100.5, lnln(8)}},
		Density: {{0.5, 2. / 8}, {1.5, 2. / 8 / 6}, {7.5, 1. / 8 / 19}, {26.5, 1. / 8 / 74}},
	} {
		f := figureOf(t, kind, s)
		if diff := cmp.Diff(want, plotted(t, mustDraw(t, f, Options{}))["a"], nearly); diff != "" {
			t.Errorf("%s: %s", kind, diff)
		}
		if len(f.Notes) != 1 || f.Notes[0][:20] != "25.0% of gaps are 0 " {
			t.Errorf("%s: the notes are %q", kind, f.Notes)
		}
	}
}

func TestCurvesAreTheConditionedLawsAtIntervalEdges(t *testing.T) {
	values := stretched(20000)
	s := fitted(t, "a", values, fit.Options{Resolution: 1, DropZeros: true, Max: 3000})
	p := s.Fit.Model(fit.StretchedExponential).Params
	whole := func(x float64) float64 { return math.Exp(-math.Pow(x/p[0].Value, p[1].Value)) }
	survival := func(x float64) float64 { return (whole(x) - whole(3000.5)) / (whole(0.5) - whole(3000.5)) }
	for kind, want := range map[Kind]func(float64) float64{
		CCDF:    func(k float64) float64 { return survival(k - 0.5) },
		CDF:     func(k float64) float64 { return 1 - survival(k+0.5) },
		Density: func(k float64) float64 { return survival(k-0.5) - survival(k+0.5) },
		Weibull: func(edge float64) float64 { return math.Log(-math.Log(survival(edge))) },
	} {
		curve := plotted(t, mustDraw(t, figureOf(t, kind, s), Options{}))["Stretched exponential"]
		if len(curve) < 200 {
			t.Errorf("%s: only %d points", kind, len(curve))
		}
		for _, point := range curve {
			testenv.Close(t, string(kind), point[1], want(point[0]), 1e-7)
		}
	}

	f := figureOf(t, CCDF, s)
	if want := []string{"2.7% of gaps are 0 (left out)", "Only gaps up to 3,000 s"}; !slices.Equal(f.Notes, want) {
		t.Errorf("the notes are %q, want %q", f.Notes, want)
	}
	first := plotted(t, mustDraw(t, f, Options{}))["Power law"][0]
	if diff := cmp.Diff(
		[2]float64{s.Fit.Tail.Xmin, float64(s.Fit.Tail.N) / float64(s.Fit.N)},
		first,
		nearly,
	); diff != "" {
		t.Errorf("the power law does not start on the data: %s", diff)
	}
}

func TestQuantilesOfTheExponential(t *testing.T) {
	s := fitted(t, "a", []float64{1, 2, 4, 9}, fit.Options{Models: []string{fit.Exponential}})
	at := func(i float64) float64 { return -4 * math.Log(1-(i-0.5)/4) }
	want := map[string][][2]float64{"Exponential": {{at(1), 1}, {at(2), 2}, {at(3), 4}, {at(4), 9}}}
	if diff := cmp.Diff(
		want,
		plotted(t, mustDraw(t, figureOf(t, QQ, s), Options{})),
		cmpopts.EquateApprox(1e-6, 0),
	); diff != "" {
		t.Error(diff)
	}
}

func TestHistogramsHoldEveryValue(t *testing.T) {
	for _, resolution := range []float64{0, 0.001, 1, 60} {
		for _, log := range []bool{false, true} {
			s := Sample{Values: stretched(5000), Options: fit.Options{Resolution: resolution, DropZeros: log}}
			f, err := Distribution{Kind: Density, Samples: []Sample{s}, X: Axis{Log: log}}.Figure()
			if err != nil {
				t.Fatal(err)
			}
			bars, area := f.Panels[0].Series[0], 0.0
			for i, height := range bars.Y {
				area += height * (bars.End[i] - bars.X[i])
			}
			testenv.Close(t, "the area", area, 1, 1e-9)
		}
	}
}

func TestAMillionPointsAreThinnedButNotMoved(t *testing.T) {
	const n = 1_000_000
	values := stretched(n)
	f := figureOf(t, CCDF, Sample{Name: "a", Values: values})
	d := mustDraw(t, f, Options{})
	points := plotted(t, d)["a"]
	slices.Sort(values)
	for i := 1; i <= keptTail; i++ {
		if want := [2]float64{values[n-i], float64(i) / n}; points[len(points)-i] != want {
			t.Fatalf("value %d from the top is %v, want %v", i, points[len(points)-i], want)
		}
	}

	l, _ := newLayout(&f, Options{}.withDefaults())
	if err := l.arrange(0, 0); err != nil {
		t.Fatal(err)
	}
	atX := l.x.mapping()
	atY := l.ys[0].mapping()
	line := d.traces[0].lines[0]
	for i := 1; i <= n; i += 1 + i/1000 {
		exact := vg.Point{X: atX(values[n-i]), Y: atY(float64(i) / n)}
		nearest := vg.Inch
		for j := 1; j < len(line); j++ {
			nearest = min(nearest, distance(exact, line[j-1], line[j]))
		}
		if nearest > vg.Inch/300 {
			t.Fatalf("value %d from the top is %.2f pt off the line, which is over a pixel", i, nearest)
		}
	}
	for _, format := range Formats() {
		if size := len(render(t, f, Options{Format: format})); size > 150_000 || len(points) > 4000 {
			t.Errorf("%s: %d bytes for %d points", format, size, len(points))
		}
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	s := Series{Name: "a"}
	for i := range 100_000 {
		s.add(float64(i), float64(i%2))
	}
	s.Y[31_337], s.Y[50_001] = 9, -9
	points := plotted(t, mustDraw(t, lone(Axis{}, Axis{}, s), Options{}))["a"]
	if len(points) > 6000 || !slices.Contains(points, [2]float64{31_337, 9}) ||
		!slices.Contains(points, [2]float64{50_001, -9}) {
		t.Errorf("%d points, or a spike is lost", len(points))
	}
}

func TestSamplesThatAllowNoFit(t *testing.T) {
	for _, values := range [][]float64{{7}, {0}, {0, 0, 0}, {3, 3}, {1e-100, 1e100}} {
		for _, kind := range kinds[:4] {
			for _, resolution := range []float64{0, 1} {
				d := mustDraw(
					t,
					figureOf(t, kind, Sample{Name: "a", Values: values, Options: fit.Options{Resolution: resolution}}),
					Options{},
				)
				checkLayout(t, d)
				if len(plotted(t, d)["a"]) == 0 {
					t.Errorf("%s of %v shows nothing", kind, values)
				}
			}
		}
	}
	if _, err := (Distribution{Kind: CDF, Samples: []Sample{{}}}).Figure(); !errors.Is(err, ErrNoData) {
		t.Errorf("no values give %v", err)
	}
	if _, err := (Distribution{Kind: QQ, Samples: []Sample{{Values: []float64{1}}}}).Figure(); err == nil {
		t.Error("a Q–Q plot is drawn without a law")
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	s := Sample{Values: stretched(1_000_000)}
	for b.Loop() {
		render(b, figureOf(b, CCDF, s), Options{})
	}
}
