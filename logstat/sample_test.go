package logstat_test

import (
	"slices"
	"strings"
	"testing"

	"tracekit/logstat"
	"tracekit/swf"
)

func TestSampleOf(t *testing.T) {
	table, err := swf.Read(t.Context(), strings.NewReader(`
1 1710320430.3 0 10  2 -1 -1 -1 -1 -1 1 1 1 -1 1 -1 -1 -1
2 1710320400.1 50 20 -1 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1
3 1710320430.3 -1 -1 -1 -1 -1 8 -1 -1 5 1 1 -1 1 -1 -1 -1`), swf.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		of         logstat.Quantity
		values     []float64
		resolution float64
		lacking    int
	}{
		{of: logstat.Gap, values: []float64{30.2, 0}, resolution: 0.1},
		{of: logstat.StartGap, values: []float64{19.8}, resolution: 0.1, lacking: 1},
		{of: logstat.Run, values: []float64{20, 10}, resolution: 1, lacking: 1},
		{of: logstat.Wait, values: []float64{50, 0}, resolution: 1, lacking: 1},
		{of: logstat.Procs, values: []float64{4, 2, 8}, resolution: 1},
		{of: logstat.Area, values: []float64{80, 20}, resolution: 1, lacking: 1},
		{of: "memory", resolution: 1, lacking: 3},
	} {
		s := logstat.SampleOf(table, c.of)
		if !slices.Equal(s.Values, c.values) || s.Resolution != c.resolution || s.Lacking != c.lacking {
			t.Errorf("got %+v, want %+v", s, c)
		}
		if len(s.Times) != len(s.Values) {
			t.Errorf("%s has %d times for %d values", c.of, len(s.Times), len(s.Values))
		}
	}
}

func TestResolution(t *testing.T) {
	multiples := func(step float64, n int) (values []float64) {
		for i := range n {
			values = append(values, step*float64(i))
		}
		return values
	}
	for _, c := range []struct {
		of     logstat.Quantity
		values []float64
		want   float64
	}{
		{logstat.Gap, multiples(60, 30), 60},
		{logstat.Gap, multiples(60, 5), 1}, // too few to tell
		{logstat.Gap, append(multiples(60, 30), 7), 1},
		{logstat.Gap, multiples(0.25, 30), 0.25},
		{logstat.Gap, multiples(0.25, 5), 0.01},
		{logstat.Gap, []float64{0, 0}, 1},
		{logstat.Gap, append(multiples(1e13+1, 30), 1e14+1, 1e20), 1},
		{logstat.Procs, multiples(8, 30), 1},
		{logstat.Area, multiples(8, 30), 1},
	} {
		if got := c.of.Resolution(c.values); got != c.want {
			t.Errorf("%s %v: got %v, want %v", c.of, c.values, got, c.want)
		}
	}
}
