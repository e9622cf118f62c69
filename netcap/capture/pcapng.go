package capture

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
)

const (
	blockSection    = 0x0a0d0d0a
	blockInterface  = 1
	blockOldPacket  = 2
	blockSimple     = 3
	blockStatistics = 5
	blockPacket     = 6

	sectionMagic = 0x1a2b3c4d

	optionResolution     = 9  // if_tsresol
	optionOffset         = 14 // if_tsoffset
	optionPacketDrops    = 4  // epb_dropcount
	optionInterfaceDrops = 5  // isb_ifdrop
	optionSystemDrops    = 7  // isb_osdrop

	minBlockSize  = 12
	maxInterfaces = 1 << 16 // in a section
)

type pcapngInterface struct {
	link      linkType
	supported bool
	perSecond uint64 // ticks
	tick      uint64 // nanoseconds, or 0 if that is no whole number
	offset    int64  // seconds

	dropped          int
	droppedByPackets int // the sum of the counts in its packets' blocks
}

// nextBlock reads one block, and reports whether it holds a packet. A block is its type, its
// size, a body, and its size again.
func (r *Reader) nextBlock() (found bool, err error) {
	b, err := r.peek(minBlockSize)
	if err != nil {
		return false, err
	}
	kind := r.order.uint32(b)
	if kind == blockSection {
		r.order = byteOrder{big: be.Uint32(b[8:]) == sectionMagic}
		if r.order.uint32(b[8:]) != sectionMagic {
			return false, r.damaged("a section does not state its byte order")
		}
	}

	size := r.order.uint32(b[4:])
	switch {
	case size > maxRecord:
		return false, r.tooLong(size)
	case size < minBlockSize || size%4 != 0:
		return false, r.damaged(fmt.Sprintf("no block can have %d bytes", size))
	}
	b, err = r.peek(int(size))
	if err != nil {
		return false, err
	}
	if r.order.uint32(b[size-4:]) != size {
		return false, r.damaged("a block does not end where it should")
	}

	body := b[8 : size-4]
	switch kind {
	case blockPacket, blockOldPacket:
		found, err = r.readPacket(body, kind)
	case blockSimple:
		r.counts.Records++
		r.counts.Untimed++
	case blockSection:
		err = r.readSection(body)
	case blockInterface:
		err = r.readInterface(body)
	case blockStatistics:
		r.readStatistics(body)
	}
	r.start += len(b)
	return found, err
}

func (r *Reader) readSection(body []byte) error {
	if len(body) < 16 {
		return r.damaged("a section's header is too short")
	}
	if major := r.order.uint16(body[4:]); major != 1 {
		return fmt.Errorf("pcapng version %d is not supported; convert the file with editcap", major)
	}
	r.interfaces = r.interfaces[:0]
	return nil
}

func (r *Reader) readInterface(body []byte) error {
	switch {
	case len(body) < 8:
		return r.damaged("an interface's description is too short")
	case len(r.interfaces) == maxInterfaces:
		return fmt.Errorf("a section has over %d interfaces, the most that can be read; "+
			"check that this is the right file", maxInterfaces)
	}

	link := linkType(r.order.uint16(body))
	in := pcapngInterface{link: link, supported: link.supported(), perSecond: 1e6}
	for code, value := range r.options(body[8:]) {
		switch {
		case code == optionResolution && len(value) > 0:
			in.perSecond = ticksPerSecond(value[0])
		case code == optionOffset && len(value) == 8:
			in.offset = int64(r.order.uint64(value))
		}
	}
	if in.perSecond != 0 && 1e9%in.perSecond == 0 {
		in.tick = 1e9 / in.perSecond
	}
	r.interfaces = append(r.interfaces, in)
	return nil
}

// ticksPerSecond reads if_tsresol: a power of 2 if its top bit is set, and else of 10. It returns 0
// if the ticks of one second do not fit 64 bits.
func ticksPerSecond(resolution byte) uint64 {
	exponent := int(resolution & 0x7f)
	switch {
	case resolution&0x80 != 0:
		return 1 << exponent
	case exponent <= 19:
		return uint64(math.Pow10(exponent))
	}
	return 0
}

