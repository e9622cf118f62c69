package hysteresis_test

import (
	"bytes"
	"os"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/hysteresis"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// With -v, this prints the figures of the manual.
func TestForecastOnRecordedLoad(t *testing.T) {
	file := func(name string) *bytes.Reader {
		return bytes.NewReader(must(os.ReadFile(testenv.Data(t, "nodes", name))))
	}
	c, e, err := netcap.Calibrate(
		t.Context(),
		must(capture.NewReader(t.Context(), file("compile.pcap.xz"))),
		netcap.CalibrateOptions{
			WindowOptions: netcap.WindowOptions{
				Labels: must(netcap.ReadLabels(file("compile.csv"))),
			},
			Method: netcap.Profile,
		},
	)
	if err != nil {
		t.Fatal(err)
	}
	var state hysteresis.State
	var forecast hysteresis.Forecast
	var forecastRight, repeatingRight float64
	n := len(e.Trials) - hysteresis.Horizon
	for i, trial := range e.Trials[:n] {
		state.Observe(trial.Verdict.State == netcap.Unavailable, trial.Verdict.Busy)
		forecast.Observe(trial.Verdict.State == netcap.Unavailable, trial.Verdict.Busy)
		busy := e.Trials[i+hysteresis.Horizon].Label.CPU >= c.BusyAt
		if forecast.Busy() >= 0.5 == busy {
			forecastRight += 1 / float64(n)
		}
		if state.Busy() == busy {
			repeatingRight += 1 / float64(n)
		}
	}
	t.Logf("the forecast is right for %.3f, and repeating the state for %.3f", forecastRight, repeatingRight)
	if forecastRight < repeatingRight {
		t.Error("the forecast is the worse")
	}
}
