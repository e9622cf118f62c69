package capture_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap/capture"
)

// sighting is a frame on an interface of a pcapng file, at a time in microseconds.
type sighting struct {
	time  uint64
	id    uint32
	frame []byte
}

func pcapng(link uint16, interfaces int, sightings []sighting) []byte {
	file := append(section(little), slices.Repeat(describe(little, link), interfaces)...)
	for _, s := range sightings {
		file = append(file, enhanced(little, s.id, s.time, s.frame)...)
	}
	return file
}

func cooked2(device, way int, payload []byte) []byte {
	return wrap(fmt.Sprintf("0800 0000 %08x 0001 %02x 06 0200000000010000", device, way), payload)
}

func cooked1(way int, etherType string, payload []byte) []byte {
	return wrap(fmt.Sprintf("%04x 0001 0006 0200000000010000", way)+etherType, payload)
}

// Each case is what one millisecond of a capture shows. All packets of the sender are identical.
func TestDuplicates(t *testing.T) {
	const in, out, rounds = 0, 4, 100
	ip := udp(node4)
	routed := slices.Clone(ip)
	routed[8]--
	routed[10]++
	other := slices.Clone(ip)
	other[len(other)-1]++
	plain, tagged := wrap(macs+"0800", ip), wrap(macs+"8100 0007 0800", ip)
	vxlan := outer(17, wrap("c000 12b5 0032 0000 08000000 00000100", plain))
	port, bond := cooked2(2, in, ip), cooked2(5, in, ip)
	unnamed := cooked1(in, "0800", ip)

	for name, c := range map[string]struct {
		link    uint16
		round   []sighting
		packets int
	}{
		"a bond":            {276, []sighting{{0, 0, port}, {0, 0, bond}}, 1},
		"a VLAN on a bond":  {276, []sighting{{0, 0, port}, {2, 0, bond}, {5, 0, cooked2(6, in, ip)}}, 1},
		"a router":          {276, []sighting{{0, 0, port}, {300, 0, cooked2(2, out, routed)}}, 1},
		"a tunnel":          {276, []sighting{{0, 0, cooked2(2, in, vxlan)}, {9, 0, bond}}, 1},
		"a burst":           {276, []sighting{{0, 0, port}, {0, 0, port}, {1, 0, port}}, 3},
		"a burst on a bond": {276, []sighting{{0, 0, port}, {1, 0, port}, {2, 0, bond}, {3, 0, bond}}, 2},
		"ports in turn":     {276, []sighting{{0, 0, port}, {500, 0, cooked2(3, in, ip)}}, 2},
		"other content":     {276, []sighting{{0, 0, port}, {0, 0, cooked2(5, in, other)}}, 2},

		"v1, a bond":       {113, []sighting{{0, 0, unnamed}, {30, 0, unnamed}}, 1},
		"v1, a VLAN":       {113, []sighting{{0, 0, cooked1(in, "8100 0007 0800", ip)}, {50, 0, unnamed}}, 1},
		"v1, a bridge":     {113, []sighting{{0, 0, unnamed}, {50, 0, cooked1(out, "0800", ip)}}, 1},
		"v1, a quick pace": {113, []sighting{{0, 0, unnamed}, {100, 0, unnamed}}, 2},
		"v1, some pairs": {113,
			[]sighting{{0, 0, unnamed}, {100, 0, unnamed}, {200, 0, unnamed}, {201, 0, unnamed}}, 4},

		"two interfaces": {1, []sighting{{7, 0, tagged}, {0, 1, plain}}, 1},
		"padding":        {1, []sighting{{0, 0, append(slices.Clone(plain), 1, 2)}, {0, 1, plain[:38]}}, 1},
		"one interface":  {1, []sighting{{0, 1, plain}, {0, 1, plain}}, 2},
	} {
		var all []sighting
		for round := range uint64(rounds) {
			for _, s := range c.round {
				s.time += 1000 * round
				all = append(all, s)
			}
		}
		inBatches := slices.Clone(all)
		slices.SortStableFunc(inBatches, func(a, b sighting) int { return int(a.id) - int(b.id) })

		for _, sightings := range [][]sighting{all, inBatches} {
			packets, counts := read(t, pcapng(c.link, 2, sightings))
			want := capture.Counts{Records: len(all), Duplicates: len(all) - rounds*c.packets}
			if len(packets) != rounds*c.packets || counts != want {
				t.Errorf("%s: got %d packets and %+v, want %+v", name, len(packets), counts, want)
			}
		}
	}
}

func TestDuplicatesInAPcapFile(t *testing.T) {
	port, bond := cooked2(2, 0, udp(node4)), cooked2(5, 0, udp(node4))
	if packets, counts := read(t, pcap(276, port, bond, port, bond)); len(packets) != 2 || counts.Duplicates != 2 {
		t.Errorf("got %d packets and %+v", len(packets), counts)
	}
}

func TestDuplicatesAreFoundAllThroughALongCapture(t *testing.T) {
	const packets = 70_000 // over twice as many as are remembered
	port, bond := cooked2(2, 0, udp(node4)), cooked2(5, 0, udp(node4))
	var sightings []sighting
	for i := range uint64(packets) {
		sightings = append(sightings, sighting{time: 50 * i, frame: port}, sighting{time: 50*i + 1, frame: bond})
	}
	if _, counts := read(t, pcapng(276, 1, sightings)); counts.Duplicates != packets {
		t.Errorf("got %+v", counts)
	}
}

func TestDropsOfPacketsAndStatisticsCountOnce(t *testing.T) {
	frame := wrap(macs+"0800", udp(node4))
	size := uint32(len(frame))
	count := func(code uint16, n uint64) []byte { return option(little, code, little.AppendUint64(nil, n)) }
	packet := func(id uint32, drops uint64) []byte {
		return block(little, 6, words(little, id, 0, 0, size, size), padded(frame), count(4, drops))
	}
	oldPacket := func(drops uint16) []byte {
		return block(little, 2, halves(little, 0, drops), words(little, 0, 0, size, size), frame)
	}
	statistics := func(id uint32, drops uint64) []byte {
		return block(little, 5, words(little, id, 0, 0), count(5, drops))
	}

	for want, blocks := range map[int][][]byte{
		50: {packet(0, 20), packet(0, 30)},
		51: {packet(0, 20), statistics(0, 20), packet(0, 31), statistics(0, 51)},
		52: {packet(0, 20), statistics(0, 52)},
		53: {packet(0, 20), statistics(1, 33)},
		54: {oldPacket(54), oldPacket(0xffff), packet(0, 1<<63)},
	} {
		if _, counts := read(t, append(pcapng(1, 2, nil), slices.Concat(blocks...)...)); counts.Dropped != want {
			t.Errorf("got %d dropped, want %d", counts.Dropped, want)
		}
	}
}

func TestDropsAgreeWithTshark(t *testing.T) {
	file, err := os.ReadFile(testenv.Data(t, "faults", "packet_drop_count.pcapng"))
	if err != nil {
		t.Fatal(err)
	}
	if _, counts := read(t, file); counts.Dropped != 50 {
		t.Errorf("got %+v, want 50 dropped", counts)
	}
}
