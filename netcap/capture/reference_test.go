package capture_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap/capture"
)

func shared(t *testing.T, elements ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Data(t, elements...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestSharedCaptures(t *testing.T) {
	type source struct {
		Packets int
		First   int64 `json:"first_ns"`
		Last    int64 `json:"last_ns"`
	}
	for _, folder := range []string{"captures", "captures/public"} {
		var expected map[string]struct {
			Sources map[netip.Addr]source
			Warning string
		}
		if err := json.Unmarshal(shared(t, folder, "expected.json"), &expected); err != nil || len(expected) == 0 {
			t.Fatal(folder, err)
		}
		for name, want := range expected {
			packets, counts := read(t, shared(t, folder, name))
			got := map[netip.Addr]source{}
			for _, p := range packets {
				s, seen := got[p.Source]
				if !seen {
					s.First = p.Time
				}
				got[p.Source] = source{Packets: s.Packets + 1, First: min(s.First, p.Time), Last: max(s.Last, p.Time)}
			}
			if !maps.Equal(got, want.Sources) || counts.CutOff != (want.Warning != "") ||
				counts.Undecodable+counts.BlindTunnels > 0 {
				t.Errorf("%s: got %v, %+v; want %v", name, got, counts, want)
			}
		}
	}
}

// byGopacket decodes a frame with gopacket, into what our reader should give.
func byGopacket(frame []byte, link layers.LinkType, at time.Time) (p capture.Packet, ok bool) {
	address := func(ip []byte) netip.Addr {
		a, _ := netip.AddrFromSlice(ip)
		return a
	}
	for _, layer := range gopacket.NewPacket(frame, link, gopacket.Default).Layers() {
		switch l := layer.(type) {
		case *layers.IPv4:
			p = capture.Packet{Source: address(l.SrcIP), Destination: address(l.DstIP)}
		case *layers.IPv6:
			p = capture.Packet{Source: address(l.SrcIP), Destination: address(l.DstIP)}
		case *layers.UDP:
			p.Kind = capture.UDP
			p.UDP = capture.UDPHeader{
				SourcePort:      uint16(l.SrcPort),
				DestinationPort: uint16(l.DstPort),
				Length:          l.Length,
			}
		case *layers.VXLAN:
			p.UDP = capture.UDPHeader{}
			p.Kind = capture.Other
		case *layers.TCP:
			p.Kind = capture.TCP
		case *layers.ICMPv4:
			p.Kind = map[uint8]capture.Kind{8: capture.EchoRequest, 0: capture.EchoReply}[l.TypeCode.Type()]
			if p.Kind != capture.Other {
				p.Echo = uint32(l.Id)<<16 | uint32(l.Seq)
				p.HasEcho = true
			}
		case *layers.ICMPv6:
			p.Kind = map[uint8]capture.Kind{128: capture.EchoRequest, 129: capture.EchoReply}[l.TypeCode.Type()]
		case *layers.ICMPv6Echo:
			p.Echo = uint32(l.Identifier)<<16 | uint32(l.SeqNumber)
			p.HasEcho = true
		}
	}
	p.Time = at.UnixNano()
	return p, p.Source.IsValid()
}

// These are the shared files that gopacket reads rightly.
func TestSharedCapturesAgainstGopacket(t *testing.T) {
	for _, name := range []string{
		"micro_be.pcap", "nano_le.pcap", "vlan.pcap", "qinq_88a8.pcap", "vxlan.pcap",
		"erspan2.pcap", "null.pcap", "raw_ip.pcap", "sll2.pcap",
		"arp_and_icmp_error.pcap", "public/vxlan.pcap", "public/quic_handshake.pcap", "public/gso-ipv4.pcap",
	} {
		file := shared(t, "captures", name)
		theirs, err := pcapgo.NewReader(bytes.NewReader(file))
		if err != nil {
			t.Fatal(name, err)
		}
		var want []capture.Packet
		for {
			frame, info, err := theirs.ReadPacketData()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(name, err)
			}
			if p, ok := byGopacket(frame, theirs.LinkType(), info.Timestamp); ok {
				want = append(want, p)
			}
		}
		if got, _ := read(t, file); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, want)
		}
	}
}

