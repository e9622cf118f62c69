// Package capgen makes up packet captures, for tests and benchmarks.
package capgen

import (
	"bufio"
	"encoding/binary"
	"io"
	"net/netip"

	"tracekit/netcap/capture"
)

// Epoch is when made-up captures begin: 2024-03-13 09:00 UTC, in nanoseconds.
const Epoch int64 = 1_710_320_400e9

// Monitor is the address that made-up nodes send to, and are pinged by.
var Monitor = netip.AddrFrom4([4]byte{192, 0, 2, 254})

// Writer writes a nanosecond pcap file of Ethernet frames that end after their headers.
type Writer struct {
	w      *bufio.Writer
	record []byte
}

// NewWriter writes the file's header.
func NewWriter(w io.Writer) *Writer {
	out := &Writer{w: bufio.NewWriterSize(w, 64<<10)}
	const (
		magic      = 0xa1b23c4d // with times in nanoseconds
		version    = 2 | 4<<16
		snapLength = 128
		ethernet   = 1
	)
	for _, word := range []uint32{magic, version, 0, 0, snapLength, ethernet} {
		out.record = binary.LittleEndian.AppendUint32(out.record, word)
	}
	_, _ = out.w.Write(out.record) // Flush reports the first error
	return out
}

// Write adds a packet.
func (w *Writer) Write(p capture.Packet) {
	const recordHeader, ethernetHeader = 16, 14 // bytes
	w.record = append(w.record[:recordHeader], make([]byte, ethernetHeader)...)
	w.record = AppendIP(w.record, p)

	etherType := uint16(0x86dd)
	if p.Source.Is4() {
		etherType = 0x0800
	}
	binary.BigEndian.PutUint16(w.record[recordHeader+ethernetHeader-2:], etherType)

	size := int64(len(w.record) - recordHeader)
	for i, word := range []int64{p.Time / 1e9, p.Time % 1e9, size, size} {
		binary.LittleEndian.PutUint32(w.record[4*i:], uint32(word))
	}
	_, _ = w.w.Write(w.record) // Flush reports the first error
}

// Flush ends the file.
func (w *Writer) Flush() error { return w.w.Flush() }

// AppendIP appends the IP and transport headers of a packet, without checksums. One with no
// destination goes to its own source.
func AppendIP(b []byte, p capture.Packet) []byte {
	if !p.Destination.IsValid() {
		p.Destination = p.Source
	}
	protocol, transport := transportHeader(p)
	size := byte(len(transport))

	const hopLimit = 64
	from := p.Source.As16()
	to := p.Destination.As16()
	if p.Source.Is4() {
		b = append(b, 0x45, 0, 0, 20+size, 0, 0, 0, 0, hopLimit, protocol, 0, 0)
		b = append(b, from[12:]...)
		b = append(b, to[12:]...)
	} else {
		b = append(b, 0x60, 0, 0, 0, 0, size, protocol, hopLimit)
		b = append(b, from[:]...)
		b = append(b, to[:]...)
	}
	return append(b, transport...)
}

// Protocol numbers of IP.
const (
	icmp         = 1
	tcp          = 6
	udp          = 17
	icmpV6       = 58
	experimental = 253
)

// transportHeader returns the header that follows IP. By default, UDP and TCP go from port 49152 to port 9.
func transportHeader(p capture.Packet) (protocol byte, header []byte) {
	header = make([]byte, 8)
	switch {
	case p.Kind == capture.UDP && p.UDP != capture.UDPHeader{}:
		protocol = udp
		binary.BigEndian.PutUint16(header, p.UDP.SourcePort)
		binary.BigEndian.PutUint16(header[2:], p.UDP.DestinationPort)
		binary.BigEndian.PutUint16(header[4:], p.UDP.Length)
	case p.Kind == capture.UDP:
		protocol, header = udp, []byte{0xc0, 0, 0, 9, 0, 8, 0, 0}
	case p.Kind == capture.TCP:
		protocol, header = tcp, []byte{0xc0, 0, 0, 9, 12: 5 << 4, 13: 0x10, 19: 0} // five words, with ACK set
	case p.Kind == capture.EchoRequest && p.Source.Is6():
		protocol, header[0] = icmpV6, 128
	case p.Kind == capture.EchoReply && p.Source.Is6():
		protocol, header[0] = icmpV6, 129
	case p.Kind == capture.EchoRequest:
		protocol, header[0] = icmp, 8
	case p.Kind == capture.EchoReply:
		protocol, header[0] = icmp, 0
	default:
		protocol = experimental
	}
	if p.HasEcho {
		binary.BigEndian.PutUint32(header[4:], p.Echo)
	}
	return protocol, header
}
