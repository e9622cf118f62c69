package netcap_test

import (
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
)

func TestFeaturesOfAWorkedExample(t *testing.T) {
	// The gaps are 1, 1, 4, 1 and 20 s. The round trips, plus 1 µs, are 10, 100, 10 and 1000 µs.
	f := netcap.Measure([]int64{5e9, 6e9, 7e9, 11e9, 12e9, 32e9}, []int64{9e3, 99e3, -1, 9e3, 999e3, -1})
	want := map[string]float64{
		"energy": (1 + 8*8 + 34*34) / 2., "detail_energy": (1 + 4*4 + 20*20) / 2., "median_gap": 1, "mean_gap": 5.4,
		"late": 0.4, "waiting": (3 + 10) / 5., "gap_p99": 4 + 0.96*16, "gap_spread": 3, "gap_deviation": (3 + 19) / 5.,
		"gap_energy": 9 / 4., "gap_detail": 9 / 4.,
		"round_trip_p10": 9e-6, "round_trip_p50": 54e-6, "round_trip_p90": 729e-6, "round_trip_p99": 972e-6,
		"round_trip_spread": math.Ln10 * math.Sqrt(5./4-9./16), "round_trip_step": math.Ln10 * 4 / 3,
	}
	for name, got := range f.All() {
		testenv.Close(t, name, got, want[name], 1e-12)
	}
}

func TestWhatCannotBeMeasuredIsNaN(t *testing.T) {
	if f := netcap.Measure(nil, nil); !math.IsNaN(f.Energy) {
		t.Errorf("no packets give %+v", f)
	}
	f := netcap.Measure([]int64{0, 0, 0, 0, 0, 1e9}, []int64{5, 5, -1, -1, -1, -1})
	if f.Energy != 0.5 || f.MedianGap != 0 || !math.IsNaN(f.Late) || !math.IsNaN(f.RoundTrip50) {
		t.Errorf("a burst with few requests gives %+v", f)
	}
}

func TestFeatureProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := []int64{1.7e18}
		slower := []int64{0}
		squares := 0.0
		for range 2*rapid.IntRange(2, 50).Draw(t, "pairs") - 1 {
			next := times[len(times)-1] + rapid.Int64Range(1, 1e9).Draw(t, "gap")
			times, slower = append(times, next), append(slower, 4*(next-times[0]))
			squares += math.Pow(float64(next-times[0])/1e9, 2)
		}
		f := netcap.Measure(times, nil)
		slow := netcap.Measure(slower, nil)
		if math.Abs(f.Energy+f.DetailEnergy-squares) > 1e-12*squares {
			t.Fatalf("the energies sum to %g, and the squares to %g", f.Energy+f.DetailEnergy, squares)
		}
		// The clock's origin matters to none, and its rate only to these.
		factors := map[string]float64{"energy": 15, "detail_energy": 15, "median_gap": 3, "mean_gap": 3}
		got := maps.Collect(slow.All())
		for name, v := range f.All() {
			if want := v + v*factors[name]; math.Abs(got[name]-want) > 1e-12*want {
				t.Fatalf("a clock four times slower makes %s %g, want %g", name, got[name], want)
			}
		}
	})
}
