package capgen

import (
	"bytes"
	"cmp"
	"io"
	"math/rand/v2"
	"net/netip"
	"slices"

	"tracekit/netcap/capture"
)

// Node is a made-up sender. Like a real one, it is late more often the busier it is, and
// answers pings sooner.
type Node struct {
	Address netip.Addr
	// Now is the time of its next packet, and Interval its pause after each. Both are nanoseconds.
	Now, Interval int64
	random        *rand.Rand
	sequence      uint16
}

// NewNode returns a node that sends from [Epoch] on, every millisecond.
func NewNode(address string, seed uint64) *Node {
	return &Node{
		Address:  netip.MustParseAddr(address),
		Now:      Epoch,
		Interval: 1e6,
		random:   rand.New(rand.NewPCG(seed, 0)),
	}
}

// Send returns so many packets of a kind, sent at a load in percent. Echo replies come with their requests.
func (n *Node) Send(kind capture.Kind, count int, load float64) []capture.Packet {
	var packets []capture.Packet
	for range count {
		if kind != capture.EchoReply {
			packets = append(packets, capture.Packet{Time: n.Now, Source: n.Address, Kind: kind})
			n.pause(load)
			continue
		}
		n.sequence++
		request := capture.Packet{
			Time:        n.Now,
			Source:      Monitor,
			Destination: n.Address,
			Kind:        capture.EchoRequest,
			Echo:        7<<16 | uint32(n.sequence),
			HasEcho:     true,
		}
		reply := request
		reply.Source = n.Address
		reply.Destination = Monitor
		reply.Kind = kind
		reply.Time += 1000 * (20 + n.random.Int64N(int64(40-load/4)))
		packets = append(packets, request, reply)
		n.Now += n.Interval
	}
	return packets
}

// pause moves to the next packet: the interval plus 80 to 120 µs. With a chance that grows as the cube
// of the load, to 12% at full load, the node waits another 2 to 4 ms for a processor.
func (n *Node) pause(load float64) {
	n.Now += n.Interval + 1000*(80+n.random.Int64N(40))
	if share := load / 100; n.random.Float64() < 0.12*share*share*share {
		n.Now += 1000 * (2000 + n.random.Int64N(2000))
	}
}

// File returns a capture of packets, in the order of their times.
func File(packets ...[]capture.Packet) []byte {
	all := slices.Concat(packets...)
	slices.SortStableFunc(all, byTime)
	return Unsorted(all)
}

func byTime(a, b capture.Packet) int { return cmp.Compare(a.Time, b.Time) }

// Unsorted returns a capture of packets as they stand.
func Unsorted(packets []capture.Packet) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, p := range packets {
		w.Write(p)
	}
	_ = w.Flush() // a Buffer takes everything
	return file.Bytes()
}

// Cluster writes a capture of so many UDP packets, in constant memory. Its nodes, from 10.0.0.1
// up, each send about 900 a second. Every second one is busy.
func Cluster(w io.Writer, nodes, packets int) error {
	out := NewWriter(w)
	senders := make([]*Node, nodes)
	for i := range senders {
		id := i + 1
		address := netip.AddrFrom4([4]byte{10, byte(id >> 16), byte(id >> 8), byte(id)})
		senders[i] = NewNode(address.String(), uint64(id))
		senders[i].Now += senders[i].random.Int64N(1e6)
	}

	// Each turn writes one millisecond, in which a node sends at most once.
	var due []capture.Packet
	for until := Epoch; packets > 0; until += 1e6 {
		due = due[:0]
		for i, n := range senders {
			if n.Now < until {
				packet := capture.Packet{Time: n.Now, Source: n.Address, Destination: Monitor, Kind: capture.UDP}
				due = append(due, packet)
				n.pause(float64(10 + 90*(i%2)))
			}
		}
		slices.SortStableFunc(due, byTime)
		for _, p := range due[:min(len(due), packets)] {
			out.Write(p)
		}
		packets -= len(due)
	}
	return out.Flush()
}
