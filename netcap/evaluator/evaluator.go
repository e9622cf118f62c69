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
	"tracekit/netcap/internal/idle"
	"tracekit/netcap/internal/windows"
)

const (
	// maxNodes is how many addresses the table holds. When it is full, it forgets the half that
	// sent least. Registered nodes always stay, since they are at most half.
	maxNodes = 20_000
	// maxBuffered is the bytes for packets that wait for their windows, over all nodes.
	maxBuffered = 160 << 20
	// slack is how many more packets a window waits for, in case they are out of order.
	slack = 64
	// promptSlack takes its place on an interface with little traffic, where packets keep their order.
	promptSlack = 8

	defaultStale = 15 * time.Second
)

// Options configure a [Table].
type Options struct {
	// Calibrations has one for each kind of traffic that is to be judged, or else only that
	// of [netcap.NewIdle].
	Calibrations []*netcap.Calibration
	// Registry may be nil, for an empty one in memory.
	Registry *Registry
	// RegisteredOnly leaves all other nodes out.
	RegisteredOnly bool
	// Class is the hardware class of nodes for which neither the registry nor the calibration has one.
	Class string
	// Stale is how long after its last window a node's state turns unknown. It defaults to 15 s,
	// or to the length of six windows if that is more. A node is quiet after a third of it.
	// For the idle method, it is the silence after which a beacon has stopped.
	Stale time.Duration
	// Notice, if set, is told of faults that do not stop the table, such as an interface going down.
	// It may be called from several goroutines.
	Notice func(string)
}

var errNotMade = errors.New("the table was not made by evaluator.New")

// Table is the state of every node. It comes from [New], is safe for concurrent use, and takes
// one source of packets at a time.
type Table struct {
	options Options
	// A state is stale, and a node is quiet, so many nanoseconds after its last window.
	stale, quiet int64
	judges       []*judge // the most accurate first
	byKind       [capture.EchoReply + 1]*judge
	meter        *idle.Meter // nil unless the method is idle

	pings, failedPings atomic.Int64

	mu         sync.Mutex // guards the fields below, and the counts of the judges
	nodes      *addrmap.Map[node]
	registered *entries // the registry as it was when nodes last followed it
	source     source
	now        int64 // the table's clock
	watchStart int64 // when Watch began
	buffered   int   // the bytes of all packets that wait for a window
	forgotten  int   // how many addresses a full table has dropped
	turns      int   // how many turns to be pinged were given out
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

	t := &Table{options: o, stale: int64(cmp.Or(o.Stale, defaultStale))}
	t.source = source{status: starting, lastArrival: time.Now()}
	for _, c := range o.Calibrations {
		if err := t.checkCalibration(c); err != nil {
			return nil, err
		}
		if o.Stale == 0 {
			sixWindows := min(6*windowSeconds(c), 1e9) // limited, so that the nanoseconds fit an int64
			t.stale = max(t.stale, int64(sixWindows*1e9))
		}
		j := &judge{Calibration: c, cutter: windows.Cutter{Size: c.Window, Slack: slack}}
		t.judges = append(t.judges, j)
		t.byKind[c.Traffic.Kind()] = j
	}
	t.quiet = t.stale / 3
	if c := o.Calibrations[0]; c.Method == netcap.Idle {
		t.meter = &idle.Meter{Port: c.Port, Gone: t.stale}
	}

	slices.SortStableFunc(t.judges, func(a, b *judge) int {
		return cmp.Compare(heldOutAccuracy(b.Calibration), heldOutAccuracy(a.Calibration))
	})
	for rank, j := range t.judges {
		j.rank = rank
	}
	t.nodes = addrmap.New(maxNodes, t.weight, func(_ netip.Addr, n *node) {
		t.forgotten++
		t.release(n)
	})
	return t, nil
}

// release gives back what a node that is dropped holds of the meter's memory.
func (t *Table) release(n *node) {
	if t.meter != nil {
		t.meter.Release(&n.senders)
	}
}

// checkCalibration refuses one that does not go with the options, or with the calibrations before it.
func (t *Table) checkCalibration(c *netcap.Calibration) error {
	if !isUsable(c) {
		return errors.New("a calibration was neither made nor read by package netcap")
	}
	first := t.options.Calibrations[0]
	stale := t.options.Stale
	switch {
	case c.Method == netcap.Idle && len(t.options.Calibrations) > 1:
		return errors.New("the idle method takes no calibration beside it")
	case t.byKind[c.Traffic.Kind()] != nil:
		return fmt.Errorf("there are two calibrations for %s; give one for each kind of traffic", c.Traffic)
	case c.BusyAt != first.BusyAt:
		return fmt.Errorf("one calibration calls a node unavailable from %g%%, and another from %g%%; they must agree",
			first.BusyAt, c.BusyAt)
	case stale != 0 && stale.Seconds() < 2*windowSeconds(c):
		return fmt.Errorf("a state would be stale after %v, and a %s window takes %.2g s; allow at least twice that",
			stale, c.Traffic, windowSeconds(c))
	}
	return nil
}

func isUsable(c *netcap.Calibration) bool {
	switch {
	case c == nil:
		return false
	case c.Method == netcap.Idle:
		return c.Traffic == netcap.UDP
	}
	return c.Traffic.Kind() != capture.Other && windows.CheckSize(c.Window) == nil && windowSeconds(c) > 0
}

// weight ranks the nodes of a full table. Those with the lowest are forgotten.
func (t *Table) weight(n *node) int {
	switch {
	case n.facts != nil:
		return math.MaxInt
	case !t.isRecent(n.lastPacket, t.stale):
		return 0
	}
	return n.packets
}

// isRecent reports whether an instant is set, and at most limit away from the table's clock.
func (t *Table) isRecent(instant, limit int64) bool { return isNear(instant, t.now, limit) }

// isNear looks both ways, since a clock can go back.
func isNear(instant, now, limit int64) bool {
	return instant != 0 && max(now-instant, instant-now) <= limit
}

// syncRegistry makes the nodes agree with the registry. If that has not changed, it costs one
// atomic load, so it can run for each packet.
func (t *Table) syncRegistry() {
	current := t.options.Registry.current.Load()
	if current == t.registered {
		return
	}
	t.registered = current
	registered := *current

	t.nodes.DeleteFunc(func(address netip.Addr, n *node) bool {
		n.setFacts(registered[address])
		dropped := n.facts == nil && (t.options.RegisteredOnly || n.packets == 0)
		if dropped {
			t.release(n)
		}
		return dropped
	})
	for _, f := range registered.list() {
		if t.nodes.Find(f.Address) == nil {
			n := t.nodes.Add(f.Address)
			n.address = f.Address
			n.facts = registered[f.Address]
		}
	}
}

func (t *Table) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}