// time turns ticks into nanoseconds since 1970, rounding down. It reports whether they fit an int64.
func (in *pcapngInterface) time(ticks uint64) (int64, bool) {
	if in.tick != 0 && in.offset == 0 { // the usual case, which needs no division
		high, t := bits.Mul64(ticks, in.tick)
		return int64(t), high == 0 && t <= math.MaxInt64
	}
	if in.perSecond == 0 || ticks/in.perSecond > math.MaxInt64 {
		return 0, false
	}

	high, low := bits.Mul64(ticks%in.perSecond, 1e9)
	fraction, _ := bits.Div64(high, low, in.perSecond)
	seconds := int64(ticks/in.perSecond) + in.offset
	inRange := seconds >= 0 && seconds < math.MaxInt64/1_000_000_000
	return seconds*1e9 + int64(fraction), inRange
}

func (r *Reader) readPacket(body []byte, kind uint32) (bool, error) {
	const header = 20
	if len(body) < header {
		return false, r.damaged("a packet's block is too short")
	}
	id := r.order.uint32(body)
	size := r.order.uint32(body[12:])
	if kind == blockOldPacket {
		id = uint32(r.order.uint16(body))
	}
	switch {
	case id >= uint32(len(r.interfaces)):
		return false, r.damaged(fmt.Sprintf("a packet is from interface %d, which was never described", id))
	case size > uint32(len(body)-header):
		return false, r.damaged(fmt.Sprintf("a packet claims %d bytes, more than its block has", size))
	}

	r.counts.Records++
	in := &r.interfaces[id]
	r.readDrops(in, body, after(body, header+padded(int(size))), kind)
	if !in.supported {
		r.counts.UnsupportedLink++
		r.unsupportedLink = in.link
		return false, nil
	}
	ticks := uint64(r.order.uint32(body[4:]))<<32 | uint64(r.order.uint32(body[8:]))
	time, ok := in.time(ticks)
	if !ok {
		r.counts.Untimed++
		return false, nil
	}
	r.packet.Time = time
	frame := body[header : header+size]
	if len(r.interfaces) > 1 || in.link.isCooked() {
		return r.counts.add(r.duplicates.decode(&r.packet, in.link, frame, id)), nil
	}
	return r.counts.add(r.packet.decode(in.link, frame)), nil
}

// readDrops takes the count of packets that were lost just before that of a block.
func (r *Reader) readDrops(in *pcapngInterface, body, options []byte, kind uint32) {
	if kind == blockOldPacket {
		if drops := r.order.uint16(body[2:]); drops != math.MaxUint16 { // which stands for unknown
			in.droppedByPackets += int(drops)
		}
	}
	for code, value := range r.options(options) {
		if code == optionPacketDrops && kind == blockPacket {
			in.droppedByPackets += r.dropCount(value)
		}
	}
	r.raiseDropped(in, in.droppedByPackets)
}

// dropCount reads an option's value. It returns 0 for one that cannot be real.
func (r *Reader) dropCount(value []byte) int {
	const maxDrops = 1 << 30
	if len(value) != 8 || r.order.uint64(value) >= maxDrops {
		return 0
	}
	return int(r.order.uint64(value))
}

// raiseDropped takes a total of an interface's lost packets. Its statistics and its packets tell
// of the same losses, so the larger total counts, and not their sum.
func (r *Reader) raiseDropped(in *pcapngInterface, total int) {
	if total > in.dropped {
		r.counts.Dropped += total - in.dropped
		in.dropped = total
	}
}

// readStatistics takes the counts of lost packets, which are totals since the capture began.
func (r *Reader) readStatistics(body []byte) {
	if len(body) < 12 || r.order.uint32(body) >= uint32(len(r.interfaces)) {
		return
	}
	in := &r.interfaces[r.order.uint32(body)]
	dropped := 0
	for code, value := range r.options(body[12:]) {
		if code == optionInterfaceDrops || code == optionSystemDrops {
			dropped += r.dropCount(value)
		}
	}
	r.raiseDropped(in, dropped)
}

// options yields the code and value of each whole option.
func (r *Reader) options(b []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(b) >= 4 {
			code := r.order.uint16(b)
			size := int(r.order.uint16(b[2:]))
			if code == 0 || 4+size > len(b) || !yield(code, b[4:4+size]) {
				return
			}
			b = after(b, 4+padded(size))
		}
	}
}

// padded rounds a size up to a multiple of 4.
func padded(size int) int { return (size + 3) &^ 3 }
