package quantity_test

import (
	"fmt"
	"strings"
	"testing"

	"tracekit/internal/quantity"
	"tracekit/swf"
)

func TestSample(t *testing.T) {
	table, err := swf.Read(t.Context(), strings.NewReader(`
1 1710320430.3 0 10  2 -1 -1 -1 -1 -1 1 1 1 -1 1 -1 -1 -1
2 1710320400.1 50 20 -1 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1
3 1710320430.3 -1 -1 -1 -1 -1 8 -1 -1 5 1 1 -1 1 -1 -1 -1`), swf.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"gap": "[30.2 0] 0", "start-gap": "[19.8] 1", "run": "[20 10] 1", "wait": "[50 0] 1", "procs": "[4 2 8] 0", "area": "[80 20] 1",
	} {
		if s, lacking := quantity.Named(name).Sample(
			table,
		); fmt.Sprint(s.Values, lacking) != want ||
			len(s.Times) != len(s.Values) {
			t.Errorf("%s: %v, %d lacking; want %s", name, s, lacking, want)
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
		of     quantity.Quantity
		values []float64
		want   float64
	}{
		{quantity.Gap, multiples(60, 30), 60},
		{quantity.Gap, multiples(60, 5), 1}, // too few to tell
		{quantity.Gap, append(multiples(60, 30), 7), 1},
		{quantity.Gap, multiples(0.25, 30), 0.25},
		{quantity.Gap, multiples(0.25, 5), 0.01},
		{quantity.Gap, []float64{0, 0}, 1},
		{quantity.Gap, append(multiples(1e13+1, 30), 1e14+1, 1e20), 1},
		{quantity.Procs, multiples(8, 30), 1},
		{quantity.Area, multiples(8, 30), 1},
	} {
		if got := c.of.Resolution(c.values); got != c.want {
			t.Errorf("%s %v: got %v, want %v", c.of.Name, c.values, got, c.want)
		}
	}
}
