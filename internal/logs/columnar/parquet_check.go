package columnar

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
)

// checkedPages stops at a page that holds less than it claims. The library would
// wait for the rest in an endless loop.
type checkedPages struct {
	file.PageReader
	maxLevel int16 // the column's highest definition level
	err      error
}

func (c *checkedPages) Err() error { return cmp.Or(c.err, c.PageReader.Err()) }

func (c *checkedPages) Next() bool {
	if c.err != nil || !c.PageReader.Next() {
		return false
	}
	if !c.complete(c.Page()) {
		c.err = errors.New("a page has fewer values than it claims")
	}
	return c.err == nil
}

// complete reports whether page holds as many values as it claims.
func (c *checkedPages) complete(page file.Page) bool {
	data := page.Data()
	count := int(page.NumValues())
	var levels []byte
	switch page := page.(type) {
	case *file.DictionaryPage:
		return count <= len(data)
	case *file.DataPageV2:
		levels = data[:page.DefinitionLevelByteLen()]
		data = data[page.DefinitionLevelByteLen():]
	case *file.DataPageV1:
		if c.maxLevel > 0 {
			if page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
				return false // no writer has packed its levels otherwise since 2013
			}
			levels = data[4:][:binary.LittleEndian.Uint32(data)]
		}
	}
	if c.maxLevel > 0 {
		return runsHold(levels, bits.Len16(uint16(c.maxLevel)), count)
	}
	encoding := parquet.Encoding(page.Encoding())
	if count > 0 && (encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict) {
		return runsHold(data[1:], int(data[0]), count)
	}
	return true
}

// runsHold reports whether Parquet's mix of runs and packed bits in data holds
// count values of the given width.
func runsHold(data []byte, width, count int) bool {
	for count > 0 {
		header, n := binary.Uvarint(data)
		length := int(header >> 1)
		if n <= 0 || n > 5 || length == 0 || header >= 1<<32 {
			return false
		}
		size := (width + 7) / 8
		if header&1 == 1 { // groups of eight; the last may be unfinished
			if length >= 1<<28 {
				return false
			}
			length = min(8*length, count)
			size = (length*width + 7) / 8
		}
		if n+size > len(data) {
			return false
		}
		data = data[n+size:]
		count -= length
	}
	return true
}
