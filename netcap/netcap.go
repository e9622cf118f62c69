// Package netcap tells from the timing of a node's packets whether it has spare CPU.
//
// A busy CPU delays the packets that a node sends. [Windows] cuts each node's packets into
// windows and measures them, [Calibrate] learns from windows under a known load what busy
// looks like, [Classify] applies that to any capture, and [Evaluate] says how often it is right.
//
// The [Energy] method is that of Watkins, Beyah and Corbett, "Passive Identification of
// Under-Utilized CPUs in High Performance Cluster Grid Networks". It and [Profile] see delay,
// whatever its cause, and only in traffic that is sent at a steady pace. [Idle] is far more
// accurate, but needs a sender of its own on each node.
//
// Instants are nanoseconds since 1970, and lengths of time are seconds.
package netcap

import (
	"fmt"

	"tracekit/netcap/capture"
)

// Traffic is the kind of packet by which nodes are judged.
type Traffic string

// The kinds of traffic. ICMP is echo replies, over IPv4 or IPv6.
const (
	UDP  Traffic = "udp"
	ICMP Traffic = "icmp"
	TCP  Traffic = "tcp"
)

var traffics = [...]Traffic{UDP, ICMP, TCP}

// Kind returns the kind of the packets that make up the traffic.
func (t Traffic) Kind() capture.Kind {
	switch t {
	case UDP:
		return capture.UDP
	case ICMP:
		return capture.EchoReply
	case TCP:
		return capture.TCP
	}
	return capture.Other
}

// DefaultWindow returns the paper's number of packets in a window.
func (t Traffic) DefaultWindow() int {
	if t == ICMP {
		return 520
	}
	return 1024
}

func (t Traffic) check() error {
	if t.Kind() == capture.Other {
		return fmt.Errorf("the traffic must be udp, icmp or tcp, not %q", t)
	}
	return nil
}

// Method is a way to judge a window.
type Method string

const (
	// Energy calls a node busy when [Features].Energy reaches a threshold.
	Energy Method = "energy"
	// Profile is a logistic regression on several features of the gaps and the round trips.
	Profile Method = "profile"
	// Idle takes the silences of a sender of the lowest priority for busy time. It needs no
	// labels: see [NewIdle].
	Idle Method = "idle"
)

// check accepts the methods that learn from labels.
func (m Method) check() error {
	if m != Energy && m != Profile {
		return fmt.Errorf("the method must be energy or profile, not %q", m)
	}
	return nil
}

// State says whether a node has spare CPU.
type State string

// The states. A node is Unavailable, or busy, from the calibration's BusyAt up.
const (
	Available   State = "available"
	Unavailable State = "unavailable"
	Unknown     State = "unknown"
)

func stateOf(busy bool) State {
	if busy {
		return Unavailable
	}
	return Available
}
