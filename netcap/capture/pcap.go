package capture

import "fmt"

const (
	magicMicro    = 0xa1b2c3d4
	magicNano     = 0xa1b23c4d
	magicModified = 0xa1b2cd34 // patched tcpdumps, still found on routers, add 8 bytes to each record
)

// pcapHeader is what the start of a pcap file says about its records.
type pcapHeader struct {
	link       linkType
	tick       int64  // nanoseconds
	headerSize int    // of each record
	maxSize    uint32 // of a frame
}

func isMagic(m uint32) bool { return m == magicMicro || m == magicNano || m == magicModified }

func isPcap(b []byte) bool { return isMagic(be.Uint32(b)) || isMagic(byteOrder{}.uint32(b)) }

func (r *Reader) readPcapHeader() error {
	b, err := r.peek(24)
	if err != nil {
		return err
	}
	r.order = byteOrder{big: isMagic(be.Uint32(b))}
	if major := r.order.uint16(b[4:]); major != 2 {
		return fmt.Errorf("pcap version %d is not supported; convert the file with editcap", major)
	}

	r.pcap = pcapHeader{
		link:       linkType(r.order.uint32(b[20:])), // the upper half describes the frames' checksums
		tick:       1000,
		headerSize: 16,
		// Not every writer keeps to the snap length that it states.
		maxSize: min(max(r.order.uint32(b[16:]), 1<<20), maxRecord),
	}
	switch r.order.uint32(b) {
	case magicNano:
		r.pcap.tick = 1
	case magicModified:
		r.pcap.headerSize += 8
	}
	if !r.pcap.link.supported() {
		return r.pcap.link.unsupportedError()
	}
	r.start += len(b)
	return nil
}

// nextRecord reads one record, and reports whether it holds a packet. If the record is not all in
// the buffer, it only fills that, and the next call reads the record.
//
// A record's header has the seconds, the fraction, the captured length and the length on the wire.
func (r *Reader) nextRecord() (bool, error) {
	b := r.buffer[r.start:r.end]
	header := r.pcap.headerSize
	if len(b) < header {
		return false, r.fill(header)
	}
	size := r.order.uint32(b[8:])
	switch {
	case size == 0 && isPcap(b): // files that were joined with cat
		return false, r.readPcapHeader()
	case size > r.pcap.maxSize:
		return false, r.tooLong(size)
	case len(b) < header+int(size):
		return false, r.fill(header + int(size))
	}

	r.start += header + int(size)
	r.counts.Records++
	fraction := int64(r.order.uint32(b[4:])) * r.pcap.tick
	if fraction > 1e9 { // some writers round up to a whole second
		r.counts.Untimed++
		return false, nil
	}
	r.packet.Time = int64(r.order.uint32(b))*1e9 + fraction
	frame := b[header : header+int(size)]
	if r.pcap.link.isCooked() {
		return r.counts.add(r.duplicates.decode(&r.packet, r.pcap.link, frame, 0)), nil
	}
	return r.counts.add(r.packet.decode(r.pcap.link, frame)), nil
}
