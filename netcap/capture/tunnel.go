package capture

import "math/bits"

const (
	portVXLAN      = 4789
	portVXLANLinux = 8472
	portGeneve     = 6081
)

func isTunnelPort(port uint16) bool {
	return port == portVXLAN || port == portVXLANLinux || port == portGeneve
}

// tunnel returns what an IP payload wraps, if it is a tunnel. Where the tunnel's own
// header is cut off, that is an IP packet of no bytes.
func tunnel(protocol byte, b []byte) (etherType int, inner []byte, ok bool) {
	switch protocol {
	case protoIPv4, protoIPv6:
		return etherAnyIP, b, true
	case protoGRE:
		etherType, inner = gre(b)
		return etherType, inner, true
	case protoUDP:
		return overUDP(b)
	}
	return 0, nil, false
}

func overUDP(b []byte) (etherType int, inner []byte, ok bool) {
	const headers = 16 // UDP's, and the fixed part of VXLAN's or Geneve's
	if len(b) < 6 {
		return 0, nil, false
	}
	port := be.Uint16(b[2:])
	if !isTunnelPort(port) {
		return 0, nil, false
	}
	switch length := be.Uint16(b[4:]); {
	case length != 0 && length < headers:
		return 0, nil, false
	case len(b) < headers:
		return etherAnyIP, nil, true
	case port == portGeneve:
		return int(be.Uint16(b[10:])), after(b, headers+4*int(b[8]&63)), b[8]>>6 == 0
	}
	return etherBridged, b[headers:], b[8]&8 != 0 // the flag that every VXLAN header has
}

func gre(b []byte) (etherType int, inner []byte) {
	const checksum, key, sequence = 0x80, 0x20, 0x10 // each flag adds four bytes
	if len(b) < 4 {
		return etherAnyIP, nil
	}
	etherType = int(be.Uint16(b[2:]))
	inner = after(b, 4+4*bits.OnesCount8(b[0]&(checksum|key|sequence)))
	switch {
	case etherType == etherERSPAN && b[0]&sequence == 0: // type I has no header
		return etherBridged, inner
	case etherType == etherERSPAN:
		return etherBridged, after(inner, 8)
	case etherType == etherERSPAN3:
		return erspan3(inner)
	}
	return etherType, inner
}

func erspan3(b []byte) (etherType int, inner []byte) {
	if len(b) < 12 {
		return etherAnyIP, nil
	}
	inner = after(b, 12+8*int(b[11]&1)) // the last bit announces a platform's subheader
	if frameType := b[10] >> 2 & 31; frameType == 2 {
		return etherAnyIP, inner
	}
	return etherBridged, inner
}
