// Package capture reads packets down to what a timing analysis needs: when each was
// seen, who sent it, and what kind it is.
//
// A [Reader] streams pcap and pcapng, compressed or not, in bounded memory. It knows
// Ethernet with VLAN tags or MPLS labels, Linux cooked v1 and v2, raw IP, NULL, LOOP and
// IP over InfiniBand, and looks inside VXLAN, Geneve, GRE, ERSPAN and IP-in-IP tunnels.
package capture

import "net/netip"

// Kind is what a packet carries.
type Kind uint8

// The kinds of packet. The echo kinds cover ICMP and ICMPv6. Of a fragmented datagram,
// only the first fragment has a kind other than Other: the rest leave in the same instant.
const (
	Other Kind = iota
	UDP
	TCP
	EchoRequest
	EchoReply
)

// Packet is an IP packet. In a tunnel, it is the innermost one.
type Packet struct {
	// Time is when it was captured, in nanoseconds since 1970. It is never negative.
	Time   int64
	Source netip.Addr
	// Destination is the zero Addr if the snap length cut it off.
	Destination netip.Addr
	// Echo pairs an echo reply with its request. It holds the identifier in its upper half
	// and the sequence number in the lower, if HasEcho says that they were captured.
	Echo    uint32
	HasEcho bool
	Kind    Kind
	// UDP is zero unless the packet is of that kind, and its header was captured.
	UDP UDPHeader
}

// UDPHeader tells one sender of datagrams from another.
type UDPHeader struct {
	SourcePort, DestinationPort uint16
	// Length is that of the header, which has 8 bytes, and the payload.
	Length uint16
}

// Counts says what became of a capture's records.
type Counts struct {
	// Records counts all whole records. Each is a [Packet], or in one of the next five counts.
	Records int
	// NotIP counts frames of other protocols, such as ARP.
	NotIP int
	// Undecodable counts frames that are malformed, or cut off before their IP source.
	Undecodable int
	// UnsupportedLink counts the frames of pcapng interfaces whose link type is not read.
	UnsupportedLink int
	// Untimed counts records with no time, with one outside the years 1970 to 2262, or
	// with a fraction that is more than a second.
	Untimed int
	// Duplicates counts the frames that show a packet again, on another interface that it passed:
	// a bond, a bridge or a VLAN, as in a capture of Linux's "any" device.
	Duplicates int

	// BlindTunnels counts packets whose inner IP source is cut off or malformed. They
	// are given under the tunnel's address.
	BlindTunnels int
	// Dropped counts packets that the capturing system says it lost.
	Dropped int
	// CutOff is set if the capture ends in the middle of a record.
	CutOff bool
}

// add counts a decoded frame, and reports whether it gave a packet.
func (c *Counts) add(o outcome) bool {
	switch o {
	case decoded:
		return true
	case outerOnly:
		c.BlindTunnels++
		return true
	case duplicate:
		c.Duplicates++
	case notIP:
		c.NotIP++
	default:
		c.Undecodable++
	}
	return false
}
