package service

import (
	"math"
	"strings"
	"testing"

	"tracekit/netcap"
)

// Each calibration gives every window a probability of 0.4 of being unavailable.
func TestOnlyPingsErrOnTheSafeSideByDefault(t *testing.T) {
	const layout = `{"format": "tracekit-calibration", "version": VERSION, "traffic": "TRAFFIC", "method": "profile",
		"window": 4, "busy_at": 70, "ping_interval": 1, "models": [{"rules": [{"window": 4, "median_gap": [1, 1],
		"intercept": -0.405, "terms": [{"feature": "energy", "scale": 1}]}]}]}`
	for _, c := range []struct {
		version, traffic string
		want             netcap.State
	}{{"2", "icmp", netcap.Unavailable}, {"1", "icmp", netcap.Available}, {"2", "udp", netcap.Available}} {
		text := strings.NewReplacer("VERSION", c.version, "TRAFFIC", c.traffic).Replace(layout)
		calibration, err := netcap.ReadCalibration(strings.NewReader(text))
		if err == nil {
			calibration, err = WithDefaultCost(calibration)
		}
		if err != nil {
			t.Fatal(err)
		}
		got := calibration.Judge(netcap.Measure([]int64{0, 1e9, 2e9, 3e9}, nil), "")
		if got.State != c.want || math.Abs(got.Busy-0.4) > 0.001 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
