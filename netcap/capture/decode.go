package capture

import "net/netip"

// outcome is what came of decoding a frame, or a layer of one.
type outcome uint8

const (
	decoded outcome = iota
	notIP
	undecodable
	blind // a tunnel, of which only the outside could be read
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

// decode fills in all of p but its time.
func (p *Packet) decode(link linkType, frame []byte) outcome {
	// Most frames hold UDP or TCP in an unfragmented IPv4 packet with no tag, option or tunnel.
	if link != linkEthernet || len(frame) < 38 || be.Uint32(frame[12:])>>8 != etherIPv4<<8|0x45 {
		return p.decodeLayers(link, frame)
	}
	switch ip := frame[etherHeadSize:38]; {
	case be.Uint16(ip[2:]) < 20 || be.Uint16(ip[6:])&0x1fff != 0:
		return p.decodeLayers(link, frame)
	case ip[9] == protoTCP:
		p.Kind = TCP
	case ip[9] == protoUDP && !isTunnelPort(be.Uint16(ip[22:])):
		p.Kind = UDP
	default:
		return p.decodeLayers(link, frame)
	}
	p.Source = netip.AddrFrom4([4]byte(frame[26:]))
	p.Destination = netip.AddrFrom4([4]byte(frame[30:]))
	p.Echo, p.HasEcho = 0, false
	return decoded
}

// decodeLayers is decode for any frame.
func (p *Packet) decodeLayers(link linkType, frame []byte) outcome {
	etherType, b, o := link.payload(frame)
	if o != decoded {
		return o
	}
	// Each round takes at least an IP header off b.
	for tunnelled := false; ; tunnelled = true {
		var protocol byte
		b, o = network(etherType, b)
		if o == decoded {
			protocol, b, o = p.decodeIP(b)
		}
		switch {
		case o == decoded:
		case !tunnelled:
			return o
		case o == notIP:
			return decoded
		default:
			return blind
		}
		p.Kind = Other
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

// decodeIP sets the addresses of p, and returns the payload, or as much as was captured.
func (p *Packet) decodeIP(b []byte) (protocol byte, payload []byte, o outcome) {
	switch {
	case len(b) >= 16 && b[0]>>4 == 4:
		// Segmentation offload leaves the length at 0.
		header := 4 * int(b[0]&15)
		length := int(be.Uint16(b[2:]))
		if header < 20 || length != 0 && length < header {
			return 0, nil, undecodable
		}
		p.Source = netip.AddrFrom4([4]byte(b[12:]))
		p.Destination = netip.Addr{}
		if len(b) >= 20 {
			p.Destination = netip.AddrFrom4([4]byte(b[16:]))
		}
		if be.Uint16(b[6:])&0x1fff != 0 { // a later fragment
			return protoNone, nil, decoded
		}
		if length != 0 && length < len(b) {
			b = b[:length]
		}
		return b[9], after(b, header), decoded
	case len(b) >= 24 && b[0]>>4 == 6:
		p.Source = netip.AddrFrom16([16]byte(b[8:]))
		p.Destination = netip.Addr{}
		if len(b) >= 40 {
			p.Destination = netip.AddrFrom16([16]byte(b[24:]))
		}
		protocol, payload = afterExtensions(b[6], after(b, 40))
		return protocol, payload, decoded
	}
	return 0, nil, undecodable
}

// afterExtensions passes over the extension headers of IPv6.
func afterExtensions(protocol byte, b []byte) (byte, []byte) {
	for len(b) >= 4 {
		size := 8
		switch protocol {
		case protoHopByHop, protoRouting, protoDestination:
			size += 8 * int(b[1])
		case protoAuth:
			size += 4 * int(b[1])
		case protoFragment:
			if be.Uint16(b[2:])>>3 != 0 {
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
	case protocol == protoTCP:
		p.Kind = TCP
	case len(b) == 0:
	case protocol == protoICMP && b[0] == 8, protocol == protoICMPv6 && b[0] == 128:
		p.Kind = EchoRequest
	case protocol == protoICMP && b[0] == 0, protocol == protoICMPv6 && b[0] == 129:
		p.Kind = EchoReply
	}
	if (p.Kind == EchoRequest || p.Kind == EchoReply) && len(b) >= 8 {
		p.Echo, p.HasEcho = be.Uint32(b[4:]), true
	}
}

// after returns b without its first n bytes, of which it may have fewer.
func after(b []byte, n int) []byte { return b[min(n, len(b)):] }
