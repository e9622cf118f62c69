package capture_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap/capture"
)

// These helpers spell out files and frames byte by byte, as the standards draw them.

var (
	node4  = netip.MustParseAddr("192.0.2.1")
	node6  = netip.MustParseAddr("2001:db8::1")
	mirror = netip.MustParseAddr("203.0.113.1")
)

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// wrap puts headers, in hexadecimal, before a payload.
func wrap(headers string, payload []byte) []byte { return append(unhex(headers), payload...) }

const macs = "020000000002 020000000001 "

func udp(from netip.Addr) []byte {
	return capgen.AppendIP(nil, capture.Packet{Source: from, Kind: capture.UDP})
}

// outer wraps a payload in an IPv4 packet from the mirror.
func outer(protocol byte, payload []byte) []byte {
	b := wrap("4500 0000 0000 0000 4000 0000 cb007101 cb007102", payload)
	binary.BigEndian.PutUint16(b[2:], uint16(len(b)))
	b[9] = protocol
	return b
}

type order = binary.AppendByteOrder

var (
	little order = binary.LittleEndian
	big    order = binary.BigEndian
)

func words(o order, values ...uint32) []byte {
	var b []byte
	for _, v := range values {
		b = o.AppendUint32(b, v)
	}
	return b
}

func halves(o order, a, b uint16) []byte { return o.AppendUint16(o.AppendUint16(nil, a), b) }

// pcap returns a microsecond file, whose frames are all from 1.000002 s.
func pcap(link uint32, frames ...[]byte) []byte {
	b := words(little, 0xa1b2c3d4, 2|4<<16, 0, 0, 65535, link)
	for _, frame := range frames {
		b = slices.Concat(b, words(little, 1, 2, uint32(len(frame)), uint32(len(frame))), frame)
	}
	return b
}

func padded(b []byte) []byte { return slices.Concat(b, make([]byte, -len(b)&3)) }

func block(o order, kind uint32, body ...[]byte) []byte {
	content := padded(slices.Concat(body...))
	size := uint32(12 + len(content))
	return slices.Concat(words(o, kind, size), content, words(o, size))
}

func section(o order) []byte {
	return block(o, 0x0a0d0d0a, words(o, 0x1a2b3c4d), halves(o, 1, 0), unhex("ffffffffffffffff"))
}

func option(o order, code uint16, value []byte) []byte {
	return append(halves(o, code, uint16(len(value))), padded(value)...)
}

func describe(o order, link uint16, options ...[]byte) []byte {
	return block(o, 1, halves(o, link, 0), words(o, 0), slices.Concat(options...))
}

func enhanced(o order, id uint32, ticks uint64, frame []byte) []byte {
	return block(o, 6, words(o, id, uint32(ticks>>32), uint32(ticks), uint32(len(frame)), uint32(len(frame))), frame)
}

func readFrom(tb testing.TB, in io.Reader) (packets []capture.Packet, counts capture.Counts, err error) {
	tb.Helper()
	r, err := capture.NewReader(tb.Context(), in)
	if err != nil {
		return nil, counts, err
	}
	defer r.Close()
	for r.Scan() {
		packets = append(packets, *r.Packet())
	}
	return packets, r.Counts(), r.Err()
}

func read(tb testing.TB, file []byte) ([]capture.Packet, capture.Counts) {
	tb.Helper()
	packets, counts, err := readFrom(tb, bytes.NewReader(file))
	if err != nil {
		tb.Fatal(err)
	}
	return packets, counts
}
