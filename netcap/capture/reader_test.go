package capture_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap/capture"
)

func TestPcapngClocks(t *testing.T) {
	for _, c := range []struct {
		resolution byte
		offset     int64
		ticks      uint64
		want       int64 // or -1 for no usable time
	}{
		{6, 0, 1_500_000, 1_500_000_000},
		{0, 0, 7, 7e9},
		{9, 100, 5, 100_000_000_005},
		{3, -2, 2500, 500_000_000},
		{12, 1_700_000_000, 1_234_567_891_999, 1_700_000_001_234_567_891},
		{19, 0, 15e18, 1_500_000_000},
		{0x80 | 10, 0, 1_700_000_000<<10 | 1, 1_700_000_000_000_976_562},
		{0x80 | 32, 0, 1_700_000_000<<32 | 3<<30, 1_700_000_000_750_000_000},
		{6, 0, 1 << 63, -1},
		{0, 1, 1<<63 - 1, -1},
		{6, -10, 1, -1},
		{20, 0, 1, -1},
		{0x80 | 64, 0, 1, -1},
	} {
		for _, o := range []order{little, big} {
			packets, counts := read(t, slices.Concat(
				section(o),
				describe(o, 101, option(o, 2, []byte("eth10")), option(o, 9, []byte{c.resolution}),
					option(o, 14, o.AppendUint64(nil, uint64(c.offset)))),
				enhanced(o, 0, c.ticks, udp(node4)),
			))
			if c.want < 0 && counts.Untimed != 1 || c.want >= 0 && (len(packets) != 1 || packets[0].Time != c.want) {
				t.Errorf("%+v: got %+v, %+v", c, packets, counts)
			}
		}
	}
}

// mixed has two sections, an interface that is declared late, and every kind of block that is read.
func mixed() []byte {
	v4 := udp(node4)
	drops := func(n uint64) []byte {
		return block(big, 5, words(big, 0, 0, 0), option(big, 5, big.AppendUint64(nil, n)))
	}
	return slices.Concat(
		section(little), describe(little, 101), enhanced(little, 0, 1, v4),
		describe(little, 127), enhanced(little, 1, 2, v4), block(little, 0xbad, []byte("custom")),
		block(little, 3, words(little, 28), v4),
		section(big), describe(big, 1), drops(3),
		block(big, 2, halves(big, 0, 2), words(big, 0, 3, 62, 62), wrap(macs+"86dd", udp(node6))), drops(5))
}

func TestPcapngBlocks(t *testing.T) {
	packets, counts := read(t, mixed())
	header := capture.UDPHeader{SourcePort: 49152, DestinationPort: 9, Length: 8}
	want := []capture.Packet{
		{Time: 1000, Source: node4, Destination: node4, Kind: capture.UDP, UDP: header},
		{Time: 3000, Source: node6, Destination: node6, Kind: capture.UDP, UDP: header},
	}
	if !slices.Equal(packets, want) ||
		counts != (capture.Counts{Records: 4, UnsupportedLink: 1, Untimed: 1, Dropped: 5}) {
		t.Errorf("got %+v, %+v", packets, counts)
	}
}

func TestPcapVariants(t *testing.T) {
	v4 := udp(node4)
	nano := slices.Concat(words(big, 0xa1b23c4d, 2<<16|4, 0, 0, 96, 101), words(big, 1<<31, 5, 28, 24), v4)
	modified := slices.Concat(words(little, 0xa1b2cd34, 2|4<<16, 0, 0, 96, 101), words(little, 2, 0, 28, 28, 0, 0), v4)
	jumbo := pcap(101, append(udp(node4), make([]byte, 500_000)...))
	packets, _ := read(t, slices.Concat(nano, modified, jumbo, pcap(101), pcap(101, v4)))
	var times []int64
	for _, p := range packets {
		times = append(times, p.Time)
	}
	if want := []int64{1<<31*1e9 + 5, 2e9, 1_000_002_000, 1_000_002_000}; !slices.Equal(times, want) {
		t.Errorf("got %v, want %v", times, want)
	}
}

func TestAFractionOverASecondIsNoTime(t *testing.T) {
	record := func(micros uint32) []byte { return append(words(little, 5, micros, 28, 28), udp(node4)...) }
	packets, counts := read(t, slices.Concat(pcap(101), record(1_000_001), record(1_000_000)))
	if len(packets) != 1 || packets[0].Time != 6e9 || counts != (capture.Counts{Records: 2, Untimed: 1}) {
		t.Errorf("got %+v, %+v", packets, counts)
	}
}

