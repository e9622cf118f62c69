package netcap_test

import (
	"math"
	"net/netip"
	"slices"
	"testing"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func newIdle(tb testing.TB, o netcap.IdleOptions) *netcap.Calibration {
	tb.Helper()
	c, err := netcap.NewIdle(o)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// otherSender makes a beacon's packets those of another program, which sends to a port.
func otherSender(packets []capture.Packet, port uint16) []capture.Packet {
	for i := range packets {
		packets[i].UDP = capture.UDPHeader{SourcePort: 40000 + port, DestinationPort: port, Length: 108}
	}
	return packets
}

// then returns some seconds at one load, and some at another.
func then(seconds int, load float64, more int, next float64) []float64 {
	return append(slices.Repeat([]float64{load}, seconds), slices.Repeat([]float64{next}, more)...)
}

func TestIdleMeasuresEachLabel(t *testing.T) {
	const node = "192.0.2.1"
	loads := []float64{100, 100, 0, 30, 60, 80, 100, 100, 10}
	var labels []netcap.Label
	for i, load := range loads {
		start := capgen.Epoch + int64(i)*1e9
		labels = append(labels,
			netcap.Label{Node: netip.MustParseAddr(node), Start: start, End: start + 1e9, CPU: load})
	}
	for name, packets := range map[string][]capture.Packet{
		"the beacon":     capgen.Beacon(node, 0, loads...),
		"another sender": otherSender(capgen.Beacon(node, 0, loads...), 9),
	} {
		options := netcap.EvaluateOptions{Labels: labels, Trials: true}
		e, err := netcap.Evaluate(open(t, capgen.File(packets)), newIdle(t, netcap.IdleOptions{}), options)
		if err != nil || len(e.Trials) != len(loads) || e.Accuracy() != 1 {
			t.Fatalf("%s: got %+v, error %v", name, e, err)
		}
		sum := 0.0
		for i, trial := range e.Trials {
			miss := math.Abs(trial.Verdict.Load.Percent - loads[i])
			sum += miss
			if miss > 2 { // a gap on each side of ten bursts
				t.Errorf("%s: a load of %g%% is measured as %g%%", name, loads[i], trial.Verdict.Load.Percent)
			}
		}
		if math.Abs(e.MeanError-sum/float64(len(loads))) > 1e-9 {
			t.Errorf("%s: the mean error is %g", name, e.MeanError)
		}
	}
}

func TestIdleStates(t *testing.T) {
	result := classify(t, newIdle(t, netcap.IdleOptions{}), netcap.ClassifyOptions{},
		capgen.Beacon("10.0.0.1", 0, then(20, 100, 2, 0)...),
		capgen.Beacon("10.0.0.2", 0, then(0, 0, 22, 100)...),
		capgen.Beacon("10.0.0.3", 0, 0, 0),
		capgen.Beacon("10.0.0.4", 0, then(0, 0, 20, 0)...),
		// CPU 1 of this node has been silent for longer than a beacon that has stopped.
		capgen.Beacon("10.0.0.5", 0, then(0, 0, 22, 0)...),
		capgen.Beacon("10.0.0.5", 1, 0),
		// Ordinary traffic does not stand in for a beacon that has stopped.
		capgen.Beacon("10.0.0.6", 0, 0),
		otherSender(capgen.Beacon("10.0.0.6", 0, then(0, 0, 22, 0)...), 53),
		otherSender(capgen.Beacon("10.0.0.7", 0, then(0, 0, 22, 0)...), 53),
		otherSender(capgen.Beacon("10.0.0.7", 0, then(0, 0, 22, 90)...), 9),
		otherSender(capgen.Beacon("10.0.0.8", 0, then(0, 0, 22, 100)...), 9),
	)
	for i, want := range []struct {
		state      netcap.State
		free, cpus int
		reason     string
	}{
		{state: netcap.Available, free: 1, cpus: 1},
		{state: netcap.Unavailable, cpus: 1},
		{state: netcap.Unknown, reason: "its beacon has stopped"},
		{state: netcap.Unavailable, cpus: 1},
		{state: netcap.Available, free: 1, cpus: 2},
		{state: netcap.Unknown, reason: "its beacon has stopped"},
		{state: netcap.Unknown, reason: "it sends steadily to several places; name the beacon's port"},
		{state: netcap.Unknown, reason: "no beacon or other steady sender is seen"},
	} {
		got := result.Nodes[i]
		load := new(netcap.Load)
		if got.Load != nil {
			load = got.Load
		}
		if got.State != want.state || got.Reason != want.reason ||
			load.FreeCPUs != want.free || load.CPUs != want.cpus {
			t.Errorf("%s is %s (%s) with %+v, want %+v", got.Address, got.State, got.Reason, load, want)
		}
	}
}

func TestIdleTakesOnePortIfTold(t *testing.T) {
	result := classify(t, newIdle(t, netcap.IdleOptions{Port: 9}), netcap.ClassifyOptions{},
		otherSender(capgen.Beacon("10.0.0.7", 0, 0, 0, 0), 53),
		otherSender(capgen.Beacon("10.0.0.7", 0, 0, 90, 90), 9))
	if n := result.Nodes[0]; n.State != netcap.Unavailable {
		t.Errorf("got %+v", n)
	}
}

func TestIdleNeedsASteadySender(t *testing.T) {
	packets := otherSender(capgen.Beacon("192.0.2.1", 0, 100, 100, 100), 9)
	labels := []netcap.Label{{Node: packets[0].Source, Start: capgen.Epoch, End: capgen.Epoch + 2e9, CPU: 100}}
	c := newIdle(t, netcap.IdleOptions{})
	_, err := netcap.Evaluate(open(t, capgen.File(packets)), c, netcap.EvaluateOptions{Labels: labels})
	wantError(t, err, "the idle method needs netcap beacon")
}

func TestACostMovesTheLimitButNotToTheEnds(t *testing.T) {
	for _, c := range []struct {
		cost, load float64
		want       netcap.State
	}{
		{1, 69, netcap.Available}, {10, 69, netcap.Unavailable}, {100, 0, netcap.Available},
		{1, 71, netcap.Unavailable}, {0.1, 71, netcap.Available}, {0.01, 100, netcap.Unavailable},
	} {
		weighted, err := newIdle(t, netcap.IdleOptions{}).WithFalseFreeCost(c.cost)
		if err != nil || weighted.JudgeLoads([]float64{c.load}).State != c.want {
			t.Errorf("%+v: error %v, or another state", c, err)
		}
	}
}

// The targets are those that the rule reached in a separate implementation, less a margin.
func TestIdleOnARealRecording(t *testing.T) {
	file, labels := recorded(t, "idle")
	e, err := netcap.Evaluate(open(t, file), newIdle(t, netcap.IdleOptions{}), netcap.EvaluateOptions{Labels: labels})
	if err != nil || e.Windows() != len(labels) || e.Accuracy() < 0.97 || !(e.MeanError <= 4) {
		t.Errorf("got %+v, error %v", e, err)
	}
}
