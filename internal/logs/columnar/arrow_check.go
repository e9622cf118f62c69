package columnar

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The library sizes its lists of fields, metadata and buffers by counts in the file,
// past any allocator. One damaged count would have it ask for more memory than exists,
// from which no program recovers. So the counts are checked first. An offset that leads
// nowhere makes these checks panic, as it would the library.

// Slots of the tables in Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema       = 1
	footerDictionaries = 2
	footerBatches      = 3

	messageType   = 1
	messageHeader = 2
	messageBody   = 3

	schemaFields   = 1
	schemaMetadata = 2

	fieldName       = 0
	fieldType       = 2
	fieldTypeTable  = 3
	fieldDictionary = 4
	fieldChildren   = 5
	fieldMetadata   = 6

	dictionaryData = 1

	batchRowCount       = 0
	batchBuffers        = 2
	batchVariadicCounts = 4
)

// The types of message.
const (
	schemaMessage = 1 + iota
	dictionaryMessage
	batchMessage
)

// The types of column whose batches have a count of buffers.
const (
	binaryView = 23
	textView   = 24
)

const blockSize = 24 // of a footer's entry: offset, and lengths of the message and its body

var errCounts = errors.New("it lists more than it could hold")

// flat is a table of a FlatBuffer.
type flat struct{ flatbuffers.Table }

func root(b []byte) flat {
	return flat{Table: flatbuffers.Table{Bytes: b, Pos: flatbuffers.GetUOffsetT(b)}}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

func (t flat) offset(n int) flatbuffers.UOffsetT { return flatbuffers.UOffsetT(t.Offset(slot(n))) }

func (t flat) follow(at flatbuffers.UOffsetT) flat {
	return flat{Table: flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t flat) child(n int) flat { return t.follow(t.Pos + t.offset(n)) }

func (t flat) length(n int) int {
	if t.offset(n) == 0 {
		return 0
	}
	return t.VectorLen(t.offset(n))
}

// entry returns where entry i of the list in slot n stands.
func (t flat) entry(n, i, size int) flatbuffers.UOffsetT {
	return t.Vector(t.offset(n)) + flatbuffers.UOffsetT(i*size)
}

// checker remembers what the schema says about the batches, and adds up their rows.
type checker struct {
	views int
	rows  int64

	schema      flat  // the one that the library reads
	schemaStart int64 // where schema.Bytes stand in the file
}

// file checks the footer of an IPC file, and the messages that it lists.
func (c *checker) file(r *io.SectionReader) error {
	tailStart := r.Size() - int64(4+len(arrowMagic))
	tail, err := section(r, tailStart, r.Size()-tailStart)
	if err != nil || string(tail[4:]) != arrowMagic {
		return errors.New("its footer is missing")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	b, err := section(r, tailStart-length, length)
	if err != nil {
		return err
	}
	footer := root(b)
	c.schema = footer.child(footerSchema)
	c.schemaStart = tailStart - length
	if !c.plausibleSchema(c.schema) {
		return errCounts
	}
	for _, list := range []int{footerDictionaries, footerBatches} {
		for i := range footer.length(list) {
			if _, err := c.message(r, footer.GetInt64(footer.entry(list, i, blockSize))); err != nil {
				return err
			}
		}
	}
	return nil
}

// stream checks each message of an IPC stream.
func (c *checker) stream(r *io.SectionReader) (err error) {
	for at := int64(0); at < r.Size() && err == nil; {
		at, err = c.message(r, at)
	}
	return err
}

// message checks the message at a position, and returns where the next starts.
func (c *checker) message(r *io.SectionReader, at int64) (int64, error) {
	prefix, err := section(r, at, 8)
	if err != nil {
		return 0, err
	}
	length := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if string(prefix[:4]) != streamMagic {
		return 0, errors.New("a message lacks its marker, as only those from before Arrow 0.15 do")
	}
	if length == 0 { // the end of a stream
		return r.Size(), nil
	}
	b, err := section(r, at+8, length)
	if err != nil {
		return 0, err
	}
	message := root(b)
	header := message.child(messageHeader)
	body := message.GetInt64Slot(slot(messageBody), 0)
	plausible := false
	switch message.GetByteSlot(slot(messageType), 0) {
	case schemaMessage:
		plausible = c.plausibleSchema(header)
		if c.schema.Bytes == nil {
			c.schema = header
			c.schemaStart = at + 8
		}
	case dictionaryMessage:
		plausible = plausibleBatch(header.child(dictionaryData), 0)
	case batchMessage:
		plausible = plausibleBatch(header, c.views)
		c.rows += min(max(header.GetInt64Slot(slot(batchRowCount), 0), 0), math.MaxInt32)
	}
	at += 8 + length
	if !plausible || body < 0 || body > r.Size()-at {
		return 0, errCounts
	}
	return at + body, nil
}

// plausibleSchema reports whether the schema has room for all the fields and metadata that it
// lists. It also counts the columns of views.
func (c *checker) plausibleSchema(schema flat) bool {
	room := len(schema.Bytes) / 4 // each entry of a list takes four bytes
	var walk func(t flat, fields, metadata, depth int) bool
	walk = func(t flat, fields, metadata, depth int) bool {
		room -= t.length(fields) + t.length(metadata)
		if room < 0 || depth > 64 {
			return false
		}
		for i := range t.length(fields) {
			field := t.follow(t.entry(fields, i, 4))
			kind := field.GetByteSlot(slot(fieldType), 0)
			if (kind == binaryView || kind == textView) && field.offset(fieldDictionary) == 0 {
				c.views++
			}
			if !walk(field, fieldChildren, fieldMetadata, depth+1) {
				return false
			}
		}
		return true
	}
	return walk(schema, schemaFields, schemaMetadata, 0)
}

// plausibleBatch checks the counts of buffers. The library reads one for each column of
// views, however short their list is.
func plausibleBatch(batch flat, views int) bool {
	buffers := min(batch.length(batchBuffers), len(batch.Bytes))
	for i := range batch.length(batchVariadicCounts) {
		if batch.GetUint64(batch.entry(batchVariadicCounts, i, 8)) > uint64(buffers) {
			return false
		}
	}
	return batch.length(batchVariadicCounts) >= views
}
