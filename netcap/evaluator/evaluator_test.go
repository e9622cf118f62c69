package evaluator

import (
	"bytes"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

const size = 256

var address = netip.MustParseAddr

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, in io.Reader) *capture.Reader {
	tb.Helper()
	r, err := capture.NewReader(tb.Context(), in)
	check(tb, err)
	return r
}

// calibrate learns from a made-up node. Mislabelled windows lower the calibration's rank.
func calibrate(tb testing.TB, traffic netcap.Traffic, window, mislabelled int, class string) *netcap.Calibration {
	tb.Helper()
	n := capgen.NewNode("192.0.2.100", 1)
	var packets []capture.Packet
	o := netcap.CalibrateOptions{
		WindowOptions: netcap.WindowOptions{Traffic: traffic, Size: window},
		Method:        netcap.Profile,
	}
	for i, load := range slices.Repeat([]float64{10, 100}, 15) {
		start := n.Now
		packets = append(packets, n.Send(traffic.Kind(), window, load)...)
		if i < mislabelled {
			load = 110 - load
		}
		o.Labels = append(o.Labels,
			netcap.Label{Node: n.Address, Start: start, End: n.Now - 1, CPU: load, Class: class})
	}
	c, _, err := netcap.Calibrate(tb.Context(), open(tb, bytes.NewReader(capgen.File(packets))), o)
	check(tb, err)
	return c
}

// newTable judges UDP, unless the options have calibrations.
func newTable(tb testing.TB, o Options, registered ...Facts) *Table {
	tb.Helper()
	if o.Calibrations == nil {
		o.Calibrations = []*netcap.Calibration{calibrate(tb, netcap.UDP, size, 0, "")}
	}
	t, err := New(o)
	check(tb, err)
	check(tb, t.options.Registry.Register(tb.Context(), registered...))
	return t
}

func feed(tb testing.TB, t *Table, packets ...[]capture.Packet) {
	tb.Helper()
	check(tb, t.Read(open(tb, bytes.NewReader(capgen.File(packets...)))))
}

// summary has each node's last byte and state, and the start of its reason.
func summary(nodes []Node) string {
	var rows []string
	for _, n := range nodes {
		reason, _, _ := strings.Cut(n.Reason, ":")
		rows = append(rows, strings.TrimSpace(fmt.Sprint(n.Address.As16()[15], " ", n.State, " ", reason)))
	}
	return strings.Join(rows, "; ")
}

func wantNodes(tb testing.TB, t *Table, want string) {
	tb.Helper()
	if got := summary(t.Nodes()); got != want {
		tb.Errorf("got  %s\nwant %s", got, want)
	}
}

func nodeAt(last int) *capgen.Node { return capgen.NewNode(fmt.Sprint("10.0.0.", last), uint64(last)) }

func TestStatesOnTheCapturesClock(t *testing.T) {
	table := newTable(t, Options{}, Facts{Address: address("10.0.0.6")})
	free := nodeAt(1)
	busy := nodeAt(2)
	slow := nodeAt(3)
	quiet := nodeAt(4)
	early := nodeAt(5)
	slow.Interval += slow.Interval / 10
	early.Now -= 20e9
	other := nodeAt(7).Send(capture.TCP, size, 10)
	feed(t, table, free.Send(capture.UDP, 4*size, 10), busy.Send(capture.UDP, 4*size, 100),
		slow.Send(capture.UDP, 4*size, 10), quiet.Send(capture.UDP, 9, 10), early.Send(capture.UDP, 4*size, 10), other)
	wantNodes(t, table, "1 available; 2 unavailable; 3 unknown unlike the calibration; "+
		"4 unknown too few packets for a window; 5 unknown stale; 6 unknown no packets; 7 unknown no window yet")

	n := table.Nodes()[0]
	age := float64(busy.Now-free.Now) / 1e9
	if *n.Confidence < 0.8 || thousandths(1-*n.Confidence) != n.Forecast.Busy ||
		*n.Age < age-0.01 || *n.Age > age+0.01 || n.Windows != 4 || n.Packets != 4*size ||
		n.Forecast.State != netcap.Available || n.Forecast.Horizon < 0.83 || n.Forecast.Horizon > 0.87 {
		t.Errorf("got %+v at age %g, with %+v", n, *n.Age, n.Forecast)
	}
}

