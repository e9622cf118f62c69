package capture

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"tracekit/internal/files/source"
)

const (
	// maxRecord is the longest record or block that is read, in bytes.
	maxRecord = 16 << 20
	// bufferSize is small enough to stay in a processor's cache between the read and the decoding.
	bufferSize = 128 << 10
)

// errCutOff ends a capture without being an error to the caller.
var errCutOff = errors.New("cut off")

// Reader yields the IP packets of a pcap or pcapng stream, in the order of its records,
// which need not be the order of their times. It allocates nothing for a packet, and
// waits for no more input than the next record, so it can follow a pipe. Only
// [NewReader] makes a usable one.
type Reader struct {
	in         io.ReadCloser
	inErr      error
	buffer     []byte
	start, end int   // buffer[start:end] is unread
	offset     int64 // the bytes of input before buffer[0]

	pcapng          bool
	order           byteOrder
	pcap            pcapHeader
	interfaces      []pcapngInterface
	unsupportedLink linkType // of the latest frame in Counts.UnsupportedLink

	duplicates duplicates
	packet     Packet
	counts     Counts
	err        error
}

// NewReader reads the start of a capture. Its content tells the format, and whether it is
// compressed with gzip, bzip2, xz, zstd or lz4. Reading stops when ctx is done.
func NewReader(ctx context.Context, r io.Reader) (*Reader, error) {
	in, err := source.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	reader := &Reader{in: in, buffer: make([]byte, bufferSize)}
	if err := reader.readHeader(); err != nil {
		in.Close()
		return nil, err
	}
	return reader, nil
}

func (r *Reader) readHeader() error {
	b, err := r.peek(4)
	switch {
	case err != nil && !errors.Is(err, errCutOff):
		return err
	case err == nil && be.Uint32(b) == blockSection:
		r.pcapng = true
		_, err = r.nextBlock()
	case err == nil && isPcap(b):
		err = r.readPcapHeader()
	default:
		return errors.New("this is not a packet capture in pcap or pcapng format; record one with tcpdump -w FILE")
	}
	if errors.Is(err, errCutOff) {
		return errors.New("the capture is cut off within its header; record or fetch it again")
	}
	return err
}

// Scan advances to the next packet. It returns false at the end, or on an error.
func (r *Reader) Scan() bool {
	for r.err == nil {
		var found bool
		if r.pcapng {
			found, r.err = r.nextBlock()
		} else {
			found, r.err = r.nextRecord()
		}
		if found {
			return true
		}
	}

	if errors.Is(r.err, errCutOff) {
		r.counts.CutOff = true
		r.err = io.EOF
	}
	if errors.Is(r.err, io.EOF) && r.counts.Records > 0 && r.counts.UnsupportedLink == r.counts.Records {
		r.err = r.unsupportedLink.unsupportedError()
	}
	return false
}

// Packet returns the current packet. The next Scan overwrites it.
func (r *Reader) Packet() *Packet { return &r.packet }

// Err returns the error that ended the scan, if any. A capture that is cut off in the
// middle of a record is no error: see [Counts].
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Counts says what became of the records so far.
func (r *Reader) Counts() Counts { return r.counts }

// Close releases the decompressor. It leaves the underlying reader open.
func (r *Reader) Close() error { return r.in.Close() }

// peek returns the next n bytes without consuming them.
func (r *Reader) peek(n int) ([]byte, error) {
	if r.end-r.start < n {
		if err := r.fill(n); err != nil {
			return nil, err
		}
	}
	return r.buffer[r.start : r.start+n], nil
}

// fill moves the unread bytes to the front of the buffer, and reads until there are n of them.
// If the input ends first, it returns io.EOF between records, and errCutOff within one.
func (r *Reader) fill(n int) error {
	rest := r.buffer[r.start:r.end]
	if n > len(r.buffer) {
		r.buffer = make([]byte, max(n, 2*len(r.buffer)))
	}
	r.offset += int64(r.start)
	r.start = 0
	r.end = copy(r.buffer, rest)

	for r.end < n && r.inErr == nil {
		var read int
		read, r.inErr = r.in.Read(r.buffer[r.end:])
		r.end += read
	}
	switch {
	case r.end >= n:
		return nil
	case errors.Is(r.inErr, io.ErrUnexpectedEOF), errors.Is(r.inErr, io.EOF) && r.end > 0:
		return errCutOff
	}
	return r.inErr
}

// damaged describes a fault in the record that is next.
func (r *Reader) damaged(fault string) error {
	return fmt.Errorf("byte %d, after packet %d: %s; the capture is damaged, so record or fetch it again",
		r.offset+int64(r.start), r.counts.Records, fault)
}

func (r *Reader) tooLong(size uint32) error {
	return r.damaged(fmt.Sprintf("a record claims %d bytes, far more than a packet has", size))
}

// byteOrder is that of a file. Unlike binary.ByteOrder, its methods are inlined.
type byteOrder struct{ big bool }

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return be.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o.big {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return be.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}
