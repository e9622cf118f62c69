package evaluator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/probe/ping"
	"tracekit/netcap/capture"
)

// mostPinged is how many nodes one thread can ping in turn, and still be on time for each.
const mostPinged = 100

// PingOptions say how to ping.
type PingOptions struct {
	// Rate is the most pings a second, over all nodes. It defaults to 5,000.
	Rate int
	// Interface is where link-local IPv6 nodes are.
	Interface string

	dial func(netip.Addr, string) (io.WriteCloser, error)
}

// Ping pings the registered nodes that are too quiet to be judged, until ctx is done. It never
// pings any other address, and nothing unless [Table.Watch] is running to see the replies.
//
// Each node gets a window's worth at the ICMP calibration's interval. If the rate does not allow
// that for all at once, they take turns. It is an error if it does not allow it for one.
func (t *Table) Ping(ctx context.Context, o PingOptions) error {
	echo := t.byKind[capture.EchoReply]
	if echo == nil || echo.PingInterval <= 0 {
		return errors.New("pinging needs a calibration for icmp")
	}
	rate := cmp.Or(o.Rate, 5000)
	atOnce := int(min(float64(rate)*echo.PingInterval.Seconds(), mostPinged))
	if atOnce < 1 {
		return fmt.Errorf(
			"the calibration pings a node every %v, which a rate of %d a second does not allow",
			echo.PingInterval,
			rate,
		)
	}
	if o.dial == nil {
		o.dial = ping.Dial
	}
	pinger := &ping.Pinger{Interval: echo.PingInterval}
	reported := map[netip.Addr]bool{}
	for ctx.Err() == nil {
		var targets []ping.Target
		var sockets []io.Closer
		for _, address := range t.takeQuiet(atOnce) {
			socket, err := o.dial(address, o.Interface)
			if err == nil {
				sockets = append(sockets, socket)
				targets = append(
					targets,
					ping.Target{Address: address, Socket: guarded{table: t, address: address, socket: socket}},
				)
				continue
			}
			t.notPinged(address)
			if !reported[address] && len(reported) < maxRegistered {
				reported[address] = true
				t.options.Notice(err.Error())
			}
		}
		if len(targets) == 0 {
			select {
			case <-ctx.Done():
			case <-time.After(tick):
			}
			continue
		}
		// The extra pings make up for a few that are lost. The only error is that of ctx.
		_ = pinger.Round(ctx, targets, echo.Window+echo.Window/32, t.countPing)
		for _, socket := range sockets {
			socket.Close()
		}
	}
	return nil
}

// notPinged takes back the mark of a node that cannot be reached. It has had its turn all the same.
func (t *Table) notPinged(address netip.Addr) {
	t.failedPings.Add(1)
	t.locked(func() {
		if n := t.nodes.Find(address); n != nil {
			n.pinged = 0
		}
	})
}

func (t *Table) countPing(err error) {
	if err == nil {
		t.pings.Add(1)
	} else if !errors.Is(err, errNotRegistered) {
		t.failedPings.Add(1)
	}
}

// guarded stops the pings to a node at the moment that it leaves the registry.
type guarded struct {
	table   *Table
	address netip.Addr
	socket  io.Writer
}

func (g guarded) Write(b []byte) (int, error) {
	if g.table.options.Registry.roll()[g.address] == nil {
		return 0, errNotRegistered
	}
	return g.socket.Write(b)
}

// takeQuiet returns up to so many nodes to ping, those that have waited longest, and marks them.
func (t *Table) takeQuiet(most int) (addresses []netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// At first, nodes get the time to show their own traffic.
	if t.source.status != capturing || t.within(t.began, t.quiet) {
		return nil
	}
	t.followRegistry()
	var quiet []*node
	for _, n := range t.nodes.All() {
		if n.facts != nil && !t.within(n.unasked, t.quiet) {
			quiet = append(quiet, n)
		}
	}
	slices.SortStableFunc(quiet, func(a, b *node) int { return cmp.Compare(a.turn, b.turn) })
	for _, n := range quiet[:min(most, len(quiet))] {
		t.turns++
		n.pinged, n.turn = t.now, t.turns
		addresses = append(addresses, n.address)
	}
	// In this order, a node that is in every round keeps its place in the interval.
	slices.SortFunc(addresses, netip.Addr.Compare)
	return addresses
}
