package capture

import (
	"encoding/binary"
	"fmt"
)

// linkType is a LINKTYPE_ number of tcpdump.org's registry.
type linkType uint16

const (
	linkNull       linkType = 0
	linkEthernet   linkType = 1
	linkRawDLT     linkType = 12 // old files carry the system's own number for raw IP
	linkRawOpenBSD linkType = 14
	linkRaw        linkType = 101
	linkLoop       linkType = 108
	linkCooked     linkType = 113
	linkIPv4       linkType = 228
	linkIPv6       linkType = 229
	linkIPoIB      linkType = 242
	linkCooked2    linkType = 276
)

// EtherTypes.
const (
	etherIPv4    = 0x0800
	etherIPv6    = 0x86dd
	etherVLAN    = 0x8100
	etherQinQ    = 0x88a8
	etherOldQinQ = 0x9100
	etherMPLS    = 0x8847
	etherBridged = 0x6558 // a whole Ethernet frame
	etherERSPAN  = 0x88be // types I and II
	etherERSPAN3 = 0x22eb
	etherMaxSize = 1500    // up to here the field is a length, and LLC follows
	etherAnyIP   = 1 << 16 // our own, for an IP header of either version
)

const etherHeaderSize = 14

// snapHeader is the LLC header that an EtherType follows.
const snapHeader = "\xaa\xaa\x03\x00\x00\x00"

var be = binary.BigEndian

func (l linkType) supported() bool {
	switch l {
	case linkEthernet, linkIPoIB, linkCooked, linkCooked2, linkNull, linkLoop,
		linkRaw, linkRawDLT, linkRawOpenBSD, linkIPv4, linkIPv6:
		return true
	}
	return false
}

// isCooked reports whether the frames can be from all interfaces of a Linux system.
func (l linkType) isCooked() bool { return l == linkCooked || l == linkCooked2 }

func (l linkType) unsupportedError() error {
	return fmt.Errorf("link type %d is not supported; "+
		`capture on Ethernet, IP over InfiniBand, loopback, raw IP or Linux's "any" device`, l)
}

// payload returns what a frame carries, and its EtherType.
func (l linkType) payload(b []byte) (int, []byte, outcome) {
	var size, typeOffset int // the size of the header, and where its EtherType is
	switch l {
	case linkEthernet:
		size, typeOffset = etherHeaderSize, 12
	case linkCooked:
		size, typeOffset = 16, 14
	case linkCooked2:
		size, typeOffset = 20, 0
	case linkIPoIB:
		size, typeOffset = 44, 40
	case linkNull, linkLoop:
		return loopback(b)
	default:
		return etherAnyIP, b, decoded
	}
	if len(b) < size {
		return 0, nil, undecodable
	}
	return int(be.Uint16(b[typeOffset:])), b[size:], decoded
}

// loopback reads a BSD address family, which is in the byte order of the machine that
// captured it. Families are small numbers, so the smaller of the two readings is right.
func loopback(b []byte) (int, []byte, outcome) {
	if len(b) < 4 {
		return 0, nil, undecodable
	}
	switch min(be.Uint32(b), binary.LittleEndian.Uint32(b)) {
	case 2, 10, 23, 24, 28, 30: // IPv4; IPv6 on Linux, Windows, NetBSD, FreeBSD and macOS
		return etherAnyIP, b[4:], decoded
	}
	return 0, nil, notIP
}

// skipToIP skips tags and labels, and returns what starts with the IP header.
func skipToIP(etherType int, b []byte) ([]byte, outcome) {
	for {
		var size int // of a header that ends with the next EtherType
		switch {
		case etherType == etherIPv4 || etherType == etherIPv6 || etherType == etherAnyIP:
			return b, decoded
		case etherType == etherMPLS:
			return afterLabels(b)
		case etherType == etherVLAN || etherType == etherQinQ || etherType == etherOldQinQ:
			size = 4
		case etherType == etherBridged:
			size = etherHeaderSize
		case etherType <= etherMaxSize && len(b) >= 8 && string(b[:6]) == snapHeader:
			size = 8
		default:
			return nil, notIP
		}
		if len(b) < size {
			return nil, undecodable
		}
		etherType = int(be.Uint16(b[size-2:]))
		b = b[size:]
	}
}

// afterLabels skips a stack of MPLS labels, which does not say what follows it.
func afterLabels(b []byte) ([]byte, outcome) {
	for ; len(b) > 4; b = b[4:] {
		if bottom := b[2]&1 != 0; !bottom {
			continue
		}
		if version := b[4] >> 4; version == 4 || version == 6 {
			return b[4:], decoded
		}
		return nil, notIP
	}
	return nil, undecodable
}
