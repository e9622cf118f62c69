package evaluator

import (
	"context"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// No test here opens a socket.

// watching makes a table that was fed from a file look as if it had long been live.
func watching(t *Table) *Table {
	t.source.status = capturing
	t.watchStart = t.now - int64(time.Minute)
	return t
}

func pingable(t *testing.T, registered ...int) *Table {
	t.Helper()
	var facts []Facts
	for _, last := range registered {
		facts = append(facts, Facts{Address: nodeAt(last).Address})
	}
	return newTable(
		t,
		Options{
			Calibrations: []*netcap.Calibration{
				calibrate(t, netcap.UDP, size, 0, ""),
				calibrate(t, netcap.ICMP, 32, 0, ""),
			},
		},
		facts...)
}

func TestOnlyQuietRegisteredNodesTakeTurns(t *testing.T) {
	table := pingable(t, 1, 2, 3, 4, 5)
	// 1 sends enough, somebody else pings 2, 3 sends too little, and so does 9, which is a stranger.
	feed(t, table, nodeAt(1).Send(capture.UDP, size, 10), nodeAt(2).Send(capture.EchoReply, 128, 10),
		nodeAt(3).Send(capture.UDP, 5, 10), nodeAt(9).Send(capture.UDP, 5, 10))
	if got := table.pickQuiet(9); got != nil {
		t.Errorf("with no live capture, it pings %v", got)
	}
	watching(table)
	for _, want := range [][2]int{{3, 4}, {3, 5}, {4, 5}} {
		if got := table.pickQuiet(2); !slices.Equal(got,
			[]netip.Addr{nodeAt(want[0]).Address, nodeAt(want[1]).Address}) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	// Replies to its own pings give a node a state, but do not make it less quiet.
	answering := nodeAt(4)
	answering.Now = table.now
	feed(t, table, answering.Send(capture.EchoReply, 32, 10))
	if got := watching(table).pickQuiet(9); len(got) != 3 || table.Nodes()[3].Windows != 1 {
		t.Errorf("got %v, and %+v", got, table.Nodes()[3])
	}
	if n := table.Nodes()[4]; n.Reason != "no reply to pings is seen" {
		t.Errorf("a node that is off gives %+v", n)
	}
}

type mockSocket func()

func (m mockSocket) Write(b []byte) (int, error) {
	m()
	return len(b), nil
}

func (mockSocket) Close() error { return nil }

func TestPingsKeepTheirRateAndStopOnRemoval(t *testing.T) {
	table := pingable(t, 1, 2, 3)
	feed(t, table, nodeAt(9).Send(capture.UDP, 1, 10))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	const rate, enough = 2500, 300
	sent := map[netip.Addr]int{}
	total := 0
	start := time.Now()
	check(
		t,
		watching(table).Ping(ctx, PingOptions{Rate: rate, dial: func(to netip.Addr, _ string) (io.WriteCloser, error) {
			return mockSocket(func() {
				sent[to]++
				if to == address("10.0.0.1") && sent[to] == 5 {
					check(t, table.options.Registry.Remove(ctx, to))
				}
				total++
				if total == enough {
					stop()
				}
			}), nil
		}}),
	)
	// A slow machine can only lower the rate.
	if least := time.Second * (enough - 2) / rate; time.Since(start) < least || len(sent) != 3 ||
		sent[address("10.0.0.1")] != 5 ||
		table.pings.Load() != enough {
		t.Errorf("sent %v in %v", sent, time.Since(start))
	}
}

func TestPingNeedsACalibration(t *testing.T) {
	if err := newTable(t, Options{}).Ping(t.Context(), PingOptions{}); err == nil ||
		!strings.Contains(err.Error(), "for icmp") {
		t.Errorf("got %v", err)
	}
}
