package netcap_test

import (
	"bytes"
	"io"
	"math"
	"os"
	"testing"

	"tracekit/internal/files/source"
	"tracekit/internal/testkit/capgen"
	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
)

// recorded returns one of the real recordings, unpacked, with its labels.
func recorded(t *testing.T, name string) ([]byte, []netcap.Label) {
	t.Helper()
	load := func(file string) []byte {
		packed, err := os.ReadFile(testenv.Data(t, "nodes", file))
		if err != nil {
			t.Fatal(err)
		}
		r, err := source.Open(t.Context(), bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	labels, err := netcap.ReadLabels(bytes.NewReader(load(name + ".csv")))
	if err != nil {
		t.Fatal(err)
	}
	return load(name + ".pcap.xz"), labels
}

// slowed returns a capture with its clock slowed by a tenth.
func slowed(t *testing.T, file []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w := capgen.NewWriter(&out)
	start := int64(0)
	for r := open(t, file); r.Scan(); {
		p := *r.Packet()
		if start == 0 {
			start = p.Time
		}
		p.Time += (p.Time - start) / 10
		w.Write(p)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// The energy method's figures come from a separate implementation in Python.
func TestRealRecordings(t *testing.T) {
	compile, compileLabels := recorded(t, "compile")
	spin, spinLabels := recorded(t, "spin")
	slow := slowed(t, spin)
	for _, want := range []struct {
		traffic                            netcap.Traffic
		first, threshold, compile, spin    float64
		profileHeldOut, profileSpinAtWorst float64
	}{
		{netcap.UDP, 513.207, 507.72, 554. / 600, 167. / 180, 0.94, 167. / 180},
		{netcap.ICMP, 187.232, 187.65, 447. / 600, 138. / 180, 0.80, 0.80},
	} {
		for _, method := range []netcap.Method{netcap.Energy, netcap.Profile} {
			c, heldOut, err := netcap.Calibrate(t.Context(), open(t, compile), netcap.CalibrateOptions{
				WindowOptions: netcap.WindowOptions{Traffic: want.traffic, Labels: compileLabels}, Method: method})
			if err != nil {
				t.Fatal(err)
			}
			accuracy := func(file []byte, labels []netcap.Label) float64 {
				e, err := netcap.Evaluate(open(t, file), c, netcap.EvaluateOptions{Labels: labels})
				if err != nil || e.Windows() != len(labels) || e.Unknown() > 0 {
					t.Fatalf("%s, %s: error %v, or windows are missing", want.traffic, method, err)
				}
				return e.Accuracy()
			}
			onSpin := accuracy(spin, spinLabels)
			if method == netcap.Profile {
				if heldOut.Accuracy() < want.profileHeldOut || onSpin < want.profileSpinAtWorst ||
					len(heldOut.Warnings) > 0 {
					t.Errorf("%s profile: %g held out and %g on spin; %q", want.traffic, heldOut.Accuracy(), onSpin,
						heldOut.Warnings)
				}
			} else {
				first := heldOut.Trials[0].Energy
				threshold := c.Models[0].Threshold()
				onCompile := accuracy(compile, compileLabels)
				if math.Abs(first-want.first) > 0.0005 || math.Abs(threshold-want.threshold) > 0.005 ||
					onCompile != want.compile || onSpin != want.spin {
					t.Errorf("got energy %g, threshold %g, accuracies %g and %g; want %+v", first, threshold, onCompile,
						onSpin, want)
				}
			}
			if method == netcap.Energy && want.traffic == netcap.ICMP {
				wantWarning(t, heldOut.Warnings, "little better than guessing")
			}

			got, err := netcap.Classify(open(t, slow), c, netcap.ClassifyOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if n := got.Nodes[0]; n.State != netcap.Unknown ||
				n.Windows != (netcap.Verdicts{Unknown: len(spinLabels)}) {
				t.Errorf("%s, %s: with a slow clock the node is %s, by %+v", want.traffic, method, n.State, n.Windows)
			}
		}
	}
}
