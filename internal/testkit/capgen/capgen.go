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
	for _, word := range []uint32{0xa1b23c4d, 2 | 4<<16, 0, 0, 128, 1} {
		out.record = binary.LittleEndian.AppendUint32(out.record, word)
	}
	_, _ = out.w.Write(out.record) // Flush reports the first error
	return out
}

// Write adds a packet.
func (w *Writer) Write(p capture.Packet) {
	w.record = AppendIP(append(w.record[:16], make([]byte, 14)...), p)
	etherType := uint16(0x86dd)
	if p.Source.Is4() {
		etherType = 0x0800
	}
	binary.BigEndian.PutUint16(w.record[16+12:], etherType)
	size := int64(len(w.record) - 16)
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
	var transport [20]byte
	protocol, size := byte(253), byte(8) // 253 is for experiments
	switch p.Kind {
	case capture.UDP:
		protocol, transport = 17, [20]byte{0xc0, 0, 0, 9, 0, 8}
	case capture.TCP:
		protocol = 6
		size = 20
		transport = [20]byte{0xc0, 0, 0, 9, 12: 5 << 4, 13: 0x10}
	case capture.EchoRequest:
		protocol, transport[0] = 1, 8
		if p.Source.Is6() {
			protocol, transport[0] = 58, 128
		}
	case capture.EchoReply:
		protocol = 1
		if p.Source.Is6() {
			protocol, transport[0] = 58, 129
		}
	}
	if p.HasEcho {
		binary.BigEndian.PutUint32(transport[4:], p.Echo)
	}
	from := p.Source.As16()
	to := p.Destination.As16()
	if p.Source.Is4() {
		b = append(append(append(b, 0x45, 0, 0, 20+size, 0, 0, 0, 0, 64, protocol, 0, 0), from[12:]...), to[12:]...)
	} else {
		b = append(append(append(b, 0x60, 0, 0, 0, 0, size, protocol, 64), from[:]...), to[:]...)
	}
	return append(b, transport[:size]...)
}
