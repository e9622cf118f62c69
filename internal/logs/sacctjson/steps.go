package sacctjson

import (
	"bytes"
	"fmt"
	"io"
)

// maxDropped is the most bytes of steps and indentation in a row.
const maxDropped = 4 << 30

// stepFilter empties each list of "steps" in the JSON that is read through it, and drops
// indentation. These are nearly all of an export, and one job's steps can take hundreds
// of megabytes, which the decoder would hold at once. Line ends stay.
type stepFilter struct {
	r io.Reader

	quoted, escaped, indenting bool
	matched                    int // how much of stepsKey the text so far ends with, blanks aside
	depth                      int // of brackets, within a list of steps

	dropped, limit int64 // bytes since the last that was kept, line ends aside; and the most
}

func newStepFilter(r io.Reader) *stepFilter { return &stepFilter{r: r, limit: maxDropped} }

const stepsKey = `"steps":[`

func (s *stepFilter) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		if s.indenting && c == ' ' {
			continue
		}
		if s.scan(c) {
			kept = append(kept, c)
		}
	}
	s.dropped += int64(n - len(kept))
	if len(bytes.Trim(kept, "\n")) > 0 {
		s.dropped = 0
	}
	if s.dropped > s.limit {
		return 0, fmt.Errorf("a job's steps are longer than the limit of %d GiB; export the log with sacct -X",
			s.limit>>30)
	}
	return len(kept), err
}

// scan takes in the next byte, and reports whether it stays.
func (s *stepFilter) scan(c byte) bool {
	quoted := s.quoted
	s.indenting = c == '\n' && !quoted
	switch {
	case s.escaped:
		s.escaped = false
	case c == '\\':
		s.escaped = quoted
	case c == '"':
		s.quoted = !quoted
	case quoted:
	case c <= ' ':
		return s.depth == 0 || c == '\n'
	case s.depth > 0 && c == '[':
		s.depth++
	case s.depth > 0 && c == ']':
		s.depth--
	}
	switch {
	case s.depth > 0:
		return false
	case c != stepsKey[s.matched] || s.matched == 0 && quoted:
		s.matched = 0
	case s.matched == len(stepsKey)-1:
		s.matched = 0
		s.depth = 1
	default:
		s.matched++
	}
	return true
}
