// Package evaluator keeps a table of which nodes are available, from the traffic that passes an
// interface, and answers questions about it over HTTP. It is the Dedicated Resource Evaluator of
// Watkins, Beyah and Corbett, and [Table] their Resource Availability Table.
//
// Make a Table with [New], feed it with [Table.Watch] or [Table.Read], and ask it with
// [Table.Nodes] or through [Table.Serve].
package evaluator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/addrmap"
	"tracekit/netcap/internal/windows"
)

const (
	// maxNodes is how many addresses the table holds. When it is full, the quieter half goes.
	// Registered nodes stay, being at most half.
	maxNodes = 20_000
	// maxWaiting is the bytes for packets that wait for their windows, over all nodes.
	maxWaiting = 160 << 20
	// slack is how many more packets a window waits for, in case they are out of order.
	slack = 64

	defaultStale = 15 * time.Second
)

// Options configure a [Table].
type Options struct {
	// Calibrations has one for each kind of traffic that is to be judged.
	Calibrations []*netcap.Calibration
	// Registry may be nil, for an empty one in memory.
	Registry *Registry
	// RegisteredOnly leaves all other nodes out.
	RegisteredOnly bool
	// Class is the hardware class of nodes for which neither the registry nor the calibration has one.
	Class string
	// Stale is how long after its last window a node's state turns unknown. It defaults to 15 s,
	// or to the length of six windows if that is more. A node is quiet after a third of it.
	Stale time.Duration
	// Notice, if set, is told of troubles that the table outlives, such as an interface going down.
	// It may be called from several goroutines.
	Notice func(string)
}

var errNotMade = errors.New("the table was not made by evaluator.New")

// Table is the state of every node. It comes from [New], is safe for concurrent use, and takes
// one source of packets at a time.
type Table struct {
	options      Options
	stale, quiet int64
	judges       []*judge // the most accurate first
	byKind       [capture.EchoReply + 1]*judge

	pings, failedPings atomic.Int64

	mu        sync.Mutex
	nodes     *addrmap.Map[node]
	roll      *roll // the registry as nodes reflects it
	began     int64
	now       int64
	source    source
	waiting   int
	forgotten int
	turns     int
}

// New returns an empty table.
func New(o Options) (*Table, error) {
	if len(o.Calibrations) == 0 {
		return nil, errors.New("a calibration is needed")
	}
	o.Registry = cmp.Or(o.Registry, new(Registry))
	if o.Notice == nil {
		o.Notice = func(string) {}
	}
	t := &Table{options: o, stale: int64(cmp.Or(o.Stale, defaultStale)), source: source{status: starting}}
	for _, c := range o.Calibrations {
		if c == nil || c.Traffic.Kind() == capture.Other || windows.CheckSize(c.Window) != nil || !(span(c) > 0) {
			return nil, errors.New("a calibration was neither made nor read by package netcap")
		}
		switch length := span(c); {
		case t.byKind[c.Traffic.Kind()] != nil:
			return nil, fmt.Errorf("there are two calibrations for %s; give one for each kind of traffic", c.Traffic)
		case c.BusyAt != o.Calibrations[0].BusyAt:
			return nil, fmt.Errorf(
				"one calibration calls a node busy from %g%%, and another from %g%%; they must agree",
				o.Calibrations[0].BusyAt,
				c.BusyAt,
			)
		case o.Stale == 0:
			t.stale = max(t.stale, int64(min(6*length, 1e9)*1e9))
		case o.Stale.Seconds() < 2*length:
			return nil, fmt.Errorf(
				"a state would be stale after %v, and a %s window takes %.2g s; allow at least twice that",
				o.Stale,
				c.Traffic,
				length,
			)
		}
		j := &judge{Calibration: c, cutter: windows.Cutter{Size: c.Window, Slack: slack}}
		t.judges = append(t.judges, j)
		t.byKind[c.Traffic.Kind()] = j
	}
	slices.SortStableFunc(t.judges, func(a, b *judge) int {
		return cmp.Compare(heldOutAccuracy(b.Calibration), heldOutAccuracy(a.Calibration))
	})
	for rank, j := range t.judges {
		j.rank = rank
	}
	t.quiet = t.stale / 3
	t.nodes = addrmap.New(maxNodes, t.weigh, func(netip.Addr, *node) { t.forgotten++ })
	return t, nil
}

// weigh ranks a node for staying in a full table.
func (t *Table) weigh(n *node) int {
	switch {
	case n.facts != nil:
		return math.MaxInt
	case !t.within(n.heard, t.stale):
		return 0
	}
	return n.packets
}

// within reports whether an instant is set, and lies so near the table's clock.
func (t *Table) within(instant, length int64) bool { return near(instant, t.now, length) }

func near(instant, now, length int64) bool {
	return instant != 0 && max(now-instant, instant-now) <= length
}

// followRegistry brings the nodes in line with the registry, if that has changed.
func (t *Table) followRegistry() {
	current := t.options.Registry.current.Load()
	if current == t.roll {
		return
	}
	t.roll = current
	t.nodes.DeleteFunc(func(address netip.Addr, n *node) bool {
		n.register((*current)[address])
		return n.facts == nil && (t.options.RegisteredOnly || n.packets == 0)
	})
	for _, f := range current.list() {
		if t.nodes.Find(f.Address) == nil {
			n := t.nodes.Add(f.Address)
			n.address, n.facts = f.Address, (*current)[f.Address]
		}
	}
}
