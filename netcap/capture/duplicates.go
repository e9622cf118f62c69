package capture

import (
	"bytes"
	"net/netip"
	"slices"
	"time"
)

// A capture of several interfaces has a packet once for each that it passes: a port, its bond,
// a bridge, a VLAN. A record is such a duplicate if its IP packet was seen just before at another
// place, and not yet at this one. A sender's identical packets come to the same place again, so
// they are kept. Of A on eth0, A on bond0, A on eth0, A on bond0, the first and third are packets.

const (
	// duplicateDelay is the longest time between a packet and its duplicate. It is well below the
	// pace of a sender, whose identical packets may take turns on the ports of a bond.
	duplicateDelay = int64(400 * time.Microsecond)
	// stackDelay is the same for a capture that does not name its interfaces; see isStacked.
	stackDelay = int64(50 * time.Microsecond)
	// maxStacked is the most duplicates of a packet that are expected in such a capture.
	maxStacked = 3

	// maxOriginals is how many packets are remembered, since a pcapng file may have the records
	// of each interface in batches. They take 6 MiB.
	maxOriginals = 1 << chainBits
	chainBits    = 15
	// maxCandidates bounds the cost of a record among many that look alike.
	maxCandidates = 128
	// comparedSize covers the headers of IPv6 and TCP, and some more.
	comparedSize = 80
)

// place tells apart the points at which a capture can see one packet.
type place struct {
	id     uint32 // the interface's number in a pcapng file, or in a live capture
	device uint32 // the kernel's number for it, or its kind if the capture has no number
	way    uint8  // in or out, as the kernel's packet type
}

// placeOf reads a frame that was decoded, and so has a whole link header.
func placeOf(id uint32, link linkType, frame []byte) place {
	switch link {
	case linkCooked2:
		return place{id: id, device: be.Uint32(frame[4:]), way: frame[10]}
	case linkCooked:
		hardware, etherType := be.Uint16(frame[2:]), be.Uint16(frame[14:]) // the latter shows a VLAN tag
		return place{id: id, device: uint32(hardware)<<16 | uint32(etherType), way: frame[1]}
	}
	return place{id: id}
}

// original is a packet that was kept.
type original struct {
	time     int64
	previous int // the number of the one before it in its chain
	places   [6]place
	seenAt   uint8 // how many of places are set
	repeats  uint8 // how often it came again within stackDelay, at one of those places
	size     uint8
	start    [comparedSize]byte // of its IP packet
}

// duplicates is a hash table of the latest originals. They are numbered from 1, and lie in a ring.
// Each chain leads from newer to older ones, so it ends at the first that was overwritten.
type duplicates struct {
	ring    []original
	count   int
	chains  []int // the newest original of each
	senders map[netip.Addr]sender
}

// decode is [Packet.decode] for a capture that may have duplicates. The time of p must be set.
func (d *duplicates) decode(p *Packet, link linkType, frame []byte, interfaceID uint32) outcome {
	o := p.decode(link, frame)
	if (o == decoded || o == outerOnly) && d.isDuplicate(p, link, frame, placeOf(interfaceID, link, frame)) {
		return duplicate
	}
	return o
}

// isDuplicate takes the packet p, which was decoded from a frame that was seen at a place.
func (d *duplicates) isDuplicate(p *Packet, link linkType, frame []byte, at place) bool {
	if d.chains == nil {
		d.chains = make([]int, maxOriginals)
		d.senders = map[netip.Addr]sender{}
	}
	seen := original{time: p.Time, seenAt: 1}
	seen.places[0] = at
	seen.setStart(innermostIP(link, frame))

	elsewhere, here := d.find(&seen)
	if elsewhere != nil {
		if int(elsewhere.seenAt) < len(elsewhere.places) {
			elsewhere.places[elsewhere.seenAt] = at
			elsewhere.seenAt++
		}
		return true
	}
	if link == linkCooked {
		if here != nil && distance(here.time, p.Time) <= stackDelay {
			return d.isStacked(p.Source, here)
		}
		d.noteOriginal(p.Source)
	}
	d.add(&seen)
	return false
}

