package plots

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var kinds = []Kind{CDF, CCDF, Density, Weibull, QQ}

func seconds() Axis { return Axis{Label: "Gap", Unit: "s", Ticks: Seconds, Log: true} }

// stretched draws exact values from a stretched exponential.
func stretched(n int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, n)
	for i := range values {
		values[i] = 200 * math.Pow(random.ExpFloat64(), 1/0.6)
	}
	return values
}

func fitted(t *testing.T, name string, values []float64, o fit.Options) Sample {
	t.Helper()
	result, err := fit.Fit(t.Context(), fit.Sample{Values: values}, o)
	if err != nil {
		t.Fatal(err)
	}
	return Sample{Name: name, Values: values, Options: o, Fit: result}
}

func figureOf(t testing.TB, kind Kind, samples ...Sample) Figure {
	t.Helper()
	f, err := Distribution{Kind: kind, Samples: samples, X: seconds(), LogY: kind != CDF, Noun: "gaps"}.Figure()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func mustDraw(t testing.TB, f Figure, o Options) *Drawing {
	t.Helper()
	d, err := Draw(f, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func render(t testing.TB, f Figure, o Options) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := mustDraw(t, f, o).Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// plotted reads back the points of each series from the CSV.
func plotted(t *testing.T, d *Drawing) map[string][][2]float64 {
	t.Helper()
	var b bytes.Buffer
	if err := d.WriteCSV(&b); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&b).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	points := map[string][][2]float64{}
	for _, row := range rows[1:] {
		x, errX := strconv.ParseFloat(row[1], 64)
		y, errY := strconv.ParseFloat(row[2], 64)
		if errX != nil || errY != nil {
			t.Fatalf("row %q", row)
		}
		points[row[0]] = append(points[row[0]], [2]float64{x, y})
	}
	return points
}

func lone(x, y Axis, series ...Series) Figure {
	return Figure{X: x, Panels: []Panel{{Y: y, Series: series}}}
}
