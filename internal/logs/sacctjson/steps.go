package sacctjson

import "io"

// stepless empties each list of "steps" in the JSON that is read through it, and drops
// indentation. These are nearly all of an export, and one job's steps can take hundreds
// of megabytes, which the decoder would hold at once. Line ends stay.
type stepless struct {
	r io.Reader

	quoted, escaped, indenting bool
	matched                    int // how much of stepsKey the text so far ends with, blanks aside
	depth                      int // of brackets, within a list of steps
}

const stepsKey = `"steps":[`

func (s *stepless) Read(p []byte) (int, error) {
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
	return len(kept), err
}

// scan takes in the next byte, and reports whether it stays.
func (s *stepless) scan(c byte) bool {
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
		s.matched, s.depth = 0, 1
	default:
		s.matched++
	}
	return true
}