// drawFrame draws the layers of an Ethernet frame, with tags and tunnels.
func drawFrame(t *rapid.T, depth int) []gopacket.SerializableLayer {
	mac := make([]byte, 6)
	ethernet := &layers.Ethernet{SrcMAC: mac, DstMAC: mac}
	stack := []gopacket.SerializableLayer{ethernet}
	etherType := &ethernet.EthernetType
	for range rapid.IntRange(0, 2).Draw(t, "tags") {
		tag := new(layers.Dot1Q)
		tagTypes := []layers.EthernetType{layers.EthernetTypeDot1Q, layers.EthernetTypeQinQ}
		*etherType = rapid.SampledFrom(tagTypes).Draw(t, "tag")
		stack = append(stack, tag)
		etherType = &tag.Type
	}
	ip := func(size int) []byte {
		return append([]byte{10}, rapid.SliceOfN(rapid.Byte(), size-1, size-1).Draw(t, "address")...)
	}
	var protocol *layers.IPProtocol
	if rapid.Bool().Draw(t, "IPv6") {
		header := &layers.IPv6{Version: 6, SrcIP: ip(16), DstIP: ip(16)}
		stack = append(stack, header)
		*etherType = layers.EthernetTypeIPv6
		protocol = &header.NextHeader
	} else {
		header := &layers.IPv4{Version: 4, SrcIP: ip(4), DstIP: ip(4)}
		stack = append(stack, header)
		*etherType = layers.EthernetTypeIPv4
		protocol = &header.Protocol
	}
	id := rapid.Uint16().Draw(t, "id")
	sequence := rapid.Uint16().Draw(t, "sequence")
	switch kind := rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind"); {
	case kind == 0:
		*protocol = layers.IPProtocolUDP
		return append(stack, &layers.UDP{SrcPort: 50000, DstPort: 9})
	case kind == 1:
		*protocol = layers.IPProtocolTCP
		return append(stack, &layers.TCP{SrcPort: 50000, DstPort: 9})
	case kind == 2 && *etherType == layers.EthernetTypeIPv4:
		*protocol = layers.IPProtocolICMPv4
		return append(stack,
			&layers.ICMPv4{TypeCode: layers.CreateICMPv4TypeCode(uint8(id%2*8), 0), Id: id, Seq: sequence})
	case kind == 2:
		*protocol = layers.IPProtocolICMPv6
		return append(stack, &layers.ICMPv6{TypeCode: layers.CreateICMPv6TypeCode(uint8(128+id%2), 0)},
			&layers.ICMPv6Echo{Identifier: id, SeqNumber: sequence})
	case kind == 3:
		*protocol = layers.IPProtocolUDP
		stack = append(stack, &layers.UDP{SrcPort: 50000, DstPort: 4789},
			&layers.VXLAN{ValidIDFlag: true, VNI: uint32(id)})
	default:
		*protocol = layers.IPProtocolGRE
		stack = append(
			stack,
			&layers.GRE{
				KeyPresent: id%2 == 0,
				SeqPresent: sequence%2 == 0,
				Protocol:   layers.EthernetTypeTransparentEthernetBridging,
			},
		)
	}
	return append(stack, drawFrame(t, depth-1)...)
}

func TestWhatGopacketWrites(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var old, next bytes.Buffer
		oldWriter := pcapgo.NewWriterNanos(&old)
		nextWriter, err := pcapgo.NewNgWriter(&next, layers.LinkTypeEthernet)
		err = errors.Join(err, oldWriter.WriteFileHeader(65535, layers.LinkTypeEthernet))
		var want []capture.Packet
		for range rapid.IntRange(1, 10).Draw(rt, "frames") {
			buffer := gopacket.NewSerializeBuffer()
			err = errors.Join(err,
				gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true}, drawFrame(rt, 2)...))
			frame := buffer.Bytes()
			info := gopacket.CaptureInfo{
				Timestamp:     time.Unix(0, rapid.Int64Range(1, 2e18).Draw(rt, "time")),
				CaptureLength: len(frame),
				Length:        len(frame),
			}
			err = errors.Join(err, oldWriter.WritePacket(info, frame), nextWriter.WritePacket(info, frame))
			p, _ := byGopacket(frame, layers.LinkTypeEthernet, info.Timestamp)
			want = append(want, p)
		}
		if err := errors.Join(err, nextWriter.Flush()); err != nil {
			rt.Fatal(err)
		}
		for _, file := range [][]byte{old.Bytes(), next.Bytes()} {
			if got, _ := read(t, file); !slices.Equal(got, want) {
				rt.Fatalf("got  %+v\nwant %+v", got, want)
			}
		}
	})
}
