package netcap_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
)

func stored(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join("..", "testdata", "netcap", name))
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

// What a stored calibration says of a capture must never change.
func TestEveryVersionOpens(t *testing.T) {
	labels, err := netcap.ReadLabels(bytes.NewReader(stored(t, "trials.csv")))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]struct{ accuracy, chances float64 }{
		"udp-v1.json":  {0.975, 3622.410548},
		"icmp-v1.json": {1, 1788.333451},
		"udp-v2.json":  {0.9875, 3334.565998},
	} {
		c, err := netcap.ReadCalibration(bytes.NewReader(stored(t, name)))
		if err != nil {
			t.Fatal(err)
		}
		e, err := netcap.Evaluate(open(t, stored(t, "trials.pcap.xz")), c,
			netcap.EvaluateOptions{Labels: labels, Trials: true})
		if err != nil {
			t.Fatal(err)
		}
		chances := 0.0
		for _, trial := range e.Trials {
			chances += trial.Verdict.Busy * trial.Label.CPU
		}
		testenv.Close(t, name+": accuracy", e.Accuracy(), want.accuracy, 1e-12)
		testenv.Close(t, name+": the chances weighted by load", chances, want.chances, 1e-9)
		wantWarning(t, e.Warnings, "look too good")

		var again bytes.Buffer
		if err := c.Write(&again); err != nil || !bytes.Equal(again.Bytes(), stored(t, name)) {
			t.Errorf("%s is written back as %s, error %v", name, &again, err)
		}
	}
}

func TestDamagedCalibrations(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 3, "window": "wide"`, "version 3, and this release reads up to 2"},
		{`"version": 1`, `"version": "1"`, "its version is not a whole number"},
		{`tracekit-calibration`, `tracekit-registry`, "this is not a calibration"},
		{`]`, ``, "damaged or cut off"},
		{`"window": 128`, `"window": "wide"`, "window cannot be a JSON string"},
		{`"window": 128`, `"window": 256`, "for windows of 128 packets, not 256"},
		{`"udp"`, `"sctp"`, "the traffic must be"},
		{`"method": "energy"`, `"method": "profile"`, "not one of the profile method"},
		{`"models"`, `"other"`, "it has no classifier"},
		{`"threshold"`, `"other"`, "not one of the energy method"},
		{`"median_gap"`, `"other"`, "no range of median gaps"},
		{`"feature": "energy"`, `"feature": "mood"`, `the term for "mood"`},
	} {
		_, err := netcap.ReadCalibration(
			strings.NewReader(strings.Replace(string(stored(t, "udp-v1.json")), c[0], c[1], 1)),
		)
		wantError(t, err, c[2])
	}
}

func FuzzReadCalibration(f *testing.F) {
	f.Add(stored(f, "udp-v1.json"))
	f.Add(stored(f, "icmp-v1.json"))
	f.Add(stored(f, "udp-v2.json"))
	features := netcap.Measure([]int64{0, 11e5, 22e5, 33e5}, []int64{3e4, 3e4, 4e4, 3e4})
	f.Fuzz(func(t *testing.T, file []byte) {
		c, err := netcap.ReadCalibration(bytes.NewReader(file))
		if err != nil {
			return
		}
		c.Warnings()
		if v := c.Judge(features, ""); (v.State == netcap.Unknown) != (v.Reason != "") || v.Busy < 0 || v.Busy > 1 {
			t.Errorf("got %+v", v)
		}
	})
}
