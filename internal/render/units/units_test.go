package units_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"tracekit/internal/render/units"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{units.Estimate(0.600461, 0.59089, 0.61018), "0.6005 [0.5909, 0.6102]"},
		{units.Estimate(15234, 12100, 19180), "15,200 [12,100, 19,200]"},
		{units.Estimate(-0.001, -1.5, 1.5), "0.0 [-1.5, 1.5]"},
		{units.Estimate(2.9889e-4, 2.41e-11, 3712), "0.00030 [2.4e-11, 3,700]"},
		{units.Estimate(3, 0, math.Inf(1)), "3.0 [0.0, ∞]"},
		{units.PlusMinus(24514, 1234), "24,500 ± 1,200"},
		{units.PlusMinus(3.456, math.NaN()), "3.46"},
		{units.Short(999.7), "1,000"},
		{units.Change(200, 125), "-37.5%"},
		{units.Change(2, 103.5), "+5,075%"},
		{units.Change(0, 0), "0.0%"},
		{units.Change(0, 1), "–"},
		{units.Short(0.5), "0.5"},
		{units.Duration(346), "5.77 min"},
		{units.Duration(math.NaN()), "–"},
		{units.Percent(1e-5), "<0.1%"},
		{units.PValue(0.1004), "p = 0.100"},
		{units.Exact(0.1 + 0.2), "0.3"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestParsers(t *testing.T) {
	for text, want := range map[string]float64{
		"90": 90, "010": 10, "90s": 90, "15m": 900, "1.5H": 5400, "7d": 604800, "250ms": 0.25, "1e3": 1000,
		"": -1, "-1": -1, "h": -1, "1y": -1, "inf": -1, "1e400": -1, "1,5h": -1,
	} {
		if got, err := units.ParseSeconds(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]float64{"15%": 0.15, "0.15": 0.15, "100 %": 1, "15": -1, "1": -1, "101%": -1} {
		if got, err := units.ParseShare(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]float64{
		"0.8":       0.8,
		"80%":       0.8,
		"120 %":     1.2,
		"80\u00a0%": 0.8,
		"%":         -1,
		"8%%":       -1,
		"nan%":      -1,
	} {
		if got, err := units.ParseRatio(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"2024-03-13": "1710284400", "2024/3/13 10:00": "1710320400", "2024-03-13T09:00:00Z": "1710320400",
		"13 Mar 2024": "1710284400", "01/02/2024": "error",
	} {
		date, err := units.ParseDate(text, time.FixedZone("", 3600))
		if got := fmt.Sprint(date.Unix()); (err != nil) != (want == "error") || err == nil && got != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}