// asVersion1 returns the calibration as the first release would have stored it.
func asVersion1(tb testing.TB, c *netcap.Calibration) *netcap.Calibration {
	tb.Helper()
	var file strings.Builder
	check(tb, c.Write(&file))
	text := strings.Replace(file.String(), `"version": 2`, `"version": 1`, 1)
	c, err := netcap.ReadCalibration(strings.NewReader(text))
	check(tb, err)
	return c
}

func TestAStateIsTheLatestWindowsUnlessItLags(t *testing.T) {
	present := calibrate(t, netcap.UDP, size, 0, "")
	for want, c := range map[string]*netcap.Calibration{
		"auauaauuuauuaau": present,
		"aaaaaaauuuuuuau": asVersion1(t, present),
	} {
		table := newTable(t, Options{Calibrations: []*netcap.Calibration{c}})
		n := nodeAt(1)
		got := ""
		for _, load := range []float64{10, 100, 10, 100, 10, 10, 100, 100, 100, 10, 100, 100, 10, 10} {
			feed(t, table, n.Send(capture.UDP, size, load))
			got += string(table.Nodes()[0].State[0])
		}
		// After a stale time, nothing that was known holds the new state back.
		n.Now += 20e9
		feed(t, table, n.Send(capture.UDP, size, 100))
		got += string(table.Nodes()[0].State[0])
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTableAgreesWithClassify(t *testing.T) {
	var file bytes.Buffer
	check(t, capgen.Cluster(&file, 20, 50_000))
	table := newTable(t, Options{})
	check(t, table.Read(open(t, bytes.NewReader(file.Bytes()))))
	want, err := netcap.Classify(open(t, &file), table.options.Calibrations[0], netcap.ClassifyOptions{})
	check(t, err)
	if !slices.EqualFunc(table.Nodes(), want.Nodes, func(a Node, b netcap.Node) bool {
		return a.State == b.State && *a.Confidence == thousandths(b.Confidence) && a.Windows == b.Windows.Total()
	}) {
		t.Errorf("got %s", summary(table.Nodes()))
	}
}

func TestTheBestTrafficThatFlowsDecides(t *testing.T) {
	table := newTable(t, Options{Stale: 3 * time.Second, Calibrations: []*netcap.Calibration{
		calibrate(t, netcap.ICMP, size, 2, ""),
		calibrate(t, netcap.UDP, size, 0, ""),
		calibrate(t, netcap.TCP, size, 4, ""),
	}})
	udp := nodeAt(1)
	icmp := nodeAt(1)
	tcp := nodeAt(1)
	tcp.Interval /= 2 // unlike its calibration, which must not count against the others
	feed(t, table, udp.Send(capture.UDP, 8*size, 10), icmp.Send(capture.EchoReply, 9*size, 100),
		tcp.Send(capture.TCP, 15*size, 10))
	if n := table.Nodes()[0]; n.State != netcap.Available || n.Traffic != netcap.UDP {
		t.Errorf("got %+v", n)
	}
	feed(t, table, icmp.Send(capture.EchoReply, 10*size, 100))
	if n := table.Nodes()[0]; n.State != netcap.Unavailable || n.Traffic != netcap.ICMP {
		t.Errorf("after UDP stopped, got %+v", n)
	}
}

func TestRegistrationSetsClassAndMembership(t *testing.T) {
	table := newTable(t,
		Options{RegisteredOnly: true, Calibrations: []*netcap.Calibration{calibrate(t, netcap.UDP, size, 0, "xeon")}},
		Facts{Address: address("10.0.0.1"), Class: "xeon"}, Facts{Address: address("::ffff:10.0.0.2"), Class: "arm"})
	feed(t, table, nodeAt(1).Send(capture.UDP, size, 10), nodeAt(2).Send(capture.UDP, size, 10),
		nodeAt(3).Send(capture.UDP, size, 10))
	wantNodes(t, table, `1 available; 2 unknown the calibration has no classifier for class "arm"`)
	check(t, table.options.Registry.Remove(t.Context(), address("10.0.0.2")))
	check(t, table.options.Registry.Register(t.Context(), Facts{Address: address("10.0.0.1"), Class: "arm"}))
	wantNodes(t, table, "1 unknown no window yet")
}

func TestAWrongTimeDoesNotStopTheClock(t *testing.T) {
	table := newTable(t, Options{})
	n := nodeAt(1)
	wrong := capture.Packet{Time: 2 * capgen.Epoch, Source: n.Address}
	file := capgen.Unsorted(
		slices.Concat(n.Send(capture.UDP, size, 10), []capture.Packet{wrong}, n.Send(capture.UDP, 2*size, 10)),
	)
	check(t, table.Read(open(t, bytes.NewReader(file))))
	wantNodes(t, table, "1 available")
}

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func TestAStalledPipeHoldsNoWindowBack(t *testing.T) {
	table := newTable(t, Options{})
	stall, release := io.Pipe()
	r := open(t, io.MultiReader(bytes.NewReader(capgen.File(nodeAt(1).Send(capture.UDP, size, 10))), stall))
	done := make(chan error)
	go func() { done <- table.Read(r) }()
	eventually(t, "the window", func() bool { return summary(table.Nodes()) == "1 available" })
	check(t, release.Close())
	check(t, <-done)
}

func TestAFloodLeavesTheTableBounded(t *testing.T) {
	table := newTable(t, Options{}, Facts{Address: address("10.0.0.2")})
	n := nodeAt(1)
	var flood []capture.Packet
	for i := range int64(100_000) {
		flood = append(
			flood,
			capture.Packet{
				Time:   capgen.Epoch + 5000*i,
				Kind:   capture.UDP,
				Source: netip.AddrFrom4([4]byte{11, byte(i >> 16), byte(i >> 8), byte(i)}),
			},
		)
	}
	feed(t, table, flood, n.Send(capture.UDP, 2*size, 10))
	if nodes := table.Nodes(); len(nodes) > maxNodes || len(nodes)+table.forgotten != len(flood)+2 ||
		summary(nodes[:2]) != "1 available; 2 unknown no packets" {
		t.Errorf("%d nodes, %d forgotten, the first %s", len(nodes), table.forgotten, summary(nodes[:2]))
	}
}

func TestWaitingPacketsAreBounded(t *testing.T) {
	table := newTable(t, Options{})
	n := nodeAt(1)
	feed(t, table, n.Send(capture.UDP, size+10, 10), nodeAt(2).Send(capture.UDP, 10, 10))
	table.buffered = maxBuffered + 1
	table.add(&n.Send(capture.UDP, 1, 10)[0])
	pending := func(a string) int { return table.nodes.Find(address(a)).tracks[0].stream.Pending() }
	if pending("10.0.0.1") != 11 || pending("10.0.0.2") != 0 || table.buffered > 8*(size+slack) {
		t.Errorf("%d and %d packets wait, in %d bytes", pending("10.0.0.1"), pending("10.0.0.2"), table.buffered)
	}
}

func TestOptionsThatAreRefused(t *testing.T) {
	udp := calibrate(t, netcap.UDP, size, 0, "")
	tcp := calibrate(t, netcap.TCP, size, 0, "")
	tcp.BusyAt = 50
	for want, o := range map[string]Options{
		"a calibration is needed":  {},
		"neither made nor read":    {Calibrations: []*netcap.Calibration{{}}},
		"by package netcap":        {Calibrations: []*netcap.Calibration{nil}},
		"two calibrations for udp": {Calibrations: []*netcap.Calibration{udp, udp}},
		"they must agree":          {Calibrations: []*netcap.Calibration{udp, tcp}},
		"allow at least twice":     {Calibrations: []*netcap.Calibration{udp}, Stale: 300 * time.Millisecond},
	} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAZeroTableRefusesWork(t *testing.T) {
	var table Table
	for i, err := range []error{
		table.Read(nil),
		table.Watch(t.Context(), nil),
		table.Serve(t.Context(), nil, ""),
		table.Ping(t.Context(), PingOptions{}),
	} {
		if err == nil || table.Nodes() != nil {
			t.Errorf("call %d gives no error", i)
		}
	}
}
