// Package lines reads text line by line, whichever way it was saved.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxLength is the longest line that is read, in bytes.
	MaxLength = 16 << 20
	// MaxIdle is the most lines in a row that may hold no record.
	MaxIdle = 1_000_000
)

// Decode returns the text in r as UTF-8. A byte-order mark tells UTF-16, and is dropped.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Scanner yields the lines of a text. They may end in LF, CRLF or CR.
type Scanner struct {
	scanner *bufio.Scanner
	split   *splitter
	number  int
	record  int // the last line that held a record
	err     error
}

// NewScanner returns a Scanner that reads r through [Decode].
func NewScanner(r io.Reader) *Scanner {
	scanner := bufio.NewScanner(Decode(r))
	scanner.Buffer(make([]byte, 64<<10), MaxLength)
	split := new(splitter)
	scanner.Split(split.split)
	return &Scanner{scanner: scanner, split: split}
}

// Scan advances to the next line. It returns false at the end, or on an error.
func (s *Scanner) Scan() bool {
	if s.err != nil {
		return false
	}
	// After a failed read, bufio still hands out what is left of a line.
	if !s.scanner.Scan() || s.scanner.Err() != nil {
		s.err = s.scanner.Err()
		if errors.Is(s.err, bufio.ErrTooLong) {
			s.err = fmt.Errorf("line %d is longer than the limit of %d MiB; check that this is the right file",
				s.number+1, MaxLength>>20)
		}
		return false
	}
	s.number++
	switch {
	case s.number-s.record > MaxIdle:
		s.err = fmt.Errorf("line %d: over %d lines in a row hold no data; check that this is the right file",
			s.number, MaxIdle)
	case s.number == math.MaxInt32:
		s.err = fmt.Errorf("the file has over %d lines, the most that can be read; split it", s.number-1)
	}
	return s.err == nil
}

// Bytes returns the line without its end. The next Scan overwrites it.
func (s *Scanner) Bytes() []byte { return s.scanner.Bytes() }

// End returns what ended the line: LF, CRLF, CR, or nothing at the end of the text.
func (s *Scanner) End() []byte { return s.split.end }

// Number returns the line's number, from 1.
func (s *Scanner) Number() int { return s.number }

// Record notes that the line held a record. See [MaxIdle].
func (s *Scanner) Record() { s.record = s.number }

// Err returns the error that ended the scan, if any.
func (s *Scanner) Err() error { return s.err }

// splitter remembers how far it has looked, so that no byte is searched twice for
// the same line end.
type splitter struct {
	noLF, noCR int    // how many bytes are known to hold none
	end        []byte // of the last line
}

func (s *splitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	s.noLF = seek(data, s.noLF, '\n')
	s.noCR = seek(data, s.noCR, '\r')
	lf := s.noLF
	end := min(s.noLF, s.noCR)
	switch {
	case lf < len(data) && end >= lf-1: // LF or CRLF
		advance = lf + 1
	case end < len(data)-1: // CR, and something else follows
		advance = end + 1
	case atEOF && len(data) > 0:
		advance = len(data)
	default:
		return 0, nil, nil
	}
	s.noLF = max(s.noLF-advance, 0)
	s.noCR = max(s.noCR-advance, 0)
	s.end = data[end:advance]
	return advance, data[:end], nil
}

// seek returns where the first c is from an index on, or the length of data.
func seek(data []byte, from int, c byte) int {
	if from < len(data) {
		if i := bytes.IndexByte(data[from:], c); i >= 0 {
			return from + i
		}
	}
	return len(data)
}

// ErrBinary reports content that is not text.
var ErrBinary = errors.New("this is a binary file, not text; if it is an archive, unpack it first")

// IsBinary reports whether line holds control bytes that no text has.
func IsBinary(line []byte) bool {
	return bytes.ContainsFunc(line, func(r rune) bool { return r < '\a' || r > '\r' && r < 0x1a })
}

// Quote returns text in quotes, shortened and made safe for an error message.
func Quote(text string) string {
	const most = 40
	if len(text) > most {
		end := most
		for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		return strconv.Quote(text[:end]) + "…"
	}
	return strconv.Quote(text)
}