// setStart keeps the start of an IP packet, without the frame's padding, and without the fields
// that forwarding changes.
func (o *original) setStart(ip []byte) {
	size := copy(o.start[:], ip)
	if o.isIPv4() {
		if length := int(be.Uint16(o.start[2:])); length != 0 {
			size = min(size, length)
		}
		o.start[8] = 0        // the time to live
		clear(o.start[10:12]) // the checksum
	} else {
		size = min(size, ipv6HeaderSize+int(be.Uint16(o.start[4:])))
		o.start[7] = 0 // the hop limit
	}
	o.size = uint8(size)
}

func (o *original) isIPv4() bool { return o.start[0]>>4 == 4 }

// chain hashes the part of the header that every decoded packet has, with a slice of time. A
// slice is twice duplicateDelay, so all that is near a packet lies in two of them.
func (o *original) chain(time int64) int {
	const multiplier = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	sourceEnd := o.start[16:]
	if o.isIPv4() {
		sourceEnd = o.start[8:]
	}
	hash := be.Uint64(o.start[:]) * multiplier
	hash = (hash ^ be.Uint64(sourceEnd)) * multiplier
	hash = (hash ^ uint64(time/(2*duplicateDelay))) * multiplier
	return int(hash >> (64 - chainBits))
}

// find returns the originals that equal seen and are nearest to it in time: of those that were
// not at its place, and of those that were. Snap lengths may differ, so it compares what both have.
func (d *duplicates) find(seen *original) (elsewhere, here *original) {
	nearer := func(best, other *original) *original {
		if best == nil || distance(other.time, seen.time) < distance(best.time, seen.time) {
			return other
		}
		return best
	}
	for _, time := range [...]int64{seen.time - duplicateDelay, seen.time + duplicateDelay} {
		number := d.chains[seen.chain(time)]
		for tried := 0; tried < maxCandidates && number > max(0, d.count-maxOriginals); tried++ {
			o := &d.ring[(number-1)%maxOriginals]
			number = o.previous
			size := min(o.size, seen.size)
			switch {
			case distance(o.time, seen.time) > duplicateDelay || !bytes.Equal(o.start[:size], seen.start[:size]):
			case slices.Contains(o.places[:o.seenAt], seen.places[0]):
				here = nearer(here, o)
			default:
				elsewhere = nearer(elsewhere, o)
			}
		}
	}
	return elsewhere, here
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

func (d *duplicates) add(o *original) {
	chain := &d.chains[o.chain(o.time)]
	o.previous = *chain
	if len(d.ring) < maxOriginals {
		d.ring = append(d.ring, *o)
	} else {
		d.ring[d.count%maxOriginals] = *o
	}
	d.count++
	*chain = d.count
}

// sender is what a source's recent packets say about its repeats.
type sender struct {
	votes   int8 // up for each packet that was repeated as by stacked interfaces, down for each other
	stacked bool // whether its latest packet was
}

// isStacked decides on a repeat of o in Linux cooked v1, where a port and its bond are one place.
// Stacked interfaces repeat every packet, at once, and only a few times. So the repeat is a
// duplicate if most of the source's recent packets came that way, or if it has had none.
func (d *duplicates) isStacked(source netip.Addr, o *original) bool {
	o.repeats = min(o.repeats, maxStacked) + 1
	s := d.senders[source]
	s.stacked = o.repeats <= maxStacked
	d.senders[source] = s
	return s.stacked && s.votes >= 0
}

// noteOriginal lets the source's packet before this one vote, as its repeats are over.
func (d *duplicates) noteOriginal(source netip.Addr) {
	const maxVotes = 8
	s, known := d.senders[source]
	switch {
	case s.stacked:
		s.votes = min(s.votes+1, maxVotes)
	case known:
		s.votes = max(s.votes-1, -maxVotes)
	case len(d.senders) >= maxOriginals:
		clear(d.senders)
	}
	d.senders[source] = sender{votes: s.votes}
}

// innermostIP returns the IP packet that decode describes, of a frame that it has decoded.
func innermostIP(link linkType, frame []byte) (ip []byte) {
	etherType, b, _ := link.payload(frame)
	for isTunnel := true; isTunnel; {
		header, o := skipToIP(etherType, b)
		if o != decoded {
			break
		}
		protocol, payload, o := new(Packet).decodeIP(header)
		if o != decoded {
			break
		}
		ip = header
		etherType, b, isTunnel = tunnel(protocol, payload)
	}
	return ip
}
