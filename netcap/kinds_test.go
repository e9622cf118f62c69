package netcap_test

import (
	"slices"
	"testing"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// The kind "hidden" is labelled busy, and sent as if the node were free.
func TestAnUnseenKindIsJudgedWithoutItsOwnLabels(t *testing.T) {
	r := record(capture.UDP, 30, 10, 100, 10, 100, 40)
	for i := range r.labels {
		r.labels[i].Kind = []string{"a", "a", "b", "b", "hidden"}[i%5]
		if i%5 == 4 {
			r.labels[i].CPU = 100
		}
	}
	_, e, err := r.calibrate(t, netcap.UDP, netcap.Profile)
	if err != nil || len(e.Kinds) != 3 {
		t.Fatalf("got %+v, error %v", e, err)
	}
	hidden := e.Kinds[2]
	if hidden.Kind != "hidden" || hidden.Unseen.Windows() != 30 || hidden.Unseen.FalseFree() <= hidden.FalseFree() {
		t.Errorf("got %+v", hidden)
	}
}

func TestTrafficWithMoreJitterIsUnknown(t *testing.T) {
	c := record(capture.UDP, 15, 10, 100).calibration(t, netcap.UDP, netcap.Profile)
	packets := capgen.NewNode("192.0.2.2", 2).Send(capture.UDP, size, 10)
	delay := int64(0)
	for i := range packets {
		delay += []int64{0, 0, 0, 3e5, 0, 0, 0, 8e5}[i%8]
		packets[i].Time += delay
	}
	n := classify(t, c, netcap.ClassifyOptions{}, packets).Nodes[0]
	wantWarning(t, []string{n.Reason}, "unlike the calibration: jitter")
}

func TestProfileOnMixedLoads(t *testing.T) {
	file, labels := recorded(t, "mixed")
	for traffic, want := range map[netcap.Traffic]float64{netcap.UDP: 0.87, netcap.ICMP: 0.83} {
		c, e, err := netcap.Calibrate(t.Context(), open(t, file), netcap.CalibrateOptions{
			WindowOptions: netcap.WindowOptions{Traffic: traffic, Labels: labels}, Method: netcap.Profile})
		if err != nil {
			t.Fatal(err)
		}
		poor := func(k netcap.KindScore) bool { return !(k.Unseen.Accuracy() > k.Baseline()) }
		if e.Accuracy() < want || len(e.Kinds) != 4 || slices.ContainsFunc(e.Kinds, poor) {
			t.Errorf("%s: %g held out; %+v", traffic, e.Accuracy(), e.Kinds)
		}

		cautious, err := c.WithFalseFreeCost(10)
		if err != nil {
			t.Fatal(err)
		}
		weighed, err := netcap.Evaluate(open(t, file), cautious, netcap.EvaluateOptions{Labels: labels})
		if err != nil || weighed.FalseFree() >= e.FalseFree() || weighed.FalseBusy() <= e.FalseBusy() {
			t.Errorf("%s: a cost gives %+v, not %+v; error %v", traffic, weighed.Score, e.Score, err)
		}
	}
}