func TestRefusals(t *testing.T) {
	start := slices.Concat(section(little), describe(little, 101))
	packet := enhanced(little, 0, 1, udp(node4))
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"is empty", nil},
		{"not a packet capture", []byte("node,start,end\n")},
		{"not a packet capture", []byte("ab")},
		{"cut off within its header", pcap(1)[:20]},
		{"cut off within its header", start[:20]},
		{"link type 127 is not supported", pcap(127)},
		{"link type 127 is not supported", slices.Concat(section(big), describe(big, 127), enhanced(big, 0, 0, nil))},
		{"pcap version 3", words(little, 0xa1b2c3d4, 3, 0, 0, 0, 1)},
		{"byte 68, after packet 1: a record claims 4000000000 bytes",
			append(pcap(101, udp(node4)), words(little, 1, 1, 4e9, 4e9)...)},
		{"a record claims 4000000000 bytes", slices.Concat(start, words(little, 6, 4e9, 0))},
		{"no block can have 0 bytes", slices.Concat(start, make([]byte, 64))},
		{"does not end where it should", slices.Concat(start, packet[:len(packet)-4], words(little, 0))},
		{"interface 1, which was never described", slices.Concat(start, enhanced(little, 1, 1, nil))},
		{"interface 0, which was never described", slices.Concat(start, section(little), packet)},
		{"more than its block has", slices.Concat(start, block(little, 6, words(little, 0, 0, 0, 4e9, 0)))},
		{"over 65536 interfaces", slices.Concat(start, bytes.Repeat(describe(little, 1), 1<<16))},
	} {
		if _, _, err := readFrom(t, bytes.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestCutOffAnywhere(t *testing.T) {
	const header, record = 24, 16 + 28
	file := pcap(101, udp(node4), udp(node4), udp(node4))
	for n := header; n <= len(file); n++ {
		packets, counts := read(t, file[:n])
		if len(packets) != (n-header)/record || counts.CutOff != ((n-header)%record != 0) {
			t.Errorf("%d bytes: got %d packets, %+v", n, len(packets), counts)
		}
	}
	whole, _ := read(t, mixed())
	for n := len(section(little)); n < len(mixed()); n++ {
		if packets, counts := read(t, mixed()[:n]); !slices.Equal(packets, whole[:len(packets)]) ||
			n%4 != 0 && !counts.CutOff {
			t.Errorf("%d bytes: got %+v, %+v", n, packets, counts)
		}
	}
}

func cluster(tb testing.TB, nodes, packets int) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := capgen.Cluster(&file, nodes, packets); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func TestCompressedAndCutOff(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(cluster(t, 10, 20000)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if packets, counts := read(t, packed.Bytes()); len(packets) != 20000 || counts.CutOff {
		t.Errorf("whole: got %d packets, %+v", len(packets), counts)
	}
	if packets, counts := read(t, packed.Bytes()[:packed.Len()/2]); len(packets) < 5000 || !counts.CutOff {
		t.Errorf("half: got %d packets, %+v", len(packets), counts)
	}
}

func TestAPipeIsNotReadAhead(t *testing.T) {
	waiting := errors.New("a pipe would block here")
	file := pcap(101, udp(node4), udp(node6))
	packets, _, err := readFrom(t,
		io.MultiReader(iotest.OneByteReader(bytes.NewReader(file)), iotest.ErrReader(waiting)))
	if len(packets) != 2 || !errors.Is(err, waiting) {
		t.Errorf("got %d packets, error %v", len(packets), err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, err := capture.NewReader(ctx, bytes.NewReader(cluster(t, 10, 20000)))
	if err != nil {
		t.Fatal(err)
	}
	for cancel(); r.Scan(); {
		if r.Counts().Records > 10000 {
			t.Fatal("it reads on")
		}
	}
	if !errors.Is(r.Err(), context.Canceled) {
		t.Errorf("got %v", r.Err())
	}
}

func TestScanDoesNotAllocate(t *testing.T) {
	r, err := capture.NewReader(t.Context(), bytes.NewReader(cluster(t, 10, 50000)))
	if err != nil {
		t.Fatal(err)
	}
	allocations := testing.AllocsPerRun(4, func() {
		for range 10000 {
			r.Scan()
		}
	})
	if allocations != 0 || r.Counts().Records != 50000 {
		t.Errorf("%v allocations, %+v", allocations, r.Counts())
	}
}

func FuzzReader(f *testing.F) {
	f.Add(mixed())
	for _, c := range frameCases() {
		f.Add(pcap(c.link, c.frame))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		packets, c, err := readFrom(t, bytes.NewReader(file))
		if len(packets)+c.NotIP+c.Undecodable+c.UnsupportedLink+c.Untimed+c.Duplicates != c.Records {
			t.Errorf("%d packets do not agree with %+v", len(packets), c)
		}
		for _, p := range packets {
			if p.Time < 0 || !p.Source.IsValid() {
				t.Errorf("got %+v", p)
			}
		}
		again, _, errAgain := readFrom(t, iotest.HalfReader(bytes.NewReader(file)))
		if err == nil && (errAgain != nil || !slices.Equal(packets, again)) {
			t.Errorf("smaller reads give other packets, or the error %v", errAgain)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	const packets = 1_000_000
	file := cluster(b, 1000, packets)
	for b.Loop() {
		r, err := capture.NewReader(b.Context(), bytes.NewReader(file))
		if err != nil {
			b.Fatal(err)
		}
		n := 0
		for r.Scan() {
			n++
		}
		if n != packets {
			b.Fatal(n, r.Err())
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*packets), "ns/packet")
}

func ExampleReader() {
	file, err := os.Open("../../testdata/netcap/trials.pcap.xz")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	r, err := capture.NewReader(context.Background(), file)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	replies := 0
	for r.Scan() {
		if r.Packet().Kind == capture.EchoReply {
			replies++
		}
	}
	fmt.Println(replies, "echo replies in", r.Counts().Records, "records; error:", r.Err())
	// Output: 5120 echo replies in 20520 records; error: <nil>
}
