package capture_test

import (
	"net/netip"
	"strings"
	"testing"

	"tracekit/netcap/capture"
)

type frameCase struct {
	name   string
	link   uint32
	frame  []byte
	source netip.Addr
	kind   capture.Kind
}

func frameCases() []frameCase {
	v4, v6 := udp(node4), udp(node6)
	ethernet := wrap(macs+"0800", v4)
	ipv6 := func(next, rest string) []byte {
		return unhex(
			"60000000 0000" + next + "40 20010db8000000000000000000000001 20010db8000000000000000000000002" + rest,
		)
	}
	return []frameCase{
		{"Ethernet", 1, ethernet, node4, capture.UDP},
		{"Ethernet with checksums declared", 1 | 0x24000000, ethernet, node4, capture.UDP},
		{"three tags", 1, wrap(macs+"9100 0001 88a8 0002 8100 0003 86dd", v6), node6, capture.UDP},
		{"MPLS", 1, wrap(macs+"8847 00010040 00020140", v4), node4, capture.UDP},
		{"SNAP", 1, wrap(macs+"0024 aaaa03 000000 0800", v4), node4, capture.UDP},
		{"cooked with a tag", 113, wrap("0000 0001 0006 0200000000010000 8100 0005 0800", v4), node4, capture.UDP},
		{"cooked v2", 276, wrap("86dd 0000 00000002 0001 00 06 0200000000010000", v6), node6, capture.UDP},
		{"NULL, little endian", 0, wrap("1c000000", v6), node6, capture.UDP},
		{"NULL, big endian", 0, wrap("00000002", v4), node4, capture.UDP},
		{"LOOP", 108, wrap("00000018", v6), node6, capture.UDP},
		{"raw", 101, v6, node6, capture.UDP},
		{"raw by its old number", 12, v4, node4, capture.UDP},
		{"IPv6", 229, v6, node6, capture.UDP},
		{"InfiniBand", 242, wrap(strings.Repeat("00", 40)+"0800 0000", v4), node4, capture.UDP},

		{"VXLAN", 101, outer(17, wrap("c000 12b5 0000 0000 08000000 00000100", ethernet)), node4, capture.UDP},
		{
			"VXLAN on Linux's port",
			101,
			outer(17, wrap("c000 2118 0000 0000 08000000 00000100", ethernet)),
			node4,
			capture.UDP,
		},
		{
			"VXLAN around ARP",
			101,
			outer(17, unhex("c000 12b5 0000 0000 08000000 00000100"+macs+"0806 0001")),
			mirror,
			capture.Other,
		},
		{
			"no VXLAN on its port",
			101,
			outer(17, wrap("c000 12b5 0000 0000 00000000 00000100", ethernet)),
			mirror,
			capture.UDP,
		},
		{
			"Geneve with an option",
			101,
			outer(17, wrap("c000 17c1 0000 0000 01006558 00000100 01020300", ethernet)),
			node4,
			capture.UDP,
		},
		{"GRE with a checksum and key", 101, outer(47, wrap("a000 86dd 00000000 00000007", v6)), node6, capture.UDP},
		{"GRE around Ethernet", 101, outer(47, wrap("0000 6558", ethernet)), node4, capture.UDP},
		{"ERSPAN I", 101, outer(47, wrap("0000 88be", ethernet)), node4, capture.UDP},
		{"ERSPAN II", 101, outer(47, wrap("1000 88be 00000001 10010001 00000000", ethernet)), node4, capture.UDP},
		{
			"ERSPAN III",
			101,
			outer(47, wrap("1000 22eb 00000001 20010001 00000000 00000000", ethernet)),
			node4,
			capture.UDP,
		},
		{
			"ERSPAN III with a subheader",
			101,
			outer(47, wrap("1000 22eb 00000001 20010001 00000000 00000001 0c00000000000000", ethernet)),
			node4,
			capture.UDP,
		},
		{
			"ERSPAN III around IP",
			101,
			outer(47, wrap("1000 22eb 00000001 20010001 00000000 00000800", v4)),
			node4,
			capture.UDP,
		},
		{"IPv6 in IP in IP", 101, outer(4, outer(41, v6)), node6, capture.UDP},

		{"a length of 0", 101, unhex("4500 0000 0000 4000 4006 0000 c0000201 c0000202"), node4, capture.TCP},
		{
			"options",
			101,
			unhex("4600 0020 0000 0000 4001 0000 c0000201 c0000202 01010100 0800 0000 00010002"),
			node4,
			capture.EchoRequest,
		},
		{"an ICMP error", 101, outer(1, wrap("0303 0000 00000000", v4)), mirror, capture.Other},
		{
			"a first fragment",
			101,
			unhex("4500 001c 0001 2000 4011 0000 c0000201 c0000202 c000 0009 0100 0000"),
			node4,
			capture.UDP,
		},
		{
			"a later fragment",
			101,
			unhex("4500 001c 0001 00b9 4001 0000 c0000201 c0000202 0000 0000 00000000"),
			node4,
			capture.Other,
		},
		{
			"padding",
			101,
			unhex("4500 0014 0000 0000 4001 0000 c0000201 c0000202 0000 0000 00000000"),
			node4,
			capture.Other,
		},
		{
			"extension headers",
			101,
			ipv6("00", "2c00 000000000000 3a00 0001 00000007 8100 0000 00010002"),
			node6,
			capture.EchoReply,
		},
		{"a later IPv6 fragment", 101, ipv6("2c", "1100 05c8 00000007 c000 0009"), node6, capture.Other},
		{"cut after the source", 1, wrap(macs+"86dd", v6)[:38], node6, capture.UDP},
	}
}

func TestFrames(t *testing.T) {
	for _, c := range frameCases() {
		packets, counts := read(t, pcap(c.link, c.frame))
		if len(packets) != 1 || packets[0].Source != c.source || packets[0].Kind != c.kind ||
			counts != (capture.Counts{Records: 1}) {
			t.Errorf("%s: got %+v, %+v", c.name, packets, counts)
		}
	}
}

// Whatever the snap length, a source is a real one, and each frame is accounted for.
func TestFramesCutAnywhere(t *testing.T) {
	for _, c := range frameCases() {
		for n := range c.frame {
			packets, counts := read(t, pcap(c.link, c.frame[:n]))
			if len(packets)+counts.Undecodable+counts.NotIP != 1 {
				t.Errorf("%s, %d bytes: got %+v, %+v", c.name, n, packets, counts)
			}
			if len(packets) == 1 && packets[0].Source != c.source && packets[0].Source != mirror {
				t.Errorf("%s, %d bytes: the source is %s", c.name, n, packets[0].Source)
			}
		}
	}
}

func TestFramesWithoutAPacketAreCounted(t *testing.T) {
	vxlan := wrap(macs+"0800", outer(17, wrap("c000 12b5 0032 0000 08000000 00000100"+macs+"0800", udp(node4))))
	packets, counts := read(t, pcap(1,
		unhex(macs+"0806 0001"), unhex(macs+"0026 424203 0000000000"), // ARP and spanning tree
		nil, unhex(macs+"0800 4500"), wrap(macs+"0800 3500", udp(node4)[2:]), wrap(macs+"0800 4400", udp(node4)[2:]),
		vxlan[:42], vxlan[:70]))
	if want := (capture.Counts{Records: 8, NotIP: 2, Undecodable: 4, BlindTunnels: 2}); counts != want {
		t.Errorf("got %+v, want %+v", counts, want)
	}
	for _, p := range packets {
		if p.Source != mirror || p.Kind != capture.Other {
			t.Errorf("a tunnel that is cut off gives %+v", p)
		}
	}
}
