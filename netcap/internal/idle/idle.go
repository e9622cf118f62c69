// Package idle measures CPU loads from the silences of senders of the lowest priority.
//
// Such a sender runs only while nothing else wants its CPU. Its base gap is the time from one packet
// to the next on a free CPU. The load of a span is the share of it that lies in gaps of twice the base
// or more. With a base of 1, packets at 0, 1, 2, 6, 7 and 8 give the span from 0 to 8 a load of 50%.
//
// A sender is a UDP source port, and stands for one CPU. Times are nanoseconds.
package idle

import (
	"errors"
	"maps"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/probe/beacon/mark"
	"tracekit/netcap/capture"
)

const (
	// Window is the span that a state is about.
	Window = int64(time.Second)
	// Gone is the usual silence after which a sender has stopped. On a saturated CPU it is silent for
	// up to some seconds.
	Gone = int64(15 * time.Second)

	// wakeUp is about what a beacon's gap exceeds its pause by.
	wakeUp = int64(100 * time.Microsecond)
	// clockJump is how far back a packet must lie to be taken for a step of the clock.
	clockJump = int64(time.Second)

	// maxHeld bounds the memory of all nodes, in times of 8 bytes. A sender counts as senderCost more.
	maxHeld    = 20 << 20
	senderCost = 64
	// maxSenders and maxGroups bound the work for a node that opens many sockets.
	maxSenders = 1024
	maxGroups  = 256
)

// The reasons for which a node has no loads.
var (
	ErrNoSender = errors.New("no beacon or other steady sender is seen")
	ErrStarting = errors.New("its beacon has only just started")
	ErrStopped  = errors.New("its beacon has stopped")
	ErrSeveral  = errors.New("it sends steadily to several places; name the beacon's port")
)

// Meter holds what all nodes share.
type Meter struct {
	// Port, unless 0, is the only destination port that counts.
	Port uint16
	// Gone is the silence after which a sender has stopped.
	Gone int64
	// Dropped counts the packets that found no room.
	Dropped int

	held int
}

// Node holds a node's recent packets. The zero value is ready for use.
type Node struct {
	// groups holds its senders by their destination. Those of netcap beacon are under the zero value.
	groups map[netip.AddrPort]*group
	// hadBeacon keeps another sender of the node from being taken for a beacon that has stopped.
	hadBeacon bool
	wasSteady bool
}

// group is the senders to one destination. They share a base gap, since one on a saturated CPU shows none.
type group struct {
	base    int64 // 0 until a sender has been steady
	senders map[uint16]*sender
	// lastBeacon is the time of the latest packet of netcap beacon, or 0 for other senders.
	lastBeacon int64
}

// lastSign returns when a sender was last known to run. The senders of netcap beacon stop together,
// so one that is silent beside the others is on a saturated CPU, however long that lasts.
func (g *group) lastSign(s *sender) int64 { return max(s.last(), g.lastBeacon) }

// Add takes a UDP packet of a node.
func (m *Meter) Add(n *Node, p *capture.Packet) {
	if m.Port != 0 && p.UDP.DestinationPort != m.Port {
		return
	}
	pause := mark.Pause(p.UDP.SourcePort, p.UDP.Length)
	var destination netip.AddrPort
	switch {
	case pause > 0:
		n.hadBeacon = true
	case n.hadBeacon:
		return
	default:
		destination = netip.AddrPortFrom(p.Destination, p.UDP.DestinationPort)
	}
	g, s := m.findOrAdd(n, destination, p.UDP.SourcePort)
	if s == nil {
		m.Dropped++
		return
	}

	m.held -= len(s.times)
	if len(s.times) == 0 || p.Time-g.lastSign(s) > m.Gone || s.last()-p.Time > clockJump {
		*s = sender{first: p.Time}
	}
	s.add(p.Time)
	if pause > 0 {
		g.base = int64(pause) + wakeUp
		g.lastBeacon = p.Time
	} else {
		g.learnBase(s)
	}
	m.held += len(s.times)
	n.wasSteady = n.wasSteady || g.base > 0
}

// findOrAdd returns no sender if there is no room.
func (m *Meter) findOrAdd(n *Node, destination netip.AddrPort, port uint16) (*group, *sender) {
	if m.held >= maxHeld {
		return nil, nil
	}
	if n.groups == nil {
		n.groups = map[netip.AddrPort]*group{}
	}
	g := n.groups[destination]
	if g == nil {
		if len(n.groups) >= maxGroups && destination.Port() != 0 {
			return nil, nil
		}
		g = &group{senders: map[uint16]*sender{}}
		n.groups[destination] = g
	}
	s := g.senders[port]
	if s == nil && len(g.senders) < maxSenders {
		s = new(sender)
		g.senders[port] = s
		m.held += senderCost
	}
	return g, s
}

// WasSteady reports whether the node has ever shown a base gap.
func (n *Node) WasSteady() bool { return n.wasSteady }

// Reading is what a node's senders show of a span.
type Reading struct {
	// Loads has a percentage for each CPU, in the order of their ports.
	Loads []float64
	// Packets counts those in the span.
	Packets int

	first int64 // when the earliest of the senders began
}

// Latest reads the window that ends at a time, if the senders had begun by its start.
func (m *Meter) Latest(n *Node, to int64) (Reading, error) {
	r, err := m.Measure(n, to-Window, to)
	if err == nil && r.first > to-Window {
		return Reading{}, ErrStarting
	}
	return r, err
}

// Measure reads a span that has not been forgotten. A silence that lasts to its end counts as busy,
// until it is so long that the sender is gone.
func (m *Meter) Measure(n *Node, from, to int64) (Reading, error) {
	var found Reading
	for destination, g := range n.groups {
		if g.base == 0 || n.hadBeacon && destination != (netip.AddrPort{}) {
			continue
		}
		r := m.measureGroup(g, from, to)
		switch {
		case r.Loads == nil:
		case found.Loads != nil:
			return Reading{}, ErrSeveral
		default:
			found = r
		}
	}

	switch {
	case found.Loads != nil:
		return found, nil
	case n.wasSteady:
		return found, ErrStopped
	}
	return found, ErrNoSender
}

func (m *Meter) measureGroup(g *group, from, to int64) Reading {
	r := Reading{first: math.MaxInt64}
	for _, port := range slices.Sorted(maps.Keys(g.senders)) {
		s := g.senders[port]
		if to-g.lastSign(s) > m.Gone || s.first-to > m.Gone {
			continue
		}
		free, packets := s.freeTime(from, to, 2*g.base)
		r.Loads = append(r.Loads, 100*float64(to-from-free)/float64(to-from))
		r.Packets += packets
		r.first = min(r.first, s.first)
	}
	return r
}

// Forget drops what no span from a time on needs, and the senders that are gone by then.
func (m *Meter) Forget(n *Node, before int64) {
	for destination, g := range n.groups {
		for port, s := range g.senders {
			m.held -= len(s.times)
			if before-g.lastSign(s) > m.Gone {
				m.held -= senderCost
				delete(g.senders, port)
				continue
			}
			if g.base > 0 {
				s.forget(before)
			}
			m.held += len(s.times)
		}
		if len(g.senders) == 0 {
			delete(n.groups, destination)
		}
	}
}

// Release gives back the memory of a node that is dropped.
func (m *Meter) Release(n *Node) {
	for _, g := range n.groups {
		for _, s := range g.senders {
			m.held -= len(s.times) + senderCost
		}
	}
	n.groups = nil
}
