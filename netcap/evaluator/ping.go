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

// maxPinged is how many nodes one thread can ping in turn, and still be on time for each.
const maxPinged = 100

const defaultPingRate = 5000

// PingOptions say how to ping.
type PingOptions struct {
	// Rate is the limit pings a second, over all nodes. It defaults to 5,000.
	Rate int
	// Interface is where link-local IPv6 nodes are.
	Interface string

	dial func(netip.Addr, string) (io.WriteCloser, error)
}

// Ping pings the registered nodes that are too quiet to be judged, until ctx is done. It never
// pings any other address, and nothing unless [Table.Watch] is running to see the replies.
//
// Each node gets the pings of one window, at the ICMP calibration's interval. If the rate does
// not allow that for all at once, they take turns. It is an error if the rate is too low for one.
func (t *Table) Ping(ctx context.Context, o PingOptions) error {
	echo := t.byKind[capture.EchoReply]
	if echo == nil || echo.PingInterval <= 0 {
		return errors.New("pinging needs a calibration for icmp")
	}
	rate := cmp.Or(o.Rate, defaultPingRate)
	atOnce := int(min(float64(rate)*echo.PingInterval.Seconds(), maxPinged))
	if atOnce < 1 {
		return fmt.Errorf("the calibration pings a node every %v, which a rate of %d a second does not allow",
			echo.PingInterval, rate)
	}
	if o.dial == nil {
		o.dial = ping.Dial
	}

	count := echo.Window + echo.Window/32 // the extra pings make up for a few that are lost
	pinger := &ping.Pinger{Interval: echo.PingInterval}
	reported := map[netip.Addr]bool{}
	for ctx.Err() == nil {
		targets, sockets := t.dialAll(t.pickQuiet(atOnce), o, reported)
		if len(targets) == 0 {
			select {
			case <-ctx.Done():
			case <-time.After(sweepInterval):
			}
			continue
		}
		_ = pinger.Round(ctx, targets, count, t.countPing) // the only error is that of ctx
		for _, socket := range sockets {
			socket.Close()
		}
	}
	return nil
}

// dialAll opens a socket to each node that can be reached. It gives a notice about each other
// node once, and keeps those in reported.
func (t *Table) dialAll(
	addresses []netip.Addr,
	o PingOptions,
	reported map[netip.Addr]bool,
) (targets []ping.Target, sockets []io.Closer) {
	for _, address := range addresses {
		socket, err := o.dial(address, o.Interface)
		if err != nil {
			t.notPinged(address)
			if !reported[address] && len(reported) < maxRegistered {
				reported[address] = true
				t.options.Notice(err.Error())
			}
			continue
		}
		checked := registeredSocket{registry: t.options.Registry, address: address, socket: socket}
		targets = append(targets, ping.Target{Address: address, Socket: checked})
		sockets = append(sockets, socket)
	}
	return targets, sockets
}

// notPinged clears lastPinged for a node that cannot be reached. Its turn still counts.
func (t *Table) notPinged(address netip.Addr) {
	t.failedPings.Add(1)
	t.locked(func() {
		if n := t.nodes.Find(address); n != nil {
			n.lastPinged = 0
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

// registeredSocket stops the pings to a node at the moment that it leaves the registry.
type registeredSocket struct {
	registry *Registry
	address  netip.Addr
	socket   io.Writer
}

func (s registeredSocket) Write(b []byte) (int, error) {
	if s.registry.entries()[s.address] == nil {
		return 0, errNotRegistered
	}
	return s.socket.Write(b)
}

// pickQuiet returns up to limit quiet nodes, those whose last turn is longest ago, and marks them
// as pinged. With a limit of 2, the nodes a, b and c get the turns ab, ac and bc.
func (t *Table) pickQuiet(limit int) (addresses []netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()

	// At first, nodes get the time to show their own traffic.
	if t.source.status != capturing || t.isRecent(t.watchStart, t.quiet) {
		return nil
	}

	t.syncRegistry()
	var quiet []*node
	for _, n := range t.nodes.All() {
		if n.facts != nil && !t.isRecent(n.lastOwnWindow, t.quiet) {
			quiet = append(quiet, n)
		}
	}

	slices.SortStableFunc(quiet, func(a, b *node) int { return cmp.Compare(a.turn, b.turn) })
	for _, n := range quiet[:min(limit, len(quiet))] {
		t.turns++
		n.lastPinged = t.now
		n.turn = t.turns
		addresses = append(addresses, n.address)
	}
	// In this order, a node that is in every round keeps its place in the interval.
	slices.SortFunc(addresses, netip.Addr.Compare)
	return addresses
}
