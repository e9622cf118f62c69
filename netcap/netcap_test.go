package netcap_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

const size = 256

func open(tb testing.TB, file []byte) *capture.Reader {
	tb.Helper()
	r, err := capture.NewReader(tb.Context(), bytes.NewReader(file))
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// recording is made-up trials with their labels.
type recording struct {
	packets []capture.Packet
	labels  []netcap.Label
}

// add records a window at each load, so many times over.
func (r *recording) add(n *capgen.Node, kind capture.Kind, class string, rounds int, loads ...float64) *recording {
	for _, load := range slices.Repeat(loads, rounds) {
		start := n.Now
		r.packets = append(r.packets, n.Send(kind, size, load)...)
		r.labels = append(r.labels,
			netcap.Label{Node: n.Address, Start: start, End: n.Now - 1, CPU: load, Class: class})
	}
	return r
}

func record(kind capture.Kind, rounds int, loads ...float64) *recording {
	return new(recording).add(capgen.NewNode("192.0.2.1", 1), kind, "", rounds, loads...)
}

func (r *recording) calibrate(
	tb testing.TB,
	traffic netcap.Traffic,
	method netcap.Method,
) (*netcap.Calibration, *netcap.Evaluation, error) {
	tb.Helper()
	return netcap.Calibrate(tb.Context(), open(tb, capgen.File(r.packets)), netcap.CalibrateOptions{
		WindowOptions: netcap.WindowOptions{Traffic: traffic, Size: size, Labels: r.labels}, Method: method})
}

func (r *recording) calibration(tb testing.TB, traffic netcap.Traffic, method netcap.Method) *netcap.Calibration {
	tb.Helper()
	c, _, err := r.calibrate(tb, traffic, method)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func classify(
	tb testing.TB,
	c *netcap.Calibration,
	o netcap.ClassifyOptions,
	packets ...[]capture.Packet,
) *netcap.Classification {
	tb.Helper()
	result, err := netcap.Classify(open(tb, capgen.File(packets...)), c, o)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got %v, want %q", err, text)
	}
}

func wantWarning(tb testing.TB, warnings []string, text string) {
	tb.Helper()
	if !strings.Contains(strings.Join(warnings, "\n"), text) {
		tb.Errorf("got %q, want %q", warnings, text)
	}
}

func TestEachTrafficAndMethod(t *testing.T) {
	for _, c := range []struct {
		traffic netcap.Traffic
		method  netcap.Method
	}{
		{netcap.UDP, netcap.Energy},
		{netcap.UDP, netcap.Profile},
		{netcap.TCP, netcap.Energy},
		{netcap.TCP, netcap.Profile},
		{netcap.ICMP, netcap.Profile},
	} {
		kind := c.traffic.Kind()
		calibration, heldOut, err := record(kind, 15, 10, 100).calibrate(t, c.traffic, c.method)
		if err != nil || heldOut.Windows() != 30 || heldOut.Accuracy() != 1 || len(heldOut.Warnings) > 0 {
			t.Fatalf("%v: %v, %+v", c, err, heldOut)
		}
		freed := capgen.NewNode("10.0.0.1", 2)
		taken := capgen.NewNode("10.0.0.2", 3)
		quiet := capgen.NewNode("10.0.0.3", 4)
		slow := capgen.NewNode("10.0.0.4", 5)
		slow.Interval += slow.Interval / 10
		got := classify(t, calibration, netcap.ClassifyOptions{}, freed.Send(kind, 6*size, 100),
			freed.Send(kind, 3*size, 10), taken.Send(kind, 6*size, 10), taken.Send(kind, 3*size, 100),
			quiet.Send(kind, size-1, 10), slow.Send(kind, 4*size, 10)).Nodes
		for i, want := range []netcap.State{netcap.Available, netcap.Unavailable, netcap.Unknown, netcap.Unknown} {
			if n := got[i]; n.State != want || (n.Confidence > 0.7) != (i < 2) ||
				!strings.HasPrefix(n.Reason, []string{"", "", "too few", "unlike"}[i]) {
				t.Errorf("%v: node %d is %+v", c, i, n)
			}
		}
	}
}

func TestClasses(t *testing.T) {
	fast := capgen.NewNode("10.0.0.1", 1)
	slow := capgen.NewNode("10.0.0.2", 2)
	slow.Interval *= 2
	c := new(recording).add(fast, capture.UDP, "fast", 10, 10,
		100).add(slow, capture.UDP, "slow", 10, 10, 100).calibration(t, netcap.UDP, netcap.Energy)
	if len(c.Models) != 2 || c.Model("slow").Threshold() < 3*c.Model("fast").Threshold() || c.Model("") != nil {
		t.Fatalf("got %+v", c.Models)
	}
	stranger := capgen.NewNode("10.0.0.3", 3)
	packets := slices.Concat(fast.Send(capture.UDP, size, 100), slow.Send(capture.UDP, size, 10),
		stranger.Send(capture.UDP, size, 10))
	for _, test := range []struct {
		options netcap.ClassifyOptions
		want    netcap.State
	}{
		{netcap.ClassifyOptions{}, netcap.Unknown},
		{netcap.ClassifyOptions{Class: "fast"}, netcap.Available},
		{netcap.ClassifyOptions{Class: "slow"}, netcap.Unknown},
		{netcap.ClassifyOptions{Class: "gpu"}, netcap.Unknown},
	} {
		if got := classify(t, c, test.options,
			packets).Nodes; got[0].State != netcap.Unavailable || got[1].State != netcap.Available ||
			got[2].State != test.want {
			t.Errorf("%+v: got %+v", test.options, got)
		}
	}
}

func TestBusyWindowsAlone(t *testing.T) {
	c, e, err := record(capture.UDP, 21, 100).calibrate(t, netcap.UDP, netcap.Energy)
	if err != nil {
		t.Fatal(err)
	}
	var energies []float64
	for _, trial := range e.Trials {
		energies = append(energies, trial.Energy)
	}
	slices.Sort(energies)
	if c.Models[0].Threshold() != energies[1] {
		t.Errorf("the threshold is %g, want the 5%% quantile of %v", c.Models[0].Threshold(), energies)
	}
	wantWarning(t, e.Warnings, "no labelled window is available")
	classified := classify(t, c, netcap.ClassifyOptions{}, record(capture.UDP, 3, 10).packets)
	wantWarning(t, classified.Warnings, "the calibration: no labelled window is available")
	for _, warnings := range [][]netcap.Warning{e.TypedWarnings, classified.TypedWarnings} {
		if !slices.ContainsFunc(warnings, func(w netcap.Warning) bool { return w.Kind == netcap.NoAvailableWindow }) {
			t.Errorf("got the warnings %v", warnings)
		}
	}
	n := classified.Nodes[0]
	if n.State != netcap.Available || !math.IsNaN(n.Confidence) {
		t.Errorf("got %+v", n)
	}
}

// Each label here has a pace of its own, which a model could learn by heart, and a load that
// has nothing to do with it.
func TestHoldingOutExposesMeaninglessLabels(t *testing.T) {
	r := new(recording)
	n := capgen.NewNode("192.0.2.1", 1)
	for i := range 10 {
		start := n.Now
		r.packets = append(r.packets, n.Send(capture.UDP, 6*size, float64(10*i))...)
		r.labels = append(r.labels,
			netcap.Label{Node: n.Address, Start: start, End: n.Now - 1, CPU: float64(100 * (i % 2))})
	}
	for _, method := range []netcap.Method{netcap.Energy, netcap.Profile} {
		_, e, err := r.calibrate(t, netcap.UDP, method)
		if err != nil || e.Accuracy() > 0.5 {
			t.Fatalf("%s: accuracy %g, error %v", method, e.Accuracy(), err)
		}
		wantWarning(t, e.Warnings, "no better than guessing")
	}
}

func TestRoundTripsMustBeLikeTheCalibration(t *testing.T) {
	both := record(capture.EchoReply, 10, 10, 100)
	c := both.calibration(t, netcap.ICMP, netcap.Profile)
	if off := math.Abs(c.PingInterval.Seconds()/1e-3 - 1); off > 1e-4 {
		t.Errorf("the ping interval is %v", c.PingInterval)
	}
	far := slices.Clone(both.packets)
	for i := 0; i < len(far); i += 2 {
		far[i].Time -= 500_000
	}
	replies := &recording{
		packets: slices.DeleteFunc(both.packets, func(p capture.Packet) bool { return p.Kind == capture.EchoRequest }),
		labels:  both.labels,
	}
	for reason, packets := range map[string][]capture.Packet{
		"no round trips":                     replies.packets,
		"unlike the calibration: round trip": far,
	} {
		if n := classify(t, c, netcap.ClassifyOptions{}, packets).Nodes[0]; n.State != netcap.Unknown ||
			!strings.HasPrefix(n.Reason, reason) {
			t.Errorf("got %s because %q, want %q", n.State, n.Reason, reason)
		}
	}
	wantWarning(t, replies.calibration(t, netcap.ICMP, netcap.Profile).Warnings(), "lacked the echo requests")
}

func TestUnknownCountsAsWrong(t *testing.T) {
	c := record(capture.UDP, 10, 10, 100).calibration(t, netcap.UDP, netcap.Energy)
	n := capgen.NewNode("192.0.2.7", 2)
	r := new(recording).add(n, capture.UDP, "", 1, 10, 15, 100)
	r.labels[1].CPU = 70 // busy, though it does not look it
	n.Interval *= 2
	r.add(n, capture.UDP, "", 1, 100)
	e, err := netcap.Evaluate(open(t, capgen.File(r.packets)), c, netcap.EvaluateOptions{Labels: r.labels})
	if err != nil {
		t.Fatal(err)
	}
	want := netcap.Score{
		Available:   netcap.Verdicts{Available: 1},
		Unavailable: netcap.Verdicts{Available: 1, Unavailable: 1, Unknown: 1},
	}
	if e.Score != want || e.Accuracy() != 0.5 || math.Abs(e.BalancedAccuracy()-2./3) > 1e-15 || e.Baseline() != 0.75 ||
		e.Sizes[0].Score != want {
		t.Errorf("got %+v", e.Score)
	}
	if l := e.Levels; len(l) != 3 || l[1].From != 70 || l[1].Accuracy() != 0 || l[2].To != 100 ||
		l[2].Accuracy() != 0.5 {
		t.Errorf("got %+v", l)
	}
	wantWarning(t, e.Warnings, "1 window could not be classified")
	if e.Trials != nil {
		t.Error("trials are kept unasked")
	}

	for i := range r.labels {
		r.labels[i].CPU /= 100
	}
	wantWarning(t,
		must(netcap.Evaluate(open(t, capgen.File(r.packets)), c, netcap.EvaluateOptions{Labels: r.labels})).Warnings,
		"runs to 100")
}

// Windows that alternate never change a state, so here it is that of the first two, long forgotten.
func TestAShortHistoryGivesTheSameState(t *testing.T) {
	c := record(capture.UDP, 10, 10, 100).calibration(t, netcap.UDP, netcap.Profile)
	n := capgen.NewNode("192.0.2.1", 2)
	packets := new(recording).add(n, capture.UDP, "", 2, 100).add(n, capture.UDP, "", 99, 10, 100).packets
	short := classify(t, c, netcap.ClassifyOptions{}, packets).Nodes[0]
	whole := classify(t, c, netcap.ClassifyOptions{History: true}, packets).Nodes[0]
	if len(whole.History) != 200 || !slices.Equal(short.History, whole.History[200-32:]) ||
		short.State != whole.State || short.Confidence != whole.Confidence || short.Windows != whole.Windows {
		t.Errorf("got %s at %g by %d windows, want %s at %g by %d", short.State, short.Confidence, len(short.History),
			whole.State, whole.Confidence, len(whole.History))
	}
}

func TestACalibrationThatWasNotMadeIsRefused(t *testing.T) {
	r := record(capture.UDP, 2, 10, 100)
	changed := r.calibration(t, netcap.UDP, netcap.Energy)
	changed.Window /= 2
	for _, c := range []*netcap.Calibration{nil, {}, {Window: size, Models: make([]netcap.Model, 1)}, changed} {
		_, err := netcap.Classify(open(t, capgen.File(r.packets)), c, netcap.ClassifyOptions{})
		wantError(t, err, "not as Calibrate")
		_, err = netcap.Evaluate(open(t, capgen.File(r.packets)), c, netcap.EvaluateOptions{Labels: r.labels})
		wantError(t, err, "not as Calibrate")
		wantError(t, c.Write(new(bytes.Buffer)), "not as Calibrate")
	}
}

func TestCalibrationRefusals(t *testing.T) {
	for want, change := range map[string]func(*recording){
		"the capture has none": func(r *recording) { r.packets = nil },
		"no labelled node, such as 10.0.0.9": func(r *recording) {
			r.labels = r.labels[:1]
			r.labels[0].Node = netip.MustParseAddr("10.0.0.9")
		},
		"nodes sent only 512 tcp packets": func(r *recording) { r.packets = record(capture.TCP, 2, 10).packets },
		"check the clocks and time zones": func(r *recording) {
			r.labels = r.labels[:1]
			r.labels[0].Start += 36e11
			r.labels[0].End += 36e11
		},
		"no label holds a window of 256": func(r *recording) {
			r.labels[0].Start++
			r.labels[1].Start++
		},
		"is unavailable: their loads are 10% to 50%": func(r *recording) { r.labels[1].CPU = 50 },
		"cpu_percent runs to 100":                    func(r *recording) { r.labels[0].CPU, r.labels[1].CPU = 0.1, 1 },
		"the profile method needs both":              func(r *recording) { r.labels[0].CPU = 90 },
		"overlap":                                    func(r *recording) { r.labels[0].End += 2 },
		"label 2: cpu_percent is NaN":                func(r *recording) { r.labels[1].CPU = math.NaN() },
		"shows each packet twice":                    func(r *recording) { r.packets = slices.Repeat(r.packets, 2) },
		"over 1,000 classes": func(r *recording) {
			for i := range 1000 {
				node := netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)})
				r.labels = append(r.labels, netcap.Label{Node: node, End: 1, Class: strconv.Itoa(i)})
			}
		},
		"there are no labels": func(r *recording) { r.labels = nil },
		"the median gap of every window is 0: th": func(r *recording) {
			r.packets = slices.Repeat(r.packets[:1], size)
		},
	} {
		r := record(capture.UDP, 1, 10, 100)
		change(r)
		_, _, err := r.calibrate(t, netcap.UDP, netcap.Profile)
		wantError(t, err, want)
	}

	r := record(capture.UDP, 1, 10, 100)
	_, err := netcap.Classify(open(t, capgen.File(record(capture.TCP, 1, 10).packets)),
		r.calibration(t, netcap.UDP, netcap.Energy), netcap.ClassifyOptions{})
	wantError(t, err, "the calibration is for udp traffic, and the capture has only 256 tcp packets")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	options := netcap.CalibrateOptions{WindowOptions: netcap.WindowOptions{Size: size, Labels: r.labels}}
	if _, _, err := netcap.Calibrate(ctx, open(t, capgen.File(r.packets)), options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFloodOfAddressesHidesNoNode(t *testing.T) {
	const flood = 250_000
	n := capgen.NewNode("192.0.2.1", 1)
	n.Now += 200e6 // it starts once every table is full
	packets := n.Send(capture.UDP, size, 10)
	for i := range int64(flood) {
		packets = append(
			packets,
			capture.Packet{
				Time:   capgen.Epoch + 1500*i,
				Kind:   capture.UDP,
				Source: netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}),
			},
		)
	}
	sources, unlisted, err := netcap.Sources(open(t, capgen.File(packets)))
	if err != nil || len(sources) > 100_000 || sources[0].Packets != size || len(sources)-1+unlisted != flood {
		t.Errorf("%d sources, %d packets unlisted, the first %+v, error %v", len(sources), unlisted, sources[0], err)
	}
	got := classify(t, record(capture.UDP, 10, 10, 100).calibration(t, netcap.UDP, netcap.Energy),
		netcap.ClassifyOptions{}, packets)
	if last := got.Nodes[len(got.Nodes)-1]; len(got.Nodes) > 1<<14 || last.State != netcap.Available ||
		got.Tally.Forgotten+got.Tally.Leftover != flood {
		t.Errorf("%d nodes, the last %+v; %+v", len(got.Nodes), last, got.Tally)
	}
	wantWarning(t, got.Warnings, "too many addresses")
}

func benchmarkCluster(b *testing.B, work func(*capture.Reader) error) {
	const packets = 3_000_000
	var file bytes.Buffer
	if err := capgen.Cluster(&file, 1000, packets); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := work(open(b, file.Bytes())); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*packets), "ns/packet")
}

func BenchmarkSources(b *testing.B) {
	benchmarkCluster(b, func(r *capture.Reader) error {
		_, _, err := netcap.Sources(r)
		return err
	})
}

func BenchmarkClassify(b *testing.B) {
	c := record(capture.UDP, 10, 10, 100).calibration(b, netcap.UDP, netcap.Profile)
	benchmarkCluster(b, func(r *capture.Reader) error {
		_, err := netcap.Classify(r, c, netcap.ClassifyOptions{})
		return err
	})
}
