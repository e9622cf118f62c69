package capture

import "net/netip"

// outcome is what came of decoding a frame, or a layer of one.
type outcome uint8

const (
	decoded outcome = iota
	notIP
	undecodable
	outerOnly // a tunnel, of which only the outside could be read
	duplicate // a packet that was given already
)

// IP protocol numbers.
const (
	protoHopByHop    = 0
	protoICMP        = 1
	protoIPv4        = 4
	protoTCP         = 6
	protoUDP         = 17
	protoIPv6        = 41
	protoRouting     = 43
	protoFragment    = 44
	protoGRE         = 47
	protoAuth        = 51
	protoICMPv6      = 58
	protoNone        = 59
	protoDestination = 60
)

// The sizes of IP headers without options or extensions.
const (
	ipv4HeaderSize = 20
	ipv6HeaderSize = 40
)

const udpHeaderSize = 8

// The types of ICMP messages.
const (
	icmpEchoReply     = 0
	icmpEchoRequest   = 8
	icmpv6EchoRequest = 128
	icmpv6EchoReply   = 129
)

// decode fills in all of p but its time.
//
// Most frames are Ethernet with UDP or TCP in IPv4, and have no tag, option or tunnel. Their
// fields lie at fixed offsets, and are read here. The result is always that of decodeLayers.
func (p *Packet) decode(link linkType, frame []byte) outcome {
	const (
		fixedSize = etherHeaderSize + ipv4HeaderSize + udpHeaderSize
		plainIPv4 = etherIPv4<<8 | 0x45 // the EtherType, then version 4 and a header of 5 words
	)
	if link != linkEthernet || len(frame) < fixedSize || be.Uint32(frame[12:])>>8 != plainIPv4 {
		return p.decodeLayers(link, frame)
	}

	ip := frame[etherHeaderSize:fixedSize]
	length := be.Uint16(ip[2:])
	protocol := ip[9]
	switch {
	case length < ipv4HeaderSize+udpHeaderSize || isLaterFragment(ip):
		return p.decodeLayers(link, frame)
	case protocol == protoTCP:
		p.Kind = TCP
		p.UDP = UDPHeader{}
	case protocol == protoUDP && !isTunnelPort(be.Uint16(ip[ipv4HeaderSize+2:])):
		p.Kind = UDP
		p.UDP = decodeUDP(ip[ipv4HeaderSize:])
	default:
		return p.decodeLayers(link, frame)
	}
	p.Source = netip.AddrFrom4([4]byte(ip[12:]))
	p.Destination = netip.AddrFrom4([4]byte(ip[16:]))
	p.Echo = 0
	p.HasEcho = false
	return decoded
}

// isLaterFragment reports whether an IPv4 header has a fragment offset.
func isLaterFragment(ip []byte) bool { return be.Uint16(ip[6:])&0x1fff != 0 }

// decodeLayers is decode for any frame. After each round of its loop, p has the addresses of the
// innermost IP header so far. Each round takes that header off b, so the loop ends.
func (p *Packet) decodeLayers(link linkType, frame []byte) outcome {
	etherType, b, o := link.payload(frame)
	if o != decoded {
		return o
	}

	for inTunnel := false; ; inTunnel = true {
		var protocol byte
		b, o = skipToIP(etherType, b)
		if o == decoded {
			protocol, b, o = p.decodeIP(b)
		}
		switch {
		case o == decoded:
		case !inTunnel:
			return o
		case o == notIP: // such as ARP in VXLAN, which counts as a packet of the tunnel's source
			return decoded
		default:
			return outerOnly
		}

		p.Kind = Other
		p.UDP = UDPHeader{}
		p.Echo = 0
		p.HasEcho = false
		innerType, inner, isTunnel := tunnel(protocol, b)
		if !isTunnel {
			p.decodeTransport(protocol, b)
			return decoded
		}
		etherType, b = innerType, inner
	}
}

// decodeIP sets the addresses of p, and returns the payload, or as much as was captured. The
// header must reach to the end of the source address.
func (p *Packet) decodeIP(b []byte) (protocol byte, payload []byte, o outcome) {
	switch {
	case len(b) >= 16 && b[0]>>4 == 4:
		return p.decodeIPv4(b)
	case len(b) >= 24 && b[0]>>4 == 6:
		return p.decodeIPv6(b)
	}
	return 0, nil, undecodable
}

func (p *Packet) decodeIPv4(b []byte) (protocol byte, payload []byte, o outcome) {
	headerSize := 4 * int(b[0]&15)
	length := int(be.Uint16(b[2:])) // segmentation offload leaves it at 0
	if headerSize < ipv4HeaderSize || length != 0 && length < headerSize {
		return 0, nil, undecodable
	}

	p.Source = netip.AddrFrom4([4]byte(b[12:]))
	p.Destination = netip.Addr{}
	if len(b) >= ipv4HeaderSize {
		p.Destination = netip.AddrFrom4([4]byte(b[16:]))
	}
	if isLaterFragment(b) {
		return protoNone, nil, decoded
	}
	if length != 0 && length < len(b) {
		b = b[:length] // without the frame's padding
	}
	return b[9], after(b, headerSize), decoded
}

func (p *Packet) decodeIPv6(b []byte) (protocol byte, payload []byte, o outcome) {
	p.Source = netip.AddrFrom16([16]byte(b[8:]))
	p.Destination = netip.Addr{}
	if len(b) >= ipv6HeaderSize {
		p.Destination = netip.AddrFrom16([16]byte(b[24:]))
	}
	protocol, payload = afterExtensions(b[6], after(b, ipv6HeaderSize))
	return protocol, payload, decoded
}

// afterExtensions skips the extension headers of IPv6.
func afterExtensions(protocol byte, b []byte) (byte, []byte) {
	for len(b) >= 4 {
		size := 8
		switch protocol {
		case protoHopByHop, protoRouting, protoDestination:
			size += 8 * int(b[1])
		case protoAuth:
			size += 4 * int(b[1])
		case protoFragment:
			if offset := be.Uint16(b[2:]) >> 3; offset != 0 {
				return protoNone, nil
			}
		default:
			return protocol, b
		}
		protocol, b = b[0], after(b, size)
	}
	return protocol, b
}

func (p *Packet) decodeTransport(protocol byte, b []byte) {
	switch {
	case protocol == protoUDP:
		p.Kind = UDP
		p.UDP = decodeUDP(b)
	case protocol == protoTCP:
		p.Kind = TCP
	case len(b) == 0:
	case protocol == protoICMP && b[0] == icmpEchoRequest, protocol == protoICMPv6 && b[0] == icmpv6EchoRequest:
		p.Kind = EchoRequest
	case protocol == protoICMP && b[0] == icmpEchoReply, protocol == protoICMPv6 && b[0] == icmpv6EchoReply:
		p.Kind = EchoReply
	}
	if (p.Kind == EchoRequest || p.Kind == EchoReply) && len(b) >= 8 {
		p.Echo = be.Uint32(b[4:])
		p.HasEcho = true
	}
}

func decodeUDP(b []byte) UDPHeader {
	if len(b) < udpHeaderSize {
		return UDPHeader{}
	}
	return UDPHeader{SourcePort: be.Uint16(b), DestinationPort: be.Uint16(b[2:]), Length: be.Uint16(b[4:])}
}

// after returns b without its first n bytes. If b is shorter, the result is empty.
func after(b []byte, n int) []byte { return b[min(n, len(b)):] }
