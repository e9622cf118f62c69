package netcap_test

import (
	"fmt"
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
		"usual_gap": 1, "very_late": 0.4, "after_late": 1,
		// Held between 1 and 7.2, the gaps lie -1.84, -1.84, 1.16, -1.84 and 4.36 from their mean.
		"persistence":  (1.84*1.16*2 - 1.84*1.84) / (3*1.84*1.84 + 1.16*1.16 + 4.36*4.36),
		"gap_step_p25": 2.25, // of 0, 3, 3 and 19
		// The steps are 90, 90 and 990 µs.
		"round_trip_low_spread": 45. / 55, "round_trip_step_p25": 90. / 55, "round_trip_step_p75": 540. / 55,
		// The logarithms are 1, 2, 1 and 3 times ln 10, and their steps are held to 0.7, -0.7 and 0.7.
		"round_trip_run_spread": 1.25 * math.Ln10, "round_trip_skew": 1. / 3,
		// Two gaps between requests are known: 1 s less 90 µs, and less 990 µs.
		"request_jitter": 450e-6,
	}
	for name, got := range f.All() {
		testenv.Close(t, name, got, want[name], 1e-12)
	}
}

func TestBandsOfGaps(t *testing.T) {
	times := []int64{0}
	for _, gap := range []int64{
		1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000,
		900, 1030, 1200, 1200, 1700, 980, 4000, 1100,
	} {
		times = append(times, times[len(times)-1]+gap)
	}
	f := netcap.Measure(times, nil)
	got := []float64{f.BarelyLate, f.SlightlyLate, f.VeryLate, f.Jitter, f.Early, f.AfterLate, f.UsualGap}
	for i, want := range []float64{0.05, 0.1, 0.05, 0.05, 0.05, 1 + (-0.02+0.04)/5, 16010e-9 / 16} {
		testenv.Close(t, fmt.Sprint("feature ", i), got[i], want, 1e-12)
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
		factors := map[string]float64{"energy": 15, "detail_energy": 15, "median_gap": 3, "mean_gap": 3, "usual_gap": 3}
		got := maps.Collect(slow.All())
		for name, v := range f.All() {
			if want := v + v*factors[name]; math.Abs(got[name]-want) > 1e-12*math.Abs(want) {
				t.Fatalf("a clock four times slower makes %s %g, want %g", name, got[name], want)
			}
		}
	})
}
